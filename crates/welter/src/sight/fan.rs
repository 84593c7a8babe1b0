//! A viewer's fan of rays, from which the fog of war is drawn. The fan is only seen, and is no part of game
//! state.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::eye::Eye;
use super::{Medium, Sight};
use crate::base::{Result, check_range};
use crate::geometry::{RayDirections, SolidFilter, Solids};
use crate::math::Pose;

/// What the rays were cast from.
#[derive(Clone, Copy, Debug)]
struct CastState {
    eye: Vec3,
    seconds: f64,
    range: f32,
    surroundings: u64,
}

/// How far a viewer can see in each level direction. Ray `i` of `n` points along world X and Z
/// `(cos, sin)(2π i / n)`.
#[doc(alias("visibility polygon", "field of view"))]
#[derive(Clone, Debug)]
pub struct Fan {
    hits: [f32; RayDirections::MAX],
    directions: RayDirections,
    range: f32,
    eye: Vec3,
    /// The level direction that the viewer faces, and the cosine of its cone's half angle.
    cone: Option<(Vec2, f32)>,
    last_cast: Option<CastState>,
    refills: u64,
}

impl Fan {
    /// The ray counts that a fan can have.
    pub const RAYS: RangeInclusive<usize> = 96..=RayDirections::MAX;
    /// The ray count for desktops.
    pub const DESKTOP_RAYS: usize = 192;
    /// The ray count for phones.
    pub const MOBILE_RAYS: usize = 128;
    /// The rays are cast again when the viewer has moved this many metres.
    pub const REFILL_DISTANCE: f32 = 0.08;
    /// The rays are cast again after this many seconds.
    pub const REFILL_SECONDS: f64 = 0.08;

    /// Makes an empty fan. The number of rays is clamped to [`RAYS`](Self::RAYS).
    pub fn new(rays: usize) -> Self {
        let directions = RayDirections::new(rays.clamp(*Self::RAYS.start(), RayDirections::MAX));
        Self {
            hits: [0.0; RayDirections::MAX],
            directions,
            range: 0.0,
            eye: Vec3::ZERO,
            cone: None,
            last_cast: None,
            refills: 0,
        }
    }

    /// Makes the fan follow a viewer. Call it every frame, with `seconds` from any steady clock. The eye and
    /// the cone always move. The rays are cast again only if the viewer has moved, time has passed, or a
    /// solid in range has changed.
    ///
    /// This takes the air to be clear. [`Environment::update_fan`](crate::Environment::update_fan) counts
    /// smoke too.
    pub fn update(
        &mut self,
        sight: &Sight,
        pose: Pose,
        solids: &Solids,
        filter: &SolidFilter,
        seconds: f64,
    ) -> Result<()> {
        self.update_in(sight, pose, (solids, None), filter, seconds)
    }

    pub(crate) fn update_in(
        &mut self,
        sight: &Sight,
        pose: Pose,
        (solids, medium): (&Solids, Option<&dyn Medium>),
        filter: &SolidFilter,
        seconds: f64,
    ) -> Result<()> {
        sight.check().and(pose.check()).and(filter.check())?;
        check_range("seconds", seconds as f32, f32::MIN..=f32::MAX)?;
        let Eye { position: eye, cone } = Eye::new(sight, pose);
        let range = sight.reach(false);
        (self.eye, self.range) = (eye, range);
        self.cone = cone.map(|(forward, cosine)| (forward.xz(), cosine));

        let fresh = self.last_cast.is_some_and(|last_cast| {
            last_cast.range == range
                && last_cast.eye.distance(eye) < Self::REFILL_DISTANCE
                && (seconds - last_cast.seconds).abs() < Self::REFILL_SECONDS
                && last_cast.surroundings == solids.digest_around(last_cast.eye, range, filter)
        });
        if !fresh {
            let surroundings = solids.cast_fan((eye, range), &self.directions, filter, &mut self.hits);
            if let Some(medium) = medium.filter(|medium| medium.may_obscure(eye, range)) {
                medium.clip_rays(eye, &mut self.hits[..self.directions.count()]);
            }
            self.last_cast = Some(CastState { eye, seconds, range, surroundings });
            self.refills += 1;
        }
        Ok(())
    }

    /// The distance at which a ray is stopped, in metres. It is the full range if nothing stops the ray, and
    /// 0 outside the viewer's cone. The ray's number wraps around.
    pub fn hit(&self, ray: usize) -> f32 {
        let faced = self.cone.is_none_or(|(forward, cosine)| forward.dot(self.direction(ray)) >= cosine);
        if faced { self.hits[ray % self.directions.count()] } else { 0.0 }
    }

    /// Gives the distance at which each ray is stopped, as [`hit`](Self::hit) does for one ray.
    pub fn hits(&self) -> impl ExactSizeIterator<Item = f32> {
        (0..self.directions.count()).map(|ray| self.hit(ray))
    }

    /// A ray's unit direction, as world X and Z.
    pub fn direction(&self, ray: usize) -> Vec2 {
        self.directions.direction(ray)
    }

    /// How many rays the fan has.
    pub fn rays(&self) -> usize {
        self.directions.count()
    }

    /// The viewer's range, in metres.
    pub fn range(&self) -> f32 {
        self.range
    }

    /// Where the viewer's eye is now.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// How many times the rays have been cast.
    pub fn refills(&self) -> u64 {
        self.refills
    }

    /// A point's level distance from the eye, and its angle in turns.
    pub(super) fn polar(&self, point: Vec3) -> (f32, f32) {
        let toward = (point - self.eye).xz();
        (toward.length(), libm::atan2f(toward.y, toward.x) / TAU)
    }
}
