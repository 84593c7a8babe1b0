//! Has particles meet the opaque scene, by a camera's depth buffer. This covers the meshes that are not solids.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::render_resource::{PipelineCache, TextureUsages};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture};
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::pool::Particles;
use super::update::{GpuPool, WORKGROUP_SIZE};
use crate::render::gpu::BindingKind::{Depth, MultisampledDepth, Uniform, WritableStorage};
use crate::render::gpu::{Binding, ComputeDesc, ComputePipelines, Gpu};
use crate::render::kernel::{AddEffect, BindGroupCache, CameraViews, DrawOrder, EffectViews, add_draw};

const COLLIDE: ComputeDesc = ComputeDesc {
    label: "welter_particle_collision",
    effect: "particles",
    shader: |assets| load_embedded_asset!(assets, "depth_collision.wgsl"),
    shader_defs: &["WELTER_DEPTH_INPUTS"],
    bindings: &[Depth, Uniform, Uniform, WritableStorage],
    entry_points: &["collide"],
};
const COLLIDE_MULTISAMPLED: ComputeDesc = ComputeDesc {
    shader_defs: &["WELTER_DEPTH_INPUTS", "MULTISAMPLED"],
    bindings: &[MultisampledDepth, Uniform, Uniform, WritableStorage],
    ..COLLIDE
};

#[derive(Resource)]
struct DepthCollision {
    /// The pipelines for a camera without MSAA, and with it.
    pipelines: [Option<ComputePipelines>; 2],
    /// The main cameras that show the particles.
    cameras: Vec<Entity>,
}

impl FromWorld for DepthCollision {
    fn from_world(world: &mut World) -> Self {
        let pipelines = [&COLLIDE, &COLLIDE_MULTISAMPLED].map(|desc| ComputePipelines::queue_in(desc, world));
        Self { pipelines, cameras: Vec::new() }
    }
}

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "depth_collision.wgsl");
    add_draw(app, DrawOrder::Surface(250), &[], collide);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<DepthCollision>()
        .add_effect(ExtractSchedule, extract_cameras);
}

fn extract_cameras(
    cameras: Extract<CameraViews>,
    particles: Extract<Res<Particles>>,
    mut collision: ResMut<DepthCollision>,
) {
    collision.cameras.clear();
    if particles.is_running && particles.is_in_view && particles.job.seconds > 0.0 {
        let showing = cameras.main_active().filter(|view| view.layers().intersects(&particles.layers));
        collision.cameras.extend(showing.map(|view| view.entity));
    }
}

fn collide(
    view: ViewQuery<(&ExtractedView, &ViewDepthTexture)>,
    (collision, pool, cache): (Res<DepthCollision>, Res<GpuPool>, Res<PipelineCache>),
    (mut views, mut groups): (ResMut<EffectViews>, ResMut<BindGroupCache>),
    (gpu, mut context): (Gpu, RenderContext),
) {
    let (extracted, depth) = view.into_inner();
    if pool.live > 0
        && collision.cameras.contains(&extracted.retained_view_entity.main_entity.id())
        && depth.texture.usage().contains(TextureUsages::TEXTURE_BINDING)
        && let Some(pipelines) = &collision.pipelines[usize::from(depth.texture.sample_count() > 1)]
        && let (Some(buffers), Some(view)) = (&pool.buffers, views.of(extracted))
    {
        let uniform = view.uniform(&gpu);
        let bindings = [
            Binding::Texture(depth.view()),
            Binding::Buffer(&uniform),
            buffers.job.binding(),
            Binding::Buffer(&buffers.particles),
        ];
        let group = groups.get(&gpu, (COLLIDE.label, &pipelines.layout), bindings.into_iter());
        pipelines.run(
            &mut context,
            &cache,
            [("collide", &group, UVec3::new(pool.live.div_ceil(WORKGROUP_SIZE), 1, 1))],
        );
    }
}
