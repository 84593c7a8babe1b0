//! Welter's demo scenes, defined once for the window, captures, tests and benchmarks.

mod actors;
mod app;
mod args;
pub mod bench;
mod boat;
#[cfg(target_arch = "wasm32")]
pub mod browser;
mod building;
mod coast;
mod controls;
mod display;
pub mod dungeon;
pub mod frame_bench;
mod frame_times;
pub mod galleon;
pub mod harbour;
pub mod house;
mod hud;
mod looks;
pub mod manor;
#[cfg(doctest)]
mod manual;
pub mod model;
mod noise;
pub mod offscreen;
mod physics;
mod report;
mod run;
mod saves;
pub mod scenes;
pub mod skirmish;
pub mod wildfire;

use bevy::prelude::*;

pub use args::Args;
pub use run::run;
pub use saves::Moment;

use self::app::Output;

/// The demo's ticks per second.
pub const TICK_RATE: f64 = 60.0;

/// Has a script take the player's place, as in an off-screen run.
pub fn add_autopilot(app: &mut App, args: &Args) {
    (args.scene.definition().add_autopilot)(app);
}

/// The report's checksum: all game state, and every body's pose.
pub fn checksum(app: &App) -> String {
    report::Report::of(app.world()).checksum
}

/// The app for a scene, with no renderer, for a test to step by hand.
pub fn headless(args: &Args) -> Result<App, String> {
    app::build(args, scenes::build(args)?, Output::None)
}

/// The app for a scene, drawn off screen, for a test to step by hand.
pub fn drawn(args: &Args) -> Result<App, String> {
    app::build(args, scenes::build(args)?, Output::WarmImage)
}
