//! Has Rapier take in new bodies and colliders before a tick, where it would not do so until its own step.
//!
//! Otherwise a level's first ticks would have its guards and none of its walls.

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy::transform::systems::{mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms};
use bevy_rapier3d::plugin::systems::{init_colliders, init_rigid_bodies};
use bevy_rapier3d::prelude::*;

/// On an entity that has lost a handle. Rapier may yet act on that loss, and would then remove a body that was made too early.
#[derive(Component)]
pub(super) struct HadHandle;

type IsWaiting =
    Or<((With<RigidBody>, Without<RapierRigidBodyHandle>), (With<Collider>, Without<RapierColliderHandle>))>;

pub(super) fn note_lost_handle(
    lost: On<Remove, (RapierRigidBodyHandle, RapierColliderHandle)>,
    mut commands: Commands,
) {
    commands.entity(lost.entity).try_insert(HadHandle);
}

pub(super) fn are_all_new(waiting: Query<Has<HadHandle>, IsWaiting>) -> bool {
    !waiting.is_empty() && !waiting.iter().any(|had_handle| had_handle)
}

/// Rapier's own systems, which place and scale what is new by its `GlobalTransform`.
pub(super) fn take_in() -> ScheduleConfigs<ScheduleSystem> {
    (mark_dirty_trees, sync_simple_transforms, propagate_parent_transforms, init_rigid_bodies, init_colliders)
        .chain()
}
