//! Relates Rapier's steps to Welter's ticks. Times are in seconds of Rapier's own clock, unless they are called a frame or a tick.

use std::time::Duration;

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy_rapier3d::plugin::{SimulationToRenderTime, TimestepMode};
use welter::BodyMotion;

use crate::game::{TickSchedule, WelterState};

/// The most steps into which Welter splits a long frame. Rapier then keeps time down to 15 frames a second.
const MAX_CATCH_UP_STEPS: f32 = 4.0;

/// Where Rapier steps, as seen from the tick.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stepping {
    /// The app has no Rapier.
    #[default]
    Never,
    /// Rapier shares the tick's schedule, and steps right after it.
    AfterTick,
    /// Rapier has another schedule, which runs once for each tick.
    BetweenTicks,
    /// Rapier steps once a frame, and a frame has any number of ticks.
    EachFrame,
}

/// How Rapier's clock stands in this tick.
#[derive(Resource, Default)]
pub(super) struct StepClock {
    stepping: Stepping,
    /// How far Rapier's clock goes in a tick, as a share of a tick.
    speed: f32,
    /// The most that Rapier's next steps may take together, as a share of a tick.
    step_share: f32,
    /// How far into the frame's step this tick falls.
    lead: f32,
    /// Turns a context's `SimulationToRenderTime` into Rapier's time. It is zero in the modes that do not keep that.
    overrun_scale: f32,
    /// The end of the last tick's frame, in virtual time.
    last_frame: Duration,
    /// Whether a step is due that has not been seen yet.
    pub awaits_step: bool,
    /// Whether the game has kept the last step from running, as a run condition does.
    is_stalled: bool,
    /// Whether any water has waves.
    has_waves: bool,
}

impl StepClock {
    pub fn new(steps_in: InternedScheduleLabel, ticks_in: TickSchedule) -> Self {
        let stepping = if steps_in == ticks_in.0 {
            Stepping::AfterTick
        } else if ticks_in.is_fixed() && !TickSchedule(steps_in).is_fixed() {
            Stepping::EachFrame
        } else {
            Stepping::BetweenTicks
        };
        Self { stepping, ..default() }
    }

    pub fn is_running(&self) -> bool {
        self.speed > 0.0 && !self.is_stalled
    }

    /// The mode in which Rapier is to step when its schedule runs with a `Time` of `delta` seconds.
    ///
    /// Rapier's default mode takes one step of at most 1/60 s, and so loses time in a longer frame. Waves do not, and would wash
    /// over bodies that move in slow motion. So while there are waves, that mode takes several such steps. A mode that the game
    /// has chosen is left as it is.
    pub fn mode(&self, mode: TimestepMode, delta: f32) -> TimestepMode {
        match mode {
            TimestepMode::Variable { max_dt, time_scale, .. } if self.has_waves && mode == default() => {
                // A frame that is barely too long, as every other one is at 60 Hz, is not worth a second step.
                let steps = (delta / max_dt - 0.1).ceil().clamp(1.0, MAX_CATCH_UP_STEPS);
                TimestepMode::Variable {
                    max_dt: max_dt * (steps + 0.1),
                    time_scale,
                    substeps: steps as usize,
                }
            }
            mode => mode,
        }
    }

    /// The time from where a context's bodies stand to this tick. It is negative if Rapier has run ahead.
    pub fn lead(&self, overrun: &SimulationToRenderTime) -> f32 {
        self.lead + overrun.diff * self.overrun_scale
    }

    /// The value for [`BodyMotion::time_scale`]. A body that is not followed from tick to tick moves by a whole step at once.
    pub fn time_scale(&self, is_followed: bool) -> f32 {
        let (slowest, fastest) = BodyMotion::TIME_SCALES.into_inner();
        if is_followed { self.speed } else { self.speed.max(self.step_share) }.clamp(slowest, fastest)
    }
}

/// How far Rapier advances a context when its schedule runs with a `Time` of `delta` seconds.
pub(super) fn step_seconds(mode: TimestepMode, delta: f32, overrun: &SimulationToRenderTime) -> f32 {
    match mode {
        TimestepMode::Fixed { dt, .. } => dt,
        TimestepMode::Variable { max_dt, time_scale, .. } => (delta * time_scale).min(max_dt),
        TimestepMode::Interpolated { dt, time_scale, .. } => {
            // This rounds as Rapier's own loop does, so that it counts the same steps.
            let (mut owed, mut seconds) = (overrun.diff + delta, 0.0);
            while owed > 0.0 && dt > 0.0 {
                (owed, seconds) = (owed - dt, seconds + dt * time_scale);
            }
            seconds
        }
    }
}

pub(super) fn has_rapier(clock: Res<StepClock>) -> bool {
    clock.stepping != Stepping::Never
}

/// A run condition: the game's own systems may run between a tick and Rapier's next step.
pub(super) fn steps_apart(clock: Res<StepClock>) -> bool {
    clock.stepping != Stepping::AfterTick
}

pub(super) fn read_clock(
    mut clock: ResMut<StepClock>,
    (state, mode): (Res<WelterState>, Res<TimestepMode>),
    (time, frames, ticks): (Res<Time>, Option<Res<Time<Virtual>>>, Option<Res<Time<Fixed>>>),
) {
    let tick = state.clock().step_seconds();
    let frame = frames.zip(ticks).filter(|_| clock.stepping == Stepping::EachFrame);
    let delta = frame.as_ref().map_or(time.delta_secs(), |(frames, _)| frames.delta_secs());
    let waters = state.waters();
    clock.has_waves = waters.iter().any(|(id, _)| waters.surface(id).is_ok_and(|it| it.reach() > 0.0));
    let (mean, longest, overrun_scale) = match clock.mode(*mode, delta) {
        TimestepMode::Interpolated { dt, time_scale, .. } => {
            // The next tick comes in the first frame that ends after it is due, and up to then Rapier takes whole steps.
            let wait = if frame.is_some() && delta < tick { tick + delta } else { delta };
            (delta * time_scale, (wait / dt - 1.0e-3).ceil().max(1.0) * dt * time_scale, time_scale)
        }
        mode => {
            let seconds = step_seconds(mode, delta, &default());
            (seconds, seconds, 0.0)
        }
    };
    (clock.step_share, clock.overrun_scale) = (longest / tick, overrun_scale);

    let is_step_due = if let Some((frames, ticks)) = frame {
        // The water is drawn one tick behind the frame's time, and the frame's step is taken to end there too. So a body is
        // drawn on the same waves as the water is.
        clock.speed = if delta > 0.0 { mean / delta } else { 0.0 };
        clock.lead = (delta - ticks.overstep().as_secs_f32()) * clock.speed;
        std::mem::replace(&mut clock.last_frame, frames.elapsed()) != frames.elapsed()
    } else {
        clock.speed = mean / tick;
        true
    };
    if is_step_due {
        clock.is_stalled = std::mem::replace(&mut clock.awaits_step, true);
    }
}
