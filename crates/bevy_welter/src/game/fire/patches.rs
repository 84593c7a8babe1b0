//! Keeps game state's patches in step with the [`GroundFuel`] components.

use bevy::prelude::*;

use super::components::GroundFuel;
use super::entities::FireEntities;
use crate::game::kernel::{ErrorLog, Placements, WelterId, WelterState};

/// Drops the patches that have no entity. This comes before the things are written, since an id cannot be both.
pub(super) fn drop_patches(
    (mut state, mut by_id): (ResMut<WelterState>, ResMut<FireEntities>),
    patches: Query<(Entity, &WelterId), With<GroundFuel>>,
) {
    by_id.patches.refill(patches.iter().map(|(entity, id)| (entity, id.0)));
    state.fires_mut().retain_patches(|id| by_id.patches.entity(id).is_some());
}

pub(super) fn set_patches(
    (mut state, by_id): (ResMut<WelterState>, Res<FireEntities>),
    patches: Query<(Entity, &WelterId, &GroundFuel)>,
    (placements, mut errors): (Placements, ErrorLog),
) {
    for (entity, id, fuel) in patches.iter_many(by_id.patches.entities()) {
        errors.check(entity, state.fires_mut().set_patch(id.0, fuel, placements.of(entity).pose));
    }
}
