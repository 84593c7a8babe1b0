//! Turns the water's loads into a push, with an estimate of the forces on the body that only the engine sees.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::body::{Push, REST_SPEED};
use super::burden::Burden;
use super::hull_forces::AddedMass;
use super::loads::{Body, Loads};
use super::solver::{LinearSystem, Twist};
use crate::base::{Clock, Id, Result, Tick};
use crate::geometry::{BodyMotion, MAX_SPEED};
use crate::math::{Checksum, Hashable};

/// The most velocity that a remembered load may stand for in one tick, in m/s and rad/s. A body
/// whose load is suddenly taken away is kicked by at most this.
const MAX_LOAD_KICK: f32 = 10.0;
/// A load is learnt two ticks late, which is stable only while `stiffness dt² / mass` is under this number.
const MAX_LOADED_STIFFNESS: f32 = 0.5;
/// A hull counts as laden once the water bears this many times its weight.
const LADEN: f32 = 2.5;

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
    /// What is known of a load that is too heavy for that.
    #[serde(default)]
    burden: Option<Burden>,
}

impl ExternalLoad {
    /// Works out what the water does to a body in one tick. It gives `None` if the body has no mass, or if
    /// its numbers are too extreme for a finite answer.
    #[inline(always)]
    pub fn solve(
        &mut self,
        id: Id,
        body: &Body,
        (loads, added): (&Loads, Option<&AddedMass>),
        tick: Tick,
    ) -> Option<Push> {
        let (mass, dt) = (body.motion.mass.as_ref()?, body.step);
        let mut velocity = [body.motion.linear_velocity, body.motion.angular_velocity];
        let gravity = (-mass.gravity.y).max(0.0);

        // The estimated load counts in full up to half of the stable stiffness, and not at all from that stiffness on. Nor does one
        // that is near the most that is remembered.
        let stiffness = body.water.density * gravity * loads.waterplane_area() * dt * (dt / mass.mass);
        let borne = body.water.density * loads.volume / mass.mass;
        let strain =
            (stiffness * (1.0 / MAX_LOADED_STIFFNESS)).max(borne * gravity * dt * (1.0 / MAX_LOAD_KICK));
        let trust = (2.0 - 2.0 * strain).clamp(0.0, 1.0);
        // A load is cancelled by an acceleration, which the engine drops along a locked axis. There it would pile up instead.
        let follows = self.unloaded.is_some_and(|(due, _)| due == tick);
        let (load, free) = (self.steady_load(velocity, tick, dt), mass.free_axes());
        let mut load = [load[0] * trust * free[0], load[1] * trust * free[1]];

        // With added mass the body answers so little to a push that the inertia of heavy cargo must be known at any stiffness.
        let is_laden = added.is_some() && borne > if self.burden.is_some() { 0.0 } else { LADEN };
        let trust = if is_laden && Burden::is_needed(self.burden.as_ref(), borne) {
            load = [load[0].with_y(0.0), load[1] * Vec3::Y];
            0.0
        } else {
            trust
        };

        let mut system = LinearSystem::new(body, loads, added, gravity);
        let after = if trust < 1.0 && Burden::is_needed(self.burden.as_ref(), borne) {
            let burden = self.burden.get_or_insert_default();
            burden.learn(&mut velocity, follows, borne, dt);
            burden.solve(&mut system, (velocity, &mut load), (mass, 1.0 - trust), dt)?
        } else {
            self.burden = None;
            system.velocity_after(velocity, load, mass, dt)?
        };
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

    /// Gives the push that takes back a kick which has thrown the body clean out of the water, when its burden went.
    pub fn catch(&self, id: Id, motion: &BodyMotion, clock: &Clock) -> Option<Push> {
        let burden =
            self.burden.as_ref().filter(|_| self.unloaded.is_some_and(|(due, _)| due == clock.tick()))?;
        let velocity = [motion.linear_velocity, motion.angular_velocity];
        let [linear_velocity, angular_velocity] =
            burden.without_kick(velocity, clock.step_seconds() * motion.time_scale)?;
        Some(Push { linear_velocity, angular_velocity, ..Push::wake(id) })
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

    pub fn check(&self) -> Result<()> {
        self.burden.as_ref().map_or(Ok(()), Burden::check)
    }
}

impl Hashable for ExternalLoad {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.unloaded, self.seen));
        self.burden.iter().for_each(|burden| sum.add(burden));
    }
}
