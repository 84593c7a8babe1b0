//! Solves lift and drag for one body with a backward Euler step.
//!
//! A light body on a wide waterplane is a spring far too stiff for a tick. So the forces are taken
//! at the end of the step, linearised: `(M + dt D) Δu = dt F`, with `D` the drag plus `dt` times
//! the waterplane's stiffness (Baraff and Witkin, "Large Steps in Cloth Simulation", 1998).

use glam::{Mat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::body::{Push, REST_SPEED};
use super::loads::{Body, Loads};
use crate::base::{Id, Tick};
use crate::geometry::{MAX_SPEED, MassProperties};
use crate::math::{Checksum, Hashable};

/// The most velocity that a remembered load may stand for in one tick, in m/s and rad/s. A body
/// whose load is suddenly taken away is kicked by at most this.
const MAX_LOAD_KICK: f32 = 10.0;
/// A load is learnt two ticks late, which is stable only while `stiffness dt² / mass` is under this number.
const MAX_LOADED_STIFFNESS: f32 = 0.5;
/// A body balanced in an unstable attitude is turned as if it leaned by this many radians.
const TOPPLE_ANGLE: f32 = 0.02;

/// A linear and an angular vector, such as a velocity and a spin.
type Twist = [Vec3; 2];

/// An estimate of the forces on a body that only the engine sees, such as cargo, ropes and thrust.
///
/// Without it the step would expect a loaded raft to rise, and would hold back the lift that carries its
/// load. The forces show as the gap between the velocity that was expected and the one that the engine
/// reports.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ExternalLoad {
    /// A tick, and the velocities that the body would have at that tick if it felt no load.
    unloaded: Option<(Tick, Twist)>,
    /// The load's acceleration, as seen in the last step and the one before.
    seen: [Twist; 2],
}

impl ExternalLoad {
    /// Works out what the water does to a body in one tick. It gives `None` if the body has no mass, or if
    /// its numbers are too extreme for a finite answer.
    #[inline(always)]
    pub fn solve(&mut self, id: Id, body: &Body, loads: &Loads, tick: Tick) -> Option<Push> {
        let (mass, dt) = (body.motion.mass.as_ref()?, body.step);
        let velocity = [body.motion.linear_velocity, body.motion.angular_velocity];
        let gravity = (-mass.gravity.y).max(0.0);

        // The estimated load counts in full up to half of the stable stiffness, and not at all from that
        // stiffness on.
        let stiffness = body.water.density * gravity * loads.waterplane_area() * dt * (dt / mass.mass);
        let trust = (2.0 - stiffness * (2.0 / MAX_LOADED_STIFFNESS)).clamp(0.0, 1.0);
        // A load is cancelled by an acceleration, which the engine drops along a locked axis. There it would pile up instead.
        let (load, free) = (self.steady_load(velocity, tick, dt), mass.free_axes());
        let load = [load[0] * trust * free[0], load[1] * trust * free[1]];

        let system = LinearSystem::new(body, loads, gravity);
        let after = system.velocity_after(velocity, load, mass, dt)?;
        if !after.iter().all(|part| part.abs().cmple(Vec3::splat(MAX_SPEED)).all()) {
            *self = Self::default();
            return None;
        }
        self.unloaded = Some((tick.saturating_add(1), [after[0] - load[0] * dt, after[1] - load[1] * dt]));

        let moves = after.iter().any(|part| part.length_squared() > REST_SPEED * REST_SPEED);
        let is_free = || load.iter().all(|part| part.length_squared() < REST_SPEED * REST_SPEED);
        let can_topple = |torque: Vec3| (mass.inverse_inertia * dt) * torque != Vec3::ZERO && is_free();
        Some(Push {
            body: id,
            linear_velocity: after[0],
            angular_velocity: after[1],
            linear_acceleration: -mass.gravity - load[0],
            angular_acceleration: -load[1],
            keep_awake: moves || system.topple.is_some_and(can_topple),
        })
    }

    /// Gives the load that the last two steps agree on, so that a single knock is not taken for a load.
    #[inline(always)]
    fn steady_load(&mut self, velocity: Twist, tick: Tick, dt: f32) -> Twist {
        // A body that has slept since the last step keeps its old load.
        if let Some((due, unloaded)) = self.unloaded
            && due == tick
        {
            let (limit, rate) = (Vec3::splat(MAX_LOAD_KICK), 1.0 / dt);
            let seen = |part: usize| (velocity[part] - unloaded[part]).min(limit).max(-limit) * rate;
            self.seen = [[seen(0), seen(1)], self.seen[0]];
        }
        // Each component is the median of the two measurements and zero.
        let median = |a: Vec3, b: Vec3| a.min(b).max(a.max(b).min(Vec3::ZERO));
        [median(self.seen[0][0], self.seen[1][0]), median(self.seen[0][1], self.seen[1][1])]
    }
}

/// The water's force and torque on a body, and the three blocks of the matrix `D` that says how they fall as
/// it speeds up.
struct LinearSystem {
    force: Vec3,
    torque: Vec3,
    /// The part of `torque` that tips a body out of an unstable balance.
    topple: Option<Vec3>,
    /// The force per unit of linear velocity. This block is diagonal.
    linear: Vec3,
    /// The torque per unit of linear velocity. Its transpose is the force per unit of spin.
    coupling: Mat3,
    /// The torque per unit of spin.
    angular: Mat3,
}

impl LinearSystem {
    /// Linearises the summed `loads` about the body's present motion. `gravity` is its downward part, in
    /// m/s².
    #[inline(always)]
    fn new(body: &Body, loads: &Loads, gravity: f32) -> Self {
        let (plane, area, dt) = (&loads.waterplane, loads.waterplane_area(), body.step);
        let weight_density = body.water.density * gravity;

        // Bobbing is damped by the same waterplane that springs it, over 2ζ/ω seconds. `spring` is the force
        // of both together, for each m² of waterplane and each m/s at which the water climbs it.
        let bobbing = 2.0 * body.drag.bobbing * (loads.volume * gravity / (area + 1.0e-12)).sqrt();
        let spring = weight_density * dt + body.water.density * bobbing;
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
        Self { force, torque, topple, linear, coupling, angular }
    }

    /// Solves for the velocities at the end of a step of `dt` seconds, under gravity and the acceleration
    /// `load`. It gives `None` if the system is singular.
    #[inline(always)]
    fn velocity_after(&self, velocity: Twist, load: Twist, mass: &MassProperties, dt: f32) -> Option<Twist> {
        let Self { force, torque, linear, coupling, angular, .. } = *self;
        let (inverse_mass, inverse_inertia) = (dt / mass.mass, mass.inverse_inertia * dt);

        // The linear block is diagonal, so it is eliminated first. `slide` is the change of velocity if the
        // spin stayed.
        let give = (Vec3::ONE + linear * inverse_mass).recip() * mass.free_axes()[0];
        let slide = give * (force * inverse_mass + (mass.gravity + load[0]) * dt);
        let yielding = give * inverse_mass;
        let softened = Mat3::from_cols(
            coupling.x_axis * yielding.x,
            coupling.y_axis * yielding.y,
            coupling.z_axis * yielding.z,
        );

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

impl Hashable for ExternalLoad {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.unloaded, self.seen));
    }
}
