//! Smoke blocks sight, darkness shortens it, and an actor that is on fire is seen from farther off.

use std::any::Any;

use glam::Vec3;

use super::couplings::Couplings;
use super::illumination::LitWorld;
use super::systems::Environment;
use crate::base::{Id, Result, Threads};
use crate::fire::Fires;
use crate::geometry::{Haze, SolidFilter, Solids};
use crate::light::{Lighting, Lights};
use crate::math::Pose;
use crate::sight::{Actor, Air, Fan, FogGrid, LEAST_TRANSMITTANCE, Look, Medium, Sight};
use crate::smoke::Smokes;

/// An optical depth that is surely past the hiding one, whatever the rounding.
const SURELY_HIDDEN: f32 = 2.31;

/// The air and the light between a viewer and a target, as sight samples them.
pub(super) struct SmokeMedium<'a> {
    pub world: LitWorld<'a>,
    burning_range: f32,
}

/// Makes the [`SmokeMedium`] of an environment, and leaves its other fields free to be borrowed.
macro_rules! medium_of {
    ($env:expr) => {
        SmokeMedium::new(&$env.couplings, (&$env.lights, &$env.fires), (&$env.solids, &$env.smokes))
    };
}

pub(super) use medium_of;

impl<'a> SmokeMedium<'a> {
    pub fn new(
        couplings: &Couplings,
        (lights, fires): (&'a Lights, &'a Fires),
        (solids, smokes): (&'a Solids, &'a Smokes),
    ) -> Self {
        let smokes = Some(smokes).filter(|smokes| couplings.smoke_hides && !smokes.is_clear());
        Self { world: LitWorld { lights, fires, solids, smokes }, burning_range: couplings.burning_range }
    }
}

/// The optical depth of smoke through which nothing is seen.
fn hiding_depth() -> f32 {
    -libm::logf(LEAST_TRANSMITTANCE)
}

impl Medium for SmokeMedium<'_> {
    #[inline]
    fn transmittance(&self, from: Vec3, to: Vec3) -> f32 {
        self.world.smokes.map_or(1.0, |smokes| smokes.transmittance_unchecked(from, to, self.world.solids))
    }

    #[inline]
    fn sight_through(&self, from: Vec3, to: Vec3) -> f32 {
        self.world.smokes.map_or(1.0, |smokes| smokes.sight_among(self.world.solids, from, to))
    }

    #[inline]
    fn may_dim(&self, from: Vec3, range: f32) -> bool {
        self.world.smokes.is_some_and(|smokes| smokes.may_lie_within(from, range))
    }

    fn may_obscure(&self, eye: Vec3, range: f32) -> bool {
        self.world.smokes.is_some_and(|smokes| smokes.may_reach_depth(eye, range, hiding_depth()))
    }

    fn clip_rays(&self, eye: Vec3, hits: &mut [f32]) {
        self.world
            .smokes
            .into_iter()
            .for_each(|smokes| smokes.clip_rays(eye, hits, hiding_depth(), self.world.solids));
    }

    fn add_haze(&self, haze: &mut Haze) {
        self.world.smokes.into_iter().for_each(|smokes| smokes.add_haze(haze, self.world.solids));
    }

    #[inline]
    fn range_factor(&self, id: Id, actor: &Actor) -> f32 {
        if self.world.fires.is_burning(actor.flammable.unwrap_or(id)) {
            return self.burning_range;
        }
        let dark = |lighting: &Lighting| {
            (1.0 - lighting.dark_range) * (1.0 - self.world.level_of(id, actor.focus()))
        };
        1.0 - self.world.lights.lighting().map_or(0.0, dark)
    }

    fn air(&self) -> Option<&dyn Air> {
        self.world.smokes.map(|smokes| smokes as &dyn Air)
    }
}

impl Air for Smokes {
    #[inline]
    fn sight_among(&self, solids: &Solids, from: Vec3, to: Vec3) -> f32 {
        self.transmittance_down_to(from, to, solids, SURELY_HIDDEN)
    }

    fn copy_to(&self, place: &mut Option<Box<dyn Air>>) {
        match place.as_deref_mut().and_then(|air| (air as &mut dyn Any).downcast_mut::<Self>()) {
            Some(copy) => copy.clone_from(self),
            None => *place = Some(Box::new(self.clone())),
        }
    }
}

impl Environment {
    /// What one actor makes of another among the solids and the smoke, as they all stand now.
    #[doc(alias("line_of_sight", "can_see"))]
    pub fn look(&self, viewer: Id, target: Id) -> Result<Look> {
        self.perception.look(&self.solids, &medium_of!(self), viewer, target)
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
        fan.update_in(sight, pose, (&self.solids, Some(&medium_of!(self))), filter, seconds)
    }

    /// Brings a grid up to date with what some actors see. `viewers` has their ids, in order.
    pub fn update_fog_grid(&self, grid: &mut FogGrid, viewers: &[Id]) {
        grid.update((&self.perception, &self.solids, &medium_of!(self)), &self.clock, viewers);
    }

    pub(super) fn step_sight(&mut self, threads: Option<&dyn Threads>) {
        self.perception.step((&self.solids, self.solids.changes()), &medium_of!(self), &self.clock, threads);
    }

    /// Gives sight the solids and the smoke that it tests single pairs among, after they have been moved or replaced.
    pub(super) fn keep_surroundings(&mut self) {
        self.perception.keep_surroundings(&self.solids, &medium_of!(self));
    }
}
