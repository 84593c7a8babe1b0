//! Keeps a parked body still. It is made static, so that others still collide with it, and keeps its velocities.

use avian3d::prelude::*;
use bevy::prelude::*;
use welter::{BodyMotion, Pose};

use crate::game::{Parked, WelterId, WelterState};

/// On a dynamic body that is static while it is parked.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
pub(super) struct Held;

pub(super) fn hold(parked: On<Add, Parked>, mut commands: Commands, bodies: Query<&RigidBody>) {
    if bodies.get(parked.entity).is_ok_and(RigidBody::is_dynamic) {
        commands.entity(parked.entity).try_remove::<Sleeping>().try_insert((Held, RigidBody::Static));
    }
}

pub(super) fn release(
    resumed: On<Remove, Parked>,
    (mut commands, state): (Commands, Res<WelterState>),
    mut bodies: Query<
        (&WelterId, &RigidBody, &mut Position, &mut Rotation, &mut LinearVelocity, &mut AngularVelocity),
        With<Held>,
    >,
) {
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
    commands
        .entity(resumed.entity)
        .try_remove::<Held>()
        .try_insert_if(RigidBody::Dynamic, || kind.is_static());
}

/// A copy of a parked body, made by cloning or from a scene, is not parked.
pub(super) fn release_copies(mut commands: Commands, copies: Query<Entity, (With<Held>, Without<Parked>)>) {
    copies
        .iter()
        .for_each(|copy| _ = commands.entity(copy).try_remove::<Held>().try_insert(RigidBody::Dynamic));
}
