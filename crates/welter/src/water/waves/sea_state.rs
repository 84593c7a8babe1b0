//! Which waves a sea has: from the wind, or from a list.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, check_count, check_range};
use crate::math::{Checksum, Hashable, random};

/// The gravity that sets the waves' speed, in m/s². It does not follow the physics engine's.
pub(crate) const WAVE_GRAVITY: f32 = 9.81;
/// The most waves alive at once: those of two whole seas, while one blends into the other.
pub(super) const MAX_LIVE_WAVES: usize = 2 * SeaState::MAX_WAVES;

/// One Gerstner wave. Its speed follows from its length, as on deep water.
#[doc(alias("Gerstner", "swell"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Wave {
    /// The direction in which the wave travels, as world X and Z. Any length but zero will do.
    pub direction: Vec2,
    /// The distance from crest to crest, in metres: 0.05 to 10,000.
    pub wavelength: f32,
    /// Half the height from trough to crest, in metres: 0 to 1,000.
    pub amplitude: f32,
    /// How far along its cycle the wave is at the world's origin at time zero, in turns. Zero is a crest.
    #[serde(default)]
    pub phase: f32,
}

impl Wave {
    /// A wave with a crest on the world's origin at time zero.
    pub const fn new(direction: Vec2, wavelength: f32, amplitude: f32) -> Self {
        Self { direction, wavelength, amplitude, phase: 0.0 }
    }

    /// Sets [`phase`](Self::phase).
    #[must_use]
    pub const fn with_phase(self, phase: f32) -> Self {
        Self { phase, ..self }
    }

    /// The wave's amplitude times its wavenumber. When a sea's total reaches 1 its crests are cusps, and past
    /// that they would loop.
    pub fn steepness(&self) -> f32 {
        TAU * self.amplitude / self.wavelength
    }

    pub(super) fn check(&self) -> Result<()> {
        check_direction(self.direction)?;
        check_range("wavelength", self.wavelength, 0.05..=1.0e4)?;
        check_range("amplitude", self.amplitude, 0.0..=1.0e3)?;
        check_range("phase", self.phase, -1.0e4..=1.0e4)
    }
}

impl Hashable for Wave {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.direction, [self.wavelength, self.amplitude, self.phase]));
    }
}

/// The waves on a water.
///
/// ```
/// # use welter::{SeaState, Wave, glam::Vec2};
/// let preset = SeaState::ROUGH.with_direction(Vec2::NEG_X).with_wave_count(4);
/// let breeze = SeaState::from_wind(6.0, Vec2::new(1.0, 0.5));
/// let swell = SeaState::from_waves([Wave::new(Vec2::X, 120.0, 1.5)]);
/// ```
#[doc(alias("spectrum", "ocean waves", "Beaufort"))]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub enum SeaState {
    /// The sea that a steady wind raises.
    #[non_exhaustive]
    Wind {
        /// The wind's speed, in m/s: 0 to 60.
        speed: f32,
        /// Where the wind blows to, as world X and Z.
        #[serde(default = "usual_direction")]
        direction: Vec2,
        /// How many waves stand for the whole spectrum: 1 to [`SeaState::MAX_WAVES`].
        #[serde(default = "usual_wave_count")]
        wave_count: u32,
        /// A number that picks one of the many seas that fit this wind.
        #[serde(default)]
        seed: u32,
    },
    /// A sea of these waves and no others.
    Waves(Vec<Wave>),
}

fn usual_direction() -> Vec2 {
    Vec2::X
}

const fn usual_wave_count() -> u32 {
    8
}

impl Clone for SeaState {
    fn clone(&self) -> Self {
        match *self {
            Self::Wind { speed, direction, wave_count, seed } => {
                Self::Wind { speed, direction, wave_count, seed }
            }
            Self::Waves(ref waves) => Self::Waves(waves.clone()),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Self::Waves(own), Self::Waves(other)) => own.clone_from(other),
            (own, _) => *own = source.clone(),
        }
    }
}

