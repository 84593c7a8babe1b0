//! Keeps game state's actors and grids in step with the components.

use bevy::prelude::*;
use welter::Actor;

use super::components::{IsActor, Sight, SightSettings, Sightable, Team, TeamGrid};
use crate::game::kernel::{EntityMap, ErrorLog, Parked, ParkedEntities, Placements, WelterId, WelterState};

/// The entity of each actor that is not parked.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct ActorEntities(EntityMap);

impl ActorEntities {
    /// Finds a parked actor too, since that can still be revealed.
    pub fn find(&self, id: welter::Id, parked: &ParkedEntities) -> Option<Entity> {
        self.entity(id).or_else(|| parked.entity(id))
    }
}

pub(super) fn teams() -> impl Iterator<Item = welter::Team> {
    (0..welter::Team::COUNT as u8).map(welter::Team)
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
    *perception.alliances_mut() = settings.alliances;
    if let Err(error) = perception.set_padding(settings.padding) {
        error_once!("Welter keeps the old padding of `SightSettings`: {error}");
    }
    for team in teams().filter(|&team| !grids.iter().any(|(.., grid)| team == grid.team.into())) {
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
    mut state: ResMut<WelterState>,
    mut by_id: ResMut<ActorEntities>,
    actors: Query<
        (Entity, &WelterId, Option<&Sight>, Option<&Team>, Option<&Sightable>),
        (IsActor, Without<Parked>),
    >,
    placements: Placements,
    mut errors: ErrorLog,
) {
    by_id.refill(actors.iter().map(|(entity, id, ..)| (entity, id.0)));
    let perception = state.perception_mut();
    perception.retain_active(|id| by_id.entity(id).is_some());
    for (entity, id, sight, team, sightable) in actors.iter_many(by_id.entities()) {
        let mut actor = Actor::new(placements.of(entity).pose);
        (actor.sight, actor.team) = (sight.map(|sight| sight.0), team.map(|&team| team.into()));
        actor.height = sightable
            .map_or(sight.map_or(actor.height, |sight| sight.eye_height), |sightable| sightable.height);
        errors.check(entity, perception.set(id.0, &actor));
    }
}
