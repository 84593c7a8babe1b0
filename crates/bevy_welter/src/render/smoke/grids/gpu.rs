//! The grids' textures, and the pass that steps them.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderQueue};
use bevy::render::{Extract, GpuResourceAppExt, MainWorld, RenderApp};
use bevy::shader::load_shader_library;

use super::{Job, MAX_GRIDS, MAX_PUFFS, SmokeGrids};
use crate::metering::AddMetered;
use crate::render::cover::Cover;
use crate::render::gpu::{
    Bound, Counted, DataTexture, ExtractEffects, Gpu, add_shader_library, add_simulation, compute_pass,
    compute_pipeline, constants, tiling_sampler,
};
use crate::render::idle::AddEffect;
use crate::render::smoke::puffs::Puffs;
use crate::render::smoke::views::{Views, extract_views};
use crate::render::wind::WindBuffer;

const LABEL: &str = "welter_smoke_grid";
/// The side of a workgroup.
const TILE: u32 = 4;
/// Red and black sweeps of the pressure in a step.
const SWEEPS: usize = 10;

/// Which textures a stage binds: the air that it reads, the smoke and the curls that it reads, and what it writes.
/// 0 is the air after a step and 1 before its pressure; 2 is the lit smoke, and 3 the curls and then the unlit smoke.
const GROUPS: [[usize; 4]; 4] = [[0, 2, 2, 3], [0, 2, 3, 1], [1, 2, 3, 0], [0, 3, 3, 2]];
/// Each entry point and its group. The sweeps are the fourth and the fifth.
const STAGES: [(&str, usize); 8] = [
    ("curl", 0),
    ("push", 1),
    ("diverge", 2),
    ("red", 2),
    ("black", 2),
    ("project", 2),
    ("carry", 0),
    ("shadow", 3),
];

struct GpuGrid {
    textures: [DataTexture; 4],
    tint: DataTexture,
    job: Counted<Buffer>,
    cover: Cover,
    obstacles: Counted<Buffer>,
    /// The pressure and the divergence, which only the groups bind.
    _cells: Counted<Buffer>,
    groups: [BindGroup; GROUPS.len()],
    /// Where it lay, and after how many rounds its obstacles were written.
    written: (Vec3, u32),
    is_due: bool,
}

/// In the render world: the smoke grids' state.
#[derive(Resource, Default)]
#[doc(hidden)]
#[expect(missing_debug_implementations, reason = "it is there for the GPU tests")]
pub struct SmokeGridTextures {
    grids: [Option<GpuGrid>; MAX_GRIDS],
    /// Queued by the warm-up, or once a tier with grids has smoke.
    pipelines: Option<[CachedComputePipelineId; STAGES.len()]>,
}

impl SmokeGridTextures {
    /// One grid's air before and after the pressure solve of its last step, and its smoke, all `Rgba16Float`.
    ///
    /// The air holds the velocities through each cell's low faces, and the heat. The smoke holds the simulated
    /// density, the rules' density, and the shares of the sun's and the sky's light.
    pub fn textures(&self, slot: usize) -> Option<[&Texture; 3]> {
        let grid = self.grids.get(slot)?.as_ref()?;
        Some([1, 0, 2].map(|index| &*grid.textures[index].texture))
    }

    pub(in crate::render::smoke) fn bound(&self, slot: usize) -> Option<[Bound<'_>; 3]> {
        let grid = self.grids[slot].as_ref()?;
        Some([Bound::Buffer(&grid.job), Bound::Image(&grid.textures[2].view), Bound::Image(&grid.tint.view)])
    }

    pub(in crate::render::smoke) fn are_allowed(&self) -> bool {
        self.pipelines.is_some()
    }
}

pub(in crate::render::smoke) fn plugin(app: &mut App) {
    let shared = constants(&[("MAX_PUFFS", MAX_PUFFS), ("TILE", TILE as usize)], &[]);
    add_shader_library(app, "welter::smoke_grid_constants", &shared);
    load_shader_library!(app, "grid.wgsl");
    load_shader_library!(app, "step.wgsl");
    let gpu = app.sub_app_mut(RenderApp);
    gpu.init_gpu_resource::<SmokeGridTextures>().add_effect(
        ExtractSchedule,
        (extract_grids, report_readiness).chain().after(extract_views).in_set(ExtractEffects),
    );
    let is_due = |gpu: Res<SmokeGridTextures>| gpu.pipelines.is_none();
    gpu.add_metered(
        ExtractSchedule,
        queue_pipelines.run_if(is_due).before(extract_grids).in_set(ExtractEffects),
    );
    add_simulation(gpu, step_grids);
}

fn layout() -> BindGroupLayoutDescriptor {
    let (volume, writes) =
        (texture_3d(TextureSampleType::Float { filterable: true }), StorageTextureAccess::WriteOnly);
    let entries = (
        uniform_buffer_sized(false, None),
        storage_buffer_read_only_sized(false, None),
        uniform_buffer_sized(false, None),
        storage_buffer_read_only_sized(false, None),
        storage_buffer_sized(false, None),
        sampler(SamplerBindingType::Filtering),
        volume,
        volume,
        volume,
        volume,
        texture_storage_3d(TextureFormat::Rgba16Float, writes),
        texture_storage_3d(TextureFormat::Rgba8Unorm, writes),
    );
    BindGroupLayoutDescriptor::new(LABEL, &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries))
}

