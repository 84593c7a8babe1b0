//! Chooses Bevy's own plugins for a window, an off-screen image, or no renderer.

use bevy::app::PluginGroupBuilder;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;

use super::{DEFAULT_SIZE, Output};
use crate::looks::ATMOSPHERE_FEATURES;
use crate::scenes::{Look, Scene};
use crate::{Args, offscreen};

pub(super) fn add(app: &mut App, args: &Args, scene: &Scene, output: Output) -> Result<(), String> {
    install_logger();
    let pools = task_pools(args.thread_count() as usize);
    if output == Output::None {
        let states = bevy::state::app::StatesPlugin;
        app.add_plugins((MinimalPlugins.set(pools), TransformPlugin, states, AssetPlugin::default()));
        app.init_asset::<Mesh>();
        return Ok(());
    }

    // Code in a browser cannot block, so there the page checks for an adapter.
    let features = if cfg!(target_arch = "wasm32") { default() } else { offscreen::check_adapter()? };
    let wanted = ATMOSPHERE_FEATURES | args.time_frames.map_or(default(), |_| offscreen::TIMESTAMPS);
    let plugins = match output {
        Output::Window => window_plugins(args, scene),
        _ => offscreen::plugins_with(|settings| settings.features |= features & wanted),
    };
    app.add_plugins(plugins.set(pools).disable::<LogPlugin>().set(assets_beside_model(scene)));
    if args.time_frames.is_some() {
        app.add_plugins(bevy::render::diagnostic::RenderDiagnosticsPlugin);
    }
    Ok(())
}

/// A process has one logger, and tests and the frame bench build several apps, so it is installed apart from any.
fn install_logger() {
    static LOGGER: std::sync::Once = std::sync::Once::new();
    let filter = "wgpu=error,naga=error,bevy_render=error,bevy_pbr=error".into();
    LOGGER.call_once(|| _ = App::new().add_plugins(LogPlugin { level: Level::WARN, filter, ..default() }));
}

fn task_pools(compute_threads: usize) -> TaskPoolPlugin {
    let mut pools = TaskPoolPlugin::default();
    let compute = &mut pools.task_pool_options.compute;
    (compute.min_threads, compute.max_threads) = (compute_threads, compute_threads);
    pools
}

fn window_plugins(args: &Args, scene: &Scene) -> PluginGroupBuilder {
    let window = Window {
        title: format!("Welter: {}", scene.name),
        resolution: args.size.unwrap_or(DEFAULT_SIZE).into(),
        canvas: Some("#welter".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() })
}

/// The only files that the demo loads are a model and what it refers to, so the model's folder is the asset root.
fn assets_beside_model(scene: &Scene) -> AssetPlugin {
    let folder = scene.bodies.iter().find_map(|body| match &body.look {
        Look::Model(path, _) => {
            Some(std::path::absolute(path).ok()?.parent()?.to_string_lossy().into_owned())
        }
        _ => None,
    });
    AssetPlugin {
        file_path: folder.unwrap_or_default(),
        meta_check: bevy::asset::AssetMetaCheck::Never,
        unapproved_path_mode: bevy::asset::UnapprovedPathMode::Allow,
        ..default()
    }
}
