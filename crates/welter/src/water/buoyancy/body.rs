//! What passes between a physics engine and the buoyancy batch.

use glam::{Mat3, Vec3};

use crate::base::{Id, Result, check_range, check_vector};
use crate::math::{Checksum, Hashable, Pose};

/// How strongly water resists a body. Each term grows with the wet part, and is 0 to 1,000.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Drag {
    /// The rate, per second, at which a freely floating body loses its speed through the water.
    pub linear: f32,
    /// The same for its spin.
    pub angular: f32,
    /// The drag coefficient of the force that grows with the square of speed: about 1 for a box.
    pub quadratic: f32,
    /// The damping ratio of bobbing and rocking, for the energy that leaves as waves. 1 is critical.
    pub bobbing: f32,
}

impl Drag {
    /// Suits crates, barrels and logs.
    pub const DEFAULT: Self = Self { linear: 0.6, angular: 1.0, quadratic: 0.8, bobbing: 0.25 };
    /// Suits a hull that is shaped to move through the water.
    pub const HULL: Self = Self { linear: 0.15, angular: 1.0, quadratic: 0.6, bobbing: 0.35 };
    /// Lift alone.
    pub const NONE: Self = Self { linear: 0.0, angular: 0.0, quadratic: 0.0, bobbing: 0.0 };

    /// Sets [`linear`](Self::linear).
    #[must_use]
    pub const fn with_linear(self, linear: f32) -> Self {
        Self { linear, ..self }
    }

    /// Sets [`angular`](Self::angular).
    #[must_use]
    pub const fn with_angular(self, angular: f32) -> Self {
        Self { angular, ..self }
    }

    /// Sets [`quadratic`](Self::quadratic).
    #[must_use]
    pub const fn with_quadratic(self, quadratic: f32) -> Self {
        Self { quadratic, ..self }
    }

    /// Sets [`bobbing`](Self::bobbing).
    #[must_use]
    pub const fn with_bobbing(self, bobbing: f32) -> Self {
        Self { bobbing, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        [
            ("drag.linear", self.linear),
            ("drag.angular", self.angular),
            ("drag.quadratic", self.quadratic),
            ("drag.bobbing", self.bobbing),
        ]
        .into_iter()
        .try_for_each(|(field, value)| check_range(field, value, 0.0..=1.0e3))
    }
}

impl Default for Drag {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How a dynamic body answers a force.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// In kilograms.
    pub mass: f32,
    /// The centre of mass in the body's frame.
    pub center: Vec3,
    /// The inverse inertia about that centre, along world axes. It is zero about a locked axis.
    pub inverse_inertia: Mat3,
    /// The gravity that this body feels, in m/s². Lift follows it, so density alone decides what floats.
    pub gravity: Vec3,
}

impl MassProperties {
    /// See the fields.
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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyMotion {
    /// Of the body's frame, which is its shape's.
    pub pose: Pose,
    /// Of the centre of mass, in m/s.
    pub linear_velocity: Vec3,
    /// About world axes, in rad/s.
    pub angular_velocity: Vec3,
    /// `None` for a sensor, which learns whether it is in water and is never pushed.
    pub mass: Option<MassProperties>,
}

impl BodyMotion {
    /// A body that water can push.
    pub const fn dynamic(
        pose: Pose,
        linear_velocity: Vec3,
        angular_velocity: Vec3,
        mass: MassProperties,
    ) -> Self {
        Self { pose, linear_velocity, angular_velocity, mass: Some(mass) }
    }

    /// Something that the game moves itself, such as a character. Its speed is found from its poses.
    pub const fn sensor(pose: Pose) -> Self {
        Self { pose, linear_velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, mass: None }
    }

    #[inline]
    pub(super) fn check(&self) -> Result<()> {
        self.pose.check()?;
        check_vector("linear_velocity", self.linear_velocity, MAX_SPEED)?;
        check_vector("angular_velocity", self.angular_velocity, MAX_SPEED)?;
        self.mass.as_ref().map_or(Ok(()), MassProperties::check)
    }
}

/// The most that a body may move or spin on each axis, in m/s and rad/s.
pub(super) const MAX_SPEED: f32 = 1.0e5;

/// What water does to one body in one tick.
///
/// Give the body the two velocities, and apply the two accelerations through the whole step. They
/// cancel gravity and any steady load, so the body keeps these velocities in every substep, and
/// moves alike whatever the engine's substep count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Push {
    /// Whom to push.
    pub body: Id,
    /// In m/s.
    pub linear_velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
    /// In m/s².
    pub linear_acceleration: Vec3,
    /// In rad/s².
    pub angular_acceleration: Vec3,
    /// The water moves, or the body has not settled, so the engine must not let it sleep.
    pub keep_awake: bool,
}

impl Push {
    /// Wakes a sleeper that the water has left.
    pub(super) const fn wake(body: Id) -> Self {
        let zero = Vec3::ZERO;
        Self {
            body,
            linear_velocity: zero,
            angular_velocity: zero,
            linear_acceleration: zero,
            angular_acceleration: zero,
            keep_awake: true,
        }
    }
}

impl Hashable for Drag {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add([self.linear, self.angular, self.quadratic, self.bobbing]);
    }
}

impl Hashable for BodyMotion {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.pose, [self.linear_velocity, self.angular_velocity]));
        sum.add(self.mass.map(|mass| ((mass.mass, mass.inverse_inertia), [mass.center, mass.gravity])));
    }
}
