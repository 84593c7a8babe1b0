//! Keeps a parked body still. It is made static, so that others still collide with it, and keeps its velocities.

use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use welter::{BodyMotion, Pose};

use crate::game::{Parked, WelterId, WelterState};

/// On a dynamic body that is static while it is parked.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
pub(super) struct Held;

/// On one that was made dynamic when it was parked already.
#[derive(Component)]
pub(super) struct Unheld;

pub(super) fn hold(parked: On<Add, Parked>, mut commands: Commands, bodies: Query<&RigidBody>) {
    if bodies.get(parked.entity).is_ok_and(RigidBody::is_dynamic) {
        stop(commands.entity(parked.entity));
    }
}

fn stop(mut body: EntityCommands) {
    body.try_remove::<Sleeping>().try_insert((Held, RigidBody::Static));
}

/// It is stopped in the next tick, since Avian's own observers are still at work on it.
pub(super) fn note_late_body(
    made: On<Insert, RigidBody>,
    mut commands: Commands,
    parked: Query<&RigidBody, With<Parked>>,
) {
    if parked.get(made.entity).is_ok_and(RigidBody::is_dynamic) {
        commands.entity(made.entity).try_insert(Unheld);
    }
}

pub(super) fn release(
    resumed: On<Remove, Parked>,
    (mut commands, state): (Commands, Res<WelterState>),
    disabled: Query<(), With<Disabled>>,
    mut bodies: Query<
        (&WelterId, &RigidBody, &mut Position, &mut Rotation, &mut LinearVelocity, &mut AngularVelocity),
        With<Held>,
    >,
) {
    // `catch_up` lets that one go, once it is enabled.
    if disabled.contains(resumed.entity) {
        return;
    }
    commands.entity(resumed.entity).try_remove::<Held>();
    let Ok((id, kind, mut position, mut rotation, mut linear, mut angular)) = bodies.get_mut(resumed.entity)
    else {
        return;
    };
    let mut motion = BodyMotion::sensor(Pose::new(position.0, rotation.0));
    (motion.linear_velocity, motion.angular_velocity) = (linear.0, angular.0);
    if let Ok(BodyMotion { pose, linear_velocity, angular_velocity, .. }) = state.refloated(id.0, &motion) {
        (position.0, rotation.0, linear.0, angular.0) =
            (pose.position, pose.rotation, linear_velocity, angular_velocity);
    }
    // The game may have made it something else meanwhile.
    commands.entity(resumed.entity).try_insert_if(RigidBody::Dynamic, || kind.is_static());
}

/// Holds the late bodies, and lets go of those that are held and not parked, as a clone or a copy from a scene is.
pub(super) fn catch_up(
    mut commands: Commands,
    late: Query<(Entity, Option<&RigidBody>, Has<Parked>), With<Unheld>>,
    free: Query<(Entity, Option<&RigidBody>), (With<Held>, Without<Parked>)>,
) {
    for (entity, kind, is_parked) in &late {
        commands.entity(entity).try_remove::<Unheld>();
        if is_parked && kind.is_some_and(RigidBody::is_dynamic) {
            stop(commands.entity(entity));
        }
    }
    for (entity, kind) in &free {
        let is_static = || kind.is_some_and(RigidBody::is_static);
        commands.entity(entity).try_remove::<Held>().try_insert_if(RigidBody::Dynamic, is_static);
    }
}
