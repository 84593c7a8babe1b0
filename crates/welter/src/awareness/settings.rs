//! How quickly a viewer grows suspicious, and calms down again.

use serde::{Deserialize, Serialize};

use crate::base::{Result, check_range};
use crate::math::{Checksum, Hashable};

/// How far a viewer has come from noticing nothing to being sure.
#[doc(alias("alert state", "alarm"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum Alertness {
    /// It has noticed nothing worth a look.
    #[default]
    Unaware,
    /// Its suspicion has reached the first threshold, and not drained to 0 since.
    Suspicious,
    /// Its suspicion has reached the second threshold, and not drained under the first since.
    Searching,
    /// Its suspicion has reached 1, and not drained under the second threshold since. Only sight takes it so far.
    Alerted,
}

/// How a viewer's suspicion of a target fills and drains. Suspicion goes from 0 to 1.
#[doc(alias("detection meter", "vigilance", "AI perception"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct Awareness {
    /// How many seconds it takes to fill for a target that runs close by, straight ahead, lit and with no cover. The default is 0.3.
    pub fill_seconds: f32,
    /// How many seconds it stays as it is after the last cue. The default is 3.
    pub hold_seconds: f32,
    /// How many seconds it then takes from 1 to 0. The default is 15.
    pub drain_seconds: f32,
    /// The suspicion at which the viewer is [suspicious](Alertness::Suspicious), and that at which it is
    /// [searching](Alertness::Searching). The defaults are 0.25 and 0.6.
    pub thresholds: [f32; 2],
    /// How much a noise adds for each decibel by which it is heard. It counts as 3 more. The default is 0.025.
    pub sound_gain: f32,
    /// How much the smell of blood at its strongest adds in a second. The default is 0.5.
    pub scent_gain: f32,
}

impl Awareness {
    /// Sets [`fill_seconds`](Self::fill_seconds).
    #[must_use]
    pub const fn with_fill_seconds(self, fill_seconds: f32) -> Self {
        Self { fill_seconds, ..self }
    }

    /// Sets [`drain_seconds`](Self::drain_seconds).
    #[must_use]
    pub const fn with_drain_seconds(self, drain_seconds: f32) -> Self {
        Self { drain_seconds, ..self }
    }

    /// Sets [`scent_gain`](Self::scent_gain).
    #[must_use]
    pub const fn with_scent_gain(self, scent_gain: f32) -> Self {
        Self { scent_gain, ..self }
    }

    /// Gives the alertness at a suspicion, of a viewer that had `before`.
    pub(super) fn alertness(&self, value: f32, before: Alertness) -> Alertness {
        let [first, second] = self.thresholds;
        let levels = [
            (Alertness::Alerted, value >= 1.0, value >= second),
            (Alertness::Searching, value >= second, value >= first),
            (Alertness::Suspicious, value >= first, value > 0.0),
        ];
        let holds = |&(level, is_reached, is_kept): &(Alertness, bool, bool)| {
            is_reached || (before >= level && is_kept)
        };
        levels.into_iter().find(holds).map_or(Alertness::Unaware, |(level, ..)| level)
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("fill_seconds", self.fill_seconds, 1.0e-3..=1.0e6)?;
        check_range("hold_seconds", self.hold_seconds, 0.0..=1.0e6)?;
        check_range("drain_seconds", self.drain_seconds, 1.0e-3..=1.0e4)?;
        check_range("thresholds", self.thresholds[0], 1.0e-3..=1.0)?;
        check_range("thresholds", self.thresholds[1], self.thresholds[0]..=1.0)?;
        check_range("sound_gain", self.sound_gain, 0.0..=1.0e3).and(check_range(
            "scent_gain",
            self.scent_gain,
            0.0..=1.0e3,
        ))
    }
}

impl Default for Awareness {
    fn default() -> Self {
        Self {
            fill_seconds: 0.3,
            hold_seconds: 3.0,
            drain_seconds: 15.0,
            thresholds: [0.25, 0.6],
            sound_gain: 0.025,
            scent_gain: 0.5,
        }
    }
}

impl Hashable for Awareness {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((
            [self.fill_seconds, self.hold_seconds, self.drain_seconds, self.sound_gain, self.scent_gain],
            self.thresholds,
        ));
    }
}
