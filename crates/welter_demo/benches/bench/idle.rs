//! What the plugins cost an app that spawns nothing of theirs.

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_welter::prelude::{WelterPlugins, WelterState};
use welter_demo::offscreen;

use crate::{Row, Samples};

/// An app draws this many frames in its turn, of which the first few are not timed, since they refill the CPU's caches.
const FRAMES_IN_A_TURN: usize = 25;
const COLD_FRAMES: usize = 5;
/// Two apps that are alike differ by where their memory lies, so each side has several.
const APPS_PER_SIDE: usize = 3;

pub fn run(rounds: usize) -> Vec<Row> {
    vec![
        compare("idle", "A frame with Welter's plugins unused, and a camera of 16×16 pixels", true, rounds),
        compare("idle_no_camera", "The same with no camera", false, rounds),
    ]
}

fn compare(name: &str, work: &str, has_camera: bool, rounds: usize) -> Row {
    let mut sides = [true, false].map(|has_welter| [(); APPS_PER_SIDE].map(|()| app(has_welter, has_camera)));
    sides.as_flattened_mut().iter_mut().for_each(|app| take_turn(app, &mut Samples::default()));
    let ([with, without], mut ours, mut theirs) = (&mut sides, Samples::default(), Samples::default());
    while ours.count() < rounds {
        for (with, without) in with.iter_mut().zip(&mut *without) {
            let tick = |app: &App| app.world().resource::<WelterState>().tick();
            let before = tick(with);
            take_turn(with, &mut ours);
            take_turn(without, &mut theirs);
            assert_eq!(tick(with) - before, FRAMES_IN_A_TURN as u64, "each frame must have one tick");
        }
    }
    let peer = format!("the frame without them, on {}", with[0].world().resource::<RenderAdapterInfo>().name);
    Row::new(name, (work, &ours), (&peer, &theirs)).with_goal_ratio(1.0 / 1.01)
}

fn take_turn(app: &mut App, times: &mut Samples) {
    let tick = app.world().resource::<Time<Fixed>>().timestep();
    for frame in 0..FRAMES_IN_A_TURN {
        let mut draw = || offscreen::frame(app, tick).unwrap();
        if frame < COLD_FRAMES { draw() } else { times.time(draw) }
    }
}

fn app(has_welter: bool, has_camera: bool) -> App {
    let mut app = App::new();
    app.add_plugins(offscreen::plugins().disable::<LogPlugin>());
    if has_welter {
        app.add_plugins(WelterPlugins::default());
    }
    if has_camera {
        let camera = app.world_mut().spawn(Camera3d::default()).id();
        // The image is small, so that a software driver's pixels do not hide the CPU's time.
        offscreen::aim_at_image(app.world_mut(), camera, UVec2::splat(16));
    }
    app
}
