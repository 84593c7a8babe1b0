//! Keeps the ids of despawned actors that some team still remembers, so that asking about one does not tell that it is gone.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use welter::{Id, Team};

use crate::game::kernel::{WelterId, WelterState};

#[derive(Resource, Default, Deref)]
pub(crate) struct Departed(EntityHashMap<Id>);

pub(super) fn note_departure(
    removed: On<Remove, WelterId>,
    (ids, state, mut departed): (Query<&WelterId>, Res<WelterState>, ResMut<Departed>),
) {
    let perception = state.perception();
    if let Ok(&WelterId(id)) = ids.get(removed.entity)
        && perception.get(id).is_ok_and(|actor| actor.is_remembered)
    {
        let is_known = |id| {
            perception.get(id).is_ok()
                || (0..Team::COUNT as u8).any(|team| perception.memory(Team(team), id).is_some())
        };
        // The list is thinned only when it has to grow, so that despawning a whole level takes no quadratic time.
        if departed.len() == departed.capacity() {
            departed.0.retain(|_, &mut id| is_known(id));
        }
        departed.0.insert(removed.entity, id);
    }
}
