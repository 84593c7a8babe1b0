//! Runs a scene on the page in `web/`, which gives the options and is told how the game stands.

use std::time::Duration;

use bevy::asset::io::embedded::EmbeddedAssetRegistry;
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::time::{TimeSystems, TimeUpdateStrategy};
use bevy_welter::prelude::*;
use clap::Parser;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::actors::guard::Enemy;
use crate::actors::{Health, Player};
use crate::app::{self, Output};
use crate::report::Report;
use crate::{Args, scenes};

#[wasm_bindgen(js_namespace = welterPage)]
extern "C" {
    /// Gives the page's options, spelt as on the command line.
    fn options() -> Vec<String>;
    /// The bytes of the file that was chosen for the scene `float`.
    pub(crate) fn model() -> Vec<u8>;
    pub(crate) fn has(flag: &str) -> bool;
    /// Gives how many ticks this frame is to run, when the page has the flag `stepped`.
    #[wasm_bindgen(js_name = takeTicks)]
    fn take_ticks() -> u32;
    fn publish(json: &str);
    fn fail(cause: &str);
}

/// Starts the scene, or has the page say why not.
pub fn start() {
    match build() {
        Ok(mut app) => _ = app.run(),
        Err(cause) => fail(&cause),
    }
}

fn build() -> Result<App, String> {
    let args = Args::try_parse_from(["welter-demo".into()].into_iter().chain(options()));
    let args = args.map_err(|error| error.to_string())?;
    let mut app = app::build(&args, scenes::build(&args)?, Output::Window)?;
    if let Some(name) = &args.model {
        app.world().resource::<EmbeddedAssetRegistry>().insert_asset(default(), name, model());
    }
    if has("script") {
        if let Some(mut screen) = app.world_mut().get_resource_mut::<NextState<crate::harbour::Screen>>() {
            screen.reset();
        }
        crate::add_autopilot(&mut app, &args);
    }
    if has("stepped") {
        app.insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
            .add_systems(First, step.before(TimeSystems));
    }
    // A high-density screen does without MSAA: its pixels are too small to show aliasing, and many to shade.
    if has("dense") {
        let world = app.world_mut();
        world.query::<&mut Msaa>().iter_mut(world).for_each(|mut samples| *samples = Msaa::Off);
    }
    app.insert_resource(RenderErrorHandler(|error, _, _| {
        fail(&format!("The GPU stopped the demo. Reload the page to start again.\n{}", error.description));
        RenderErrorPolicy::StopRendering
    }));
    app.add_systems(Last, publish_status.after(crate::dungeon::update_telemetry));
    Ok(app)
}

fn step(fixed: Res<Time<Fixed>>, mut strategy: ResMut<TimeUpdateStrategy>) {
    *strategy = TimeUpdateStrategy::ManualDuration(fixed.timestep() * take_ticks());
}

fn publish_status(
    world: &World,
    welter: Welter,
    player: Option<Single<(Entity, &Transform, &Health), With<Player>>>,
    guards: Query<(Entity, Option<&Name>, &Transform), With<Enemy>>,
    fog: Option<Single<&FogOfWar>>,
) {
    let report = Report::of(world);
    let actors = player.map(|player| {
        let guards = guards.iter().map(|(guard, name, at)| {
            json!({
                "name": name.map(Name::as_str),
                "position": at.translation,
                "visible": welter.sees(player.0, guard),
                "line_of_sight": welter.look(guard, player.0).is_some_and(|look| look.line_of_sight_clear),
                "sees_player": welter.sees(guard, player.0),
            })
        });
        json!({"position": player.1.translation, "health": player.2.0, "guards": guards.collect::<Vec<_>>()})
    });
    let own = json!({
        "scene": report.scene,
        "tick": report.tick,
        "checksum": report.checksum,
        "tier": world.resource::<Budget>().tier.name(),
        "ready": world.resource::<Readiness>().is_ready(),
    });
    let fog = fog.map(|fog| json!({"rays": fog.rays, "fog_enabled": world.resource::<FogEnabled>().0}));
    publish(&json!([own, report.sight, report.game, report.heist, report.battle, actors, fog]).to_string());
}
