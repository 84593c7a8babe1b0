//! An explosion moves the air and the smoke.

use glam::Vec3;

use super::systems::Environment;
use crate::base::{Result, check_range};

/// How fast the air first leaves a blast, in m/s.
const SPEED: f32 = 40.0;
/// How long the smoke takes to fill the hole again.
const REFILL_SECONDS: f32 = 3.0;

impl Environment {
    /// Sends the air outward from a point, and clears a hole of this radius in the smoke, which refills in three
    /// seconds. The air moves out to twice as far, and listeners hear it. For other numbers, call [`Winds::blast`](crate::Winds::blast)
    /// and [`Smokes::clear_at`](crate::Smokes::clear_at).
    #[doc(alias("explosion", "explode", "shockwave"))]
    pub fn blast(&mut self, position: Vec3, radius: f32) -> Result<()> {
        check_range("radius", radius, 0.01..=1.0e4)?;
        self.winds.blast(position, 2.0 * radius, SPEED)?;
        self.sound_blast(position, radius);
        self.smokes.clear_at(position, radius, REFILL_SECONDS)
    }
}
