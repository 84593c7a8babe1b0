//! An explosion moves the air and the smoke.

use glam::Vec3;

use super::Environment;
use crate::base::{Result, check_range};

/// In m/s, at first.
const SPEED: f32 = 40.0;
const REFILL_SECONDS: f32 = 3.0;

impl Environment {
    /// Sends the air outward from a point, and clears a hole of this radius in the smoke, which refills in three
    /// seconds. The air moves out to twice as far. For other numbers, call [`Winds::blast`](crate::Winds::blast)
    /// and [`Smokes::clear_at`](crate::Smokes::clear_at).
    pub fn blast(&mut self, position: Vec3, radius: f32) -> Result<()> {
        check_range("radius", radius, 0.01..=1.0e4)?;
        self.winds.blast(position, 2.0 * radius, SPEED)?;
        self.smokes.clear_at(position, radius, REFILL_SECONDS)
    }
}
