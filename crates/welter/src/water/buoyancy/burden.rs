//! Learns a load that is many times as heavy as the light body that bears it.
//!
//! Such a body is too stiff a spring for one step, so the solver holds most of its lift back. With cargo on it, it is no stiff spring
//! at all, but only the engine knows of the cargo. Its inertia shows in how little the body answers to a change of the water's push.
//! The step is then solved for both together. A rope's pull has no inertia, and is learnt as a force alone.
//!
//! Each vector here holds the three ways of moving that the waterplane resists: the spin about X, the rise, and the spin about Z.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::solver::{LinearSystem, Twist};
use crate::base::{Result, check_range, check_vector};
use crate::geometry::MassProperties;
use crate::math::{Checksum, Hashable};

/// A body may be burdened once the water bears this many times its weight, and is free again under the second number.
const BORNE: [f32; 2] = [1.5, 1.1];
/// A change of the push tells nothing if it is under this many m/s or rad/s.
const LEAST_CHANGE: f32 = 1.0e-3;
/// In one step the estimate of the inertia at most doubles, and that of the load goes at most this share of the way.
const LEARNING: f32 = 0.5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Burden {
    /// The body's own inertia, as a share of that with its load.
    share: Vec3,
    /// The load, as the acceleration that it would give the body alone.
    load: Vec3,
    /// The velocity at the start of the last step, and what the water and gravity would have added to that of the body alone.
    last: Option<[Vec3; 2]>,
    /// What they would have added in the step before that, and what was added.
    earlier: Option<[Vec3; 2]>,
}

impl Default for Burden {
    fn default() -> Self {
        Self { share: Vec3::ONE, load: Vec3::ZERO, last: None, earlier: None }
    }
}

fn stiff_part([linear, angular]: Twist) -> Vec3 {
    angular.with_y(linear.y)
}

fn as_twist(part: Vec3) -> Twist {
    [Vec3::Y * part.y, part.with_y(0.0)]
}

impl Burden {
    /// `borne` is the displaced mass over the body's own.
    #[inline(always)]
    pub fn is_needed(old: Option<&Self>, borne: f32) -> bool {
        borne > BORNE[usize::from(old.is_some())]
    }

    /// When a load has suddenly gone, the lift that bore it has kicked the body. This then gives the velocity without that kick.
    pub fn without_kick(&self, velocity: Twist, dt: f32) -> Option<Twist> {
        let ([before, _], held) = (self.last?, -self.load.y * dt);
        (held > 0.5 && velocity[0].y - before.y > 0.6 * held)
            .then(|| [velocity[0].with_y(before.y), before.with_y(velocity[1].y)])
    }

    /// Learns from the velocity that the engine reports, if that `follows` from the last step, and takes any kick out of it.
    pub fn learn(&mut self, velocity: &mut Twist, follows: bool, borne: f32, dt: f32) {
        let Some([before, kick]) = self.last.filter(|_| follows) else { return self.earlier = None };
        let (gain, least) = (stiff_part(*velocity) - before, Vec3::splat(1.0 / borne));
        if let Some(calm) = self.without_kick(*velocity, dt) {
            *velocity = calm;
            return *self = Self::default();
        }
        if let Some([earlier_kick, earlier_gain]) = self.earlier.replace([kick, gain]) {
            let change = (kick - earlier_kick).abs();
            let answer = (gain - earlier_gain).abs() / change.max(Vec3::splat(LEAST_CHANGE));
            self.share = Vec3::select(
                change.cmpgt(Vec3::splat(LEAST_CHANGE)),
                answer.max(self.share * LEARNING),
                self.share,
            );
        }
        self.share = self.share.clamp(least, Vec3::ONE);
        // A load whose inertia may be greater than is known is learnt more slowly, or the body would swing.
        self.load += ((gain / self.share - kick) / dt - self.load)
            * ((least / self.share).map(|it| it.sqrt().sqrt()) * LEARNING);
    }

    /// Solves a step with the share `weight` of what has been learnt, and adds to `load` what that will do to the body alone.
    pub fn solve(
        &mut self,
        system: &mut LinearSystem,
        (velocity, load): (Twist, &mut Twist),
        (mass, weight): (&MassProperties, f32),
        dt: f32,
    ) -> Option<Twist> {
        let (free, inverse) = (stiff_part(mass.free_axes()) * weight, mass.inverse_inertia.diagonal());
        let (extra, own) =
            ((self.share.recip() - 1.0) * free, inverse.max(Vec3::splat(1.0e-20)).recip().with_y(mass.mass));
        let with = |load: Twist, part: Vec3| [0, 1].map(|n| load[n] + as_twist(part)[n]);
        system.stiffen((extra * own / dt).to_array());
        let after = system.velocity_after(velocity, with(*load, self.load * free), mass, dt)?;
        let gain = stiff_part(after) - stiff_part(velocity);
        *load = with(*load, self.load * free - extra * gain / dt);
        self.last = Some([stiff_part(velocity), gain - stiff_part(*load) * dt]);
        Some(after)
    }

    pub fn check(&self) -> Result<()> {
        self.share
            .to_array()
            .into_iter()
            .try_for_each(|share| check_range("burden", share, 1.0e-30..=1.0))?;
        let mut all = [self.last, self.earlier].into_iter().flatten().flatten().chain([self.load]);
        all.try_for_each(|it| check_vector("burden", it, 1.0e30))
    }
}

impl Hashable for Burden {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.share, self.load], [self.last, self.earlier]));
    }
}
