//! Tracks whether a body is in the water, and makes the events when that changes.
//!
//! A body enters at its first touch. It leaves only once it is well clear or has been dry for a while, so
//! that hops and lapping waves make no events. An event is made in the tick after the crossing, and `crossing` finds
//! where and how fast that was.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::crossing::{BodyStep, Crossing, Departure};
use super::path::CLEARANCE;
use crate::base::{Id, OriginShift, Result, Tick, check_vector};
use crate::math::{Checksum, Hashable, Pose, rotation_matrix};

/// A body that is not well clear of the water has left it once it has not touched it for this many seconds.
const DRY_SECONDS: f32 = 0.5;
/// A body that is just under its water's floor has left only if it stays there for this many seconds.
const BED_SECONDS: f32 = 0.1;
/// A sensor that seems to move faster than this, in m/s, has been put somewhere else.
const FASTEST_SENSOR: f32 = 500.0;
/// So has a vessel if the cosine of her turn in one tick is under this.
const SHARPEST_TURN: f32 = 0.95;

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
    /// How a dry body with mass set out in its last step, if it was moving.
    #[serde(default)]
    departure: Option<Departure>,
    /// How a vessel that the game moves was turned when last seen, and its spin in rad/s.
    #[serde(default)]
    turning: Option<(Quat, Vec3)>,
}

impl Crossing {
    #[inline(always)]
    fn event(&self, change: WaterChange, step: &BodyStep) -> WaterEvent {
        let Self { water, position, velocity, flow } = *self;
        let (body, tick, speed) = (step.id, step.clock.tick(), (velocity - flow).length());
        WaterEvent { change, body, water, tick, position, velocity, speed }
    }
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

    /// The velocity in its last step of a body that the water did not push, as of a boat that has leapt.
    pub fn flying_velocity(&self) -> Vec3 {
        let leaving = self.wet.filter(|_| self.is_leaving()).map(|(state, _)| state.velocity);
        leaving.or(self.departure.map(|departure| departure.velocity)).unwrap_or_default()
    }

    /// Finds the spin of a vessel that the game moves, from how it is turned in one tick after another.
    pub fn track_spin(&mut self, rotation: Quat, rate: f32) {
        let turn =
            self.turning.map(|(last, _)| rotation_matrix(rotation) * rotation_matrix(last).transpose());
        // The skew part of a rotation's matrix is its axis times the sine of its angle.
        let spin = turn.filter(|turn| turn.diagonal().min_element() > SHARPEST_TURN).map(
            |Mat3 { x_axis: x, y_axis: y, z_axis: z }| {
                Vec3::new(y.z - z.y, z.x - x.z, x.y - y.x) * (0.5 * rate)
            },
        );
        self.turning = Some((rotation, spin.unwrap_or_default()));
    }

    /// How a point of such a vessel moves, if she is afloat. `arm` leads to it from her origin.
    pub fn tracked_velocity(&self, arm: Vec3) -> Option<Vec3> {
        Some(self.in_water()?.velocity + self.turning?.1.cross(arm))
    }

    /// Notes how a body set out that has had no step yet.
    pub fn set_spawn(&mut self, spawn: Departure) {
        self.departure = self.wet.is_none().then_some(spawn);
    }

    /// Takes this tick's `sample`, which is `None` far from any water, and adds the body's exit and entry
    /// events.
    #[inline(always)]
    pub fn update(&mut self, sample: Option<&ContactSample>, step: &BodyStep, events: &mut Vec<WaterEvent>) {
        // Most bodies have mass, and lie in the water where they lay a tick ago.
        if let (Some((old, _)), Some(ContactSample { state, gap }), Some(_)) =
            (&self.wet, sample, &step.motion.mass)
            && old.water == state.water
            && old.submerged > 0.0
            && state.submerged > 0.0
            && *gap < CLEARANCE
            && !step.may_have_hopped(old.surface, state.surface)
        {
            self.departure = None;
            self.touch(InWater { velocity: step.motion.linear_velocity, ..*state }, step);
        } else {
            self.update_near_surface(sample.copied(), step, events);
        }
    }

    /// Keeps how a wet body lies, and the event with which it would leave.
    #[inline(always)]
    fn touch(&mut self, state: InWater, step: &BodyStep) {
        // A pushed body keeps the push's velocity through the coming step, so that is the one that it would leave with.
        let velocity = step.push.map_or(state.velocity, |push| push.linear_velocity);
        self.wet =
            Some((state, Crossing { velocity, ..crossing_at(&state) }.event(WaterChange::Exited, step)));
    }

    /// Updates a body that may have crossed a surface since its last step.
    fn update_near_surface(
        &mut self,
        sample: Option<ContactSample>,
        step: &BodyStep,
        events: &mut Vec<WaterEvent>,
    ) {
        let (velocity, departure) = self.track_motion(step);
        let sample =
            sample.map(|sample| ContactSample { state: InWater { velocity, ..sample.state }, ..sample });
        let touch = sample.map(|sample| sample.state).filter(|state| state.submerged > 0.0);
        let was_dry = self.wet.is_none();
        let left = self.detect_exit(sample, velocity, step, events);
        if self.wet.is_none() {
            detect_entries(departure.filter(|_| was_dry), left, sample, step, events);
        }
        touch.into_iter().for_each(|state| self.touch(state, step));
        self.departure = if self.wet.is_none() { step.departure() } else { None };
    }

