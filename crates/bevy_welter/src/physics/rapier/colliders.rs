//! Keeps what a tick reads of Rapier's colliders up to date, and lets it see when that changes.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use welter::Pose;

/// On a child collider: the pose that Rapier gives it in its body's frame. No component of Rapier's changes only when that does.
#[derive(Component, PartialEq)]
pub(super) struct ColliderOffset(pub Pose);

pub(super) fn read_offsets(
    mut commands: Commands,
    contexts: Query<&RapierContextColliders>,
    children: Query<
        (Entity, &RapierContextEntityLink, &RapierColliderHandle, Option<&mut ColliderOffset>),
        (Or<(Changed<GlobalTransform>, Changed<RapierColliderHandle>)>, Without<RapierRigidBodyHandle>),
    >,
) {
    for (entity, context, handle, known) in children {
        let collider = contexts.get(context.0).ok().and_then(|it| it.colliders.get(handle.0));
        let Some(pose) = collider.and_then(|it| it.position_wrt_parent()) else { continue };
        let offset = ColliderOffset(Pose::new(pose.translation, pose.rotation));
        match known {
            Some(mut known) => _ = known.set_if_neq(offset),
            None => _ = commands.entity(entity).try_insert(offset),
        }
    }
}

/// Scales the colliders that the game has replaced since Rapier last did, so that no tick sees one at the wrong size.
pub(super) fn scale_colliders(
    configs: Query<&RapierConfiguration>,
    colliders: Query<
        (&mut Collider, &RapierContextEntityLink, &GlobalTransform, Option<&ColliderScale>),
        Changed<Collider>,
    >,
) {
    for (mut collider, context, transform, custom) in colliders {
        let scale = match custom {
            Some(&ColliderScale::Absolute(scale)) => scale,
            Some(&ColliderScale::Relative(scale)) => scale * transform.compute_transform().scale,
            None => transform.compute_transform().scale,
        };
        if let Ok(config) = configs.get(context.0) {
            collider.bypass_change_detection().set_scale(scale, config.scaled_shape_subdivision);
        }
    }
}
