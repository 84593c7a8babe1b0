//! The entity of each thing and patch that game state has.

use bevy::prelude::*;
use welter::Id;

use super::components::{CanBurn, GroundFuel};
use crate::game::kernel::{EntityMap, WelterId};

#[derive(Resource, Default)]
pub(crate) struct FireEntities {
    pub(super) things: EntityMap,
    pub(super) patches: EntityMap,
    /// The things that were written to game state in this tick.
    pub(super) written: EntityMap,
    /// Whether `things` may differ from game state in a way that counting them would not show. All are then written again.
    pub(super) is_unchecked: bool,
}

impl FireEntities {
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.things.entity(id).or_else(|| self.patches.entity(id))
    }
}

pub(super) fn refill_after_load(
    mut by_id: ResMut<FireEntities>,
    all: Query<(Entity, &WelterId, Has<GroundFuel>), CanBurn>,
) {
    let members =
        |patches: bool| all.iter().filter(move |it| it.2 == patches).map(|(entity, id, _)| (entity, id.0));
    by_id.things.refill(members(false));
    by_id.patches.refill(members(true));
    by_id.is_unchecked = true;
}
