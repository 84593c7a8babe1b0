//! A rigid body as a physics engine reports it.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_range, check_vector};
use crate::math::{Checksum, Hashable, Pose};

/// The mass and inertia of a dynamic body, and the gravity that it feels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MassProperties {
    /// The body's mass, in kilograms.
    pub mass: f32,
    /// The centre of mass in the body's frame, in metres.
    pub center: Vec3,
    /// The inverse inertia about the centre of mass, along world axes. It is zero about a locked axis.
    pub inverse_inertia: Mat3,
    /// The gravity that this body feels, in m/s². Lift follows it, so density alone decides what floats.
    pub gravity: Vec3,
}

impl MassProperties {
    /// Mass properties with these values of the four fields.
    pub const fn new(mass: f32, center: Vec3, inverse_inertia: Mat3, gravity: Vec3) -> Self {
        Self { mass, center, inverse_inertia, gravity }
    }

    #[inline]
    fn check(&self) -> Result<()> {
        check_range("mass", self.mass, 1.0e-9..=1.0e12)?;
        check_vector("center of mass", self.center, 1.0e5)?;
        check_vector("gravity", self.gravity, 1.0e5)?;
        (0..3).try_for_each(|axis| check_vector("inverse_inertia", self.inverse_inertia.col(axis), 1.0e18))
    }
}

/// A body's state at the start of a tick.
#[doc(alias = "rigid body")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyMotion {
    /// The pose of the body's frame, which is also its shape's frame.
    pub pose: Pose,
    /// The velocity of the centre of mass, in m/s.
    pub linear_velocity: Vec3,
    /// The spin about world axes, in rad/s.
    pub angular_velocity: Vec3,
    /// The body's mass properties. They are `None` for a sensor, which learns whether it is in water and is
    /// never pushed.
    pub mass: Option<MassProperties>,
}

impl BodyMotion {
    /// A body that water and wind can push.
    pub const fn dynamic(
        pose: Pose,
        linear_velocity: Vec3,
        angular_velocity: Vec3,
        mass: MassProperties,
    ) -> Self {
        Self { pose, linear_velocity, angular_velocity, mass: Some(mass) }
    }

    /// A body that the game moves itself, such as a character. Its speed is found from its poses.
    #[doc(alias("trigger", "kinematic"))]
    pub const fn sensor(pose: Pose) -> Self {
        Self { pose, linear_velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, mass: None }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.pose.check()?;
        check_vector("linear_velocity", self.linear_velocity, MAX_SPEED)?;
        check_vector("angular_velocity", self.angular_velocity, MAX_SPEED)?;
        self.mass.as_ref().map_or(Ok(()), MassProperties::check)
    }
}

/// The most that a body may move or spin on each axis, in m/s and rad/s.
pub(crate) const MAX_SPEED: f32 = 1.0e5;

impl Hashable for BodyMotion {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.pose, [self.linear_velocity, self.angular_velocity]));
        sum.add(self.mass.map(|mass| ((mass.mass, mass.inverse_inertia), [mass.center, mass.gravity])));
    }
}
