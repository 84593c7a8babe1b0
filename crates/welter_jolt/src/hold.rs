//! Keeps a body still while it is outside the active zone.

use oxijolt::{Activation, BodyError, BodyId, BodyMut, MotionType, PhysicsWorld};
use welter::glam::Vec3;
use welter::{BodyMotion, Environment, Id};

use crate::{Result, exchange};

/// What a parked body gets back when it is resumed.
///
/// The body is static while it is held, so others still collide with it. Jolt does not save motion types, so
/// holding and releasing make earlier saved states invalid. A body that has a constraint cannot be static,
/// and sleeps without weight instead.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    velocities: [Vec3; 2],
    gravity_factor: f32,
}

impl Hold {
    /// Stops a body that the zone has [`newly_parked`](welter::Zone::newly_parked). It gives `None` if the
    /// body is not dynamic.
    pub fn new(world: &mut PhysicsWorld, body: BodyId) -> Result<Option<Self>> {
        let mut body = world.body_mut(body)?;
        let (MotionType::Dynamic, Some(gravity_factor)) = (body.motion_type(), body.gravity_factor()) else {
            return Ok(None);
        };
        let velocities = [body.linear_velocity().into(), body.angular_velocity().into()];
        body.reset_forces();
        if body.set_motion_type(MotionType::Static, Activation::DontActivate).is_err() {
            sleep_weightless(&mut body)?;
        }
        Ok(Some(Self { velocities, gravity_factor }))
    }

    /// Makes a held body sleep without weight, in place of being static. Call it before giving the body a constraint, since
    /// Jolt would never let it be dynamic again, and once more afterwards, since a new constraint wakes its bodies.
    pub fn allow_constraints(world: &mut PhysicsWorld, body: BodyId) -> Result<(), BodyError> {
        let mut body = world.body_mut(body)?;
        if body.motion_type() == MotionType::Static {
            body.set_motion_type(MotionType::Dynamic, Activation::DontActivate)?;
        }
        sleep_weightless(&mut body)
    }

    /// Makes a held body dynamic again just where it is, so that it can be changed and then held anew.
    pub fn lift(self, world: &mut PhysicsWorld, body: BodyId) -> Result<()> {
        let mut body = world.body_mut(body)?;
        if body.motion_type() == MotionType::Static {
            body.set_motion_type(MotionType::Dynamic, Activation::Activate)?;
        }
        // Any other factor has been set by the game meanwhile, or was never taken away.
        if body.gravity_factor() == Some(0.0) {
            body.set_gravity_factor(self.gravity_factor)?;
        }
        exchange::set_velocities(&mut body, self.velocities[0], self.velocities[1])
    }

    /// Lets a body go that the zone has [`resumed`](welter::Zone::resumed), on the waves as they are now.
    pub fn release(self, env: &Environment, id: Id, world: &mut PhysicsWorld, body: BodyId) -> Result<()> {
        self.lift(world, body)?;
        let mut body = world.body_mut(body)?;
        let mut motion = BodyMotion::sensor(exchange::pose(&body));
        [motion.linear_velocity, motion.angular_velocity] = self.velocities;
        let BodyMotion { pose, linear_velocity, angular_velocity, .. } = env.refloated(id, &motion)?;
        let (position, rotation) = (exchange::position(pose.position), exchange::rotation(pose.rotation));
        body.set_position_and_rotation(position, rotation, Activation::Activate)?;
        exchange::set_velocities(&mut body, linear_velocity, angular_velocity)
    }
}

fn sleep_weightless(body: &mut BodyMut) -> Result<(), BodyError> {
    body.set_gravity_factor(0.0)?;
    body.deactivate()
}
