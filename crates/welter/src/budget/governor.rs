//! Chooses the quality tier from the time that whole frames take.
//!
//! Frames are gathered into short slices. The tier drops after a run of slices over the target, and rises
//! after a longer run with time to spare. A raise that had to be undone is tried again only after a much
//! longer wait, so that the tier does not flicker. The governor cannot tell whether the effects or the game
//! made a frame slow.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Tier;
use crate::base::{Result, check_range};

/// Frames are judged in slices of at least this many seconds, so that uneven ones even out.
const SLICE_SECONDS: f32 = 0.2;
/// An overload must last this many slices, however long they are, so that a single stall causes no drop.
const MIN_OVERLOAD_SLICES: u32 = 3;
/// A slice is over the target once its mean frame is this many times as long. The slack is there because a
/// display's rate is never exact.
const TOLERANCE: f32 = 1.05;
/// A frame that takes this many times the target has missed a refresh.
const MISSED_FRAME_FACTOR: f32 = 1.5;
/// Each raise to a tier that had to be undone makes the wait for the next this many times as long.
const BACK_OFF_FACTOR: f32 = 12.0;
/// The wait before a raise grows to at most this many times its setting.
const MAX_BACK_OFF: f32 = 144.0;
/// A raise has succeeded once it has held for this many seconds. A later drop does not count against it.
const PROVEN_SECONDS: f32 = 300.0;

/// What a [`Governor`] aims for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default, deny_unknown_fields)]
pub struct GovernorSettings {
    /// How long a frame may take, in seconds. The default is 1/60.
    pub target: f32,
    /// How long frames must stay over the target before a drop, in seconds. The default is 1.
    pub drop_window: f32,
    /// How long frames must stay under the target by the margin before a raise, in seconds. The default is 4.
    pub raise_window: f32,
    /// The share of the target that must be spare for a raise. The default is 0.25.
    pub margin: f32,
    /// How long frames must go without a missed refresh before a raise is tried, in seconds. It applies only
    /// where the busy time is not known. The default is 20.
    pub trial_window: f32,
}

impl GovernorSettings {
    /// Aims for this many frames a second.
    pub const fn new(frame_rate: f32) -> Self {
        Self {
            target: 1.0 / frame_rate,
            drop_window: 1.0,
            raise_window: 4.0,
            margin: 0.25,
            trial_window: 20.0,
        }
    }

    fn check(&self) -> Result<()> {
        check_range("target", self.target, 1.0e-3..=1.0).and(check_range(
            "margin",
            self.margin,
            0.0..=1.0,
        ))?;
        [
            ("drop_window", self.drop_window),
            ("raise_window", self.raise_window),
            ("trial_window", self.trial_window),
        ]
        .into_iter()
        .try_for_each(|(field, seconds)| check_range(field, seconds, SLICE_SECONDS..=f32::INFINITY))
    }
}

impl Default for GovernorSettings {
    fn default() -> Self {
        Self::new(60.0)
    }
}

/// The timing of one whole frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameTime {
    /// The time from the start of the last frame to the start of this one, in seconds.
    pub seconds: f32,
    /// How long the busier of the CPU and the GPU was at work in the frame, in seconds, if that is known.
    pub busy: Option<f32>,
    /// Whether any effect was in view.
    pub shows_effects: bool,
}

impl FrameTime {
    /// A frame whose busy time is not known.
    pub const fn new(seconds: f32, shows_effects: bool) -> Self {
        Self { seconds, busy: None, shows_effects }
    }

    /// Sets [`busy`](Self::busy).
    #[must_use]
    pub const fn with_busy(self, busy: Option<f32>) -> Self {
        Self { busy, ..self }
    }
}

/// The frames of the slice that is being filled.
#[derive(Clone, Copy, Debug, Default)]
struct Slice {
    frames: f32,
    seconds: f32,
    /// The sum of the frames' busy times. A frame whose busy time is not known counts as busy throughout.
    busy: f32,
    lacks_busy_time: bool,
    has_missed: bool,
}

/// How many seconds the frames have been over the target, have had time to spare, and have missed no refresh.
#[derive(Clone, Copy, Debug, Default)]
struct Streaks {
    over: f32,
    over_slices: u32,
    spare: f32,
    unmissed: f32,
}

