//! The entity of each thing and patch that game state has.

use bevy::prelude::*;
use welter::Id;

use super::components::{CanBurn, GroundFuel};
use crate::game::kernel::{Changes, EntityMap, Members, Refill, WelterId};

#[derive(Resource, Default)]
pub(crate) struct FireEntities {
    pub(super) things: Members,
    pub(super) patches: EntityMap,
    /// The things that were looked at in this tick.
    pub(super) written: EntityMap,
}

impl FireEntities {
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.things.entity(id).or_else(|| self.patches.entity(id))
    }
}

pub(super) fn refill_after_load(
    (mut by_id, mut changes): (ResMut<FireEntities>, ResMut<Changes<FireEntities>>),
    all: Query<(Entity, &WelterId, Has<GroundFuel>), CanBurn>,
) {
    let members =
        |patches: bool| all.iter().filter(move |it| it.2 == patches).map(|(entity, id, _)| (entity, id.0));
    by_id.things.refill(members(false));
    by_id.patches.refill(members(true));
    changes.flag_all();
}
