//! A move of the origin.

use std::ops::{Sub, SubAssign};

use glam::Vec3;

use super::MAX_DISTANCE;

/// Taken from a position, it gives the new one. What is left far behind stops at the edge of the world.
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
