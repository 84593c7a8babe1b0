//! How a thing, or a part of one, warms, cools and dries.

use serde::{Deserialize, Serialize};

use super::Flammable;
use super::heat::BEAT;
use crate::base::{Clock, Result, check_range};

/// This heat, in kW/m², doubles the rate of drying.
const DRYING_HEAT: f32 = 10.0;

/// The warmth, in kW/m², and the wetness as they were at the time `updated_at`. Cooling and drying since then are worked out when they
/// are needed, so a thing with no fire near it costs nothing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Thermal {
    pub warmth: f32,
    pub wetness: f32,
    pub updated_at: f64,
}

impl Thermal {
    pub fn cold(wetness: f32, now: f64) -> Self {
        Self { warmth: 0.0, wetness, updated_at: now }
    }

    #[inline]
    pub fn wetness(&self, settings: &Flammable, now: f64) -> f32 {
        // The time is negative if a load has set the clock back.
        (self.wetness - (now - self.updated_at).max(0.0) as f32 / settings.drying_seconds).max(0.0)
    }

    /// Takes in the heat of this tick, and some that stands for a whole [`BEAT`]. It says whether that is now enough to catch.
    /// The rain has made it at least as wet as `rained`.
    pub fn warm(
        &mut self,
        settings: &Flammable,
        [heat, of_beat]: [f32; 2],
        rained: f32,
        clock: &Clock,
    ) -> bool {
        let (now, step) = (clock.seconds(), clock.step_seconds());
        let kept = |seconds: f32| libm::expf(-seconds.max(0.0) / settings.warm_seconds);
        let wetness = self.wetness(settings, now);
        // The warmth first cools for the time since it was last updated, and then moves exponentially toward
        // the heat absorbed.
        let dryness = 1.0 - wetness.max(rained);
        let [absorbed, extra] = [heat, of_beat].map(|heat| heat * dryness * dryness);
        self.warmth = absorbed + (self.warmth * kept((now - self.updated_at) as f32) - absorbed) * kept(step);
        if extra > 0.0 {
            self.warmth += extra * (1.0 - kept(BEAT));
        }
        let drying = step * (1.0 + heat / DRYING_HEAT) + BEAT * of_beat / DRYING_HEAT;
        (self.wetness, self.updated_at) =
            ((wetness - drying / settings.drying_seconds).max(0.0), now + f64::from(step));
        self.warmth >= settings.ignition
    }

    /// What is left of a wetness that the rain has given, after the heat of a tick and of a beat. Drying with no heat is not counted.
    pub fn dried(rained: f32, settings: &Flammable, [heat, of_beat]: [f32; 2], clock: &Clock) -> f32 {
        (rained - (clock.step_seconds() * heat + BEAT * of_beat) / (DRYING_HEAT * settings.drying_seconds))
            .max(0.0)
    }

    pub fn check(&self) -> Result<()> {
        [self.warmth, self.updated_at as f32]
            .into_iter()
            .try_for_each(|it| check_range("flammable", it, -1.0..=1.0e15))?;
        check_range("wetness", self.wetness, 0.0..=f32::MAX)
    }
}
