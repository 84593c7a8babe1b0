//! Steps an app by hand with no window, and reads its picture back.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use bevy::app::PluginGroupBuilder;
use bevy::asset::RecursiveDependencyLoadState;
use bevy::camera::{RenderTarget, Viewport};
use bevy::prelude::*;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat};
use bevy::render::renderer::RenderDevice;
use bevy::render::settings::{WgpuSettings, WgpuSettingsPriority};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_welter::prelude::*;

/// Frames drawn before a picture is taken: assets reach the GPU, and transparent things get their places.
const WARM_FRAMES: u32 = 2;

/// Ripples and smoke grids are simulated through this much of the end of a run, so that its picture has their
/// wakes and swirls.
const RIPPLE_TIME: Duration = Duration::from_secs(6);
const SMOKE_TIME: Duration = Duration::from_secs(3);

/// What the GPU needs to time its passes.
pub(crate) const TIMESTAMPS: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY
    .union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_ENCODERS)
    .union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);

/// The image that an off-screen app's camera draws to.
#[derive(Resource)]
struct Canvas(Handle<Image>);

/// Bevy's plugins for drawing with no window, inside WebGPU's default limits.
pub fn plugins() -> PluginGroupBuilder {
    plugins_with(|_| {})
}

/// As [`plugins`], with a change to the features or the limits that the device is asked for.
pub fn plugins_with(change: impl FnOnce(&mut WgpuSettings)) -> PluginGroupBuilder {
    let mut settings = WgpuSettings { priority: WgpuSettingsPriority::WebGPU, ..default() };
    change(&mut settings);
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin {
            render_creation: settings.into(),
            synchronous_pipeline_compilation: true,
            ..default()
        })
        .disable::<WinitPlugin>();
    #[cfg(not(target_arch = "wasm32"))]
    let plugins = plugins.disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
    plugins
}

/// Bevy panics where there is no adapter, so ask first. It gives the adapter's features.
pub fn check_adapter() -> Result<wgpu::Features, String> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let found = bevy::tasks::block_on(instance.request_adapter(&default())).ok();
    found
        .map(|adapter| adapter.features())
        .ok_or("no GPU adapter was found: install a Vulkan driver, or pass --no-render".into())
}

/// Makes a camera draw to the image that [`capture`] reads. Call it again to change the size.
pub fn aim_at_image(world: &mut World, camera: Entity, size: UVec2) {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    let image = world.resource_mut::<Assets<Image>>().add(image);
    world.entity_mut(camera).insert(RenderTarget::from(image.clone()));
    world.insert_resource(Canvas(image));
}

/// Runs one frame in which `time` passes, and waits for the GPU.
pub fn frame(app: &mut App, time: Duration) -> Result<(), String> {
    if app.plugins_state() != bevy::app::PluginsState::Cleaned {
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            #[cfg(not(target_arch = "wasm32"))]
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();
    }
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
    if let Some(device) = app.world().get_resource::<RenderDevice>() {
        device.poll(PollType::wait_indefinitely()).map_err(|error| format!("the GPU stopped: {error}"))?;
    }
    app.should_exit().map_or(Ok(()), |_| Err("the renderer stopped on the error above".into()))
}

/// Runs exactly `ticks` more ticks at `fps` frames a second of game time, and draws only the last frames.
pub fn run_ticks(app: &mut App, ticks: u64, fps: u32) -> Result<(), String> {
    let tick = |app: &App| app.world().resource::<WelterState>().tick();
    let (end, frame_time) = (tick(app).saturating_add(ticks), Duration::from_secs(1) / fps);
    let mut next_word = Instant::now() + Duration::from_secs(3);
    while tick(app) < end {
        let fixed = app.world().resource::<Time<Fixed>>();
        let left = fixed.timestep() * (end - tick(app)).min(1 << 20) as u32 - fixed.overstep();
        set_drawing(app.world_mut(), left <= frame_time * WARM_FRAMES);
        if left < RIPPLE_TIME {
            focus(app.world_mut(), RippleFocus);
        }
        if left < SMOKE_TIME {
            focus(app.world_mut(), SmokeFocus);
        }
        frame(app, frame_time.min(left))?;
        if Instant::now() > next_word {
            eprintln!("tick {} of {end}", tick(app));
            next_word = Instant::now() + Duration::from_secs(2);
        }
    }
    set_drawing(app.world_mut(), true);
    Ok(())
}

