//! Keeps game state's actors and grids in step with the components.

use bevy::prelude::*;

use super::components::{IsActor, Sight, SightSettings, TeamGrid};
use super::stature::{ActorData, ActorReader, EyeOffset};
use crate::game::kernel::{
    Actors, BurnsAsActor, EntityMap, ErrorLog, Parked, ParkedEntities, Placements, WelterId, WelterState,
    write_component,
};

/// The entity of each actor that is not parked.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct ActorEntities(EntityMap);

impl ActorEntities {
    /// Finds a parked actor too, since that can still be revealed.
    pub fn find(&self, id: welter::Id, parked: &ParkedEntities) -> Option<Entity> {
        self.entity(id).or_else(|| parked.entity(id))
    }
}

/// Writes the settings and the teams' grids to game state. Of two grids for one team, that with the lower id counts.
pub(super) fn reconcile_settings(
    mut state: ResMut<WelterState>,
    settings: Res<SightSettings>,
    grids: Query<(Entity, &WelterId, &TeamGrid)>,
    placements: Placements,
    mut errors: ErrorLog,
) {
    let perception = state.perception_mut();
    if *perception.alliances() != settings.alliances {
        *perception.alliances_mut() = settings.alliances;
    }
    if let Err(error) = perception.set_padding(settings.padding) {
        error_once!("Welter keeps the old padding of `SightSettings`: {error}");
    }
    let is_unwanted = |&team: &welter::Team| !grids.iter().any(|(.., grid)| team == grid.team.into());
    let unwanted = |perception: &welter::Perception| perception.teams_with_grids().find(is_unwanted);
    while let Some(team) = unwanted(perception) {
        perception.set_grid(team, None).ok();
    }
    for (entity, id, grid) in &grids {
        if grids.iter().any(|(_, other_id, other)| other.team == grid.team && other_id < id) {
            errors.log(entity, "grid", &"its `team` has a grid already");
            continue;
        }
        let mut settings = grid.settings;
        settings.corner += placements.of(entity).pose.position;
        // After an origin shift the two corners have been rounded differently, and are still the same one.
        if let Some(old) = perception.grid(grid.team.into()).map(|grid| grid.settings().corner)
            && old.abs_diff_eq(settings.corner, 0.1 * settings.cell_size)
        {
            settings.corner = old;
        }
        errors.check(entity, perception.set_grid(grid.team.into(), Some(&settings)));
    }
}

pub(super) fn reconcile_actors(
    (mut commands, mut errors): (Commands, ErrorLog),
    (mut state, mut by_id): (ResMut<WelterState>, ResMut<ActorEntities>),
    (actors, reader): (Query<(&WelterId, ActorData), (IsActor, Without<Parked>)>, ActorReader),
    mut offsets: Query<Option<&mut EyeOffset>, With<Sight>>,
    (burning, owners): (Query<(Entity, &WelterId), (With<BurnsAsActor>, Without<Parked>)>, Actors),
    mut flammables: Local<Vec<(welter::Id, welter::Id)>>,
) {
    by_id.refill(actors.iter().filter(|(_, data)| data.is_known()).map(|(id, data)| (data.entity, id.0)));
    flammables.clear();
    flammables.extend(burning.iter().filter_map(|(entity, id)| Some((owners.owner_of(entity)?, id.0))));
    flammables.sort_unstable();
    let perception = state.perception_mut();
    perception.retain_active(|id| by_id.entity(id).is_some());
    for (&WelterId(id), data) in actors.iter_many(by_id.entities()) {
        let (mut actor, eye) = reader.read(&data);
        let first = flammables.get(flammables.partition_point(|&(owner, _)| owner < id));
        actor.flammable =
            first.filter(|&&(owner, thing)| owner == id && thing != id).map(|&(_, thing)| thing);
        for (name, range) in [("Detector", &mut actor.detector_range), ("Radar", &mut actor.radar_range)] {
            if !(0.0..=welter::Sight::MAX_RANGE).contains(range) {
                let most = welter::Sight::MAX_RANGE;
                errors.log(
                    data.entity,
                    name,
                    &format_args!("its `{name}`, whose `range` must be from 0 to {most} m"),
                );
                *range = 0.0;
            }
        }
        errors.check(data.entity, perception.set(id, &actor));
        if let Some((entity, new)) = eye
            && let Ok(old) = offsets.get_mut(entity)
        {
            write_component(&mut commands, entity, old, new);
        }
    }
}
