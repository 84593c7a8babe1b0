//! Moves state between Jolt and the buoyancy batch.
//!
//! [`JoltBuoyancy`](crate::JoltBuoyancy) is built on these functions. Use them directly where something else,
//! such as an ECS, already knows which [`Id`] is which body.

use oxijolt::{AllowedDofs, BodyId, BodyMut, BodyRef, PhysicsWorld, RVec3, Real, StepReport, limits};
use welter::glam::{BVec3, Mat3, Quat, Vec3};
use welter::{BodyMotion, Environment, Id, MassProperties, Pose, Push, WindLoad};

use crate::Result;

/// Jolt lets a body sleep that stays under 0.03 m/s. A body faster than this, in m/s, needs no help to stay
/// awake.
const AWAKE_SPEED: f32 = 0.1;

/// A body's pose in Welter's terms.
#[allow(clippy::unnecessary_cast, reason = "positions are f64 with oxijolt's `double-precision`")]
pub fn pose(body: &BodyRef) -> Pose {
    let RVec3 { x, y, z } = body.position();
    Pose::new(Vec3::new(x as f32, y as f32, z as f32), body.rotation().into())
}

/// A position in Jolt's terms.
pub fn position(position: Vec3) -> RVec3 {
    RVec3::new(position.x as Real, position.y as Real, position.z as Real)
}

/// A rotation in Jolt's terms. It is normalised, since Jolt needs a quaternion of unit length to the last
/// bits.
pub fn rotation(rotation: Quat) -> oxijolt::Quat {
    Pose::IDENTITY.transform_pose(Pose::new(Vec3::ZERO, rotation)).rotation.into()
}

/// Reports a body to the batch, unless it sleeps. A kinematic or static one is reported as a sensor.
///
/// `center_of_mass` is in the body's frame, and `gravity` is the world's.
pub fn report(
    env: &mut Environment,
    id: Id,
    body: &BodyRef,
    center_of_mass: Vec3,
    gravity: Vec3,
) -> welter::Result<()> {
    if !body.is_active() && !env.buoyancy().needs_report(id) {
        return Ok(());
    }
    env.buoyancy_mut().report(id, &motion(body, center_of_mass, gravity))
}

/// A body's state in Welter's terms, as [`report`] gives it.
pub fn motion(body: &BodyRef, center_of_mass: Vec3, gravity: Vec3) -> BodyMotion {
    motion_with(body, (body.mass(), locked_translation(body)), center_of_mass, gravity)
}

/// The world axes that a body may not move along.
pub fn locked_translation(body: &BodyRef) -> BVec3 {
    let free = body.allowed_dofs();
    [AllowedDofs::TRANSLATION_X, AllowedDofs::TRANSLATION_Y, AllowedDofs::TRANSLATION_Z]
        .map(|axis| !free.contains(axis))
        .into()
}

/// As [`motion`], for a caller that knows the body's mass and its [`locked_translation`]. Each question locks the body, so this
/// is faster.
pub fn motion_with(
    body: &BodyRef,
    (mass, locks): (Option<f32>, BVec3),
    center_of_mass: Vec3,
    gravity: Vec3,
) -> BodyMotion {
    match (mass, body.inverse_inertia(), body.gravity_factor()) {
        (Some(mass), Some(inverse_inertia), Some(factor)) => {
            let inverse_inertia = Mat3::from_cols_array_2d(&inverse_inertia);
            let mass = MassProperties::new(mass, center_of_mass, inverse_inertia, gravity * factor)
                .with_locked_translation(locks);
            BodyMotion::dynamic(
                pose(body),
                body.linear_velocity().into(),
                body.angular_velocity().into(),
                mass,
            )
        }
        _ => BodyMotion::sensor(pose(body)),
    }
}

/// Applies a load from [`Winds::load`](welter::Winds::load) through Jolt's next step. A load wakes the body.
pub fn blow(world: &mut PhysicsWorld, body: BodyId, load: &WindLoad) -> Result<()> {
    if load.force != Vec3::ZERO || load.torque != Vec3::ZERO {
        let mut body = world.body_mut(body)?;
        body.add_force(load.force.into())?;
        body.add_torque(load.torque.into())?;
    }
    Ok(())
}

/// Applies the last step's pushes, for a Jolt step of one collision step. Ids for which `body_of`
/// gives `None` are passed over. If Jolt refuses one body the others are still pushed.
pub fn push(
    env: &Environment,
    world: &mut PhysicsWorld,
    body_of: impl Fn(Id) -> Option<BodyId>,
) -> Result<()> {
    push_share(env, world, 1.0, &body_of)
}

/// Applies the last step's pushes, and steps the world by one tick in `collision_steps` steps.
pub fn push_and_step(
    env: &Environment,
    world: &mut PhysicsWorld,
    collision_steps: u32,
    body_of: impl Fn(Id) -> Option<BodyId>,
) -> Result<StepReport> {
    // A force would stop a body from ever sleeping, so the steady acceleration is given as two changes of
    // velocity, before the step and after it. Split like this, they move the body exactly as far as the force
    // would.
    let (steps, dt) = (collision_steps.max(1) as f32, env.clock().step_seconds());
    let before = 0.5 * (steps + 1.0) / steps;
    let pushed = push_share(env, world, before, &body_of);
    let report = world.step_with_collision_steps(dt, collision_steps)?;
    if collision_steps > 1 {
        let rest = (1.0 - before) * dt;
        for_each_push(env, world, &body_of, |body, push| {
            if !body.is_active() {
                return Ok(());
            }
            let linear = Vec3::from(body.linear_velocity()) + push.linear_acceleration * rest;
            set_velocities(
                body,
                linear,
                Vec3::from(body.angular_velocity()) + push.angular_acceleration * rest,
            )
        })?;
    }
    pushed.map(|()| report)
}

/// Gives each pushed body its velocities, plus what its accelerations add in this share of a tick.
fn push_share(
    env: &Environment,
    world: &mut PhysicsWorld,
    share: f32,
    body_of: &impl Fn(Id) -> Option<BodyId>,
) -> Result<()> {
    let seconds = share * env.clock().step_seconds();
    for_each_push(env, world, body_of, |body, push| {
        let linear = push.linear_velocity + push.linear_acceleration * seconds;
        // Jolt wakes a sleeper by itself when it is given a velocity.
        if push.keep_awake
            && push.linear_velocity.length_squared().min(linear.length_squared()) < AWAKE_SPEED * AWAKE_SPEED
        {
            body.activate();
        }
        set_velocities(body, linear, push.angular_velocity + push.angular_acceleration * seconds)
    })
}

fn for_each_push(
    env: &Environment,
    world: &mut PhysicsWorld,
    body_of: &impl Fn(Id) -> Option<BodyId>,
    apply: impl Fn(&mut BodyMut, &Push) -> Result<()>,
) -> Result<()> {
    let mut outcome = Ok(());
    for push in env.buoyancy().pushes() {
        if let Some(body) = body_of(push.body) {
            let applied =
                world.body_mut(body).map_err(Into::into).and_then(|mut body| apply(&mut body, push));
            outcome = outcome.and(applied);
        }
    }
    outcome
}

pub(crate) fn set_velocities(body: &mut BodyMut, linear: Vec3, angular: Vec3) -> Result<()> {
    let within = |velocity: Vec3, limit: f32| velocity.clamp_length_max(0.999 * limit).into();
    body.set_linear_velocity(within(linear, limits::MAX_LINEAR_VELOCITY))?;
    Ok(body.set_angular_velocity(within(angular, limits::MAX_ANGULAR_VELOCITY))?)
}