impl GpuGrid {
    fn new(device: &Gpu, cache: &PipelineCache, side: u32, wind: &Buffer, billows: &DataTexture) -> Self {
        let (count, sampler) = (u64::from(side.pow(3)), tiling_sampler(device));
        let textures = [(); 4].map(|()| DataTexture::volume(device, LABEL, side, TextureFormat::Rgba16Float));
        let tint = DataTexture::volume(device, LABEL, side, TextureFormat::Rgba8Unorm);
        let (job, cover) = (device.uniform_buffer::<Job>(LABEL), Cover::new(device, LABEL, MAX_PUFFS));
        let obstacles = device.buffer(LABEL, count / 8, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let cells = device.buffer(LABEL, 8 * count, BufferUsages::STORAGE);
        let groups = GROUPS.map(|group| {
            let [air, smoke, curls, result] = group.map(|index| &textures[index].view);
            let entries = BindGroupEntries::sequential((
                wind.as_entire_binding(),
                cover.0.as_entire_binding(),
                job.as_entire_binding(),
                obstacles.as_entire_binding(),
                cells.as_entire_binding(),
                &sampler,
                &billows.view,
                air,
                smoke,
                curls,
                result,
                &tint.view,
            ));
            device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout()), &entries)
        });
        Self {
            textures,
            tint,
            job,
            cover,
            obstacles,
            _cells: cells,
            groups,
            written: default(),
            is_due: false,
        }
    }
}

fn queue_pipelines(
    (grids, warm): (Extract<Res<SmokeGrids>>, Option<Res<crate::render::warm_up::WarmViews>>),
    (cache, assets): (Res<PipelineCache>, Res<AssetServer>),
    mut gpu: ResMut<SmokeGridTextures>,
) {
    if grids.made > 0 || warm.is_some() {
        let shader = load_embedded_asset!(&*assets, "step.wgsl");
        gpu.pipelines = Some(STAGES.map(|(entry, _)| compute_pipeline(&cache, layout(), &shader, entry)));
    }
}

fn extract_grids(
    (grids, puffs): (Extract<Res<SmokeGrids>>, Extract<Res<Puffs>>),
    (mut gpu, mut wind, views): (ResMut<SmokeGridTextures>, ResMut<WindBuffer>, Res<Views>),
    (device, queue): (Gpu, Res<RenderQueue>),
    cache: Res<PipelineCache>,
) {
    for (slot, (gpu, grid)) in gpu.grids.iter_mut().zip(&grids.grids).enumerate() {
        gpu.take_if(|gpu| slot >= grids.made || gpu.tint.size().x != grids.side);
        let (true, Some(billows)) = (slot < grids.made, &views.billows) else { continue };
        let gpu =
            gpu.get_or_insert_with(|| GpuGrid::new(&device, &cache, grids.side, wind.get(&device), billows));
        gpu.is_due = grid.is_due;
        if grid.source.is_some() {
            queue.write_buffer(&gpu.job, 0, bytemuck::bytes_of(&grid.job));
        }
        if grid.is_due {
            wind.is_read = true;
            gpu.cover.write(&queue, &puffs.header, &grid.puffs);
            let now = (grid.job.corner, grid.obstacles.rounds);
            if std::mem::replace(&mut gpu.written, now) != now || grid.job.seconds == 0.0 {
                queue.write_buffer(&gpu.obstacles, 0, bytemuck::cast_slice(&grid.obstacles.bits));
            }
        }
    }
}

fn report_readiness(mut main: ResMut<MainWorld>, gpu: Res<SmokeGridTextures>, cache: Res<PipelineCache>) {
    let is_compiled =
        gpu.pipelines.is_some_and(|all| all.iter().all(|&id| cache.get_compute_pipeline(id).is_some()));
    if let Some(mut grids) = main.get_resource_mut::<SmokeGrids>() {
        grids.is_ready = is_compiled;
    }
}

fn step_grids(gpu: Res<SmokeGridTextures>, cache: Res<PipelineCache>, mut context: RenderContext) {
    let Some(pipelines) = gpu.pipelines else { return };
    for grid in gpu.grids.iter().flatten().filter(|grid| grid.is_due) {
        let tiles = grid.tint.size().x / TILE;
        compute_pass(&mut context, LABEL, |pass| {
            for stage in (0..3).chain([3, 4].into_iter().cycle().take(2 * SWEEPS)).chain(5..STAGES.len()) {
                let Some(pipeline) = cache.get_compute_pipeline(pipelines[stage]) else { return };
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &grid.groups[STAGES[stage].1], &[]);
                pass.dispatch_workgroups(
                    if matches!(stage, 3 | 4) { tiles / 2 } else { tiles },
                    tiles,
                    tiles,
                );
            }
        });
    }
}
