//! Where an entity is in this frame, which may fall between ticks.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Pose;

use crate::game::Placements;

/// An entity that seems to move faster than this, in m/s, is taken to have been teleported.
pub const TELEPORT_SPEED: f32 = 60.0;

#[derive(SystemParam)]
pub struct Poses<'w, 's> {
    placed: Query<'w, 's, &'static GlobalTransform>,
    placements: Placements<'w, 's>,
}

impl Poses<'_, '_> {
    /// The rotation is composed as the game composes it, because a `GlobalTransform` that is mirrored, sheared or
    /// flat has no single rotation.
    pub fn of(&self, entity: Entity) -> Option<Pose> {
        let (position, rotation) =
            (self.placed.get(entity).ok()?.translation(), self.placements.of(entity).pose.rotation);
        (position.is_finite() && rotation.length().is_normal())
            .then(|| Pose::new(position, rotation.normalize()))
    }
}
