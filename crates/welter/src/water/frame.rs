//! Converts points of the ground plan between the world and a water's own frame.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::waves::check_direction;
use crate::base::Result;

/// A water's own frame on the ground plan.
#[derive(Clone, Copy, Debug)]
pub(super) struct WaterFrame {
    pub origin: Vec2,
    /// The frame's unit X axis, as world X and Z.
    pub axis: Vec2,
}

impl WaterFrame {
    pub fn new(position: Vec3, direction: Vec2) -> Result<Self> {
        check_direction(direction)?;
        Ok(Self { origin: position.xz(), axis: direction.normalize() })
    }

    pub fn inside(&self, point: Vec2) -> Vec2 {
        Vec2::new(self.axis.x, -self.axis.y).rotate(point - self.origin)
    }

    pub fn outside(&self, point: Vec2) -> Vec2 {
        self.origin + self.axis.rotate(point)
    }
}
