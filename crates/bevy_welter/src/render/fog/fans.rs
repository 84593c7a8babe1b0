//! Keeps a fan of rays for each of a fogged camera's nearest viewers.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Fan, FogStyle, Id};

use super::settings::{FogEnabled, FogOfWar};
use crate::game::{
    ErrorLog, EyeOffset, IsActor, Parked, PartOfActor, Sight, SightSettings, Team, WelterId, WelterState,
    viewer_id,
};
use crate::render::kernel::{FogFans, HiddenFrom, Poses};

/// This many allies' fans may be cast again in a frame, besides those that have moved by more than the second number of metres.
const ALLIES_IN_A_FRAME: usize = 3;
const MOST_LAG: f32 = 0.6;
/// A clear spot reaches this many metres past its actor, which is a building if it is wider than the second number.
const SPOT_MARGIN: f32 = 0.5;
const WIDEST_UNIT: f32 = 3.0;

/// In `PostUpdate`: follows the viewers and casts their fans.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FogSystems;

#[derive(SystemParam)]
pub(super) struct Viewers<'w, 's> {
    state: Res<'w, WelterState>,
    settings: Res<'w, SightSettings>,
    time: Res<'w, Time>,
    all: Query<'w, 's, (Entity, &'static Sight, &'static GlobalTransform, Option<&'static EyeOffset>)>,
    parts: Query<'w, 's, &'static PartOfActor>,
    ids: Query<'w, 's, &'static WelterId, Without<Parked>>,
    actors: Query<'w, 's, (Option<&'static Team>, Option<&'static WelterId>), IsActor>,
    poses: Poses<'w, 's>,
}

impl Viewers<'_, '_> {
    /// The entity that stands for a viewer's character.
    fn actor(&self, viewer: Entity) -> Entity {
        self.parts.get(viewer).map_or(viewer, |part| part.actor)
    }

    fn actor_id(&self, viewer: Entity) -> Option<Id> {
        self.actors.get(self.actor(viewer)).ok().and_then(|(_, id)| Some(id?.0))
    }

    /// The team of a camera's viewer. Once the viewer is gone, the camera keeps the team that it `last` had.
    fn team_of(&self, viewer: Entity, last: Option<Team>) -> Option<Team> {
        self.actors.get(self.actor(viewer)).map_or(last, |(team, _)| team.copied())
    }

    /// Fills `chosen` with a camera's own viewer and its nearest allies, and lists the allies that do not fit.
    fn choose(&self, own: Entity, fog: &mut FogFans, chosen: &mut Vec<(f32, Entity)>) {
        let (center, own) = (self.poses.of(own).map_or(Vec3::ZERO, |pose| pose.position), self.actor(own));
        chosen.clear();
        for (viewer, _, transform, _) in &self.all {
            if self.actor(viewer) == own {
                chosen.push((-1.0, viewer));
            } else if self.team_of(viewer, None).is_some_and(|team| fog.allies.contains(team.into())) {
                chosen.push((transform.translation().distance_squared(center), viewer));
            }
        }
        fog.others.clear();
        if chosen.len() > FogOfWar::MAX_VIEWERS {
            chosen.select_nth_unstable_by(FogOfWar::MAX_VIEWERS, |a, b| a.0.total_cmp(&b.0));
            let id_of =
                |(_, viewer)| Some(viewer_id(self.ids.get(viewer).ok()?, self.parts.get(viewer).ok()));
            fog.others.extend(chosen.drain(FogOfWar::MAX_VIEWERS..).filter_map(id_of));
            fog.others.sort_unstable();
        }
    }

    /// Clears the fog around the enemies that the rules see from farther than a viewer's range, or that are revealed.
    fn find_spots(&self, fog: &mut FogFans) {
        let (perception, mut spots) = (self.state.perception(), std::mem::take(&mut fog.spots));
        let enemies = fog.team.into_iter().flat_map(|team| perception.visible_enemies(team.into()));
        spots.clear();
        spots.extend(enemies.filter_map(|id| {
            let actor = perception.get(id).ok()?;
            let head = actor.pose.position + Vec3::Y * FogStyle::HEIGHTS[1];
            let is_fogged = !fog.perceives(actor.focus()) && !fog.perceives(head);
            // A building is seen by its nearest part, which a fan shows.
            let width = is_fogged.then(|| perception.size_of(id, self.state.solids()))??.xz().length();
            let is_near =
                |(_, fan): (Entity, &Fan)| fan.eye().distance(actor.focus()) < fan.range() + 0.5 * width;
            (width < WIDEST_UNIT || !fog.iter().any(is_near))
                .then(|| actor.pose.position.extend(0.5 * width + SPOT_MARGIN))
        }));
        fog.spots = spots;
    }