/// The cameras are off, so a simulation is kept going around what the orbiting one looks at.
fn focus<T: Component>(world: &mut World, marker: T) {
    let target = world.query::<&crate::scenes::Orbit>().iter(world).next().map(|orbit| orbit.target);
    if let (Some(target), 0) = (target, world.query::<&T>().iter(world).count()) {
        world.spawn((marker, Transform::from_translation(target)));
    }
}

fn set_drawing(world: &mut World, on: bool) {
    for mut camera in world.query::<&mut Camera>().iter_mut(world) {
        if camera.is_active != on {
            camera.is_active = on;
        }
    }
}

/// Draws the present moment once everything has loaded, and gives the picture. No game time passes.
pub fn capture(app: &mut App) -> Result<Image, String> {
    warm_up(app)?;
    capture_frame(app, Duration::ZERO)
}

pub(crate) fn warm_up(app: &mut App) -> Result<(), String> {
    set_drawing(app.world_mut(), false);
    frame(app, Duration::ZERO)?;
    while is_loading(app.world_mut())? {
        frame(app, Duration::ZERO)?;
    }
    set_drawing(app.world_mut(), true);
    (0..WARM_FRAMES).try_for_each(|_| frame(app, Duration::ZERO))?;

    let pipelines = app.sub_app(RenderApp).world().resource::<PipelineCache>();
    if pipelines.pipelines().any(|pipeline| matches!(pipeline.state, CachedPipelineState::Err(_))) {
        return Err("a shader did not compile".into());
    }
    Ok(())
}

/// Runs the first tick, and then draws until the effects are ready.
pub fn wait_until_ready(app: &mut App) -> Result<(), String> {
    run_ticks(app, 1, 60)?;
    let start = Instant::now();
    while !app.world().resource::<Readiness>().is_ready() {
        if start.elapsed().as_secs() > 600 {
            return Err("the warm-up did not end in ten minutes".into());
        }
        frame(app, Duration::ZERO)?;
    }
    Ok(())
}

/// Has the cameras draw only a few pixels, which saves a software driver seconds a frame, or all of them again.
pub(crate) fn set_peephole(world: &mut World, on: bool) {
    for mut camera in world.query::<&mut Camera>().iter_mut(world) {
        camera.viewport = on.then(|| Viewport { physical_size: UVec2::splat(16), ..default() });
    }
}

/// Gives the picture of the very next frame, in which `time` passes.
pub fn capture_frame(app: &mut App, time: Duration) -> Result<Image, String> {
    let (sender, receiver) = mpsc::channel();
    let canvas = app.world().resource::<Canvas>().0.clone();
    let send = move |captured: On<ScreenshotCaptured>| _ = sender.send(captured.image.clone());
    app.world_mut().spawn(Screenshot::image(canvas)).observe(send);
    frame(app, time)?;

    // The frames that wait for it draw nothing, so their use of the budget is not the picture's.
    let used = app.world().resource::<BudgetUse>().clone();
    set_drawing(app.world_mut(), false);
    for _ in 0..1000 {
        frame(app, Duration::ZERO)?;
        if let Ok(picture) = receiver.try_recv() {
            set_drawing(app.insert_resource(used).world_mut(), true);
            return Ok(picture);
        }
    }
    Err("the picture never came back from the GPU".into())
}

fn is_loading(world: &mut World) -> Result<bool, String> {
    let mut loading = false;
    for root in world.query::<&WorldAssetRoot>().iter(world) {
        match world.resource::<AssetServer>().recursive_dependency_load_state(&root.0) {
            RecursiveDependencyLoadState::Loaded => {}
            RecursiveDependencyLoadState::Failed(error) => {
                return Err(format!("cannot draw the model: {error}"));
            }
            _ => loading = true,
        }
    }
    Ok(loading)
}

/// Writes a picture as a PNG file.
pub fn save(picture: Image, path: &Path) -> Result<(), String> {
    let fail = |error: &dyn std::fmt::Display| format!("cannot write {}: {error}", path.display());
    picture
        .try_into_dynamic()
        .map_err(|error| fail(&error))?
        .to_rgb8()
        .save(path)
        .map_err(|error| fail(&error))
}
