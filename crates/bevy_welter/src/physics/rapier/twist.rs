//! A linear and an angular vector, which are added and scaled together.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use bevy::prelude::*;
use bevy_rapier3d::rapier::dynamics::RigidBody;

/// A velocity and a spin, their rates of change, or a displacement and a turn. Both are along the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Twist {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Twist {
    pub const ZERO: Self = Self::linear(Vec3::ZERO);

    pub const fn new(linear: Vec3, angular: Vec3) -> Self {
        Self { linear, angular }
    }

    pub const fn linear(linear: Vec3) -> Self {
        Self::new(linear, Vec3::ZERO)
    }

    pub fn velocity_of(body: &RigidBody) -> Self {
        Self::new(body.linvel(), body.angvel())
    }

    /// Gives a body these velocities, and does not wake it.
    pub fn set_velocity_of(self, body: &mut RigidBody) {
        body.set_linvel(self.linear, false);
        body.set_angvel(self.angular, false);
    }

    /// Makes this the force and torque on a body, and does not wake it.
    pub fn set_force_on(self, body: &mut RigidBody) {
        body.reset_forces(false);
        body.reset_torques(false);
        body.add_force(self.linear, false);
        body.add_torque(self.angular, false);
    }

    /// The impulse that changes a body's velocities by this, or the force that gives it this acceleration. It is zero on the
    /// axes that are locked.
    pub fn times_mass_of(self, body: &RigidBody) -> Self {
        let mass = body.mass_properties();
        let angular = mass.effective_angular_inertia().mul_vec(self.angular);
        // Rapier cannot invert the inertia of a speck or of a mountain.
        Self::new(self.linear * mass.effective_mass(), if angular.is_finite() { angular } else { Vec3::ZERO })
    }
}

impl Add for Twist {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.linear + other.linear, self.angular + other.angular)
    }
}

impl AddAssign for Twist {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Twist {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Sub for Twist {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<f32> for Twist {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.linear * factor, self.angular * factor)
    }
}
