//! Does what the command line asks: lists the scenes, or plays one in a window or off screen.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use bevy_welter::prelude::WelterState;
use clap::ValueEnum;

use crate::app::{self, Output};
use crate::report::Report;
use crate::saves::{self, Loaded};
use crate::scenes::{self, Scene, SceneName};
use crate::{Args, display, frame_bench, frame_times, offscreen};

/// How long an off-screen run is when `--ticks` does not say.
const DEFAULT_TICKS: u64 = 600;

/// Does what the command line asks. An error is one line that names the cause.
pub fn run(args: &Args) -> Result<(), String> {
    if args.list {
        list_scenes();
        return Ok(());
    }
    if let Some(frames) = args.frame_bench {
        return frame_bench::run(args, frames);
    }
    let scene = scenes::build(args)?;
    let wants_window =
        args.ticks.is_none() && args.time_frames.is_none() && args.capture.is_none() && !args.no_render;
    let windowed = wants_window && display::has_display();
    let fallback = (wants_window && !windowed).then(|| PathBuf::from(format!("welter-{}.png", scene.name)));
    let capture = args.capture.as_ref().or(fallback.as_ref());
    capture.into_iter().chain(&args.report).chain(&args.save).try_for_each(|path| check_destination(path))?;
    let loaded = args.load.as_ref().map(|path| Loaded::read(path, &scene)).transpose()?;

    if windowed {
        return run_in_window(args, scene, loaded);
    }
    if fallback.is_some() {
        eprintln!("There is no display, so the demo runs {DEFAULT_TICKS} ticks off screen.");
    }
    run_off_screen(args, scene, loaded, capture.map(PathBuf::as_path))
}

fn list_scenes() {
    for name in SceneName::value_variants().iter().filter_map(ValueEnum::to_possible_value) {
        println!("{:8} {}", name.get_name(), name.get_help().unwrap_or_default());
    }
}

fn run_in_window(args: &Args, scene: Scene, loaded: Option<Loaded>) -> Result<(), String> {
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
    app.run().is_success().then_some(()).ok_or("the demo stopped on the error above".into())
}

fn run_off_screen(
    args: &Args,
    scene: Scene,
    loaded: Option<Loaded>,
    capture: Option<&Path>,
) -> Result<(), String> {
    let (ticks, body_count) = (args.ticks.unwrap_or(DEFAULT_TICKS), scene.bodies.len());
    let mut app = app::build(args, scene, if args.no_render { Output::None } else { Output::Image })?;
    crate::add_autopilot(&mut app, args);
    offscreen::set_peephole(app.world_mut(), !args.scene.definition().has_point_lights);
    loaded.map_or(Ok(()), |loaded| loaded.start_off_screen(&mut app))?;
    offscreen::run_ticks(&mut app, ticks, args.fps)?;
    if ticks > 0 && app.world().resource::<WelterState>().buoyancy().body_count() < body_count {
        return Err("a body could not be floated, for the reason above".into());
    }
    if !args.no_render {
        draw_last_frame(&mut app, args, capture)?;
    }
    let report = Report::of(app.world());
    let engine = report.physics.map(|engine| format!(" on {engine}")).unwrap_or_default();
    println!("{}{engine}: tick {}, checksum {}", report.scene, report.tick, report.checksum);
    write_results(app.world_mut(), args)?;
    args.time_frames.map_or(Ok(()), |frames| frame_times::print(&mut app, frames))
}

/// Draws a frame at full size. With a `path` it saves that frame, and then those that `--sequence` asks for.
fn draw_last_frame(app: &mut App, args: &Args, path: Option<&Path>) -> Result<(), String> {
    offscreen::warm_up(app)?;
    offscreen::set_peephole(app.world_mut(), false);
    let picture = offscreen::capture_frame(app, Duration::ZERO)?;
    let Some(path) = path else { return Ok(()) };
    offscreen::save(picture, path)?;
    println!("Saved the picture to {}", std::path::absolute(path).as_deref().unwrap_or(path).display());
    let [count, ticks] = args.sequence.unwrap_or_default();
    for number in 1..=count {
        offscreen::run_ticks(app, ticks, args.fps)?;
        let picture = offscreen::capture_frame(app, Duration::ZERO)?;
        offscreen::save(picture, &path.with_extension(format!("{number:03}.png")))?;
    }
    Ok(())
}

fn write_results(world: &mut World, args: &Args) -> Result<(), String> {
    let saved = args.save.as_ref().map_or(Ok(()), |path| saves::write(world, path));
    args.report.as_ref().map_or(Ok(()), |path| Report::of(world).write(path)).and(saved)
}

/// Refuses a path that cannot be written before the run starts, so that no long run is wasted.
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