impl SeaState {
    /// No waves at all. Bodies on it can sleep.
    pub const STILL: Self = Self::from_wind(0.0, Vec2::X);
    /// A wind of 3 m/s: waves 0.2 m high.
    pub const CALM: Self = Self::from_wind(3.0, Vec2::X);
    /// A wind of 5 m/s: waves 0.5 m high.
    pub const SLIGHT: Self = Self::from_wind(5.0, Vec2::X);
    /// A wind of 8 m/s: waves 1.4 m high.
    pub const MODERATE: Self = Self::from_wind(8.0, Vec2::X);
    /// A wind of 13 m/s: waves 3.6 m high.
    pub const ROUGH: Self = Self::from_wind(13.0, Vec2::X);
    /// A wind of 20 m/s: waves 8.6 m high.
    pub const STORM: Self = Self::from_wind(20.0, Vec2::X);

    /// The most waves in one sea.
    pub const MAX_WAVES: usize = 16;
    /// The greatest sum of [`Wave::steepness`]. A steeper sea has all its amplitudes scaled down.
    pub const MAX_STEEPNESS: f32 = 0.8;

    /// The sea of eight waves that a wind of `speed` m/s, blowing toward `direction`, raises.
    pub const fn from_wind(speed: f32, direction: Vec2) -> Self {
        Self::Wind { speed, direction, wave_count: usual_wave_count(), seed: 0 }
    }

    /// A sea of these waves and no others.
    pub fn from_waves(waves: impl IntoIterator<Item = Wave>) -> Self {
        Self::Waves(waves.into_iter().collect())
    }

    /// Sets the direction that the wind blows toward. A sea that is given as a list of waves is left as it is.
    #[must_use]
    pub fn with_direction(mut self, toward: Vec2) -> Self {
        if let Self::Wind { direction, .. } = &mut self {
            *direction = toward;
        }
        self
    }

    /// Sets how many waves a wind raises. The sea's height stays. A list of waves is left as it is.
    #[must_use]
    pub fn with_wave_count(mut self, count: u32) -> Self {
        if let Self::Wind { wave_count, .. } = &mut self {
            *wave_count = count;
        }
        self
    }

    /// Picks another sea for the same wind. A list of waves is left as it is.
    #[must_use]
    pub fn with_seed(mut self, value: u32) -> Self {
        if let Self::Wind { seed, .. } = &mut self {
            *seed = value;
        }
        self
    }

    /// The waves that this sea runs, after the limit on steepness.
    pub fn waves(&self) -> Result<Vec<Wave>> {
        Ok(self.resolve()?.as_slice().to_vec())
    }

    pub(crate) fn resolve(&self) -> Result<WaveSet> {
        let mut set = WaveSet::EMPTY;
        match *self {
            Self::Wind { speed, direction, wave_count, seed } => {
                check_range("speed", speed, 0.0..=60.0)?;
                check_direction(direction)?;
                check_count("wave_count", wave_count as usize, 1..=Self::MAX_WAVES)?;
                set.extend(wind_waves(speed, direction.normalize(), wave_count, seed));
            }
            Self::Waves(ref waves) => {
                check_count("waves", waves.len(), 0..=Self::MAX_WAVES)?;
                waves.iter().try_for_each(Wave::check)?;
                set.extend(waves.iter().copied());
            }
        }
        let steepness: f32 = set.as_slice().iter().map(Wave::steepness).sum();
        if steepness > Self::MAX_STEEPNESS {
            // The scale is a hair too small, so that rounding cannot carry the sum back over the limit.
            let scale = Self::MAX_STEEPNESS / steepness * 0.999_998;
            set.waves.iter_mut().for_each(|wave| wave.amplitude *= scale);
        }
        Ok(set)
    }
}

impl Default for SeaState {
    fn default() -> Self {
        Self::MODERATE
    }
}

impl Hashable for SeaState {
    fn add_to(&self, sum: &mut Checksum) {
        match self {
            Self::Wind { speed, direction, wave_count, seed } => {
                sum.add((true, ((speed, direction), [wave_count, seed])));
            }
            Self::Waves(waves) => sum.add((false, waves.as_slice())),
        }
    }
}