    /// Leaves `fans` with an up-to-date fan for each chosen viewer. The allies take turns, by the number of the `frame`.
    fn cast(&self, chosen: &[(f32, Entity)], (rays, frame): (usize, usize), fans: &mut Vec<(Entity, Fan)>) {
        let (rays, seconds) =
            (rays.clamp(*Fan::RAYS.start(), *Fan::RAYS.end()), self.time.elapsed_secs_f64());
        let is_chosen = |viewer: Entity| chosen.iter().any(|&(_, other)| other == viewer);
        let period = chosen.len().saturating_sub(1).div_ceil(ALLIES_IN_A_FRAME).max(1);
        fans.retain(|(_, fan)| fan.rays() == rays);
        for &(distance, viewer) in chosen {
            let Ok((_, sight, _, offset)) = self.all.get(viewer) else { continue };
            // A viewer that is new takes over the memory of one that has left.
            let known = fans.iter().position(|&(other, _)| other == viewer);
            let index =
                known.or_else(|| fans.iter().position(|&(other, _)| !is_chosen(other))).unwrap_or(fans.len());
            fans.resize_with(fans.len().max(index + 1), || (viewer, Fan::new(rays)));
            let (owner, fan) = &mut fans[index];
            let is_due = std::mem::replace(owner, viewer) != viewer
                || distance < 0.0
                || (index + frame).is_multiple_of(period);
            let filter = self.state.perception().filter().with_ignore([self.actor_id(viewer), None]);
            let sight = &sight.with_eye_height(offset.map_or(sight.eye_height, |offset| offset.0));
            let update = |pose| match fan.follow(sight, pose).ok()? {
                ..MOST_LAG if !is_due => Some(()),
                _ => self.state.update_fan(fan, sight, pose, &filter, seconds).ok(),
            };
            // A viewer whose fan cannot be cast is dropped in silence, since the tick has logged what is wrong.
            if self.poses.of(viewer).and_then(update).is_none() {
                fans.remove(index);
            }
        }
        fans.retain(|&(viewer, _)| is_chosen(viewer));
    }
}

/// The fans are kept up while the fog is not drawn, since the effects that they hide stay hidden.
pub(super) fn follow_viewers(
    (viewers, enabled): (Viewers, Res<FogEnabled>),
    mut cameras: Query<(Entity, &FogOfWar, &mut FogFans)>,
    mut errors: ErrorLog,
    (mut chosen, mut frame): (Local<Vec<(f32, Entity)>>, Local<usize>),
) {
    let mut taken = 0_u8;
    *frame += 1;
    for (_, _, mut fans) in &mut cameras {
        fans.slot.take_if(|slot| taken >> *slot & 1 == 1);
        taken |= fans.slot.map_or(0, |slot| 1 << slot);
    }
    for (camera, fog, mut fans) in cameras {
        taken |=
            1 << *fans.slot.get_or_insert((taken.trailing_ones() as usize).min(HiddenFrom::UNFOGGED - 1));
        (fans.team, fans.own) = (viewers.team_of(fog.viewer, fans.team), viewers.actor_id(fog.viewer));
        let allies = viewers.settings.alliances.of(fans.team.map(Into::into));
        fans.allies = allies;
        fans.scans.clear();
        fans.scans
            .extend(viewers.state.perception().scans().iter().filter(|scan| allies.contains(scan.team)));
        fans.style = errors.check(camera, fog.style.check()).filter(|()| enabled.0).map(|()| fog.style);
        viewers.choose(fog.viewer, &mut fans, &mut chosen);
        viewers.cast(&chosen, (fog.rays, *frame), &mut fans.fans);
        viewers.find_spots(&mut fans);
    }
}
