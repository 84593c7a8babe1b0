//! A viewer's fan of rays, from which the fog of war is drawn. The fan is only seen, and is no part of game
//! state.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::eye::Eye;
use super::{LEAST_TRANSMITTANCE, Medium, Sight};
use crate::base::{Result, check_range};
use crate::geometry::{DepthFan, Haze, RayDirections, SolidFilter, Solids};
use crate::math::Pose;

/// What the rays were cast from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct CastState {
    filter: SolidFilter,
    eye: Vec3,
    seconds: f64,
    range: f32,
    surroundings: u64,
    has_smoke: bool,
}

/// How far a viewer can see in each direction. Ray `i` of `n` is level, and points along world X and Z
/// `(cos, sin)(2π i / n)`. Over and under it are the [rows](Self::depths) of its column.
///
/// The bodies of characters stop no ray, so that one who is not seen casts no shadow in the fog.
#[doc(alias("visibility polygon", "field of view"))]
#[derive(Clone, Debug)]
pub struct Fan {
    hits: [f32; RayDirections::MAX],
    depths: DepthFan,
    /// The depths as they would be in clear air. The list is empty if they are the same.
    clear_depths: DepthFan,
    directions: RayDirections,
    range: f32,
    eye: Vec3,
    /// The direction that the viewer faces, and the cosine of its cone's half angle.
    cone: Option<(Vec3, f32)>,
    last_cast: Option<CastState>,
    refills: u64,
    version: u64,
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

    /// How many rows each ray has.
    pub const ROWS: usize = DepthFan::ROWS;
    /// Half the rows are less steep than this slope.
    pub const MIDDLE_SLOPE: f32 = DepthFan::MIDDLE_SLOPE;
    /// A point may lie this many metres behind what stops a ray and still be [shown](Self::shows), as one on a padded wall does.
    const SURFACE: f32 = 0.15;

