//! Smoke blocks sight, and an actor that is on fire is seen from farther off.

use glam::Vec3;

use super::couplings::Couplings;
use super::systems::Environment;
use crate::base::{Id, Result, Threads};
use crate::fire::Fires;
use crate::geometry::{SolidFilter, Solids};
use crate::math::Pose;
use crate::sight::{Fan, LEAST_TRANSMITTANCE, Look, Medium, Sight};
use crate::smoke::Smokes;

/// The air between a viewer and a target, as sight samples it.
struct SmokeMedium<'a> {
    couplings: &'a Couplings,
    smokes: &'a Smokes,
    fires: &'a Fires,
    solids: &'a Solids,
}

/// The optical depth of smoke through which nothing is seen.
fn hiding_depth() -> f32 {
    -libm::logf(LEAST_TRANSMITTANCE)
}

impl Medium for SmokeMedium<'_> {
    #[inline]
    fn transmittance(&self, from: Vec3, to: Vec3) -> f32 {
        let hides = self.couplings.smoke_hides && !self.smokes.puffs().is_empty();
        if hides { self.smokes.transmittance_unchecked(from, to, self.solids) } else { 1.0 }
    }

    #[inline]
    fn may_dim(&self, from: Vec3, range: f32) -> bool {
        self.couplings.smoke_hides && self.smokes.may_lie_within(from, range)
    }

    fn may_obscure(&self, eye: Vec3, range: f32) -> bool {
        self.couplings.smoke_hides && self.smokes.may_reach_depth(eye, range, hiding_depth())
    }

    fn clip_rays(&self, eye: Vec3, hits: &mut [f32]) {
        self.smokes.clip_rays(eye, hits, hiding_depth(), self.solids);
    }

    #[inline]
    fn range_factor(&self, target: Id) -> f32 {
        if self.fires.is_burning(target) { self.couplings.burning_range } else { 1.0 }
    }
}

impl Environment {
    /// What one actor makes of another among the solids and the smoke, as they all stand now.
    #[doc(alias("line_of_sight", "can_see"))]
    pub fn look(&self, viewer: Id, target: Id) -> Result<Look> {
        self.perception.look(&self.solids, &self.medium(), viewer, target)
    }

    /// As [`Fan::update`], among these solids. A ray also ends where smoke hides what is behind it.
    #[doc(alias("vision_cone", "visibility_polygon"))]
    pub fn update_fan(
        &self,
        fan: &mut Fan,
        sight: &Sight,
        pose: Pose,
        filter: &SolidFilter,
        seconds: f64,
    ) -> Result<()> {
        fan.update_in(sight, pose, (&self.solids, Some(&self.medium())), filter, seconds)
    }

    fn medium(&self) -> SmokeMedium<'_> {
        SmokeMedium {
            couplings: &self.couplings,
            smokes: &self.smokes,
            fires: &self.fires,
            solids: &self.solids,
        }
    }

    pub(super) fn step_sight(&mut self, threads: Option<&dyn Threads>) {
        let Self { couplings, smokes, fires, solids, perception, clock, .. } = self;
        perception.step(solids, &SmokeMedium { couplings, smokes, fires, solids }, clock, threads);
    }
}
