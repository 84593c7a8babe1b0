//! Solves lift and drag for one body with a backward Euler step.
//!
//! A light body on a wide waterplane is a spring far too stiff for a tick. So the forces are taken
//! at the end of the step, linearised: `(M + dt D) Δu = dt F`, with `D` the drag plus `dt` times
//! the waterplane's stiffness (Baraff and Witkin, "Large Steps in Cloth Simulation", 1998).

use glam::{Mat3, Vec2, Vec3};

use super::body::REST_SPEED;
use super::hull_forces::AddedMass;
use super::loads::{Body, Loads};
use crate::geometry::MassProperties;

/// A hull that lands must set the water moving that it will carry along (von Kármán, "The Impact on Seaplane Floats during Landing",
/// 1929). The spray that it throws adds a pressure of this times the density times the square of its speed.
const SLAMMING: f32 = 1.0;
/// A body balanced in an unstable attitude is turned as if it leaned by this many radians.
const TOPPLE_ANGLE: f32 = 0.02;

/// A linear and an angular vector, such as a velocity and a spin.
pub(super) type Twist = [Vec3; 2];

/// The water's force and torque on a body, and the three blocks of the matrix `D` that says how they fall as
/// it speeds up.
pub(super) struct LinearSystem {
    force: Vec3,
    torque: Vec3,
    /// The part of `torque` that tips a body out of an unstable balance.
    pub topple: Option<Vec3>,
    /// The force per unit of linear velocity. This block is diagonal, but for a hull's added mass.
    linear: Vec3,
    added: Option<Mat3>,
    /// The torque per unit of linear velocity. Its transpose is the force per unit of spin.
    coupling: Mat3,
    /// The torque per unit of spin.
    angular: Mat3,
}

impl LinearSystem {
    /// Linearises the summed `loads` about the body's present motion. `gravity` is its downward part, in
    /// m/s².
    #[inline(always)]
    pub fn new(body: &Body, loads: &Loads, added: Option<&AddedMass>, gravity: f32) -> Self {
        let (plane, area, dt) = (&loads.waterplane, loads.waterplane_area(), body.step);
        let weight_density = body.water.density * gravity;

        // Bobbing is damped by the same waterplane that springs it, over 2ζ/ω seconds. `spring` is the force
        // of both together, for each m² of waterplane and each m/s at which the water climbs it.
        let bobbing = 2.0 * body.drag.bobbing * (loads.volume * gravity / (area + 1.0e-12)).sqrt();
        let slam = added.map_or(0.0, |added| {
            let carried = added.linear.y_axis.y / (body.water.density * loads.volume);
            (carried + SLAMMING * body.drag.added_mass) * (loads.climb.z / (area + 1.0e-12)).max(0.0)
        });
        let spring = weight_density * dt + body.water.density * (bobbing + slam);
        let climb = loads.climb * spring;
        let force = loads.force + Vec3::Y * climb.z;
        let mut torque = loads.torque + Vec3::new(-climb.y, 0.0, climb.x);

        // A turn that leaves the draught alone, as a log's does, makes no waves, so its share of the damping
        // is taken back.
        let weakest = WeakestAxis::of(plane);
        let undamped = body.water.density * bobbing * weakest.moment.min(-loads.volume_rise).max(0.0);
        torque -= loads.slip.with_y(0.0) * (undamped / loads.volume);

        // A body that balances in an unstable attitude is nudged, unless a greater torque turns it already.
        let topple = weakest.toppling(loads, body.motion.angular_velocity);
        let topple = topple.map(|lean| lean * (weight_density * TOPPLE_ANGLE));
        let topple = topple.filter(|nudge| nudge.length_squared() > torque.length_squared());
        torque += topple.unwrap_or_default();

        // Each block is the drag's part plus the waterplane's, where a point at (x, z) rises at
        // `v.y + ω.z x - ω.x z`.
        let lever = Vec3::new(-plane.z_axis.y, 0.0, plane.z_axis.x) * spring;
        let (arm, spread) = (loads.friction_arm, loads.friction_spread);
        let pendulum = weight_density * dt * loads.volume_rise.max(0.0) - undamped;
        let linear = Vec3::splat(loads.friction) + Vec3::Y * (spring * area);
        let coupling = Mat3::from_cols(
            Vec3::new(0.0, arm.z, -arm.y),
            Vec3::new(-arm.z, 0.0, arm.x) + lever,
            Vec3::new(arm.y, -arm.x, 0.0),
        );
        let rocking = Mat3::from_cols(
            Vec3::new(plane.y_axis.y * spring + pendulum, 0.0, -plane.x_axis.y * spring),
            Vec3::ZERO,
            Vec3::new(-plane.x_axis.y * spring, 0.0, plane.x_axis.x * spring + pendulum),
        );
        let angular = Mat3::from_diagonal(Vec3::splat(spread.diagonal().element_sum())) - spread + rocking;
        // Over one step, inertia acts as a friction would.
        let angular = added.map_or(angular, |added| angular + added.angular * (1.0 / dt));
        Self {
            force,
            torque,
            topple,
            linear,
            added: added.map(|added| added.linear * (1.0 / dt)),
            coupling,
            angular,
        }
    }

