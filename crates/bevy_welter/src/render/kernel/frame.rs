//! Where a frame falls between ticks.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::game::{TickSchedule, WelterState};

/// Game state, and the moment of game time that this frame shows.
#[derive(SystemParam)]
pub struct Frame<'w> {
    pub state: Res<'w, WelterState>,
    schedule: Res<'w, TickSchedule>,
    fixed: Res<'w, Time<Fixed>>,
}

impl Frame<'_> {
    /// The seconds from the current tick to the moment that this frame shows. They are never positive, because
    /// interpolated bodies are drawn between the last two ticks, and effects must match them.
    pub fn lead_seconds(&self) -> f32 {
        let share = if self.schedule.is_fixed() { self.fixed.overstep_fraction().min(1.0) } else { 1.0 };
        (share - 1.0) * self.state.clock().step_seconds()
    }

    /// The game time that this frame shows.
    pub fn seconds(&self) -> f64 {
        self.state.clock().seconds() + f64::from(self.lead_seconds())
    }
}
