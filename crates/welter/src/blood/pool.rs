//! One pool of the fold.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Stain;
use crate::math::{Checksum, Hashable};

/// Stains that have run together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pool {
    /// Where its first stain lay, in metres. It never changes.
    pub center: Vec3,
    /// The sum of its stains' squared radii, in m².
    pub wetted: f32,
    /// The pool's radius, in metres. It moves toward what `wetted` calls for, which is less than a lone stain's.
    pub radius: f32,
    /// How many spread steps it has had.
    pub age: u32,
    /// The random seed of the pool's first stain.
    pub seed: u32,
}

impl Pool {
    pub(super) fn new(center: Vec3, stain: &Stain) -> Self {
        Self { center, wetted: stain.radius * stain.radius, radius: stain.radius, age: 0, seed: stain.seed }
    }

    #[inline]
    pub(super) fn reaches(&self, point: Vec3, reach: f32) -> bool {
        self.center.distance_squared(point) <= reach * reach
    }

    #[inline]
    pub(super) fn take(&mut self, stain: &Stain) {
        self.wetted += stain.radius * stain.radius;
    }
}

impl Hashable for Pool {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.center, [self.wetted, self.radius]), [self.age, self.seed]));
    }
}