    /// Adds friction against rising, and against tipping about X and about Z.
    pub fn stiffen(&mut self, [about_x, rising, about_z]: [f32; 3]) {
        self.linear.y += rising;
        self.angular.x_axis.x += about_x;
        self.angular.z_axis.z += about_z;
    }

    /// Solves for the velocities at the end of a step of `dt` seconds, under gravity and the acceleration
    /// `load`. It gives `None` if the system is singular.
    #[inline(always)]
    pub fn velocity_after(
        &self,
        velocity: Twist,
        load: Twist,
        mass: &MassProperties,
        dt: f32,
    ) -> Option<Twist> {
        let Self { force, torque, linear, coupling, angular, .. } = *self;
        let (inverse_mass, inverse_inertia) = (dt / mass.mass, mass.inverse_inertia * dt);

        // The linear block is eliminated first. `slide` is the change of velocity if the spin stayed.
        let (free, unhindered) = (mass.free_axes()[0], force * inverse_mass + (mass.gravity + load[0]) * dt);
        let (slide, softened) = if let Some(added) = self.added {
            let (free, block) = (Mat3::from_diagonal(free), Mat3::from_diagonal(linear) + added);
            let give = (Mat3::IDENTITY + free * block * free * inverse_mass).try_inverse()? * free;
            (give * unhindered, coupling * give * inverse_mass)
        } else {
            let give = (Vec3::ONE + linear * inverse_mass).recip() * free;
            let yielding = give * inverse_mass;
            let columns =
                [coupling.x_axis * yielding.x, coupling.y_axis * yielding.y, coupling.z_axis * yielding.z];
            (give * unhindered, Mat3::from_cols(columns[0], columns[1], columns[2]))
        };

        // The Schur complement gives the change of spin. Inertia appears only as its inverse, which lets an
        // axis be locked.
        let reduced = Mat3::IDENTITY + inverse_inertia * (angular - softened * coupling.transpose());
        let spin = reduced.try_inverse()? * (inverse_inertia * (torque - coupling * slide) + load[1] * dt);
        Some([velocity[0] + slide - softened.mul_transpose_vec3(spin), velocity[1] + spin])
    }
}

/// The direction in which a waterplane resists tipping least.
struct WeakestAxis {
    /// The waterplane's least central second moment, in m⁴.
    moment: f32,
    /// The direction of that moment, as world X and Z. It may have any length, and is zero if all directions
    /// are alike.
    across: Vec2,
}

impl WeakestAxis {
    #[inline(always)]
    fn of(plane: &Mat3) -> Self {
        // The moments are moved to the waterplane's centroid. The least is the smaller eigenvalue of their
        // 2×2 matrix.
        let mean = plane.z_axis.truncate() / (plane.z_axis.z + 1.0e-12);
        let xx = plane.x_axis.x - mean.x * plane.z_axis.x;
        let xz = plane.x_axis.y - mean.x * plane.z_axis.y;
        let zz = plane.y_axis.y - mean.y * plane.z_axis.y;
        let moment = 0.5 * (xx + zz) - (0.25 * (xx - zz) * (xx - zz) + xz * xz).sqrt();
        Self {
            moment,
            across: if xx < zz { Vec2::new(zz - moment, -xz) } else { Vec2::new(-xz, xx - moment) },
        }
    }

    /// Gives the torque that tips a body which is nearly at rest in an attitude that it cannot keep, per
    /// radian and unit of weight density. Without it, exact symmetry would stand a plank on its edge for
    /// ever.
    #[inline(always)]
    fn toppling(&self, loads: &Loads, spin: Vec3) -> Option<Vec3> {
        // The righting moment is the volume times the metacentric height. Balls and logs are neutral, and
        // rounding must not roll them.
        let righting = self.moment + loads.volume_rise;
        let neutral = 0.02 * loads.volume_rise.min(0.0) - 1.0e-4 * loads.volume;
        if righting > neutral || spin.length_squared() > 4.0 * REST_SPEED * REST_SPEED {
            return None;
        }
        // The torque is turned a little askew, or a cube would roll onto an edge and balance there next.
        let across = Vec2::new(0.9, 0.436).rotate(self.across.try_normalize().unwrap_or(Vec2::X));
        let axis = Vec3::new(-across.y, 0.0, across.x);
        Some(axis * if axis.dot(spin) < 0.0 { righting } else { -righting })
    }
}
