//! Welter's demo scenes, defined once for the window, captures, tests and benchmarks.

mod actors;
mod app;
mod args;
#[cfg(target_arch = "wasm32")]
pub mod browser;
mod coast;
mod controls;
pub mod dungeon;
pub mod frame_bench;
mod frame_times;
pub mod harbour;
mod hud;
mod launch;
mod looks;
#[cfg(doctest)]
mod manual;
pub mod model;
mod noise;
pub mod offscreen;
mod physics;
mod report;
mod saves;
pub mod scenes;
pub mod wildfire;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_welter::prelude::WelterState;
use clap::ValueEnum;

pub use args::Args;
pub use saves::Moment;

use self::app::Output;
use self::scenes::SceneName;

/// The demo's ticks per second.
pub const TICK_RATE: f64 = 60.0;

/// How long an off-screen run is when `--ticks` does not say.
const DEFAULT_TICKS: u64 = 600;

/// Does what the command line asks. An error is one line that names the cause.
pub fn run(args: &Args) -> Result<(), String> {
    if args.list {
        for name in SceneName::value_variants().iter().filter_map(ValueEnum::to_possible_value) {
            println!("{:8} {}", name.get_name(), name.get_help().unwrap_or_default());
        }
        return Ok(());
    }
    if let Some(frames) = args.frame_bench {
        return frame_bench::run(args, frames);
    }
    let scene = scenes::build(args)?;
    let wants_window =
        args.ticks.is_none() && args.time_frames.is_none() && args.capture.is_none() && !args.no_render;
    let windowed = wants_window && app::has_display();
    let fallback = (wants_window && !windowed).then(|| PathBuf::from(format!("welter-{}.png", scene.name)));
    let capture = args.capture.as_ref().or(fallback.as_ref());
    capture.into_iter().chain(&args.report).chain(&args.save).try_for_each(|path| check_destination(path))?;
    let loaded = args.load.as_ref().map(|path| saves::Loaded::read(path, &scene)).transpose()?;

    if windowed {
        let mut app = app::build(args, scene, Output::Window)?;
        loaded.into_iter().for_each(|loaded| loaded.start_in_window(&mut app));
        let args = args.clone();
        let write = move |world: &mut World| {
            if let Err(cause) = write_results(world, &args) {
                error!("{cause}");
                world.write_message(AppExit::error());
            }
        };
        app.add_systems(Last, write.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
        return app.run().is_success().then_some(()).ok_or("the demo stopped on the error above".into());
    }

    let ticks = args.ticks.unwrap_or(DEFAULT_TICKS);
    if fallback.is_some() {
        eprintln!("There is no display, so the demo runs {ticks} ticks off screen.");
    }
    let body_count = scene.bodies.len();
    let mut app = app::build(args, scene, if args.no_render { Output::None } else { Output::Image })?;
    add_autopilot(&mut app, args);
    // Point lights need a whole frame, for Bevy to size its clusters.
    offscreen::set_peephole(
        app.world_mut(),
        matches!(args.scene, SceneName::Crates | SceneName::Coast | SceneName::Float),
    );
    loaded.map_or(Ok(()), |loaded| loaded.start_off_screen(&mut app))?;
    offscreen::run_ticks(&mut app, ticks, args.fps)?;
    if ticks > 0 && app.world().resource::<WelterState>().buoyancy().body_count() < body_count {
        return Err("a body could not be floated, for the reason above".into());
    }
    if !args.no_render {
        offscreen::warm_up(&mut app)?;
        offscreen::set_peephole(app.world_mut(), false);
        let picture = offscreen::capture_frame(&mut app, std::time::Duration::ZERO)?;
        if let Some(path) = capture {
            offscreen::save(picture, path)?;
            println!("Saved the picture to {}", std::path::absolute(path).as_ref().unwrap_or(path).display());
            let [count, ticks] = args.sequence.unwrap_or_default();
            for number in 1..=count {
                offscreen::run_ticks(&mut app, ticks, args.fps)?;
                let picture = offscreen::capture_frame(&mut app, std::time::Duration::ZERO)?;
                offscreen::save(picture, &path.with_extension(format!("{number:03}.png")))?;
            }
        }
    }
    let report = report::Report::of(app.world());
    let engine = report.physics.map(|engine| format!(" on {engine}")).unwrap_or_default();
    println!("{}{engine}: tick {}, checksum {}", report.scene, report.tick, report.checksum);
    write_results(app.world_mut(), args)?;
    args.time_frames.map_or(Ok(()), |frames| frame_times::print(&mut app, frames))
}

fn write_results(world: &mut World, args: &Args) -> Result<(), String> {
    let saved = args.save.as_ref().map_or(Ok(()), |path| saves::write(world, path));
    args.report.as_ref().map_or(Ok(()), |path| report::Report::of(world).write(path)).and(saved)
}

/// Has a script take the player's place, as in an off-screen run.
pub fn add_autopilot(app: &mut App, args: &Args) {
    match args.scene {
        SceneName::Harbour => _ = app.add_plugins(harbour::autopilot),
        SceneName::Dungeon => _ = app.add_plugins(dungeon::autopilot),
        SceneName::Coast => _ = app.add_plugins(coast::autopilot),
        _ => {}
    }
}

/// The report's checksum: all game state, and every body's pose.
pub fn checksum(app: &App) -> String {
    report::Report::of(app.world()).checksum
}

/// The app for a scene, with no renderer, for a test to step by hand.
pub fn headless(args: &Args) -> Result<App, String> {
    app::build(args, scenes::build(args)?, Output::None)
}

/// The same, drawn off screen.
pub fn drawn(args: &Args) -> Result<App, String> {
    app::build(args, scenes::build(args)?, Output::WarmImage)
}

/// Finds a hopeless path before the run, and not after it.
fn check_destination(path: &Path) -> Result<(), String> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    if path.is_dir() {
        Err(format!("cannot write {}: it is a folder", path.display()))
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        Err(format!("cannot write {}: its folder does not exist", path.display()))
    } else {
        Ok(())
    }
}
