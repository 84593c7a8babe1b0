//! The rain, and how wet it has made what lies in the open.
//!
//! One number holds the wetness of all the ground that the rain reaches. A system asks the solids whether that is so for the place at
//! hand, so rain costs nothing for what lies idle.

pub(crate) mod facts;
mod system;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::{Result, check_range};
use crate::geometry::{Rainfall, SolidFilter};

/// Rain of this many mm/h wets things as fast as they dry when they are half wet.
const DRYING_RATE: f32 = 4.0;
/// With no drying, things would be 63% wet once the rate times the seconds has come to this.
const SOAKING: f32 = 300.0;
/// A wetness under this counts as dry once the rain has stopped.
const DRY: f32 = 0.005;
/// Drops fall at this many m/s, and the wind carries them sideways at no more than the second.
const FALL_SPEED: f32 = 7.0;
const MAX_DRIFT: f32 = 12.0;

/// The rain that falls everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
#[doc(alias("weather", "precipitation", "storm"))]
pub struct Rain {
    /// How much falls, in millimetres an hour, from 0 to 1,000.
    pub rate: f32,
}

impl Rain {
    /// No rain.
    pub const NONE: Self = Self::new(0.0);
    /// It puts out a candle, and dampens the ground.
    pub const LIGHT: Self = Self::new(2.0);
    /// It stops a grass fire within a minute.
    pub const MODERATE: Self = Self::new(6.0);
    /// It puts out torches, campfires and burning wood.
    pub const HEAVY: Self = Self::new(30.0);
    /// It puts out a bonfire, and hides all that is over 33 m away.
    pub const DOWNPOUR: Self = Self::new(100.0);

    /// Rain of this many millimetres an hour.
    pub const fn new(rate: f32) -> Self {
        Self { rate }
    }

    /// How much it dims sight, per metre: through `d` metres of it, `exp(-extinction d)` of the light is left. That grows as the
    /// rate to the power 0.63, as real rain's does, and is about fifteen times as strong, so that it counts at a game's distances.
    pub fn extinction(&self) -> f32 {
        0.003_84 * libm::powf(self.rate, 0.63)
    }
}

/// The rain, its slant, and the wetness that it has left.
///
/// ```
/// # use welter::{Environment, Rain, glam::Vec3};
/// let mut env = Environment::default();
/// env.weather_mut().set_rain(&Rain::HEAVY)?;
/// (0..1800).for_each(|_| env.step());
/// assert!(env.rain_at(Vec3::Y)? == 30.0 && env.wetness_at(Vec3::ZERO)? > 0.8);
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Weather {
    rain: Rain,
    wetness: f32,
    /// The drops' speed along X and Z when rain last fell.
    drift: Vec2,
    /// These two are explained in [`Rainfall`].
    #[serde(default)]
    spell: u32,
    #[serde(default)]
    fading: [f64; 2],
}

impl Weather {
    /// The solids that stop the rain.
    pub const FILTER: SolidFilter = Rainfall::FILTER;

    /// The rain that falls now.
    pub fn rain(&self) -> &Rain {
        &self.rain
    }

    /// Changes the rain at once. What it has wetted loses half its wetness in every 52 s.
    pub fn set_rain(&mut self, rain: &Rain) -> Result<()> {
        check_range("rate", rain.rate, 0.0..=1000.0)?;
        if self.is_dry() && rain.rate > 0.0 {
            (self.spell, self.fading) = (self.spell.wrapping_add(1), [0.0; 2]);
        }
        self.rain = *rain;
        Ok(())
    }

    /// How wet the ground is where the rain reaches it, from 0 to 1.
    pub fn wetness(&self) -> f32 {
        self.wetness
    }

    /// The velocity of the drops, in m/s. They slant with the mean wind.
    pub fn velocity(&self) -> Vec3 {
        Vec3::new(self.drift.x, -FALL_SPEED, self.drift.y)
    }

    /// Whether no rain falls, and all has dried.
    #[inline]
    pub fn is_dry(&self) -> bool {
        self.rain.rate == 0.0 && self.wetness == 0.0
    }

    /// It is `None` while all is dry.
    #[inline]
    pub(crate) fn fall(&self) -> Option<Rainfall> {
        (!self.is_dry()).then(|| Rainfall {
            rate: self.rain.rate,
            wetness: self.wetness,
            upwind: -self.velocity().normalize(),
            spell: self.spell,
            fading: self.fading,
        })
    }

    /// The same, but `None` once the rain has stopped.
    #[inline]
    pub(crate) fn drops(&self) -> Option<Rainfall> {
        self.fall().filter(|fall| fall.rate > 0.0)
    }

    /// Wets and dries for some seconds, in a wind along X and Z.
    pub(crate) fn step(&mut self, seconds: f32, wind: Vec2) {
        if self.rain.rate > 0.0 {
            self.drift = wind.clamp_length_max(MAX_DRIFT);
        }
        if !self.is_dry() {
            self.wetness = wetted(self.wetness, self.rain.rate, 1.0, seconds);
            for (fading, rate) in self.fading.iter_mut().zip([0.0, self.rain.rate]) {
                *fading += f64::from((rate + DRYING_RATE) * seconds / SOAKING);
            }
        }
    }
}

/// The wetness that something has after some seconds in rain of `rate`, if it dries `drying` times as fast as the ground does.
pub(crate) fn wetted(wetness: f32, rate: f32, drying: f32, seconds: f32) -> f32 {
    let pace = rate + DRYING_RATE * drying;
    let next = rate / pace + (wetness - rate / pace) * libm::expf(-pace * seconds / SOAKING);
    if rate == 0.0 && next < DRY { 0.0 } else { next.clamp(0.0, 1.0) }
}
