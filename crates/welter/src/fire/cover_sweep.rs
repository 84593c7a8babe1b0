//! How far the look at every thing's cover from the rain has come.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_count, check_vector};
use crate::math::{Checksum, Hashable};

/// A look at all things is spread over this many ticks. A thing's turn follows from its id, so it does not depend on the others.
pub(super) const TURNS: u32 = 32;

/// The last look at all things.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct CoverSweep {
    /// Where the drops came from when it began.
    pub upwind: Vec3,
    pub turns_left: u32,
}

impl CoverSweep {
    pub fn check(&self) -> Result<()> {
        check_vector("upwind", self.upwind, 2.0)?;
        check_count("turns_left", self.turns_left as usize, 0..=TURNS as usize)
    }
}

impl Hashable for CoverSweep {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.upwind, self.turns_left));
    }
}
