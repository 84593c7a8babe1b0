//! Axis-aligned bounding boxes.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{MAX_SAVED_DISTANCE, Result, check_vector, require};
use crate::math::{Checksum, Hashable};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Vec3::MAX, high: Vec3::MIN };

    pub fn of(points: &[Vec3]) -> Self {
        points.iter().fold(Self::EMPTY, |all, &point| all.union(Self { low: point, high: point }))
    }

    #[inline]
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self { low: center - half, high: center + half }
    }

    #[inline]
    pub fn center(self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    #[inline]
    pub fn half(self) -> Vec3 {
        0.5 * (self.high - self.low)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// The box around this one after the map `p ↦ basis p + origin`.
    #[inline]
    pub fn mapped(self, basis: &Mat3, origin: Vec3) -> Self {
        Self::around(*basis * self.center() + origin, basis.abs() * self.half())
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (self.low.cmple(other.low) & other.high.cmple(self.high)).all()
    }

    /// The box's ground plan, as a box with no height.
    #[inline]
    pub fn flattened(self) -> Self {
        Self { low: self.low.with_y(0.0), high: self.high.with_y(0.0) }
    }

    /// The box, grown by more than rounding can move a point of it.
    #[inline]
    pub fn padded(self) -> Self {
        self.grown(0.01 + 1.0e-6 * self.low.abs().max(self.high.abs()).max_element())
    }

    /// Keeps this box around one that moves, with a margin so that it seldom has to change. It says whether it did change.
    #[inline]
    pub fn follow(&mut self, inner: Self, margin: f32) -> bool {
        self.follow_ahead(inner, margin, Vec3::ZERO)
    }

    /// As [`follow`](Self::follow), for a box that is expected to move on by `lead`.
    #[inline]
    pub fn follow_ahead(&mut self, inner: Self, margin: f32, lead: Vec3) -> bool {
        let fits =
            self.contains(inner) && (self.half() - inner.half()).cmple(lead.abs() + 4.0 * margin).all();
        if !fits {
            *self = inner.union(Self { low: inner.low + lead, high: inner.high + lead }).grown(margin);
        }
        !fits
    }

    pub fn check(self) -> Result<()> {
        [self.low, self.high]
            .into_iter()
            .try_for_each(|it| check_vector("bounds", it, MAX_SAVED_DISTANCE))?;
        require("bounds", self.low.cmple(self.high).all())
    }
}

impl Hashable for Bounds {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add([self.low, self.high]);
    }
}
