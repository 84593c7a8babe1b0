//! Starts each effect for the first time, after the warm-up.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::app::{self, Output};
use crate::scenes::{self, stress};
use crate::{Args, offscreen};

/// The effects to start, in this order.
pub const USES: [(&str, fn(&mut World)); 7] = [
    // The bodies are falling already, so their splashes need no start.
    ("splash", |_| {}),
    ("fire", stress::light_fires),
    ("smoke", stress::raise_smoke),
    ("blood", stress::spill_blood),
    ("tier change", next_tier),
    ("tier change", next_tier),
    ("tier change", next_tier),
];
/// Each of the [`USES`] has shown within this many ticks.
pub const TICKS: u32 = 36;

fn next_tier(world: &mut World) {
    let tier = &mut world.resource_mut::<Budget>().tier;
    *tier = Tier::ALL[(*tier as usize + 1) % Tier::ALL.len()];
}

/// Builds `stress` with no effect but its sea, and runs one tick and the warm-up.
pub fn ready_app(args: &Args) -> Result<App, String> {
    let mut app = app::build_without_effects(args, scenes::build(args)?, Output::WarmImage)?;
    offscreen::wait_until_ready(&mut app).map(|()| app)
}

/// Draws the frames after a use, each `stride` ticks long, and gives the longest one's milliseconds.
pub fn worst_frame(app: &mut App, stride: u32) -> Result<f64, String> {
    (0..TICKS / stride).try_fold(0.0, |worst, _| Ok(super::timed_frame(app, stride)?.max(worst)))
}
