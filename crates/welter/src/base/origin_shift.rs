//! A move of the world's origin, which keeps positions small and precise in a large world.

use std::ops::{Sub, SubAssign};

use glam::Vec3;

use super::MAX_DISTANCE;

/// How far the origin has moved. Subtracting it from a position gives the new position, clamped to
/// [`MAX_DISTANCE`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct OriginShift(pub Vec3);

impl Sub<OriginShift> for Vec3 {
    type Output = Self;

    fn sub(self, shift: OriginShift) -> Self {
        (self - shift.0).clamp(Self::splat(-MAX_DISTANCE), Self::splat(MAX_DISTANCE))
    }
}

impl SubAssign<OriginShift> for Vec3 {
    fn sub_assign(&mut self, shift: OriginShift) {
        *self = *self - shift;
    }
}
