//! Hands each body's pending push to Rapier just before its step, and takes back just after it what was meant for the step only.

use bevy::ecs::change_detection::Tick;
use bevy::ecs::system::SystemChangeTick;
use bevy::prelude::*;
use bevy_rapier3d::na::Vector6;
use bevy_rapier3d::prelude::*;
use bevy_rapier3d::rapier::dynamics as raw;
use bevy_rapier3d::rapier::geometry::ColliderHandle;

use super::bodies::{BodyKey, BodyLink, ContextItem, Contexts, gravity_on};
use super::clock::{StepClock, step_seconds};
use super::pending::{Pending, PendingPushes};
use super::twist::Twist;
use crate::game::{ComputedDisplacement, InWater, NoBuoyancy, Parked, WelterState};

/// What has been done to a body for one step.
struct Handover {
    key: BodyKey,
    seconds: f32,
    /// The game's own force and torque.
    force: Twist,
    /// The velocity with which the body began the step.
    velocity: Twist,
    /// The part of that velocity which came from Welter, and the part which the body keeps after the step.
    given: Twist,
    kept: Option<Twist>,
}

/// The step that is under way.
#[derive(Resource, Default)]
pub(super) struct Step {
    began: Tick,
    /// The game's mode, which is put back after the step.
    mode: TimestepMode,
    handovers: Vec<Handover>,
}

fn can_move(body: &raw::RigidBody) -> bool {
    body.is_dynamic() && body.is_enabled() && !body.is_sleeping()
}

/// Holds up a floating body that has been woken since the last tick, which would otherwise fall freely until the next.
pub(super) fn support_woken(
    mut pushes: ResMut<PendingPushes>,
    contexts: Contexts,
    wet: Query<(BodyLink, &InWater, &ComputedDisplacement), (With<RigidBody>, Without<Parked>)>,
) {
    for (link, in_water, computed) in &wet {
        if let Some((key, body)) = contexts.find(&link).filter(|(_, body)| can_move(body))
            && in_water.submerged > 0.0
            && computed.is_body()
            && let Some(context) = contexts.active(key.context)
        {
            pushes.support(key, gravity_on(body, context.config));
        }
    }
}

/// Holds up a body that is spawned in water, until the first tick that sees it.
pub(super) fn support_spawned(
    (mut pushes, state): (ResMut<PendingPushes>, Res<WelterState>),
    contexts: Contexts,
    spawned: Query<BodyLink, (Added<RapierRigidBodyHandle>, Without<NoBuoyancy>)>,
) {
    for (key, body) in spawned.iter().filter_map(|link| contexts.find(&link)) {
        let Some(context) = contexts.active(key.context).filter(|_| can_move(body)) else { continue };
        let is_wet = |&collider: &ColliderHandle| {
            let bounds = context.colliders.colliders[collider].compute_aabb();
            let bottom = bounds.center().with_y(bounds.mins.y);
            state.waters().sample(bottom).ok().flatten().is_some_and(|water| water.height > bottom.y)
        };
        if body.colliders().iter().any(is_wet) {
            pushes.support(key, gravity_on(body, context.config));
        }
    }
}

pub(super) fn begin_step(
    (mut step, ticks): (ResMut<Step>, SystemChangeTick),
    mut pushes: ResMut<PendingPushes>,
    mut contexts: Contexts,
    (mut mode, time, clock): (ResMut<TimestepMode>, Res<Time>, Res<StepClock>),
) {
    (step.began, step.mode) = (ticks.this_run(), *mode);
    *mode.bypass_change_detection() = clock.mode(*mode, time.delta_secs());
    pushes.retain(|&key, pending| {
        let Ok(mut context) = contexts.get_mut(key.context) else { return false };
        let seconds = step_seconds(*mode, time.delta_secs(), context.overrun);
        if !context.config.physics_pipeline_active || seconds <= 0.0 {
            return context.bodies.bodies.contains(key.handle());
        }
        let handover = hand_over(&mut context, key, pending, seconds, time.delta().is_zero());
        handover.map(|handover| step.handovers.push(handover)).is_some()
    });
}

