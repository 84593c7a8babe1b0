//! How wet the rain has made one thing.
//!
//! All that stands in the rain tends to the ground's wetness at one pace, and all that is covered dries at another. So a thing only notes
//! how it stood when its cover last changed, and its wetness at any later time follows from that with no work in between.

use serde::{Deserialize, Serialize};

use crate::base::{Result, check_range};
use crate::geometry::Rainfall;
use crate::math::{Checksum, Hashable};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Soaking {
    /// The [spell](Rainfall::spell) of rain that this holds for.
    pub spell: u32,
    /// Whether the rain reaches the thing.
    pub is_open: bool,
    /// How much wetter the thing was than the ground under the same cover, and that ground's [`fading`](Rainfall::fading) at the time.
    excess: f32,
    fading: f64,
}

/// The wetness of ground that is open to the rain or covered from it.
fn ground_wetness(is_open: bool, rain: &Rainfall) -> f32 {
    if is_open { rain.wetness } else { 0.0 }
}

impl Soaking {
    /// A thing that has this wetness now.
    pub fn new(wetness: f32, is_open: bool, rain: &Rainfall) -> Self {
        let (excess, fading) = (wetness - ground_wetness(is_open, rain), rain.fading[usize::from(is_open)]);
        Self { spell: rain.spell, is_open, excess, fading }
    }

    /// A thing that has had the same cover since the rain began.
    pub fn settled(is_open: bool, rain: &Rainfall) -> Self {
        Self::new(ground_wetness(is_open, rain), is_open, rain)
    }

    pub fn wetness(&self, rain: &Rainfall) -> f32 {
        let left = libm::expf((self.fading - rain.fading[usize::from(self.is_open)]).min(0.0) as f32);
        (ground_wetness(self.is_open, rain) + self.excess * left).clamp(0.0, 1.0)
    }

    /// The wetness of one part of a large thing, which the rain reaches or not. A large thing is open if any of a few parts is.
    pub fn wetness_of_part(&self, is_open: bool, rain: &Rainfall) -> f32 {
        match (self.is_open, is_open) {
            (true, false) => 0.0,
            // This part is none of the few.
            (false, true) if rain.rate > 0.0 => rain.wetness,
            _ => self.wetness(rain),
        }
    }

    pub fn check(&self) -> Result<()> {
        check_range("wetness", self.excess, -1.0..=1.0)?;
        check_range("wetness", self.fading as f32, 0.0..=Rainfall::MAX_FADING)
    }
}

impl Hashable for Soaking {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.spell, self.is_open), (self.excess, self.fading)));
    }
}
