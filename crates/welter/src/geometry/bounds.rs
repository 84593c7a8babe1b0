//! Axis-aligned bounding boxes.

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{MAX_SAVED_DISTANCE, Result, check_vector, require};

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

    pub fn center(self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    pub fn half(self) -> Vec3 {
        0.5 * (self.high - self.low)
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    /// The box around this one after the map `p ↦ basis p + origin`.
    pub fn mapped(self, basis: &Mat3, origin: Vec3) -> Self {
        Self::around(*basis * self.center() + origin, basis.abs() * self.half())
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    pub fn contains(self, other: Self) -> bool {
        (self.low.cmple(other.low) & other.high.cmple(self.high)).all()
    }

    pub fn check(self) -> Result<()> {
        [self.low, self.high]
            .into_iter()
            .try_for_each(|it| check_vector("bounds", it, MAX_SAVED_DISTANCE))?;
        require("bounds", self.low.cmple(self.high).all())
    }
}
