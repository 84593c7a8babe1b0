//! A move of the origin.

use std::ops::{Sub, SubAssign};

use glam::Vec3;

use super::MAX_DISTANCE;

/// Taken from a position, it gives the new one. What is left far behind stops at the edge of the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift(pub Vec3);

impl Sub<Shift> for Vec3 {
    type Output = Self;

    fn sub(self, shift: Shift) -> Self {
        (self - shift.0).clamp(Self::splat(-MAX_DISTANCE), Self::splat(MAX_DISTANCE))
    }
}

impl SubAssign<Shift> for Vec3 {
    fn sub_assign(&mut self, shift: Shift) {
        *self = *self - shift;
    }
}