/// Drops a tier when frames stay too long, and raises one when they have had time to spare.
///
/// ```
/// # use welter::{FrameTime, Governor, GovernorSettings, Tier};
/// let (mut governor, settings, mut tier) = (Governor::default(), GovernorSettings::new(60.0), Tier::High);
/// for _ in 0..45 {
///     tier = governor.observe(FrameTime::new(1.0 / 30.0, true), tier, Tier::Performance..=Tier::High, &settings)?;
/// }
/// assert_eq!(tier, Tier::Balanced);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("dynamic quality", "adaptive quality"))]
#[derive(Clone, Debug, Default)]
pub struct Governor {
    tier: Tier,
    slice: Slice,
    streaks: Streaks,
    /// This records, for each tier, how many raises to that tier were undone in a row, and how long the last raise has held
    /// if it is not yet proven.
    raises: [(u32, Option<f32>); 3],
}

impl Governor {
    /// Takes a frame that was drawn at `tier`, and gives the tier for the next, within `allowed`.
    pub fn observe(
        &mut self,
        frame: FrameTime,
        tier: Tier,
        allowed: RangeInclusive<Tier>,
        settings: &GovernorSettings,
    ) -> Result<Tier> {
        settings.check().and(check_range("seconds", frame.seconds, 0.0..=f32::MAX))?;
        check_range("busy", frame.busy.unwrap_or_default(), 0.0..=f32::MAX)?;
        let tier = tier.max(*allowed.start()).min(*allowed.end());
        if std::mem::replace(&mut self.tier, tier) != tier {
            (self.slice, self.streaks) = Default::default();
        }
        // A frame that shows no effect says nothing about what the effects cost, so it ends any overload.
        if !frame.shows_effects {
            (self.slice, self.streaks.over, self.streaks.over_slices) = Default::default();
        } else if frame.seconds > 0.0 && self.add(frame, settings) {
            self.decide(allowed, settings);
        }
        Ok(self.tier)
    }

    /// Adds a frame to the slice. If that fills the slice, this updates the streaks and gives true.
    fn add(&mut self, frame: FrameTime, settings: &GovernorSettings) -> bool {
        let slice = &mut self.slice;
        (slice.frames, slice.seconds) = (slice.frames + 1.0, slice.seconds + frame.seconds);
        slice.busy += frame.busy.unwrap_or(frame.seconds);
        slice.lacks_busy_time |= frame.busy.is_none();
        slice.has_missed |= frame.seconds > MISSED_FRAME_FACTOR * settings.target;
        if slice.seconds < SLICE_SECONDS {
            return false;
        }
        let (slice, streaks) = (std::mem::take(slice), &mut self.streaks);
        let allowed = slice.frames * settings.target;
        let (is_over, lasting) =
            (
                slice.seconds > TOLERANCE * allowed,
                |streak: f32, holds: bool| {
                    if holds { streak + slice.seconds } else { 0.0 }
                },
            );
        *streaks = Streaks {
            over: lasting(streaks.over, is_over),
            over_slices: if is_over { streaks.over_slices.saturating_add(1) } else { 0 },
            spare: lasting(streaks.spare, !is_over && slice.busy < (1.0 - settings.margin) * allowed),
            unmissed: lasting(streaks.unmissed, !is_over && slice.lacks_busy_time && !slice.has_missed),
        };
        // A raise that has held for long enough is proven, which forgets the failures before it.
        for (undone, held) in &mut self.raises[..=self.tier as usize] {
            *held = held.map(|held| held + slice.seconds.min(1.0));
            if held.take_if(|held| *held > PROVEN_SECONDS).is_some() {
                *undone = 0;
            }
        }
        true
    }

    /// Drops or raises the tier by one, if a streak has lasted long enough.
    fn decide(&mut self, allowed: RangeInclusive<Tier>, settings: &GovernorSettings) {
        let (now, Streaks { over, over_slices, spare, unmissed }) = (self.tier as usize, self.streaks);
        if over >= settings.drop_window && over_slices >= MIN_OVERLOAD_SLICES && self.tier > *allowed.start()
        {
            let (undone, held) = &mut self.raises[now];
            *undone += u32::from(held.take().is_some());
            (self.tier, self.streaks) = (Tier::ALL[now - 1], Streaks::default());
        } else if self.tier < *allowed.end() {
            // Each raise to the next tier that had to be undone makes the governor wait longer before it
            // tries again.
            let (undone, held) = &mut self.raises[now + 1];
            let back_off = libm::powf(BACK_OFF_FACTOR, *undone as f32).min(MAX_BACK_OFF);
            if spare >= back_off * settings.raise_window || unmissed >= back_off * settings.trial_window {
                (self.tier, self.streaks, *held) = (Tier::ALL[now + 1], Streaks::default(), Some(0.0));
            }
        }
    }
}
