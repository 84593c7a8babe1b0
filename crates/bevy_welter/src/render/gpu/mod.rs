//! GPU plumbing that several effects need.

mod guard;
mod ledger;
mod painter;
mod texture;

use bevy::camera::Viewport;
use bevy::core_pipeline::schedule::camera_driver;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems};
use bevy::render::{RenderApp, RenderStartup};

pub(super) use self::ledger::{Counted, Gpu, Ledger};
pub(super) use self::painter::{
    Bound, Decals, Overdraw, Painter, PainterPlugin, Recipe, Slot, Target, add_recipes,
};
pub(super) use self::texture::{DataTexture, Painting};
use super::budget::QualityPlugin;
use super::warm_up;
use crate::metering::Stopwatch;
use crate::render::idle::AddEffect;

/// In `ExtractSchedule`. Bevy runs that even between the loss of a device and the start of the next, and this set does not.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ExtractEffects;

/// In the render world: when the device that the effects' resources were made on was inserted, unless it is lost.
#[derive(Resource, Default)]
pub(super) struct StartedDevice(pub Option<bevy::ecs::change_detection::Tick>);

/// What every effect that is drawn stands on.
pub(super) struct GpuPlugin;

impl Plugin for GpuPlugin {
    fn build(&self, app: &mut App) {
        super::add_once(app, QualityPlugin);
        let ledger = app.world_mut().get_resource_or_init::<Ledger>().clone();
        let stopwatch = app.world_mut().get_resource_or_init::<Stopwatch>().clone();
        let start = |mut started: ResMut<StartedDevice>, device: Res<RenderDevice>| {
            started.0 = Some(device.last_changed())
        };
        // Bevy moves very old change ticks up, but only a new device's counts as a change.
        let is_started = |mut started: Local<bool>, device: Res<RenderDevice>, at: Res<StartedDevice>| {
            if device.is_changed() || at.is_changed() {
                *started = at.0 == Some(device.last_changed());
            }
            *started
        };
        let gpu =
            app.add_plugins(super::idle::plugin).init_resource::<warm_up::Readiness>().sub_app_mut(RenderApp);
        gpu.insert_resource(ledger)
            .insert_resource(stopwatch)
            .init_resource::<StartedDevice>()
            .add_systems(RenderStartup, start)
            .configure_sets(ExtractSchedule, ExtractEffects.run_if(is_started));
        if cfg!(debug_assertions) {
            gpu.add_systems(ExtractSchedule, guard::lay_tripwire.before(ExtractEffects));
        }
    }
}

pub(super) fn compute_pipeline(
    cache: &PipelineCache,
    layout: BindGroupLayoutDescriptor,
    shader: &Handle<Shader>,
    entry: &'static str,
) -> CachedComputePipelineId {
    cache.queue_compute_pipeline(ComputePipelineDescriptor {
        label: Some(layout.label.clone()),
        layout: vec![layout],
        shader: shader.clone(),
        entry_point: Some(entry.into()),
        zero_initialize_workgroup_memory: true,
        ..default()
    })
}

/// Runs a pass once a frame, before any camera draws.
pub(super) fn add_simulation<M>(gpu: &mut SubApp, pass: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    gpu.add_effect(RenderGraph, pass.in_set(RenderGraphSystems::Render).before(camera_driver));
}

/// Records a compute pass, which is timed where the GPU can.
pub(super) fn compute_pass(
    context: &mut RenderContext,
    label: &'static str,
    record: impl FnOnce(&mut ComputePass),
) {
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let mut pass = context
        .command_encoder()
        .begin_compute_pass(&ComputePassDescriptor { label: Some(label), ..default() });
    let span = diagnostics.pass_span(&mut pass, label);
    record(&mut pass);
    span.end(&mut pass);
}

/// Records a render pass, which is timed where the GPU can.
pub(super) fn render_pass<'a>(
    context: &'a mut RenderContext,
    label: &'static str,
    (color, depth_stencil_attachment): (RenderPassColorAttachment, Option<RenderPassDepthStencilAttachment>),
    viewport: Option<&Viewport>,
    record: impl FnOnce(&mut TrackedRenderPass<'a>),
) {
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let color_attachments = &[Some(color)];
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment,
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, label);
    if let Some(viewport) = viewport {
        pass.set_camera_viewport(viewport);
    }
    record(&mut pass);
    span.end(&mut pass);
}

/// A trilinear sampler that repeats.
pub(super) fn tiling_sampler(device: &RenderDevice) -> Sampler {
    device.create_sampler(&SamplerDescriptor {
        address_mode_u: AddressMode::Repeat,
        address_mode_v: AddressMode::Repeat,
        address_mode_w: AddressMode::Repeat,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..default()
    })
}

/// Adds WGSL that was made in Rust, to be imported as `path`.
pub(super) fn add_shader_library(app: &mut App, path: &'static str, wgsl: &str) {
    #[derive(Resource, Default)]
    struct Libraries(Vec<Handle<Shader>>);
    let shader = Shader::from_wgsl(format!("#define_import_path {path}\n{wgsl}"), path);
    let handle = app.world_mut().resource_mut::<Assets<Shader>>().add(shader);
    app.world_mut().get_resource_or_init::<Libraries>().0.push(handle);
}

/// Declares in WGSL the numbers that it shares with Rust.
pub(super) fn constants(counts: &[(&str, usize)], numbers: &[(&str, f32)]) -> String {
    let counts = counts.iter().map(|(name, count)| format!("const {name}: u32 = {count}u;\n"));
    counts.chain(numbers.iter().map(|(name, number)| format!("const {name}: f32 = {number:?};\n"))).collect()
}

/// A vector and one more number, as WGSL packs them.
pub(super) fn four(three: Vec3, last: f32) -> [f32; 4] {
    [three.x, three.y, three.z, last]
}

/// Makes these cameras' depth buffers readable by a later pass.
pub(super) fn let_depth_be_read<'a>(cameras: impl IntoIterator<Item = Mut<'a, Camera3d>>) {
    for mut camera in cameras {
        let usages = TextureUsages::from(camera.depth_texture_usages);
        if !usages.contains(TextureUsages::TEXTURE_BINDING) {
            camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
        }
    }
}
