//! A noise, an ear, and what the one makes of the other.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, Result, Tick, check_point, check_range};
use crate::math::{Checksum, Hashable};

/// What made a noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum NoiseKind {
    /// The game made it, and tells its own kinds apart by this number.
    Game(u32),
    /// Something went into a water.
    Splash,
    /// A [blast](crate::Environment::blast).
    Blast,
}

/// One short sound.
#[doc(alias("sound", "stimulus", "footstep"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Noise {
    /// Where it is made, in metres.
    pub position: Vec3,
    /// How loud it is at 1 m, in decibels, from 0 to 200. In the open it loses 6 each time the distance doubles.
    pub loudness: f32,
    /// Who or what makes it. A listener does not hear itself.
    pub source: Option<Id>,
    /// What sort of noise it is.
    pub kind: NoiseKind,
}

impl Noise {
    /// The loudness of a careful step, which the default [`Hearing`] picks up at 2 m.
    pub const SNEAK: f32 = 36.0;
    /// The loudness of a step, which it picks up at 8 m.
    pub const STEP: f32 = 48.0;
    /// The loudness of a running step, which it picks up at 25 m.
    pub const RUN: f32 = 58.0;
    /// The loudness of a shout, or of something that breaks.
    pub const SHOUT: f32 = 85.0;
    /// The loudness of a shot.
    pub const SHOT: f32 = 140.0;

    /// A noise of the game's own, with no source.
    pub const fn new(position: Vec3, loudness: f32) -> Self {
        Self { position, loudness, source: None, kind: NoiseKind::Game(0) }
    }

    /// Sets [`source`](Self::source).
    #[must_use]
    pub const fn with_source(self, source: Id) -> Self {
        Self { source: Some(source), ..self }
    }

    /// Sets [`kind`](Self::kind).
    #[must_use]
    pub const fn with_kind(self, kind: NoiseKind) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_point("position", self.position).and(check_range("loudness", self.loudness, 0.0..=200.0))
    }
}

impl Hashable for Noise {
    fn add_to(&self, sum: &mut Checksum) {
        let kind = match self.kind {
            NoiseKind::Game(number) => u64::from(number),
            NoiseKind::Splash => 1 << 32,
            NoiseKind::Blast => 2 << 32,
        };
        sum.add(((self.position, self.loudness), (self.source, kind)));
    }
}

/// How well a listener hears.
#[doc(alias("ears", "listener"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct Hearing {
    /// The level of the faintest noise that it notices in silence, in decibels, from 0 to 200. The default is 30.
    pub threshold: f32,
    /// It hears nothing from farther than this many metres, up to 1,000. The default is 100.
    pub range: f32,
}

impl Hearing {
    /// Sets [`threshold`](Self::threshold).
    #[must_use]
    pub const fn with_threshold(self, threshold: f32) -> Self {
        Self { threshold, ..self }
    }

    /// Sets [`range`](Self::range).
    #[must_use]
    pub const fn with_range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_range("threshold", self.threshold, 0.0..=200.0).and(check_range(
            "range",
            self.range,
            0.0..=1000.0,
        ))
    }
}

impl Default for Hearing {
    fn default() -> Self {
        Self { threshold: 30.0, range: 100.0 }
    }
}

/// A listener heard a noise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct HearingEvent {
    /// Who heard it.
    pub listener: Id,
    /// The noise as it was made.
    pub noise: Noise,
    /// How loud it was at the listener, in decibels.
    pub level: f32,
    /// How far that was over the faintest that the listener could have heard there, in decibels.
    pub margin: f32,
    /// The unit direction from the listener to where the sound came from, such as a doorway. It is zero at the noise itself.
    pub direction: Vec3,
    /// How far the sound travelled, in metres.
    pub distance: f32,
    /// Whether it came through a wall, and not through the air alone.
    pub is_muffled: bool,
    /// The tick whose step made the event.
    pub tick: Tick,
}
