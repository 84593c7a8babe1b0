//! What a game says about the light that its rules count.

use std::f32::consts::PI;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, check_range, check_vector};
use crate::math::{Checksum, Hashable};

/// The light of the whole world, and how darkness shortens sight.
#[doc(alias("sun", "moon", "ambient light", "darkness", "night"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct Lighting {
    /// The light that reaches everywhere, in lux.
    pub ambient: f32,
    /// The light of the sun or the moon where nothing shades it, in lux.
    pub sun: f32,
    /// The direction in which that light travels, of any length.
    pub sun_direction: Vec3,
    /// With this many lux or fewer a place is dark, and with the second or more it is bright.
    pub dark_and_bright: [f32; 2],
    /// The share of a viewer's range at which it sees someone in the dark, from 0 to 1.
    pub dark_range: f32,
}

impl Lighting {
    /// No light but that of lamps and fires.
    pub const DARK: Self = Self {
        ambient: 0.0,
        sun: 0.0,
        sun_direction: Vec3::new(-0.3, -0.8, -0.5),
        dark_and_bright: [0.05, 5.0],
        dark_range: 0.15,
    };
    /// A full moon, under which sight reaches about half as far as by day.
    pub const MOONLIGHT: Self = Self { ambient: 0.02, sun: 0.3, ..Self::DARK };
    /// Daylight, which is bright in the shade too.
    pub const DAY: Self = Self { ambient: 100.0, sun: 5.0e4, ..Self::DARK };

    /// Sets [`ambient`](Self::ambient).
    #[must_use]
    pub const fn with_ambient(self, ambient: f32) -> Self {
        Self { ambient, ..self }
    }

    /// Sets [`sun`](Self::sun) and [`sun_direction`](Self::sun_direction).
    #[must_use]
    pub const fn with_sun(self, sun: f32, sun_direction: Vec3) -> Self {
        Self { sun, sun_direction, ..self }
    }

    /// Gives how bright so many lux are, from 0 to 1. Each doubling of the light adds as much, as it does for the eye.
    pub(super) fn level(&self, lux: f32) -> f32 {
        let [dark, bright] = self.dark_and_bright;
        (libm::logf(lux.max(dark) / dark) / libm::logf(bright / dark)).min(1.0)
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("ambient", self.ambient, 0.0..=1.0e6).and(check_range("sun", self.sun, 0.0..=1.0e6))?;
        check_vector("sun_direction", self.sun_direction, 1.0e9)?;
        if self.sun_direction.try_normalize().is_none() {
            return Err(Error::Invalid { field: "sun_direction", problem: "has no length" });
        }
        let [dark, bright] = self.dark_and_bright;
        check_range("dark_and_bright", dark, 1.0e-3..=1.0e5)?;
        check_range("dark_and_bright", bright, 1.01 * dark..=1.0e6)?;
        check_range("dark_range", self.dark_range, 0.0..=1.0)
    }
}

impl Default for Lighting {
    fn default() -> Self {
        Self::MOONLIGHT
    }
}

impl Hashable for Lighting {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((([self.ambient, self.sun, self.dark_range], self.dark_and_bright), self.sun_direction));
    }
}

/// A light that the game's rules count.
#[doc(alias("point light", "spot light", "lantern", "searchlight"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct Lamp {
    /// How much light it would give off all round, in lumens. A candle has 12, and a lantern 300.
    pub lumens: f32,
    /// How far its light reaches, in metres, up to 1,000.
    pub range: f32,
    /// Half the angle of its beam around its -Z axis, in radians. With `None` it shines all round.
    pub cone: Option<f32>,
    /// Whether it is lit.
    pub is_on: bool,
}

impl Lamp {
    /// A lamp that shines all round, out to where it gives a fiftieth of a lux, or 1,000 m.
    pub fn new(lumens: f32) -> Self {
        Self { lumens, range: (50.0 * lumens / (4.0 * PI)).sqrt().min(1000.0), cone: None, is_on: true }
    }

    /// Sets [`range`](Self::range).
    #[must_use]
    pub const fn with_range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    /// Sets [`cone`](Self::cone).
    #[must_use]
    pub const fn with_cone(self, half_angle: f32) -> Self {
        Self { cone: Some(half_angle), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("lumens", self.lumens, 0.0..=1.0e10).and(check_range(
            "range",
            self.range,
            0.0..=1000.0,
        ))?;
        check_range("cone", self.cone.unwrap_or(0.0), 0.0..=PI)
    }
}

impl Default for Lamp {
    fn default() -> Self {
        Self::new(300.0)
    }
}

impl Hashable for Lamp {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(([self.lumens, self.range], (self.cone, self.is_on)));
    }
}
