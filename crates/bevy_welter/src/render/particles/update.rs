//! The particles' buffers, and the compute pass that updates them.

use bevy::asset::load_embedded_asset;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderContext;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::enclosures::MAX_ENCLOSURES;
use super::flipbooks;
use super::layout::{GpuBurst, GpuParticle, JobHeader};
use super::pool::Particles;
use crate::game::WelterState;
use crate::render::gpu::{
    Binding, BindingKind, ComputeDesc, ComputePipelines, ExtractEffects, Gpu, GpuArray, GpuTexture, Tracked,
};
use crate::render::kernel::{AddEffect, EffectViews, Walls, WindBuffer};

const UPDATE: ComputeDesc = ComputeDesc {
    label: "welter_particle_update",
    effect: "particles",
    shader: |assets| load_embedded_asset!(assets, "update.wgsl"),
    shader_defs: &[],
    bindings: &[
        BindingKind::Uniform,
        BindingKind::Uniform,
        BindingKind::WritableStorage,
        BindingKind::Uniform,
    ],
    entry_points: &["update"],
};
/// The pool's memory is counted under this name.
const MEMORY: &str = "welter_particles";
pub const WORKGROUP_SIZE: u32 = 64;
const PARTICLE_BYTES: u64 = GpuParticle::SHADER_SIZE.get();

pub struct Buffers {
    pub job: GpuArray<GpuBurst, JobHeader>,
    pub particles: Tracked<Buffer>,
    pub flipbooks: GpuTexture,
    pub enclosures: GpuArray<Walls, UVec4>,
    group: BindGroup,
}

/// The pool in the render world.
#[derive(Resource)]
pub struct GpuPool {
    /// This is `None` on a device that cannot run them.
    pipelines: Option<ComputePipelines>,
    pub buffers: Option<Buffers>,
    /// The old slots, and the offset of the oldest particle in them. This is set only in a frame in which the capacity
    /// changes.
    resized_from: Option<(Tracked<Buffer>, u64)>,
    /// How many slots are updated in this frame.
    pub live: u32,
    pub is_in_view: bool,
    /// Whether every live particle is a glowing dot.
    pub has_only_sparks: bool,
    pub layers: RenderLayers,
}

impl FromWorld for GpuPool {
    fn from_world(world: &mut World) -> Self {
        Self {
            pipelines: ComputePipelines::queue_in(&UPDATE, world),
            buffers: None,
            resized_from: None,
            live: 0,
            is_in_view: false,
            has_only_sparks: true,
            layers: default(),
        }
    }
}

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "update.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<GpuPool>()
        .add_effect(ExtractSchedule, extract_job.in_set(ExtractEffects))
        .add_simulation(update_particles);
}

impl Buffers {
    fn new(gpu: &Gpu, pipelines: &ComputePipelines, wind: Binding, size: u64) -> Self {
        let job = GpuArray::with_header(gpu, MEMORY, BufferUsages::UNIFORM, Particles::MAX_BURSTS);
        let particles =
            gpu.buffer(MEMORY, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let enclosures = GpuArray::with_header(gpu, MEMORY, BufferUsages::UNIFORM, MAX_ENCLOSURES);
        let group = pipelines
            .bind_group(gpu, &[wind, job.binding(), Binding::Buffer(&particles), enclosures.binding()]);
        Self {
            job,
            particles,
            flipbooks: GpuTexture::from_data(gpu, MEMORY, &flipbooks::TEXTURE),
            enclosures,
            group,
        }
    }
}

fn extract_job(
    (particles, state): (Extract<Res<Particles>>, Extract<Res<WelterState>>),
    (mut pool, mut wind, mut views): (ResMut<GpuPool>, ResMut<WindBuffer>, ResMut<EffectViews>),
    gpu: Gpu,
) {
    let (pool, size) = (&mut *pool, u64::from(particles.capacity) * PARTICLE_BYTES);
    let old = pool.buffers.take_if(|buffers| buffers.particles.size() != size);
    pool.resized_from = old.map(|old| (old.particles, u64::from(particles.moved_from) * PARTICLE_BYTES));
    pool.live = if particles.is_running { particles.in_use() } else { 0 };
    (pool.is_in_view, pool.has_only_sparks) = (particles.is_in_view, particles.has_only_sparks());
    pool.layers.clone_from(&particles.layers);
    let Some(pipelines) = pool.pipelines.as_ref().filter(|_| size > 0) else { return };
    let buffers = pool.buffers.get_or_insert_with(|| Buffers::new(&gpu, pipelines, wind.binding(&gpu), size));
    if pool.live > 0 {
        wind.is_read = true;
        buffers.job.write_with_header(&gpu, &particles.job, particles.bursts.iter().copied());
        buffers.enclosures.write_with_header(
            &gpu,
            &UVec4::ZERO,
            particles.enclosures.0.iter().map(|it| it.walls),
        );
        let all = particles.bounds(&state).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        all.iter().for_each(|&bounds| views.values_mut().for_each(|view| view.add_box(bounds)));
    }
}

/// Copies a ring buffer into one of another size, so that the byte at `start` becomes the first.
fn unroll(encoder: &mut CommandEncoder, old: &Buffer, start: u64, new: &Buffer) {
    let kept = old.size().min(new.size());
    let ahead = kept.min(old.size().saturating_sub(start));
    for (from, to, size) in [(start, 0, ahead), (0, ahead, kept - ahead)].into_iter().filter(|it| it.2 > 0) {
        encoder.copy_buffer_to_buffer(old, from, new, to, size);
    }
}

fn update_particles(pool: Res<GpuPool>, cache: Res<PipelineCache>, mut context: RenderContext) {
    let (Some(buffers), Some(pipelines)) = (&pool.buffers, &pool.pipelines) else { return };
    if let Some((old, start)) = &pool.resized_from {
        unroll(context.command_encoder(), old, *start, &buffers.particles);
    }
    if pool.live > 0 {
        let workgroups = UVec3::new(pool.live.div_ceil(WORKGROUP_SIZE), 1, 1);
        pipelines.run(&mut context, &cache, [("update", &buffers.group, workgroups)]);
    }
}