    /// Gives the body's velocity, and how it set out on the way here unless it was put here. A sensor reports no velocity, so
    /// that is found from where it was last seen.
    #[inline]
    fn track_motion(&mut self, step: &BodyStep) -> (Vec3, Option<Departure>) {
        let (motion, tick) = (step.motion, step.clock.tick());
        if motion.mass.is_none()
            && let Some((before, then)) = self.seen.replace((motion.pose.position, tick))
        {
            let ticks = tick.saturating_sub(then).max(1);
            let velocity = (motion.pose.position - before) * (step.clock.rate() / ticks as f32);
            if velocity.length_squared() <= FASTEST_SENSOR * FASTEST_SENSOR {
                return (velocity, step.sensor_departure(before, velocity, then));
            }
        }
        (motion.linear_velocity, self.departure.filter(|departure| step.follows(departure)))
    }

    /// Adds the exit event once the body is well clear of its water, or has been dry for long enough. If it was still wet in
    /// the tick before, this gives how it lay then, and how deep.
    #[inline]
    fn detect_exit(
        &mut self,
        sample: Option<ContactSample>,
        velocity: Vec3,
        step: &BodyStep,
        events: &mut Vec<WaterEvent>,
    ) -> Option<(Crossing, f32)> {
        let ((state, exit), tick) = (self.wet.as_mut()?, step.clock.tick());
        let near = sample.filter(|sample| sample.state.water == state.water && sample.gap < CLEARANCE);
        let velocity = if step.motion.mass.is_some() { exit.velocity } else { velocity };
        if let Some(now) = near.map(|sample| sample.state).filter(|now| now.submerged > 0.0) {
            if state.submerged > 0.0 && step.may_have_hopped(state.surface, now.surface) {
                step.visit_hops(Crossing { velocity, ..crossing_at(state) }, state.depth, |exit, entry| {
                    events.extend([
                        exit.event(WaterChange::Exited, step),
                        entry.event(WaterChange::Entered, step),
                    ]);
                });
            }
            return None;
        }
        // On the body's first dry tick it has just come through the surface, and its time out of the water starts.
        let left =
            (state.submerged > 0.0).then(|| (Crossing { velocity, ..crossing_at(state) }, state.depth));
        if let Some((last, depth)) = left {
            *exit = step.surfacing(last, depth).event(WaterChange::Exited, step);
        }
        let dry_seconds = tick.saturating_sub(exit.tick) as f32 * step.clock.step_seconds();
        match near {
            Some(sample) if left.is_some() => *state = sample.state,
            Some(_) if dry_seconds < DRY_SECONDS => {}
            // A bed may yet push out a body that has sunk into it, and so through the water's floor.
            None if sample.is_none() && dry_seconds < BED_SECONDS && step.is_just_under(state.water) => {
                state.submerged = 0.0;
            }
            _ => {
                events.push(WaterEvent { tick, ..*exit });
                self.wet = None;
            }
        }
        left
    }

    /// Refuses saved state that would make an event of no sense.
    pub fn check(&self) -> Result<()> {
        if let Some((rotation, spin)) = self.turning {
            Pose::new(Vec3::ZERO, rotation).check().and(check_vector("spin", spin, 1.0e3))?;
        }
        self.departure.as_ref().map_or(Ok(()), Departure::check)
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        if let Some((state, exit)) = &mut self.wet {
            state.surface -= shift;
            exit.position -= shift;
        }
        if let Some((position, _)) = &mut self.seen {
            *position -= shift;
        }
        if let Some(departure) = &mut self.departure {
            departure.pose.position -= shift;
        }
    }
}

/// The crossing of a body that goes through the surface just as it lies now.
#[inline]
fn crossing_at(state: &InWater) -> Crossing {
    Crossing { water: state.water, position: state.surface, velocity: state.velocity, flow: state.flow }
}

/// Adds the events of a body that is in no water: an entry and an exit for each water that it has gone right through since its
/// `departure` or since it `left` its last one, and an entry if it is wet now.
#[inline]
fn detect_entries(
    departure: Option<Departure>,
    left: Option<(Crossing, f32)>,
    sample: Option<ContactSample>,
    step: &BodyStep,
    events: &mut Vec<WaterEvent>,
) {
    let (near, count) = (sample.map(|sample| sample.state), events.len());
    let touch = near.filter(|state| state.submerged > 0.0);
    let mut add_passage = |entry: Crossing, exit: Crossing| {
        events.extend([entry.event(WaterChange::Entered, step), exit.event(WaterChange::Exited, step)]);
    };
    if let Some(departure) = &departure {
        step.visit_passages(departure, near.map(|state| (state.water, touch.is_some())), &mut add_passage);
    }
    let onward =
        left.and_then(|left| step.visit_later_passages(left, touch.map(|state| state.water), add_passage));
    if let Some(now) = touch.as_ref().map(crossing_at) {
        let entry = departure.map(|departure| step.entry(&departure, now, events.len() > count));
        events.push(entry.or(onward).unwrap_or(now).event(WaterChange::Entered, step));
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
        self.departure.iter().for_each(|departure| sum.add(departure));
        self.turning.iter().for_each(|&(rotation, spin)| sum.add((rotation.to_array(), spin)));
    }
}
