//! Smoke, water and rain dim sight, darkness shortens it, and an actor that is on fire is seen from farther off.

use glam::Vec3;

use super::illumination::LitWorld;
use super::systems::Environment;
use super::veils::Veils;
use crate::base::{Id, Result, Threads};
use crate::geometry::{Bounds, Haze, SolidFilter};
use crate::light::Lighting;
use crate::math::{Pose, Real};
use crate::sight::{Actor, CopyAir, Fan, FogGrid, LEAST_TRANSMITTANCE, Look, Medium, Sight, Unseen};

/// The air and the light between a viewer and a target, as sight samples them.
pub(super) struct SightMedium<'a> {
    pub world: LitWorld<'a>,
    pub burning_range: f32,
}

/// Makes the [`SightMedium`] of an environment, and leaves its other fields free to be borrowed.
macro_rules! medium_of {
    ($env:expr) => {
        SightMedium {
            world: $crate::environment::illumination::lit_world_of!($env),
            burning_range: $env.couplings.burning_range,
        }
    };
}

pub(super) use medium_of;

/// The optical depth through which nothing is seen.
fn hiding_depth() -> f32 {
    -libm::logf(LEAST_TRANSMITTANCE)
}

impl SightMedium<'_> {
    /// The extinction of the water that an eye is under.
    fn murk_at(&self, eye: Vec3) -> Option<f32> {
        self.world.veils.waters?.extinction_at(eye)
    }

    /// The extinction along a level line from an eye, which is taken to be even: that of the eye's water, or else of the rain.
    fn extinction_along(&self, eye: Vec3, end: Vec3, murk: Option<f32>) -> f32 {
        let rain = || {
            let (rain, extinction) = self.world.veils.rain?;
            Some(extinction * rain.wet_length(eye, end, self.world.solids) / eye.distance(end).max(1.0e-3))
        };
        murk.or_else(rain).unwrap_or(0.0)
    }

    /// Whether water or rain alone could hide something within `range` of an eye.
    fn is_murky(&self, eye: Vec3, range: f32) -> bool {
        let extinction = self.murk_at(eye).or(self.world.veils.rain.map(|(_, extinction)| extinction));
        extinction.is_some_and(|extinction| extinction * range > hiding_depth())
    }
}

impl Medium for SightMedium<'_> {
    #[inline]
    fn transmittance(&self, from: Vec3, to: Vec3) -> f32 {
        self.world.veils.transmittance(from, to, self.world.solids)
    }

    #[inline]
    fn sight_through(&self, from: Vec3, to: Vec3) -> f32 {
        self.world.veils.sight(from, to, self.world.solids)
    }

    #[inline]
    fn sight_of_ground(&self, eye: Vec3, point: Vec3) -> f32 {
        let waters = self.world.veils.waters.filter(|waters| waters.covers(eye));
        Veils { waters, ..self.world.veils }.sight(eye, point, self.world.solids)
    }

    #[inline]
    fn may_dim(&self, from: Vec3, range: f32) -> bool {
        let Veils { smokes, waters, rain } = self.world.veils;
        rain.is_some()
            || smokes.is_some_and(|smokes| smokes.may_lie_within(from, range))
            || waters.is_some_and(|waters| waters.may_cover(Bounds::around(from, Vec3::splat(range))))
    }

    fn may_obscure(&self, eye: Vec3, range: f32) -> bool {
        self.world.veils.smokes.is_some_and(|smokes| smokes.may_reach_depth(eye, range, hiding_depth()))
            || self.is_murky(eye, range)
    }

    fn clip_rays(&self, eye: Vec3, hits: &mut [f32]) {
        let (murk, rays) = (self.murk_at(eye), hits.len() as f32);
        for (ray, hit) in hits.iter_mut().enumerate().filter(|(_, hit)| self.is_murky(eye, **hit)) {
            let (sin, cos) = (ray as f32 / rays).sin_cos_turns();
            *hit = hit.min(
                hiding_depth() / self.extinction_along(eye, eye + Vec3::new(cos, 0.0, sin) * *hit, murk),
            );
        }
        self.world
            .veils
            .smokes
            .into_iter()
            .for_each(|smokes| smokes.clip_rays(eye, hits, hiding_depth(), self.world.solids));
    }

    fn add_haze(&self, haze: &mut Haze) {
        self.world.veils.smokes.into_iter().for_each(|smokes| smokes.add_haze(haze, self.world.solids));
        let (eye, range, murk) = (haze.eye, haze.range, self.murk_at(haze.eye));
        // One look for cover serves all of a ray's rows.
        let mut known = (usize::MAX, 0.0);
        if self.is_murky(eye, range) {
            haze.add(eye, range, |ray, direction, length| {
                if known.0 != ray {
                    known = (
                        ray,
                        self.extinction_along(
                            eye,
                            eye + direction.with_y(0.0).normalize_or_zero() * range,
                            murk,
                        ),
                    );
                }
                Some(([0.0, length], known.1 * length))
            });
        }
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

    fn air(&self) -> Option<&dyn CopyAir> {
        (!self.world.veils.is_clear()).then_some(&self.world.veils)
    }
}

impl Environment {
    /// What one actor makes of another among the solids and the smoke, as they all stand now.
    #[doc(alias("line_of_sight", "can_see"))]
    pub fn look(&self, viewer: Id, target: Id) -> Result<Look> {
        let medium = medium_of!(self);
        let mut look = self.perception.look(&self.solids, &medium, viewer, target)?;
        if look.reason == Some(Unseen::Smoke) {
            let (eye, focus) = (self.perception.get(viewer)?.head(), self.perception.get(target)?.focus());
            let [water, rain, smoke] = medium.world.veils.each(eye, focus, &self.solids);
            look.reason = [(water < rain.min(smoke), Unseen::Water), (rain < smoke, Unseen::Rain)]
                .into_iter()
                .find_map(|(dims_most, reason)| dims_most.then_some(reason))
                .or(look.reason);
        }
        Ok(look)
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
