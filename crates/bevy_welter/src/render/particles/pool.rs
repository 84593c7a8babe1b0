//! The particles' buffers, and the pass that updates them.

use bevy::asset::load_embedded_asset;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderQueue};
use bevy::render::{Extract, RenderApp, RenderStartup};

use super::{Job, Particles, flipbooks};
use crate::render::gpu::{
    Counted, DataTexture, ExtractEffects, Gpu, add_simulation, compute_pass, compute_pipeline,
};
use crate::render::idle::AddEffect;
use crate::render::wind::WindBuffer;

const LABEL: &str = "welter_particle_update";
const MEMORY: &str = "welter_particles";
pub(super) const THREADS: u32 = 64;
/// The size of the WGSL struct `Particle`.
const PARTICLE_BYTES: u64 = 80;

pub(super) struct Buffers {
    pub job: Counted<Buffer>,
    pub particles: Counted<Buffer>,
    pub flipbooks: DataTexture,
    group: BindGroup,
}

#[derive(Resource)]
pub(super) struct Pool {
    pipeline: CachedComputePipelineId,
    pub buffers: Option<Buffers>,
    /// In the frame in which the capacity changes: the old slots, and the byte at which the oldest particle lies in them.
    former: Option<(Counted<Buffer>, u64)>,
    /// How many slots are updated in this frame.
    pub live: u32,
    pub is_in_view: bool,
    pub is_mixed: bool,
    pub layers: RenderLayers,
}

pub(super) fn plugin(app: &mut App) {
    let start = |mut commands: Commands, assets: Res<AssetServer>, cache: Res<PipelineCache>| {
        let pipeline =
            compute_pipeline(&cache, layout(), &load_embedded_asset!(&*assets, "update.wgsl"), "update");
        commands.insert_resource(Pool {
            pipeline,
            buffers: None,
            former: None,
            live: 0,
            is_in_view: false,
            is_mixed: false,
            layers: default(),
        });
    };
    let gpu = app.sub_app_mut(RenderApp);
    gpu.add_systems(RenderStartup, start).add_effect(ExtractSchedule, extract_job.in_set(ExtractEffects));
    add_simulation(gpu, update_particles);
}

fn layout() -> BindGroupLayoutDescriptor {
    let entries = (
        uniform_buffer_sized(false, None),
        uniform_buffer_sized(false, None),
        storage_buffer_sized(false, None),
    );
    BindGroupLayoutDescriptor::new(LABEL, &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries))
}

fn extract_job(
    particles: Extract<Res<Particles>>,
    (mut pool, mut wind): (ResMut<Pool>, ResMut<WindBuffer>),
    (device, queue, cache): (Gpu, Res<RenderQueue>, Res<PipelineCache>),
) {
    let size = u64::from(particles.capacity) * PARTICLE_BYTES;
    let former = pool.buffers.take_if(|buffers| buffers.particles.size() != size);
    pool.former = former.map(|former| (former.particles, u64::from(particles.moved_from) * PARTICLE_BYTES));
    (pool.live, pool.is_in_view) =
        (particles.in_use() * u32::from(particles.is_running), particles.is_in_view);
    pool.is_mixed = particles.seconds <= particles.mixed_until;
    pool.layers.clone_from(&particles.layers);
    if size == 0 {
        return;
    }
    let buffers = pool.buffers.get_or_insert_with(|| {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let (job, particles) = (device.uniform_buffer::<Job>(MEMORY), device.buffer(MEMORY, size, usage));
        let entries = BindGroupEntries::sequential((
            wind.get(&device).as_entire_binding(),
            job.as_entire_binding(),
            particles.as_entire_binding(),
        ));
        Buffers {
            group: device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout()), &entries),
            flipbooks: DataTexture::painted(&device, &queue, MEMORY, &flipbooks::PAINTING),
            job,
            particles,
        }
    });
    if particles.in_use() > 0 && particles.is_running {
        wind.is_read = true;
        let unused = size_of_val(&particles.job.bursts[particles.job.burst_count as usize..]);
        queue.write_buffer(
            &buffers.job,
            0,
            &bytemuck::bytes_of(&*particles.job)[..size_of::<Job>() - unused],
        );
    }
}

fn update_particles(pool: Res<Pool>, cache: Res<PipelineCache>, mut context: RenderContext) {
    if let (Some((former, start)), Some(Buffers { particles, .. })) = (&pool.former, &pool.buffers) {
        let kept = former.size().min(particles.size());
        let (ahead, encoder) = (kept.min(former.size().saturating_sub(*start)), context.command_encoder());
        for (from, to, size) in
            [(*start, 0, ahead), (0, ahead, kept - ahead)].into_iter().filter(|it| it.2 > 0)
        {
            encoder.copy_buffer_to_buffer(former, from, particles, to, size);
        }
    }
    let (1.., Some(buffers), Some(pipeline)) =
        (pool.live, &pool.buffers, cache.get_compute_pipeline(pool.pipeline))
    else {
        return;
    };
    compute_pass(&mut context, LABEL, |pass| {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &buffers.group, &[]);
        pass.dispatch_workgroups(pool.live.div_ceil(THREADS), 1, 1);
    });
}
