//! What a game says about a water.

use glam::Vec3;

use super::SeaState;
use crate::base::{MAX_DISTANCE, Result, check_range, check_vector};
use crate::math::{Checksum, Hashable};

/// A body of water.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Water {
    /// Its waves. A change blends in over [`blend_seconds`](Self::blend_seconds).
    pub sea: SeaState,
    /// The world Y of the surface without its waves, in metres.
    pub level: f32,
    /// In kg/m³: 0.001 to 100,000. What is less dense floats.
    pub density: f32,
    /// A steady flow in m/s, up to 100 on each axis. It carries bodies, and does not move the waves.
    pub current: Vec3,
    /// How long a change of sea takes, up to a day. Zero changes it at once, with a jump.
    pub blend_seconds: f32,
}

impl Water {
    /// Endless, bottomless water at level 0, of 1,000 kg/m³, with no current. Seas blend over 5 s.
    pub const fn ocean(sea: SeaState) -> Self {
        Self { sea, level: 0.0, density: 1000.0, current: Vec3::ZERO, blend_seconds: 5.0 }
    }

    /// Sets [`level`](Self::level).
    #[must_use]
    pub fn with_level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    /// Sets [`density`](Self::density).
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets [`current`](Self::current).
    #[must_use]
    pub fn with_current(self, current: Vec3) -> Self {
        Self { current, ..self }
    }

    /// Sets [`blend_seconds`](Self::blend_seconds).
    #[must_use]
    pub fn with_blend_seconds(self, blend_seconds: f32) -> Self {
        Self { blend_seconds, ..self }
    }

    /// Checks all but the sea, which is checked as it is resolved into waves.
    pub(super) fn check(&self) -> Result<()> {
        check_range("level", self.level, -MAX_DISTANCE..=MAX_DISTANCE)?;
        check_range("density", self.density, super::DENSITIES)?;
        check_vector("current", self.current, 100.0)?;
        check_range("blend_seconds", self.blend_seconds, 0.0..=86_400.0)
    }
}

impl Default for Water {
    fn default() -> Self {
        Self::ocean(SeaState::default())
    }
}

impl Hashable for Water {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((&self.sea, (self.current, [self.level, self.density, self.blend_seconds])));
    }
}
