//! The waves that a water runs now, and how they fade from one sea to the next.

use serde::{Deserialize, Serialize};

use super::sea_state::{MAX_LIVE_WAVES, Wave, WaveSet};
use crate::base::{Result, check_count, check_range, clone_in_place};
use crate::math::{Checksum, Hashable};

/// When a new sea finds no room, the blend under way is finished within this many seconds.
const HURRY_SECONDS: f64 = 1.0;

/// A wave whose amplitude goes from `from` to its own over the blend.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Fading {
    wave: Wave,
    from: f32,
}

/// The live waves of one water. A blend changes only their amplitudes, and does so linearly. The surface
/// therefore never jumps, and its steepness stays between that of the two seas.
#[derive(Debug)]
pub(crate) struct WaveBlend {
    waves: Vec<Fading>,
    /// The game time at which the blend starts, in seconds.
    start: f64,
    /// The game time at which the blend ends, in seconds.
    end: f64,
    /// The next sea and its blend time, while it waits for room.
    waiting: Option<(WaveSet, f32)>,
}

clone_in_place!(WaveBlend { waves, start, end, waiting });

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedBlend {
    waves: Vec<Fading>,
    times: [f64; 2],
    waiting: Option<(Vec<Wave>, f32)>,
}

impl SavedBlend {
    pub fn into_live(self) -> Result<WaveBlend> {
        let Self { waves, times: [start, end], waiting } = self;
        check_count("waves", waves.len(), 0..=MAX_LIVE_WAVES)?;
        waves
            .iter()
            .try_for_each(|it| it.wave.check().and(check_range("amplitude", it.from, -1.0..=1.0e3)))?;
        check_range("steepness", waves.iter().map(|it| it.wave.steepness()).sum(), 0.0..=0.9)?;
        [start, end].into_iter().try_for_each(|time| check_range("blend", time as f32, -1.0e15..=1.0e15))?;
        let from_saved = |(sea, seconds): (Vec<Wave>, f32)| {
            check_range("blend_seconds", seconds, 0.0..=86_400.0)?;
            Ok((WaveSet::from_saved(&sea)?, seconds))
        };
        Ok(WaveBlend { waves, start, end, waiting: waiting.map(from_saved).transpose()? })
    }
}

impl WaveBlend {
    pub fn saved(&self) -> SavedBlend {
        let waiting = self.waiting.map(|(sea, seconds)| (sea.as_slice().to_vec(), seconds));
        SavedBlend { waves: self.waves.clone(), times: [self.start, self.end], waiting }
    }

    pub fn is_blending(&self, now: f64) -> bool {
        now < self.end || self.waiting.is_some()
    }

    /// Whether there is no wave, and none is to come.
    pub fn is_flat(&self) -> bool {
        self.waves.is_empty() && self.waiting.is_none()
    }

    pub fn new(sea: &WaveSet) -> Self {
        let mut waves = Vec::with_capacity(MAX_LIVE_WAVES);
        waves.extend(sea.as_slice().iter().map(|&wave| Fading { wave, from: wave.amplitude }));
        Self { waves, start: 0.0, end: 0.0, waiting: None }
    }

    /// Every live wave, with the amplitude that it has at `seconds`.
    pub fn at(&self, seconds: f64) -> impl Iterator<Item = Wave> {
        let left = self.share_left(seconds);
        self.waves.iter().map(move |fading| Wave { amplitude: fading.amplitude(left), ..fading.wave })
    }

    fn share_left(&self, seconds: f64) -> f32 {
        if seconds >= self.end || self.end <= self.start {
            return 0.0;
        }
        ((self.end - seconds) / (self.end - self.start)).min(1.0) as f32
    }

    /// Starts a blend from the amplitudes as they are now to a new sea. If the two together have too many
    /// waves, the new sea waits.
    pub fn blend_to(&mut self, sea: &WaveSet, now: f64, duration: f32) {
        let left = self.share_left(now);
        self.waves.iter_mut().for_each(|fading| fading.from = fading.amplitude(left));
        self.start = now;
        if duration == 0.0 {
            self.waves.clear();
        }
        if self.waves.len() + sea.as_slice().len() > MAX_LIVE_WAVES {
            self.end = self.end.min(now + HURRY_SECONDS);
            self.waiting = Some((*sea, duration));
            return;
        }
        self.end = now + f64::from(duration);
        self.waiting = None;
        self.waves.iter_mut().for_each(|fading| fading.wave.amplitude = 0.0);
        for &wave in sea.as_slice() {
            // A wave that both seas have keeps its slot.
            let silenced = Wave { amplitude: 0.0, ..wave };
            match self.waves.iter_mut().find(|fading| fading.wave == silenced) {
                Some(fading) => fading.wave = wave,
                None => self.waves.push(Fading { wave, from: 0.0 }),
            }
        }
    }

    /// Drops the waves that have faded out, and starts a sea that was waiting for their room.
    pub fn advance(&mut self, now: f64) {
        if now >= self.end {
            self.waves.retain(|fading| fading.wave.amplitude > 0.0);
            if let Some((sea, duration)) = self.waiting.take() {
                self.blend_to(&sea, now, duration);
            }
        }
    }
}

impl Fading {
    fn amplitude(&self, share_left: f32) -> f32 {
        self.wave.amplitude + (self.from - self.wave.amplitude) * share_left
    }
}

impl Hashable for WaveBlend {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((self.waves.len(), [self.start, self.end]));
        self.waves.iter().for_each(|fading| sum.add((fading.wave, fading.from)));
        sum.add(self.waiting.as_ref().map(|(sea, duration)| (sea.as_slice(), duration)));
    }
}
