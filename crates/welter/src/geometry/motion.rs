//! A rigid body as a physics engine reports it.

use std::ops::RangeInclusive;

use glam::{BVec3, Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, check_range, check_vector};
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
    /// The world axes along which no force moves the body.
    #[serde(default)]
    pub locked_translation: BVec3,
}

impl MassProperties {
    /// Mass properties with these values, of a body that is free to move along every axis.
    pub const fn new(mass: f32, center: Vec3, inverse_inertia: Mat3, gravity: Vec3) -> Self {
        Self { mass, center, inverse_inertia, gravity, locked_translation: BVec3::FALSE }
    }

    /// Sets [`locked_translation`](Self::locked_translation).
    #[must_use]
    pub const fn with_locked_translation(self, locked_translation: BVec3) -> Self {
        Self { locked_translation, ..self }
    }

    /// Gives two masks, of the world axes that forces can move the body along and of those that they can turn it about. Each
    /// has 1 for a free axis, and 0 for a locked one.
    #[inline]
    pub(crate) fn free_axes(&self) -> [Vec3; 2] {
        [self.locked_translation, self.inverse_inertia.diagonal().cmpeq(Vec3::ZERO)]
            .map(|is_locked| Vec3::select(is_locked, Vec3::ZERO, Vec3::ONE))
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
    /// The length of the engine's next step as a share of a tick. It is under 1 while the engine's clock is slowed.
    #[serde(default = "full_speed")]
    pub time_scale: f32,
}

const fn full_speed() -> f32 {
    1.0
}

impl BodyMotion {
    /// The values that [`time_scale`](Self::time_scale) may have.
    pub const TIME_SCALES: RangeInclusive<f32> = 1.0e-3..=1.0e3;

    /// A body that water and wind can push.
    pub const fn dynamic(
        pose: Pose,
        linear_velocity: Vec3,
        angular_velocity: Vec3,
        mass: MassProperties,
    ) -> Self {
        Self { pose, linear_velocity, angular_velocity, mass: Some(mass), time_scale: full_speed() }
    }

    /// A body that the game moves itself, such as a character. Its speed is found from its poses. With [`WaterDrag::HULL`](crate::WaterDrag::HULL) it is
    /// a vessel, which leaves a wake and carries what is aboard.
    #[doc(alias("trigger", "kinematic"))]
    pub const fn sensor(pose: Pose) -> Self {
        Self {
            pose,
            linear_velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            mass: None,
            time_scale: full_speed(),
        }
    }

    /// Sets [`time_scale`](Self::time_scale).
    #[must_use]
    pub const fn with_time_scale(self, time_scale: f32) -> Self {
        Self { time_scale, ..self }
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.pose.check()?;
        check_vector("linear_velocity", self.linear_velocity, MAX_SPEED)?;
        check_vector("angular_velocity", self.angular_velocity, MAX_SPEED)?;
        check_range("time_scale", self.time_scale, Self::TIME_SCALES)?;
        self.mass.as_ref().map_or(Ok(()), MassProperties::check)
    }
}

/// The direction of a vessel's bow in its own frame, unless the game names another.
pub(crate) const BOW: Vec3 = Vec3::NEG_Z;

/// The same, for a file that does not name one.
pub(crate) const fn bow() -> Vec3 {
    BOW
}

pub(crate) fn check_bow(bow: Vec3) -> Result<()> {
    check_vector("bow", bow, 1.0e9)?;
    bow.try_normalize().map(drop).ok_or(Error::Invalid { field: "bow", problem: "must have a length" })
}

/// The most that a body may move or spin on each axis, in m/s and rad/s.
pub(crate) const MAX_SPEED: f32 = 1.0e5;

impl Hashable for BodyMotion {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.pose, [self.linear_velocity, self.angular_velocity]));
        sum.add(self.mass.map(|mass| ((mass.mass, mass.inverse_inertia), [mass.center, mass.gravity])));
        // These two count only when they are in use, so that a save without them keeps its checksum.
        let locks = self.mass.map_or(0, |mass| mass.locked_translation.bitmask());
        if (locks, self.time_scale) != (0, full_speed()) {
            sum.add((locks, self.time_scale));
        }
    }
}
