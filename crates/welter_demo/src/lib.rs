//! Welter's demo scenes, defined once for the window, captures, tests and benchmarks.

mod app;
mod args;
mod coast;
mod controls;
pub mod dungeon;
pub mod frame_bench;
mod frame_times;
mod hud;
mod looks;
pub mod model;
mod noise;
pub mod offscreen;
mod physics;
mod report;
pub mod scenes;
pub mod wildfire;

use std::path::{Path, PathBuf};

use bevy_welter::prelude::WelterState;
use clap::ValueEnum;

pub use args::Args;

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
    capture.into_iter().chain(&args.report).try_for_each(|path| check_destination(path))?;

    if windowed {
        let mut app = app::build(args, scene, Output::Window)?;
        if let Some(path) = &args.report {
            report::write_on_exit(&mut app, path.clone());
        }
        return app.run().is_success().then_some(()).ok_or("the demo stopped on the error above".into());
    }

    let ticks = args.ticks.unwrap_or(DEFAULT_TICKS);
    if fallback.is_some() {
        eprintln!("There is no display, so the demo runs {ticks} ticks off screen.");
    }
    let body_count = scene.bodies.len();
    let mut app = app::build(args, scene, if args.no_render { Output::None } else { Output::Image })?;
    match args.scene {
        SceneName::Dungeon => _ = app.add_plugins(dungeon::autopilot),
        SceneName::Coast => _ = app.add_plugins(coast::autopilot),
        _ => {}
    }
    // Point lights need a whole frame, for Bevy to size its clusters.
    offscreen::set_peephole(
        app.world_mut(),
        !matches!(args.scene, SceneName::Dungeon | SceneName::Wildfire | SceneName::Stress),
    );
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
    args.report.as_ref().map_or(Ok(()), |path| report.write(path))?;
    args.time_frames.map_or(Ok(()), |frames| frame_times::print(&mut app, frames))
}

/// The app for a scene, with no renderer, for a test to step by hand.
pub fn headless(args: &Args) -> Result<bevy::app::App, String> {
    app::build(args, scenes::build(args)?, Output::None)
}

/// The same, drawn off screen.
pub fn drawn(args: &Args) -> Result<bevy::app::App, String> {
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
