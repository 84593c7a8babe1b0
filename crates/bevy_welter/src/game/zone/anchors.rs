//! The entities that the active zone follows.

use bevy::prelude::*;
use welter::ZoneVolume;

use crate::game::kernel::{EntityMap, ErrorLog, JoinedBodies, Placements, WantsId, WelterId, WelterState};

/// Keeps the game going in a volume around this entity. While there is no anchor, the game goes on everywhere.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::game::zone"]
#[doc(alias("SimulationDistance", "InterestArea", "Culling"))]
pub struct ZoneAnchor(pub ZoneVolume);

impl ZoneAnchor {
    /// Makes an anchor whose volume is a ball. See [`ZoneVolume::sphere`].
    pub const fn sphere(radius: f32) -> Self {
        Self(ZoneVolume::sphere(radius))
    }

    /// Makes an anchor whose volume is a box along the world's axes. See [`ZoneVolume::cuboid`].
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self(ZoneVolume::cuboid(x, y, z))
    }
}

/// Writes the anchors and the physics engines' joints to game state.
pub(super) fn reconcile_anchors(
    (mut state, mut joined): (ResMut<WelterState>, ResMut<JoinedBodies>),
    anchors: Query<(Entity, &WelterId, &ZoneAnchor)>,
    (placements, mut errors): (Placements, ErrorLog),
    mut by_id: Local<EntityMap>,
) {
    by_id.refill(anchors.iter().map(|(entity, id, _)| (entity, id.0)));
    let zone = state.zone_mut();
    zone.retain(|id| by_id.entity(id).is_some());
    // With no anchor these systems stop running, so the joints would go stale.
    zone.set_joints(if anchors.is_empty() { &[] } else { &joined });
    joined.clear();
    for (entity, id, anchor) in anchors.iter_many(by_id.entities()) {
        errors.check(entity, zone.set_anchor(id.0, anchor, placements.of(entity).pose.position));
    }
}