/// Gives a body its push for a step of `seconds`. It is `None` if the body has gone or cannot move.
fn hand_over(
    context: &mut ContextItem,
    key: BodyKey,
    pending: &mut Pending,
    seconds: f32,
    is_game_paused: bool,
) -> Option<Handover> {
    let colliders = &context.colliders.colliders;
    let body = context.bodies.bodies.get_mut(key.handle())?;
    // `TimestepMode::Fixed` steps on while the game's clock stands. No tick steers a floating body then, so it is held still.
    let stands_still = is_game_paused && pending.afloat_in.is_some();
    // A `Sleeping` component puts a body back to sleep that was woken since it was written.
    if (pending.wakes || stands_still) && body.is_dynamic() {
        body.wake_up(true);
    }
    if !can_move(body) {
        return None;
    }
    // The force must fit the mass that the step will use, and Rapier does not announce a collider that is removed or disabled.
    let count = body.colliders().iter().filter(|&&it| colliders[it].is_enabled()).count();
    if pending.collider_count.replace(count) != Some(count) {
        body.recompute_mass_properties_from_colliders(colliders);
    }

    pending.follow_gravity(gravity_on(body, context.config));
    let force = Twist::new(body.user_force(), body.user_torque());
    (force + pending.acceleration.times_mass_of(body)).set_force_on(body);
    let (given, kept) = if stands_still {
        (-Twist::velocity_of(body), None)
    } else {
        (pending.kick + pending.shift * (1.0 / seconds), Some(pending.kick))
    };
    let velocity = change_velocity(context, key, given)?;
    Some(Handover { key, seconds, force, velocity, given, kept })
}

pub(super) fn end_step(
    (mut step, ticks): (ResMut<Step>, SystemChangeTick),
    (mut pushes, mut clock): (ResMut<PendingPushes>, ResMut<StepClock>),
    mut contexts: Contexts,
    simulations: Query<Ref<RapierContextSimulation>>,
    mut mode: ResMut<TimestepMode>,
) {
    *mode.bypass_change_detection() = step.mode;
    // The game may have put a run condition on the step.
    let has_stepped =
        simulations.iter().any(|it| it.last_changed().is_newer_than(step.began, ticks.this_run()));
    clock.awaits_step &= !has_stepped;
    for handover in step.handovers.drain(..) {
        let key = handover.key;
        if let (Ok(mut context), Some(pending)) = (contexts.get_mut(key.context), pushes.get_mut(&key))
            && !take_back(&mut context, &handover, pending, has_stepped)
        {
            pushes.remove(&key);
        }
    }
}

/// Leaves a body with the game's own force, and says whether anything is still pending for it.
fn take_back(
    context: &mut ContextItem,
    handover: &Handover,
    pending: &mut Pending,
    has_stepped: bool,
) -> bool {
    let Some(body) = context.bodies.bodies.get_mut(handover.key.handle()) else { return false };
    handover.force.set_force_on(body);
    if !can_move(body) {
        return false;
    }
    let kept = handover.kept.filter(|_| has_stepped);
    if kept.is_some() {
        let gained = (Twist::velocity_of(body) - handover.velocity) * (1.0 / handover.seconds);
        pending.follow_load(gained - pending.acceleration - Twist::linear(gravity_on(body, context.config)));
        (pending.kick, pending.shift) = (Twist::ZERO, Twist::ZERO);
        (pending.wakes, pending.is_followed) = (false, pending.afloat_in.is_some());
    }
    change_velocity(context, handover.key, kept.unwrap_or_default() - handover.given);
    kept.is_none() || pending.afloat_in.is_some() || pending.acceleration != Twist::ZERO
}

/// Adds to a body's velocities, and gives the result.
fn change_velocity(context: &mut ContextItem, key: BodyKey, change: Twist) -> Option<Twist> {
    let body = context.bodies.bodies.get_mut(key.handle())?;
    (Twist::velocity_of(body) + change).set_velocity_of(body);

    // A multibody works its links' velocities out from those of its joints, so it takes the change as an impulse on them.
    let joints = &mut context.joints.multibody_joints;
    if change != Twist::ZERO
        && let Some(&link) = joints.rigid_body_link(key.handle())
        && let Some(multibody) = joints.get_multibody_mut(link.multibody)
    {
        let Twist { linear, angular } = change.times_mass_of(body);
        let impulse = Vector6::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z);
        let mut speeds = multibody.body_jacobian(link.id).tr_mul(&impulse);
        // The mass matrix is that of the last step, so a multibody that has just been put together has none that fits.
        let (mass, count) = (multibody.inv_augmented_mass(), multibody.ndofs());
        if count > 0
            && [speeds.len(), mass.lu_internal().nrows()] == [count; 2]
            && mass.solve_mut(&mut speeds)
        {
            multibody.generalized_velocity_mut().axpy(1.0, &speeds, 1.0);
        }
    }
    Some(Twist::velocity_of(body))
}
