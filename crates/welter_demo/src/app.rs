//! Assembles the Bevy app for a scene.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render;

use crate::args::Hour;
use crate::scenes::{Look, Scene, SceneName, stress};
use crate::{Args, TICK_RATE, coast, controls, dungeon, harbour, hud, looks, offscreen, physics, wildfire};

/// Where the picture goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Window,
    /// Each pipeline is compiled at its first use.
    Image,
    /// After a warm-up, as in a window.
    WarmImage,
    /// With none of Welter's effects.
    BareImage,
    None,
}

pub fn build(args: &Args, scene: Scene, output: Output) -> Result<App, String> {
    let mut app = build_unlit(args, scene, output)?;
    if args.scene == SceneName::Stress {
        stress::light_fires(app.world_mut());
        stress::raise_smoke(app.world_mut());
    }
    Ok(app)
}

/// The same, but that `stress` has no fire or smoke yet.
pub fn build_unlit(args: &Args, scene: Scene, output: Output) -> Result<App, String> {
    let size = args.size.unwrap_or(UVec2::new(1280, 720));
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(64) as u32);
    let threads = args.threads.unwrap_or_else(cores);
    let mut pools = TaskPoolPlugin::default();
    let compute = &mut pools.task_pool_options.compute;
    (compute.min_threads, compute.max_threads) = (threads as usize, threads as usize);
    // Tests and the frame bench build several apps, and a process has one logger.
    static LOGGER: std::sync::Once = std::sync::Once::new();
    let filter = "wgpu=error,naga=error,bevy_render=error,bevy_pbr=error".into();
    LOGGER.call_once(|| _ = App::new().add_plugins(LogPlugin { level: Level::WARN, filter, ..default() }));

    let mut app = App::new();
    if output == Output::None {
        app.add_plugins((
            MinimalPlugins.set(pools),
            TransformPlugin,
            bevy::state::app::StatesPlugin,
            AssetPlugin::default(),
        ))
        .init_asset::<Mesh>();
    } else {
        // A browser cannot be waited for, so there the page asks for an adapter.
        let features = if cfg!(target_arch = "wasm32") { default() } else { offscreen::check_adapter()? };
        let timestamps = features & offscreen::TIMESTAMPS;
        let plugins = if output != Output::Window {
            offscreen::plugins_with(if args.time_frames.is_some() { timestamps } else { default() })
        } else {
            let window = Window {
                title: format!("Welter: {}", scene.name),
                resolution: size.into(),
                canvas: Some("#welter".into()),
                fit_canvas_to_parent: true,
                ..default()
            };
            DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() })
        };
        app.add_plugins(plugins.set(pools).disable::<LogPlugin>().set(assets_beside_model(&scene)));
        if args.time_frames.is_some() {
            app.add_plugins(bevy::render::diagnostic::RenderDiagnosticsPlugin);
        }
    }

    let settings = welter::Settings::default().with_simd(args.simd.unwrap_or_default());
    let welter = WelterPlugins::default().with_settings(settings).build();
    let welter = match output {
        Output::Image => welter.disable::<render::WarmUpPlugin>(),
        Output::BareImage => welter
            .disable::<render::WarmUpPlugin>()
            .disable::<render::ParticlePlugin>()
            .disable::<render::WaterRenderPlugin>()
            .disable::<render::FireRenderPlugin>()
            .disable::<render::SmokeRenderPlugin>()
            .disable::<render::BloodRenderPlugin>()
            .disable::<render::FogOfWarPlugin>(),
        _ => welter,
    };
    let budget = match (args.tier, output) {
        (None, Output::Window) => Budget::default(),
        (tier, _) => Budget::pinned(tier.unwrap_or_default()),
    };
    app.add_plugins(welter).insert_resource(Time::<Fixed>::from_hz(TICK_RATE)).insert_resource(budget);
    // A tick's systems run one after another, so handing them from core to core only empties caches.
    app.edit_schedule(FixedPostUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    // Interpolation would put back the places that it had noted.
    app.configure_sets(
        FixedLast,
        crate::saves::Loading.before(avian3d::interpolation::TransformEasingSystems::UpdateEnd),
    );
    if let Some(mut look) = app.world_mut().get_resource_mut::<BloodLook>() {
        look.enabled = !args.no_blood;
    }
    if scene.water.is_some() {
        physics::spawn(&mut app, &scene, args.physics, threads)?;
        match args.scene {
            SceneName::Harbour => harbour::furnish(&mut app),
            SceneName::Coast => coast::furnish(&mut app),
            SceneName::Stress => stress::furnish(&mut app),
            _ => {}
        }
    } else if args.scene == SceneName::Wildfire {
        app.add_plugins(wildfire::plugin);
    } else {
        let fog = dungeon::FogChoice { look: args.fog, rays: args.rays.into(), lines: args.sight_lines };
        app.insert_resource(fog).add_plugins(dungeon::plugin);
    }
    app.insert_resource(scene);

    if output != Output::None {
        app.add_systems(Update, controls::place_camera);
        match args.scene {
            SceneName::Harbour => app.add_plugins(harbour::view_plugin(args, output == Output::Window)),
            SceneName::Crates | SceneName::Float => app.add_plugins(hud::plugin),
            SceneName::Coast => app.add_plugins((coast::view_plugin, hud::plugin)),
            SceneName::Stress => app.add_plugins((stress::view_plugin, hud::plugin)),
            SceneName::Wildfire => app.add_plugins(wildfire::view_plugin),
            SceneName::Dungeon => app.add_plugins(dungeon::view_plugin),
        };
        app.add_plugins(hud::panel(args.panel));
        let camera = if args.scene == SceneName::Dungeon {
            dungeon::spawn_camera(app.world_mut())
        } else {
            let is_late = matches!(args.scene, SceneName::Harbour | SceneName::Wildfire);
            app.insert_resource(looks::Sky::at(args.sun.unwrap_or(if is_late {
                Hour::Dusk
            } else {
                Hour::Noon
            })));
            if args.scene != SceneName::Harbour {
                app.add_plugins(controls::plugin);
            }
            looks::spawn_camera(app.add_plugins(looks::plugin).world_mut())
        };
        if args.taa {
            app.world_mut().entity_mut(camera).insert((Msaa::Off, TemporalAntiAliasing::default()));
        }
        if output != Output::Window {
            offscreen::aim_at_image(app.world_mut(), camera, size);
        }
    }
    Ok(app)
}

/// The only files that the demo loads are a model and what it refers to.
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

/// Whether a window can be opened. On Linux that takes an X server, or XWayland.
pub fn has_display() -> bool {
    #[cfg(target_os = "linux")]
    {
        use std::os::linux::net::SocketAddrExt;
        use std::os::unix::net::{SocketAddr, UnixStream};
        let display = std::env::var("DISPLAY").unwrap_or_default();
        // Containers often inherit the name of a local display that they cannot reach.
        let Some(local) = display.strip_prefix(':') else { return !display.is_empty() };
        let socket = format!("/tmp/.X11-unix/X{}", local.split('.').next().unwrap_or_default());
        UnixStream::connect(&socket).is_ok()
            || SocketAddr::from_abstract_name(&socket)
                .and_then(|name| UnixStream::connect_addr(&name))
                .is_ok()
    }
    #[cfg(not(target_os = "linux"))]
    true
}
