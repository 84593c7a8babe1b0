//! Keeps the [`Parked`] markers in step with game state.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use welter::{Checksum, Tick, Zone};

use super::tracking::{ParkedTracker, Watched};
use crate::game::kernel::{IdOwners, Parked, ParkedEntities, WelterId, WelterState};

/// The tick and the digest of the parked ids, as the last tick left them. If game state has others, it has been replaced.
#[derive(Resource, Default, PartialEq)]
pub(super) struct LastTick(Tick, Checksum);

impl LastTick {
    fn of(state: &WelterState) -> Self {
        Self(state.tick(), state.zone().parked_checksum())
    }
}

/// When the game despawns a parked entity or takes its marker, the id is released at once, so that a snapshot knows.
pub(super) fn release_unmarked(
    removed: On<Remove, Parked>,
    ids: Query<&WelterId, Allow<Disabled>>,
    (mut parked, mut state): (ResMut<ParkedEntities>, ResMut<WelterState>),
) {
    if let Ok(&WelterId(id)) = ids.get(removed.entity)
        && parked.entity(id) == Some(removed.entity)
    {
        parked.remove(&id);
        state.zone_mut().release(id);
    }
}

type Markers<'w, 's> = Query<'w, 's, (Entity, &'static WelterId, Has<Parked>)>;

/// Gives [`Parked`] to the entities that game state has parked, and to no others.
fn match_markers(parked: &mut ParkedEntities, zone: &Zone, all: &Markers, commands: &mut Commands) {
    parked.clear();
    for (entity, &WelterId(id), is_marked) in all {
        if zone.is_parked(id) {
            parked.insert(id, entity);
            commands.entity(entity).try_insert_if_new(Parked);
        } else if is_marked {
            commands.entity(entity).try_remove::<Parked>();
        }
    }
}

pub(super) fn mark_after_load(
    mut commands: Commands,
    (state, mut parked): (Res<WelterState>, ResMut<ParkedEntities>),
    mut last: ResMut<LastTick>,
    all: Markers,
) {
    match_markers(&mut parked, state.zone(), &all, &mut commands);
    *last = default();
}

/// Ties the entities to game state that has been replaced, and releases the parked ids that have no entity.
fn adopt_state(parked: &mut ParkedEntities, zone: &mut Zone, all: &Markers, tracker: &mut ParkedTracker) {
    match_markers(parked, zone, all, &mut tracker.commands);
    parked.iter().for_each(|(&id, &entity)| tracker.place(zone, entity, id));
    let lost: Vec<_> = zone.parked().filter(|id| !parked.contains_key(id)).collect();
    lost.into_iter().for_each(|id| zone.release(id));
}

/// Resumes the parked entities that the zone now touches.
pub(super) fn resume_entities(
    (mut state, mut parked, last): (ResMut<WelterState>, ResMut<ParkedEntities>, Res<LastTick>),
    (watched, all): (Watched, Markers),
    mut tracker: ParkedTracker,
) {
    if *last != LastTick::of(&state) {
        adopt_state(&mut parked, state.zone_mut(), &all, &mut tracker);
    }
    tracker.place_moved(state.zone_mut(), &watched);
    state.resume_parked();
    for entity in state.zone().resumed().iter().filter_map(|id| parked.remove(id)) {
        tracker.commands.entity(entity).try_remove::<Parked>();
    }
}

/// Marks the entities that the step has parked.
pub(super) fn park_entities(
    (mut state, mut parked, mut last): (ResMut<WelterState>, ResMut<ParkedEntities>, ResMut<LastTick>),
    (owners, ids): (Res<IdOwners>, Query<(Entity, &WelterId)>),
    mut tracker: ParkedTracker,
    mut due: Local<Vec<Entity>>,
) {
    // The step itself resumes an entity that has lost a component since the tick began.
    let zone = state.zone();
    for id in zone.resumed().iter().filter(|&&id| !zone.is_parked(id)) {
        if let Some(entity) = parked.remove(id) {
            tracker.commands.entity(entity).try_remove::<Parked>();
        }
    }
    // Entities are marked as parked in id order, since a physics engine's results may depend on the order in which bodies stop.
    due.extend(zone.newly_parked().iter().filter_map(|&id| owners.entity(id)));
    for (entity, &WelterId(id)) in ids.iter_many(due.drain(..)) {
        parked.insert(id, entity);
        tracker.place(state.zone_mut(), entity, id);
        tracker.commands.entity(entity).try_insert_if_new(Parked);
    }
    *last = LastTick::of(&state);
}