    /// Makes an empty fan. The number of rays is clamped to [`RAYS`](Self::RAYS).
    pub fn new(rays: usize) -> Self {
        let directions = RayDirections::new(rays.clamp(*Self::RAYS.start(), RayDirections::MAX));
        Self {
            hits: [0.0; RayDirections::MAX],
            depths: DepthFan::default(),
            clear_depths: DepthFan::default(),
            version: 0,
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

    /// Moves the eye and the cone, and casts no ray. It gives how many metres the eye is from where the rays were cast, which is infinite
    /// if they have not been cast with this range.
    pub fn follow(&mut self, sight: &Sight, pose: Pose) -> Result<f32> {
        sight.check().and(pose.check())?;
        let Eye { position, cone } = Eye::new(sight, pose);
        (self.eye, self.cone, self.range) = (position, cone, sight.reach(false));
        Ok(self
            .last_cast
            .filter(|last| last.range == self.range)
            .map_or(f32::INFINITY, |last| last.eye.distance(position)))
    }

    pub(crate) fn update_in(
        &mut self,
        sight: &Sight,
        pose: Pose,
        (solids, medium): (&Solids, Option<&dyn Medium>),
        filter: &SolidFilter,
        seconds: f64,
    ) -> Result<()> {
        filter.check().and(check_range("seconds", seconds as f32, f32::MIN..=f32::MAX))?;
        let (moved, eye, range) = (self.follow(sight, pose)?, self.eye, self.range);
        let fresh = self.last_cast.is_some_and(|last_cast| {
            moved < Self::REFILL_DISTANCE
                && (seconds - last_cast.seconds).abs() < Self::REFILL_SECONDS
                && last_cast.surroundings == solids.digest_around(last_cast.eye, range, filter)
        });
        if !fresh {
            let medium = medium.filter(|medium| medium.may_obscure(eye, range));
            let surroundings = solids.digest_around(eye, range, filter);
            let cast =
                CastState { filter: *filter, eye, seconds, range, surroundings, has_smoke: medium.is_some() };
            let is_same = |last: CastState| !cast.has_smoke && CastState { seconds, ..last } == cast;
            if !self.last_cast.replace(cast).is_some_and(is_same) {
                self.cast(solids, medium, filter);
            }
            self.refills += 1;
        }
        Ok(())
    }

    fn cast(&mut self, solids: &Solids, medium: Option<&dyn Medium>, filter: &SolidFilter) {
        let (view, rays) = ((self.eye, self.range), self.directions.count());
        solids.cast_fan(view, &self.directions, filter, &mut self.hits);
        solids.cast_depths(view, (&self.directions, &self.hits), filter, &mut self.depths);
        self.clear_depths.columns.clear();
        if medium.is_some() {
            self.clear_depths.columns.extend_from_slice(&self.depths.columns);
        }
        if medium.is_some() || solids.has_dimmers(filter) {
            let haze =
                &mut Haze::new(view, &self.directions, &mut self.depths, -libm::logf(LEAST_TRANSMITTANCE));
            haze.add_solids(solids, filter);
            medium.into_iter().for_each(|medium| medium.add_haze(haze));
        }
        medium.into_iter().for_each(|medium| medium.clip_rays(view.0, &mut self.hits[..rays]));
        self.version = crate::base::new_version();
    }

    /// The distance at which a ray is stopped, in metres. It is the full range if nothing stops the ray, and
    /// 0 outside the viewer's cone. The ray's number wraps around.
    pub fn hit(&self, ray: usize) -> f32 {
        let faced = self.cone.is_none_or(|(forward, cosine)| forward.xz().dot(self.direction(ray)) >= cosine);
        if faced { self.hits[ray % self.directions.count()] } else { 0.0 }
    }

    /// Gives the distance at which each ray is stopped, as [`hit`](Self::hit) does for one ray.
    pub fn hits(&self) -> impl ExactSizeIterator<Item = f32> {
        (0..self.directions.count()).map(|ray| self.hit(ray))
    }

    /// For each ray, how deep each of its rows goes before it is stopped, whatever the cone. The list is empty until the first update.
    ///
    /// The row to a point that is `d` metres out and `h` up is `ROWS / 2 · (1 + h / (|h| + MIDDLE_SLOPE · d))`, and its depth is
    /// `max(d, |h|)`. A row that nothing stops has the range. Bars and rails stop none.
    pub fn depths(&self) -> &[[f32; Self::ROWS]] {
        &self.depths.columns
    }

    /// A number that changes with the [`depths`](Self::depths), and that no other fan has.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The direction that the viewer faces and the cosine of its cone's half angle, if it has a cone.
    pub fn cone(&self) -> Option<(Vec3, f32)> {
        self.cone
    }

    /// Whether a point itself is in range, in the cone and behind nothing, to within a ray and a row.
    pub fn shows(&self, point: Vec3) -> bool {
        self.reaches(&self.depths, point)
    }

    /// As [`shows`](Self::shows), but no smoke hides the point. That holds for the smoke itself, and for the flames in it.
    pub fn shows_through_smoke(&self, point: Vec3) -> bool {
        self.reaches(
            if self.clear_depths.columns.is_empty() { &self.depths } else { &self.clear_depths },
            point,
        )
    }

    #[inline]
    fn reaches(&self, depths: &DepthFan, point: Vec3) -> bool {
        if !(Eye { position: self.eye, cone: self.cone }).covers(point, self.range) {
            return false;
        }
        let ((out, turns), up) = (self.polar(point), point.y - self.eye.y);
        let (ray, row) = (((turns + 1.0) * self.rays() as f32) as usize, DepthFan::row_of(out, up) as usize);
        (0..4).any(|n| depths.at(ray + n % 2, row + n / 2) + Self::SURFACE >= out.max(up.abs()))
    }

    pub(super) fn depth(&self, ray: usize, row: usize) -> f32 {
        self.depths.at(ray, row)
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
