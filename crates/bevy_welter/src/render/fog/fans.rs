//! Keeps a fan of rays for each viewer that a fogged camera shows.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Fan;

use super::settings::{FogEnabled, FogOfWar};
use crate::game::{
    ErrorLog, EyeOffset, IsActor, PartOfActor, Sight, SightSettings, Team, WelterId, WelterState,
};
use crate::render::kernel::{FogFans, Poses};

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
    actors: Query<'w, 's, (Option<&'static Team>, Option<&'static WelterId>), IsActor>,
    poses: Poses<'w, 's>,
}

impl Viewers<'_, '_> {
    /// The entity that stands for a viewer's character.
    fn actor(&self, viewer: Entity) -> Entity {
        self.parts.get(viewer).map_or(viewer, |part| part.actor)
    }

    /// The team of a camera's viewer. Once the viewer is gone, the camera keeps the team that it `last` had.
    fn team_of(&self, viewer: Entity, last: Option<Team>) -> Option<Team> {
        self.actors.get(self.actor(viewer)).map_or(last, |(team, _)| team.copied())
    }

    /// Fills `chosen` with a camera's own viewer and its nearest allies, and gives whether some allies did not fit.
    fn choose(&self, own: Entity, team: Option<Team>, chosen: &mut Vec<(f32, Entity)>) -> bool {
        let allies = self.settings.alliances.of(team.map(Into::into));
        let (center, own) = (self.poses.of(own).map_or(Vec3::ZERO, |pose| pose.position), self.actor(own));
        chosen.clear();
        for (viewer, _, transform, _) in &self.all {
            if self.actor(viewer) == own {
                chosen.push((-1.0, viewer));
            } else if self.team_of(viewer, None).is_some_and(|team| allies.contains(team.into())) {
                chosen.push((transform.translation().distance_squared(center), viewer));
            }
        }
        let is_crowded = chosen.len() > FogOfWar::MAX_VIEWERS;
        if is_crowded {
            chosen.select_nth_unstable_by(FogOfWar::MAX_VIEWERS, |a, b| a.0.total_cmp(&b.0));
            chosen.truncate(FogOfWar::MAX_VIEWERS);
        }
        is_crowded
    }

    /// Leaves `fans` with an up-to-date fan for each chosen viewer.
    fn cast(&self, chosen: &[(f32, Entity)], rays: usize, fans: &mut Vec<(Entity, Fan)>) {
        let (blank, seconds) = (Fan::new(rays), self.time.elapsed_secs_f64());
        fans.retain(|(viewer, fan)| {
            fan.rays() == blank.rays() && chosen.iter().any(|(_, other)| other == viewer)
        });
        for (viewer, sight, _, offset) in self.all.iter_many(chosen.iter().map(|&(_, viewer)| viewer)) {
            let index = fans.iter().position(|&(other, _)| other == viewer).unwrap_or_else(|| {
                fans.push((viewer, blank.clone()));
                fans.len() - 1
            });
            let id = self.actors.get(self.actor(viewer)).ok().and_then(|(_, id)| Some(id?.0));
            let filter = self.state.perception().filter().with_ignore([id, None]);
            let sight = &sight.with_eye_height(offset.map_or(sight.eye_height, |offset| offset.0));
            let update = |pose| self.state.update_fan(&mut fans[index].1, sight, pose, &filter, seconds).ok();
            // A viewer whose fan cannot be cast is dropped in silence, since the tick has logged what is wrong.
            if self.poses.of(viewer).and_then(update).is_none() {
                fans.remove(index);
            }
        }
    }
}

pub(super) fn follow_viewers(
    (viewers, enabled): (Viewers, Res<FogEnabled>),
    cameras: Query<(Entity, &FogOfWar, &mut FogFans)>,
    mut errors: ErrorLog,
    mut chosen: Local<Vec<(f32, Entity)>>,
) {
    for (camera, fog, mut fans) in cameras {
        fans.team = viewers.team_of(fog.viewer, fans.team);
        let is_drawn = enabled.0 && errors.check(camera, fog.style.check()).is_some();
        fans.style = is_drawn.then_some(fog.style);
        if is_drawn {
            fans.is_crowded = viewers.choose(fog.viewer, fans.team, &mut chosen);
            viewers.cast(&chosen, fog.rays, &mut fans.fans);
        }
    }
}
