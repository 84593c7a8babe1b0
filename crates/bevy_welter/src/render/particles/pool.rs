//! The particles' buffers, and the pass that updates them.

use bevy::asset::load_embedded_asset;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue};
use bevy::render::{Extract, RenderApp, RenderStartup};

use super::{Job, Particles, flipbooks};
use crate::render::gpu::{
    DataTexture, add_simulation, buffer, compute_pass, compute_pipeline, uniform_buffer,
};
use crate::render::wind::WindBuffer;

const LABEL: &str = "welter_particle_update";
pub(super) const THREADS: u32 = 64;
/// The size of the WGSL struct `Particle`.
const PARTICLE_BYTES: u64 = 80;

pub(super) struct Buffers {
    pub job: Buffer,
    pub particles: Buffer,
    pub flipbooks: DataTexture,
    group: BindGroup,
}

#[derive(Resource)]
pub(super) struct Pool {
    pipeline: CachedComputePipelineId,
    pub buffers: Option<Buffers>,
    pub live: u32,
    pub layers: RenderLayers,
}

pub(super) fn bytes(capacity: u32) -> u64 {
    u64::from(capacity) * PARTICLE_BYTES
        + size_of::<Job>() as u64
        + DataTexture::painted_bytes(flipbooks::SIDE, flipbooks::LAYERS, 1)
}

pub(super) fn plugin(app: &mut App) {
    let start = |mut commands: Commands, assets: Res<AssetServer>, cache: Res<PipelineCache>| {
        let pipeline =
            compute_pipeline(&cache, layout(), &load_embedded_asset!(&*assets, "update.wgsl"), "update");
        commands.insert_resource(Pool { pipeline, buffers: None, live: 0, layers: default() });
    };
    let gpu = app.sub_app_mut(RenderApp);
    gpu.add_systems(RenderStartup, start).add_systems(ExtractSchedule, extract_job);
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
    (device, queue, cache): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
) {
    let size = u64::from(particles.capacity) * PARTICLE_BYTES;
    pool.buffers.take_if(|buffers| buffers.particles.size() != size);
    pool.live = particles.in_use();
    pool.layers.clone_from(&particles.layers);
    if size == 0 {
        return;
    }
    let buffers = pool.buffers.get_or_insert_with(|| {
        let (job, particles) =
            (uniform_buffer::<Job>(&device, LABEL), buffer(&device, LABEL, size, BufferUsages::STORAGE));
        let entries = BindGroupEntries::sequential((
            wind.get(&device).as_entire_binding(),
            job.as_entire_binding(),
            particles.as_entire_binding(),
        ));
        Buffers {
            group: device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout()), &entries),
            flipbooks: DataTexture::painted(
                (&device, &queue),
                "welter_flipbooks",
                flipbooks::SIDE,
                flipbooks::texels(),
            ),
            job,
            particles,
        }
    });
    if particles.in_use() > 0 {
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
