//! Holds a parked body still inside Rapier. Its `RigidBody` component stays as the game set it.
//!
//! A held body is fixed. The exception is a link of a multibody other than its root, which Rapier requires to be dynamic: its
//! joint is stopped instead.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics::{Multibody, MultibodyJointSet, RigidBodyType};
use welter::Pose;

use super::bodies::{BodyKey, BodyLink, ContextItem, Contexts};
use super::twist::Twist;
use crate::game::Parked;
use crate::physics::Refloat;

/// On a [`Parked`] Rapier body: the velocity that it will go on with. Its `Velocity` is zero meanwhile, so save this one instead.
#[derive(Component, Clone, Copy, Debug, Deref, Reflect)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bevy_welter::physics::rapier"]
pub struct ParkedVelocity {
    #[deref]
    velocity: Velocity,
    /// The speeds along the free axes of the body's multibody joint, if it has one.
    joint: [f32; 6],
}

fn link_of(joints: &mut MultibodyJointSet, key: BodyKey) -> Option<(&mut Multibody, usize)> {
    let link = *joints.rigid_body_link(key.handle())?;
    Some((joints.get_multibody_mut(link.multibody)?, link.id))
}

/// Gives a link's joint these speeds, and makes it keep them or not. Returns the speeds that it had.
fn swap_joint_speeds(multibody: &mut Multibody, link: usize, mut speeds: [f32; 6], keeps: bool) -> [f32; 6] {
    if let Some(link) = multibody.link_mut(link) {
        link.joint.kinematic = keeps;
        let (first, count) = (link.assembly_id(), link.joint.ndofs());
        let mut all = multibody.generalized_velocity_mut();
        all.iter_mut().skip(first).take(count).zip(&mut speeds).for_each(|(a, b)| std::mem::swap(a, b));
    }
    speeds
}

pub(super) fn hold(context: &mut ContextItem, key: BodyKey) -> ParkedVelocity {
    let body = &mut context.bodies.bodies[key.handle()];
    let velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
    let link = link_of(&mut context.joints.multibody_joints, key).filter(|&(_, link)| link > 0);
    let joint = link.map(|(multibody, link)| swap_joint_speeds(multibody, link, [0.0; 6], true));
    body.set_body_type(if joint.is_some() { RigidBodyType::Dynamic } else { RigidBodyType::Fixed }, true);
    ParkedVelocity { velocity, joint: joint.unwrap_or_default() }
}

/// Makes a held body the `kind` that the game has for it, and gives the velocity that it then has.
pub(super) fn release(
    context: &mut ContextItem,
    key: BodyKey,
    kind: RigidBody,
    held: &ParkedVelocity,
    refloat: Refloat,
) -> Velocity {
    let body = &mut context.bodies.bodies[key.handle()];
    body.set_body_type(kind.into(), true);
    if body.is_dynamic() {
        let mut velocity = Twist::new(held.linear, held.angular);
        let pose = Pose::new(body.translation(), *body.rotation());
        if let Some(motion) = refloat.apply(pose, velocity.linear, velocity.angular) {
            body.set_translation(motion.pose.position, true);
            body.set_rotation(motion.pose.rotation, true);
            velocity = Twist::new(motion.linear_velocity, motion.angular_velocity);
        }
        velocity.set_velocity_of(body);
        body.wake_up(true);
    }
    let (linear, angular) = (body.linvel(), body.angvel());
    match link_of(&mut context.joints.multibody_joints, key) {
        // The root's joint is free in all six axes again once Rapier has seen its type, and carries the other links along.
        Some((multibody, 0)) => {
            multibody.forward_kinematics(&context.bodies.bodies, true);
            multibody.update_rigid_bodies(&mut context.bodies.bodies, true);
            let speeds = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
            swap_joint_speeds(multibody, 0, speeds, false);
        }
        Some((multibody, link)) => _ = swap_joint_speeds(multibody, link, held.joint, false),
        None => {}
    }
    Velocity { linear, angular }
}

/// Holds a body again that Rapier has made anew or reset from its components, or that has joined or left a multibody.
pub(super) fn keep_held(
    mut contexts: Contexts,
    held: Query<(BodyLink, &RigidBody), With<ParkedVelocity>>,
    reset: Query<
        Entity,
        (
            With<ParkedVelocity>,
            Or<(Changed<RigidBody>, Changed<RapierRigidBodyHandle>, Added<ParkedVelocity>)>,
        ),
    >,
    joined: Query<(), Or<(Changed<MultibodyJoint>, Changed<RapierMultibodyJointHandle>)>>,
    mut last_joint_count: Local<usize>,
) {
    // A joint's change may change any link's place in its multibody, so all held bodies are looked at then.
    let joint_count = contexts.iter().map(|context| context.joints.multibody_joints.iter().count()).sum();
    let is_all = std::mem::replace(&mut *last_joint_count, joint_count) != joint_count || !joined.is_empty();
    let due = held.iter_many(&reset).chain(is_all.then(|| held.iter()).into_iter().flatten());
    for (link, _) in due.filter(|(_, kind)| **kind == RigidBody::Dynamic) {
        let Some((key, mut context)) = contexts.find_mut(&link) else { continue };
        let (body, joints) = (&context.bodies.bodies[key.handle()], &context.joints.multibody_joints);
        let link = joints.rigid_body_link(key.handle()).filter(|link| link.id > 0);
        let is_held = match link.and_then(|link| joints.get_multibody(link.multibody)?.link(link.id)) {
            Some(link) => body.is_dynamic() && link.joint.kinematic,
            None => body.is_fixed(),
        };
        if !is_held {
            hold(&mut context, key);
        }
    }
}

/// Rapier's `RigidBody` can be changed in place. Welter holds a parked body when that is inserted, so it is inserted again.
pub(super) fn note_bodies_made_dynamic(
    mut commands: Commands,
    changed: Query<(Entity, &RigidBody), (Changed<RigidBody>, With<Parked>, Without<ParkedVelocity>)>,
) {
    for (entity, &kind) in changed.iter().filter(|(_, kind)| **kind == RigidBody::Dynamic) {
        commands.entity(entity).try_insert(kind);
    }
}
