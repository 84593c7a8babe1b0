//! Tracks whether a body is in the water, and makes the events when that changes.
//!
//! A body enters at its first touch. It leaves only once it is well clear or has been dry for a while, so
//! that hops and lapping waves make no events.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Clock, Id, OriginShift, Tick};
use crate::geometry::BodyMotion;
use crate::math::{Checksum, Hashable};

/// A body has left the water once it is this many metres above it.
pub(super) const CLEARANCE: f32 = 0.3;
/// A body has also left the water once it has not touched it for this many seconds.
const DRY_SECONDS: f32 = 0.5;
/// A sensor that seems to move faster than this, in m/s, has been put somewhere else.
const FASTEST_SENSOR: f32 = 500.0;

/// How a body lies in the water.
///
/// A body has this state from its first touch until it is 0.3 m clear, or has been dry for half a second.
#[doc(alias("swimming", "submersion"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct InWater {
    /// The water that the body is in. Where two waters' waves wash over each other, it stays the one that the
    /// body was in before.
    pub water: Id,
    /// The share of the body's volume that is under, from 0 to 1.
    pub submerged: f32,
    /// How far the body's lowest point is under the surface, in metres.
    pub depth: f32,
    /// The mean velocity of the water around the wet part, in m/s.
    pub flow: Vec3,
    /// The body's own velocity, in m/s.
    pub velocity: Vec3,
    /// The point on the surface over or under the body's centre, in metres.
    pub surface: Vec3,
}

/// Which way a body crossed the surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum WaterChange {
    /// The body went into the water.
    Entered,
    /// The body came out of the water.
    Exited,
}

/// A body entered or left a water.
#[doc(alias("trigger", "splash"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct WaterEvent {
    /// Whether the body entered or left.
    pub change: WaterChange,
    /// The body or sensor that crossed the surface.
    pub body: Id,
    /// The water whose surface was crossed.
    pub water: Id,
    /// The tick whose step made the event.
    pub tick: Tick,
    /// The point on the surface over or under the body's centre, as it crossed, in metres.
    pub position: Vec3,
    /// The body's velocity as it crossed, in m/s.
    pub velocity: Vec3,
    /// The body's speed through the water as it crossed, in m/s.
    pub speed: f32,
}

/// What one step found out about a body near the water.
#[derive(Clone, Copy, Debug)]
pub(super) struct ContactSample {
    pub state: InWater,
    /// The height of the body's lowest point over the surface. It is negative when the body is wet.
    pub gap: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Contact {
    /// While the body is in water, this holds how it lies, and its exit event as of its last touch.
    wet: Option<(InWater, WaterEvent)>,
    /// Where a sensor was when last seen, and in which tick.
    seen: Option<(Vec3, Tick)>,
}

impl Contact {
    pub fn in_water(&self) -> Option<InWater> {
        self.wet.map(|(state, _)| state)
    }

    /// Whether any of the body was under water in its last step.
    pub fn is_wet(&self) -> bool {
        self.wet.is_some_and(|(state, _)| state.submerged > 0.0)
    }

    /// Whether the body is out of the water and waits for its exit event.
    pub fn is_leaving(&self) -> bool {
        self.wet.is_some_and(|(state, _)| state.submerged == 0.0)
    }

    /// Takes this tick's `sample`, which is `None` far from any water, and adds the body's exit and entry
    /// events.
    #[inline]
    pub fn update(
        &mut self,
        body: Id,
        sample: Option<ContactSample>,
        motion: &BodyMotion,
        clock: &Clock,
        events: &mut Vec<WaterEvent>,
    ) {
        let velocity = self.track_velocity(motion, clock);
        let sample =
            sample.map(|sample| ContactSample { state: InWater { velocity, ..sample.state }, ..sample });
        self.detect_exit(sample, clock, events);
        if let Some(ContactSample { state, .. }) = sample.filter(|sample| sample.state.submerged > 0.0) {
            self.record_touch(body, state, clock.tick(), events);
        }
    }

    /// Gives the body's velocity. A sensor reports none, so its velocity is found from where it was last
    /// seen.
    #[inline]
    fn track_velocity(&mut self, motion: &BodyMotion, clock: &Clock) -> Vec3 {
        if motion.mass.is_none()
            && let Some((before, then)) = self.seen.replace((motion.pose.position, clock.tick()))
        {
            let ticks = clock.tick().saturating_sub(then).max(1);
            let velocity = (motion.pose.position - before) * (clock.rate() / ticks as f32);
            if velocity.length_squared() <= FASTEST_SENSOR * FASTEST_SENSOR {
                return velocity;
            }
        }
        motion.linear_velocity
    }

    /// Adds the exit event once the body is well clear of its water, or has been dry for long enough.
    #[inline]
    fn detect_exit(&mut self, sample: Option<ContactSample>, clock: &Clock, events: &mut Vec<WaterEvent>) {
        let (Some((state, exit)), tick) = (&mut self.wet, clock.tick()) else { return };
        let near = sample.filter(|sample| sample.state.water == state.water && sample.gap < CLEARANCE);
        let dry_seconds = tick.saturating_sub(exit.tick) as f32 * clock.step_seconds();
        match near {
            Some(sample) if sample.state.submerged > 0.0 => {}
            // This is the body's first dry tick, from which its time out of the water counts.
            Some(sample) if state.submerged > 0.0 => (*state, exit.tick) = (sample.state, tick),
            Some(_) if dry_seconds < DRY_SECONDS => {}
            _ => {
                events.push(WaterEvent { tick, ..*exit });
                self.wet = None;
            }
        }
    }

    /// Records that the body is wet in this tick, and adds the entry event if it was not in water before.
    #[inline]
    fn record_touch(&mut self, body: Id, state: InWater, tick: Tick, events: &mut Vec<WaterEvent>) {
        let InWater { water, surface: position, velocity, flow, .. } = state;
        let speed = (velocity - flow).length();
        let exit = WaterEvent { change: WaterChange::Exited, body, water, tick, position, velocity, speed };
        if self.wet.replace((state, exit)).is_none() {
            events.push(WaterEvent { change: WaterChange::Entered, ..exit });
        }
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        if let Some((state, exit)) = &mut self.wet {
            state.surface -= shift;
            exit.position -= shift;
        }
        if let Some((position, _)) = &mut self.seen {
            *position -= shift;
        }
    }
}

impl Hashable for Contact {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.seen);
        sum.add(self.wet.map(|(state, exit)| {
            let numbers = [state.submerged, state.depth, exit.speed];
            (
                (state.water, exit.tick),
                (numbers, [state.flow, state.velocity, state.surface, exit.position, exit.velocity]),
            )
        }));
    }
}
