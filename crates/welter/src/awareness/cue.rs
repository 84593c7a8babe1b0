//! What the senses tell a viewer, and how much of a suspicion each cue is worth.

use serde::{Deserialize, Serialize};

use super::Awareness;

/// The least that each of a glimpse's factors falls to: at the range, in the dark, standing still, and at the edge of the cone.
const FAR: f32 = 0.1;
const DARK: f32 = 0.25;
const STILL: f32 = 0.4;
const ASIDE: f32 = 0.3;
/// Movement counts in full from this many m/s.
const RUNNING: f32 = 4.0;
/// A noise that is only just heard counts for this many decibels.
const FAINTEST: f32 = 3.0;

/// How plainly a target is seen. Each factor goes up to 1, and suspicion fills at their product over
/// [`fill_seconds`](Awareness::fill_seconds).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Glimpse {
    /// It falls to 0.1 at the viewer's range, by the square of what is left of that.
    pub distance: f32,
    /// It falls to 0.25 in the dark.
    pub light: f32,
    /// The share of the target that shows, times the share of its light that gets through.
    pub exposure: f32,
    /// It is 0.4 for a target that stands still, and 1 from 4 m/s.
    pub movement: f32,
    /// It falls to 0.3 at the edge of the viewer's cone, or right behind one that has none.
    pub gaze: f32,
}

impl Glimpse {
    /// `far` and `aside` are shares of the range and of the cone's half angle, and `speed` is in m/s.
    pub(crate) fn new([far, aside]: [f32; 2], light: f32, exposure: f32, speed: f32) -> Self {
        let between = |least: f32, share: f32| least + (1.0 - least) * share.clamp(0.0, 1.0);
        let near = (1.0 - far).max(0.0);
        Self {
            distance: between(FAR, near * near),
            light: between(DARK, light),
            exposure,
            movement: between(STILL, speed / RUNNING),
            gaze: between(ASIDE, 1.0 - aside),
        }
    }

    /// The product of the factors.
    pub fn strength(&self) -> f32 {
        self.distance * self.light * self.exposure * self.movement * self.gaze
    }
}

/// Something that fed a suspicion.
#[doc(alias("stimulus", "sense"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Cue {
    /// The viewer saw the target.
    Sight(Glimpse),
    /// It heard a noise, by this [margin](crate::HearingEvent::margin).
    Sound(f32),
    /// It smelled blood, of this [strength](crate::Scent::strength).
    Scent(f32),
}

impl Cue {
    /// Gives what the cue adds to a suspicion if it lasts some seconds, and how high it can take it.
    pub(super) fn worth(&self, awareness: &Awareness, seconds: f32) -> [f32; 2] {
        let unsure = awareness.thresholds[1].midpoint(1.0).min(0.99);
        match *self {
            Self::Sight(glimpse) => [glimpse.strength() * seconds / awareness.fill_seconds, 1.0],
            Self::Sound(margin) => [(FAINTEST + margin) * awareness.sound_gain, unsure],
            // A faint smell is never more than a hint, however long it lasts.
            Self::Scent(strength) => {
                [strength * seconds * awareness.scent_gain, unsure * (2.0 * strength.sqrt()).min(1.0)]
            }
        }
    }
}
