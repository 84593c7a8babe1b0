//! Tells the zone where the idle entities are. A step does not know where a cold flammable is, nor where a body is while there
//! is no water.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use welter::Id;

use crate::game::kernel::{Changes, IdOwners, Parked, Placements, WelterId, WelterState};

/// An idle entity's position is checked against the zone once in this many ticks.
const IDLE_CHECK_TICKS: usize = 32;

/// The idle entities that are not parked, by the tick in which they take their turn. One that no longer belongs is dropped then.
#[derive(Resource, Default)]
pub(super) struct IdleEntities {
    turns: [EntityHashSet; IDLE_CHECK_TICKS],
    listed: Vec<Entity>,
}

fn turn_of(id: Id) -> usize {
    (id.to_bits() % IDLE_CHECK_TICKS as u64) as usize
}

/// Places the idle entities whose turn it is. What is joined takes the turn of its leader.
pub(super) fn place_idle(
    (mut state, known, mut changes): (
        ResMut<WelterState>,
        ResMut<IdleEntities>,
        ResMut<Changes<IdleEntities>>,
    ),
    idle: Query<(Entity, &WelterId), Without<Parked>>,
    (placements, owners): (Placements, Res<IdOwners>),
) {
    let IdleEntities { turns, listed } = known.into_inner();
    if changes.take(listed) {
        listed.extend(idle.iter().map(|(entity, _)| entity));
    }
    idle.iter_many(listed.drain(..)).for_each(|(entity, id)| _ = turns[turn_of(id.0)].insert(entity));

    let (turn, zone) = ((state.tick() % IDLE_CHECK_TICKS as u64) as usize, state.zone_mut());
    turns[turn].retain(|&entity| {
        let id = idle.get(entity).ok().map(|(_, id)| id.0).filter(|&id| turn_of(id) == turn);
        listed.extend(id.filter(|&id| zone.leader(id) == id).and(Some(entity)));
        id.is_some()
    });
    let followers = zone.joined().filter(|&id| zone.leader(id) != id && turn_of(zone.leader(id)) == turn);
    listed.extend(followers.filter_map(|id| owners.entity(id)));
    for (entity, &WelterId(id)) in idle.iter_many(listed.drain(..)) {
        // The system that owns the entity has logged a position that makes no sense.
        zone.place(id, placements.of(entity).pose.position).ok();
    }
    if turns[turn].capacity() > 8 * turns[turn].len().max(512) {
        turns[turn].shrink_to_fit();
    }
}
