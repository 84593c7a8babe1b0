//! Game time: a whole number of ticks at a known rate.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Result, check_range, require};

/// A count of simulation steps.
pub type Tick = u64;

/// The tick rates that Welter accepts, in hertz.
pub const TICK_RATES: RangeInclusive<f32> = 20.0..=240.0;

/// The current tick and the game time that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    tick: Tick,
    rate: f32,
    /// The tick and time of the last change of rate, so that time runs on across it.
    epoch: (Tick, f64),
}

impl Clock {
    pub(crate) const START: Self = Self { tick: 0, rate: 60.0, epoch: (0, 0.0) };

    pub(crate) fn new(tick: Tick, rate: f32) -> Result<Self> {
        check_range("tick_rate", rate, TICK_RATES)?;
        Ok(Self { tick, rate, epoch: (0, 0.0) })
    }

    pub(crate) fn set_rate(&mut self, rate: f32) -> Result<()> {
        check_range("tick_rate", rate, TICK_RATES)?;
        if rate != self.rate {
            self.epoch = (self.tick, self.seconds());
            self.rate = rate;
        }
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("tick_rate", self.rate, TICK_RATES)?;
        require("tick", self.epoch.0 <= self.tick && self.tick <= 1 << 49)?;
        check_range("seconds", self.epoch.1 as f32, 0.0..=1.0e14)
    }

    /// The same clock at another tick, but none before its rate was set.
    pub(crate) fn at(&self, tick: Tick) -> Self {
        Self { tick: tick.max(self.epoch.0), ..*self }
    }

    pub(crate) fn advance(&mut self) {
        self.tick = self.tick.saturating_add(1);
    }

    /// The number of the current tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The number of ticks in a second.
    pub fn rate(&self) -> f32 {
        self.rate
    }

    /// Whether a whole number of periods, each this many seconds long, is reached in this tick.
    pub(crate) fn is_due(&self, period: f32) -> bool {
        self.is_due_from(self.seconds(), period)
    }

    /// The same for a time of something's own, which stands at `seconds` as the tick begins.
    #[inline]
    pub(crate) fn is_due_from(&self, seconds: f64, period: f32) -> bool {
        // The frequency is rounded as an `f32`, which makes it exact for the usual periods.
        let count = |seconds: f64| (seconds * f64::from(1.0 / period) + 1.0e-4) as u64;
        count(seconds + 1.0 / f64::from(self.rate)) != count(seconds)
    }

    /// The length of one tick in seconds.
    pub fn step_seconds(&self) -> f32 {
        1.0 / self.rate
    }

    /// Game time in seconds. It is computed from the tick, never summed, so it does not drift.
    pub fn seconds(&self) -> f64 {
        self.epoch.1 + (self.tick - self.epoch.0) as f64 / f64::from(self.rate)
    }
}
