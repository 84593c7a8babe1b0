//! How rain weakens a flame, and puts it out.

use super::Flame;

/// It takes this many mm/h to put a flame out, for each kW/m² of its heat and each metre of its height.
const RAIN_FOR_FLAME: f32 = 0.4;
/// Rain that is only just too weak to put a flame out takes this share of its intensity, by this much in a second.
const MOST_WEAKENING: f32 = 0.6;
const WEAKENING_RATE: f32 = 0.1;
/// Rain that is only just strong enough puts a full flame out in this many seconds.
const DROWNING_SECONDS: f32 = 14.0;
/// A flame that the rain brings down to this intensity is out.
const LEAST_INTENSITY: f32 = 0.03;
pub(super) const MAX_DAMPING: f32 = 10.0;

impl Flame {
    /// A rate of rain as a share of that which puts this flame out.
    pub(super) fn damping(&self, rate: f32) -> f32 {
        (rate / (RAIN_FOR_FLAME * self.heat * self.height + 0.1)).min(MAX_DAMPING)
    }
}

/// Gives how far flames have grown after some seconds more, or `None` if the rain has put them out.
#[inline]
pub(super) fn grow(grown: f32, rate: f32, damping: f32, seconds: f32) -> Option<f32> {
    if damping >= 1.0 {
        return Some(grown - seconds * damping / DROWNING_SECONDS).filter(|&grown| grown > LEAST_INTENSITY);
    }
    Some((grown + seconds * rate).min((1.0 - MOST_WEAKENING * damping).max(grown - seconds * WEAKENING_RATE)))
}
