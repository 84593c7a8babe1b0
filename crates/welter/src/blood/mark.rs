//! One pool or streak of blood that has landed: its shape, and how it dries.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{BloodSettings, Pool};
use crate::geometry::Bounds;
use crate::math::{Checksum, Hashable};

/// Two surfaces are one if the cosine between them is over this.
pub(super) const SAME_FACING: f32 = 0.9;
/// However it struck, a mark is at least this wide for its length.
const LEAST_ASPECT: f32 = 0.12;
/// The radius, in metres, of a mark that the rain has washed away. It counts as faded.
const WASHED_AWAY: f32 = 1.0e-6;

/// A pool with the shape of its first stain, or a streak. Its points and directions are in its [`Plot`](super::Plot)'s frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mark {
    /// The mark's state as a pool. Once the spread steps no longer change its radius, they skip it, and its age stops there.
    pub pool: Pool,
    /// The normal of the surface that the mark lies on.
    pub normal: Vec3,
    /// The direction in which the mark's first stain was going, or in which a streak runs.
    pub along: Vec3,
    /// The greatest radius that the mark has had, in metres.
    pub extent: f32,
    /// The radius of the mark's first stain, in metres, and that stain's aspect ratio.
    pub first: [f32; 2],
    /// A streak has run this many metres from its centre.
    pub streak: Option<f32>,
    /// The game time from which the mark dries. A stain that joins the mark moves this time by its share of the pool.
    pub wet_since: f64,
    /// The game time at which the mark's freshest blood was shed, in seconds.
    pub shed: f64,
    /// Marks are numbered as they are made.
    pub number: u64,
    /// The index of the mark's plot among the [`plots`](super::Blood::plots).
    pub plot: u32,
    /// The index of the next mark in its plot.
    #[serde(skip)]
    pub(super) next: u32,
    /// Whether the spread steps still change its radius.
    pub(super) is_spreading: bool,
}

impl Mark {
    /// Half its length and half its width, in metres, apart from any streak. It grows rounder as it fills.
    pub fn half_size(&self) -> [f32; 2] {
        let ([first, _], length) = (self.first, self.first_length());
        let gained = (self.extent * self.extent - first * first).max(0.0);
        [length, first * first / length].map(|half| (half * half + gained).sqrt())
    }

    /// Half the length of its first stain, in metres.
    #[doc(hidden)]
    pub fn first_length(&self) -> f32 {
        self.first[0] / self.first[1].max(LEAST_ASPECT).sqrt()
    }

    /// At a game time: how wet it is, and how much of it has not faded. Each goes from 1 to 0.
    pub fn state(&self, seconds: f64, settings: &BloodSettings) -> [f32; 2] {
        if self.is_washed_away() {
            return [0.0; 2];
        }
        let (age, drying) = ((seconds - self.wet_since) as f32, settings.drying_time(self.extent));
        [age / drying, (age - drying - settings.lasting_seconds) / settings.fading_seconds]
            .map(|gone| (1.0 - gone).clamp(0.0, 1.0))
    }

    pub(super) fn is_washed_away(&self) -> bool {
        self.extent <= WASHED_AWAY
    }

    /// Takes some metres off its radius, and as large a share off all its other sizes.
    pub(super) fn shrink(&mut self, metres: f32) {
        let extent = (self.extent - metres).max(WASHED_AWAY);
        let share = extent / std::mem::replace(&mut self.extent, extent);
        (self.first[0], self.pool.radius) = (self.first[0] * share, self.pool.radius * share);
        (self.pool.wetted, self.streak) =
            (self.pool.wetted * share * share, self.streak.map(|it| it * share));
    }

    /// The point of its streak, or else its centre, that is nearest to a point.
    pub(super) fn closest_point(&self, point: Vec3) -> Vec3 {
        let along = (point - self.pool.center).dot(self.along);
        self.pool.center + self.along * along.clamp(0.0, self.streak.unwrap_or(0.0))
    }

    /// Whether a point of a surface with this normal lies on the same face as the mark.
    pub(super) fn is_coplanar(&self, point: Vec3, normal: Vec3) -> bool {
        let offset = point - self.pool.center;
        self.normal.dot(normal) > SAME_FACING && offset.dot(self.normal).abs() < 0.005 + 0.1 * offset.length()
    }

    pub(super) fn bounds(&self) -> Bounds {
        let end = self.pool.center + self.along * self.streak.unwrap_or(0.0);
        Bounds::of(&[self.pool.center, end]).grown(self.half_size()[0])
    }
}

impl Hashable for Mark {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.pool, [self.normal, self.along]), (self.first, self.streak)));
        sum.add(([self.wet_since, self.shed], self.number));
    }
}