pub(crate) fn check_direction(direction: Vec2) -> Result<()> {
    let problem = "must be finite and not zero";
    (1.0e-12..=1.0e12)
        .contains(&direction.length())
        .then_some(())
        .ok_or(Error::Invalid { field: "direction", problem })
}

/// The checked waves of one sea.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WaveSet {
    waves: [Wave; SeaState::MAX_WAVES],
    count: usize,
}

impl WaveSet {
    /// Checks a set from a save. Its amplitudes were limited before it was saved, so they are not scaled
    /// again.
    pub fn from_saved(waves: &[Wave]) -> Result<Self> {
        check_count("waves", waves.len(), 0..=SeaState::MAX_WAVES)?;
        waves.iter().try_for_each(Wave::check)?;
        let mut set = Self::EMPTY;
        set.extend(waves.iter().copied());
        Ok(set)
    }

    const EMPTY: Self = Self { waves: [Wave::new(Vec2::X, 1.0, 0.0); SeaState::MAX_WAVES], count: 0 };

    fn extend(&mut self, waves: impl Iterator<Item = Wave>) {
        for wave in waves.filter(|wave| wave.amplitude > 0.0) {
            self.waves[self.count] = wave;
            self.count += 1;
        }
    }

    pub fn as_slice(&self) -> &[Wave] {
        &self.waves[..self.count]
    }
}

/// Splits a Bretschneider spectrum into bands of equal width in log wavelength, one wave each.
fn wind_waves(speed: f32, wind: Vec2, count: u32, seed: u32) -> impl Iterator<Item = Wave> {
    /// Significant height is this times U²/g on a fully developed sea (Pierson and Moskowitz, 1964).
    const HEIGHT_PER_WIND: f32 = 0.21;
    /// The peak period is this times √height, in SI units: a young, lively sea.
    const PERIOD_PER_ROOT_HEIGHT: f32 = 4.0;
    /// The longest band starts at this multiple of the peak wavelength.
    const LONGEST: f32 = 1.7;
    /// The shortest band ends at this multiple of the peak wavelength.
    const SHORTEST: f32 = 0.09;
    /// Shorter waves than this, in metres, move no body and are left to the picture.
    const CHOP: f32 = 1.5;
    /// The widest angle to the wind, in radians, of the longest and of the shortest wave.
    const SPREAD: (f32, f32) = (0.35, 1.25);

    let height = HEIGHT_PER_WIND * speed * speed / WAVE_GRAVITY;
    let peak = WAVE_GRAVITY * PERIOD_PER_ROOT_HEIGHT * PERIOD_PER_ROOT_HEIGHT * height / TAU;
    let peak = peak.max(2.0 * CHOP);
    let (longest, shortest) = (LONGEST * peak, (SHORTEST * peak).max(CHOP));
    let wavelength_at = move |band: f32| longest * libm::powf(shortest / longest, band / count as f32);
    // This gives the share of the spectrum's energy that is in waves longer than a band's edge.
    let energy_before = move |edge: u32| {
        let ratio = wavelength_at(edge as f32) / peak;
        libm::expf(-1.25 * ratio * ratio)
    };
    let all_energy = energy_before(count) - energy_before(0);

    (0..count).map(move |band| {
        let draw = |what: u32| random([seed, band, what]);
        let share = (energy_before(band + 1) - energy_before(band)) / all_energy;
        let spread = SPREAD.0 + (SPREAD.1 - SPREAD.0) * band as f32 / count as f32;
        // Neighbouring bands take opposite sides of the wind, so that crests cross.
        let side = if band % 2 == 0 { 1.0 } else { -1.0 };
        let (sin, cos) = libm::sincosf(side * spread * (0.15 + 0.85 * draw(0)));
        Wave {
            direction: Vec2::new(cos, sin).rotate(wind),
            wavelength: wavelength_at(band as f32 + 0.25 + 0.5 * draw(1)),
            // Significant height is four standard deviations, and a wave's variance is a²/2.
            amplitude: 0.25 * height * (2.0 * share).sqrt(),
            phase: draw(2),
        }
    })
}
