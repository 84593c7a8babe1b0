//! Where an entity is in this frame, which may fall between ticks.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Pose;

use crate::game::Placements;

/// What seems to move faster than this, in m/s, has been put somewhere else.
pub(super) const TELEPORT_SPEED: f32 = 60.0;

#[derive(SystemParam)]
pub(super) struct Poses<'w, 's> {
    placed: Query<'w, 's, &'static GlobalTransform>,
    placements: Placements<'w, 's>,
}

impl Poses<'_, '_> {
    /// It is turned as the game would turn it. A `GlobalTransform` that is mirrored, sheared or flat does not say how.
    pub fn of(&self, entity: Entity) -> Option<Pose> {
        let (position, rotation) =
            (self.placed.get(entity).ok()?.translation(), self.placements.of(entity).pose.rotation);
        (position.is_finite() && rotation.length().is_normal())
            .then(|| Pose::new(position, rotation.normalize()))
    }
}
