//! What the plugins cost an app that spawns nothing of theirs.

use std::time::Duration;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_welter::WelterPlugins;
use welter_demo::offscreen;

use crate::{Row, Times};

/// Each frame has one tick.
pub fn run() -> Vec<Row> {
    let row = |(name, has_camera)| {
        // Two apps that are alike differ by where their memory lies, so there are several of each.
        let mut apps: Vec<_> = (0..6).map(|n| app(n % 2 == 0, has_camera)).collect();
        let mut times = [Times::default(), Times::default()];
        for round in 0..25 {
            for (n, app) in apps.iter_mut().enumerate() {
                for frame in 0..25 {
                    let mut draw = || offscreen::frame(app, Duration::from_secs(1) / 64).unwrap();
                    if round > 0 && frame > 4 { times[n % 2].add(draw) } else { draw() }
                }
            }
        }
        let adapter = &apps[0].world().resource::<RenderAdapterInfo>().name;
        let [ours_ns, peer_ns] = times.map(Times::median);
        let peer = format!("the frame without the plugins, on {adapter}").leak();
        Row { name, ours_ns, peer, peer_ns, goal: (1.0 / 1.01, None) }
    };
    [("idle", true), ("idle_no_camera", false)].map(row).into()
}

fn app(has_welter: bool, has_camera: bool) -> App {
    let mut app = App::new();
    app.add_plugins(offscreen::plugins().disable::<LogPlugin>());
    if has_welter {
        app.add_plugins(WelterPlugins::default());
    }
    if has_camera {
        let camera = app.world_mut().spawn(Camera3d::default()).id();
        // Small, so that a software driver's pixels do not hide the CPU's time.
        offscreen::aim_at_image(app.world_mut(), camera, UVec2::splat(16));
    }
    app
}
