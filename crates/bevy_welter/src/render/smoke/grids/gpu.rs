//! The grids' textures, and the compute pass that steps them.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::render_resource::TextureViewDimension::D3;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderDevice};
use bevy::render::{Extract, GpuResourceAppExt, MainWorld, RenderApp};
use bevy::shader::load_shader_library;

use super::super::billows::{BillowTexture, upload_billows};
use super::super::puffs::Puffs;
use super::grid::{Grid, GridUniform, MAX_PUFFS};
use super::placement::{MAX_GRIDS, SmokeGrids};
use crate::metering::AddMetered;
use crate::render::gpu::{
    Binding, BindingKind, ComputeDesc, ComputePipelines, DeviceSupport, ExtractEffects, Gpu, GpuTexture,
    GpuUniform, Tracked, shader_constants, tiling_sampler,
};
use crate::render::kernel::{AddEffect, SmokeBuffer, SmokeHeader, WindBuffer};
use crate::render::warm_up::WarmViews;

const STEP: ComputeDesc = ComputeDesc {
    label: "welter_smoke_grid",
    effect: "volumetric smoke",
    shader: |assets| load_embedded_asset!(assets, "step.wgsl"),
    shader_defs: &[],
    bindings: &[
        BindingKind::Uniform,
        BindingKind::Storage,
        BindingKind::Uniform,
        BindingKind::Storage,
        BindingKind::WritableStorage,
        BindingKind::Sampler,
        BindingKind::Texture(D3),
        BindingKind::Texture(D3),
        BindingKind::Texture(D3),
        BindingKind::Texture(D3),
        BindingKind::StorageTexture(D3, TextureFormat::Rgba16Float),
        BindingKind::StorageTexture(D3, TextureFormat::Rgba8Unorm),
    ],
    entry_points: &[
        "curl",
        "advect_air",
        "divergence",
        "relax_red",
        "relax_black",
        "project",
        "advect_smoke",
        "shadow",
    ],
};
/// The side of a workgroup.
const TILE: u32 = 4;
/// How many red-black Gauss-Seidel sweeps solve for the pressure in a step.
const SWEEPS: usize = 10;

/// The bind groups of a step, each named for the texture that it writes.
struct Groups {
    scratch: BindGroup,
    unprojected_air: BindGroup,
    air: BindGroup,
    smoke: BindGroup,
}

struct GpuGrid {
    /// The air after a step, and before the step's pressure solve.
    air: GpuTexture,
    #[cfg_attr(not(feature = "test-support"), expect(dead_code, reason = "only the bind groups use it"))]
    unprojected_air: GpuTexture,
    /// The lit smoke, and its colour.
    smoke: GpuTexture,
    tint: GpuTexture,
    uniform: GpuUniform<GridUniform>,
    puffs: SmokeBuffer,
    obstacles: Tracked<Buffer>,
    /// Only the bind groups use these. The texture holds the curl and later the unlit smoke, and the buffer holds
    /// each cell's pressure and divergence.
    _scratch: (GpuTexture, Tracked<Buffer>),
    groups: Groups,
    /// The grid's corner and its obstacles' round when the obstacles were last uploaded.
    uploaded: (Vec3, u32),
    is_due: bool,
}

/// This render-world resource holds the state of the smoke grids.
#[derive(Resource, Default)]
#[cfg_attr(
    feature = "test-support",
    expect(missing_debug_implementations, reason = "only tests can name it")
)]
pub struct SmokeGridTextures {
    grids: [Option<GpuGrid>; MAX_GRIDS],
    /// The compute pipelines are queued by the warm-up, or else once there is smoke at a tier that has grids.
    /// There are none until they are asked for, or on a device that cannot run them.
    pipelines: Option<ComputePipelines>,
    is_asked: bool,
}

impl SmokeGridTextures {
    /// One grid's air before and after the pressure solve of its last step, and its smoke, all `Rgba16Float`.
    ///
    /// The air holds the velocities through each cell's low faces, and the heat. The smoke holds the simulated
    /// density, the rules' density, and the shares of the sun's and the sky's light.
    #[cfg(feature = "test-support")]
    pub fn textures(&self, slot: usize) -> Option<[&Texture; 3]> {
        let grid = self.grids.get(slot)?.as_ref()?;
        Some([&grid.unprojected_air, &grid.air, &grid.smoke].map(|it| &*it.texture))
    }

    /// What the ray march binds of one grid: its uniform, its smoke and its tint.
    pub(in crate::render::smoke) fn bindings(&self, slot: usize) -> Option<[Binding<'_>; 3]> {
        let grid = self.grids[slot].as_ref()?;
        Some([grid.uniform.binding(), grid.smoke.binding(), grid.tint.binding()])
    }

    /// Whether the simulation's pipelines have been queued.
    pub(in crate::render::smoke) fn are_queued(&self) -> bool {
        self.pipelines.is_some()
    }
}

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::smoke_grid_constants", { MAX_PUFFS, TILE });
    load_shader_library!(app, "grid.wgsl");
    load_shader_library!(app, "step.wgsl");
    let extract = (extract_grids, report_readiness).chain().after(upload_billows);
    let queue = queue_pipelines.run_if(|textures: Res<SmokeGridTextures>| !textures.is_asked);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<SmokeGridTextures>()
        .add_metered(ExtractSchedule, queue.before(extract_grids).in_set(ExtractEffects))
        .add_effect(ExtractSchedule, extract.in_set(ExtractEffects))
        .add_simulation(step_grids);
}

impl GpuGrid {
    fn new(gpu: &Gpu, pipelines: &ComputePipelines, side: u32, wind: Binding, billows: Binding) -> Self {
        let (label, count, sampler) = (STEP.label, u64::from(side.pow(3)), tiling_sampler(gpu));
        let [air, unprojected_air, smoke, scratch] =
            [(); 4].map(|()| GpuTexture::volume(gpu, label, side, TextureFormat::Rgba16Float));
        let tint = GpuTexture::volume(gpu, label, side, TextureFormat::Rgba8Unorm);
        let (uniform, puffs) = (GpuUniform::new(gpu, label), SmokeBuffer::new(gpu, label, MAX_PUFFS));
        let obstacles = gpu.buffer(label, count / 8, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let cells = gpu.buffer(label, count * Vec2::SHADER_SIZE.get(), BufferUsages::STORAGE);
        // A group cannot read the texture that it writes, so a binding that a stage does not use gets any other.
        let group = |[air, smoke, curls]: [&GpuTexture; 3], result: &GpuTexture| {
            let bindings = [
                wind,
                puffs.binding(),
                uniform.binding(),
                Binding::Buffer(&obstacles),
                Binding::Buffer(&cells),
                Binding::Sampler(&sampler),
                billows,
                air.binding(),
                smoke.binding(),
                curls.binding(),
                result.binding(),
                tint.binding(),
            ];
            pipelines.bind_group(gpu, &bindings)
        };
        let groups = Groups {
            scratch: group([&air, &smoke, &smoke], &scratch),
            unprojected_air: group([&air, &smoke, &scratch], &unprojected_air),
            air: group([&unprojected_air, &smoke, &scratch], &air),
            smoke: group([&air, &scratch, &scratch], &smoke),
        };
        let (_scratch, uploaded) = ((scratch, cells), default());
        Self {
            air,
            unprojected_air,
            smoke,
            tint,
            uniform,
            puffs,
            obstacles,
            _scratch,
            groups,
            uploaded,
            is_due: false,
        }
    }

    fn side(&self) -> u32 {
        self.air.size().x
    }

    fn upload(&mut self, gpu: &Gpu, grid: &Grid, header: SmokeHeader) {
        self.is_due = grid.is_due;
        if grid.is_placed {
            self.uniform.write(gpu, &grid.uniform);
        }
        if grid.is_due {
            self.puffs.write(gpu, header, grid.puffs.iter().copied());
            let (now, is_first_step) =
                ((grid.uniform.corner, grid.obstacles.rounds), grid.uniform.seconds == 0.0);
            if std::mem::replace(&mut self.uploaded, now) != now || is_first_step {
                gpu.queue.write_buffer(&self.obstacles, 0, bytemuck::cast_slice(&grid.obstacles.bits));
            }
        }
    }

    /// The dispatches of one step. A red or a black sweep covers every other cell along X.
    fn dispatches(&self) -> impl Iterator<Item = (&'static str, &BindGroup, UVec3)> {
        let Groups { scratch, unprojected_air, air, smoke } = &self.groups;
        let all = UVec3::splat(self.side() / TILE);
        let half = all.with_x(all.x / 2);
        [("curl", scratch, all), ("advect_air", unprojected_air, all), ("divergence", air, all)]
            .into_iter()
            .chain((0..SWEEPS).flat_map(move |_| [("relax_red", air, half), ("relax_black", air, half)]))
            .chain([("project", air, all), ("advect_smoke", scratch, all), ("shadow", smoke, all)])
    }
}

fn queue_pipelines(
    (grids, warm_up): (Extract<Res<SmokeGrids>>, Option<Res<WarmViews>>),
    (cache, assets): (Res<PipelineCache>, Res<AssetServer>),
    (device, support): (Res<RenderDevice>, Res<DeviceSupport>),
    mut textures: ResMut<SmokeGridTextures>,
) {
    if grids.allocated > 0 || warm_up.is_some() {
        textures.pipelines = ComputePipelines::queue(&STEP, (&cache, &assets), (&device, &support));
        textures.is_asked = true;
    }
}

fn extract_grids(
    (grids, puffs): (Extract<Res<SmokeGrids>>, Extract<Res<Puffs>>),
    (mut textures, mut wind, billows): (ResMut<SmokeGridTextures>, ResMut<WindBuffer>, Res<BillowTexture>),
    gpu: Gpu,
) {
    let SmokeGridTextures { grids: on_gpu, pipelines, .. } = &mut *textures;
    for (slot, (on_gpu, grid)) in on_gpu.iter_mut().zip(&grids.grids).enumerate() {
        on_gpu.take_if(|it| slot >= grids.allocated || it.side() != grids.side);
        if let (true, Some(billows), Some(pipelines)) = (slot < grids.allocated, &billows.0, &pipelines) {
            let create = || GpuGrid::new(&gpu, pipelines, grids.side, wind.binding(&gpu), billows.binding());
            on_gpu.get_or_insert_with(create).upload(&gpu, grid, puffs.header);
            wind.is_read |= grid.is_due;
        }
    }
}

fn report_readiness(
    mut main: ResMut<MainWorld>,
    textures: Res<SmokeGridTextures>,
    cache: Res<PipelineCache>,
) {
    if let Some(mut grids) = main.get_resource_mut::<SmokeGrids>() {
        grids.is_ready = textures.pipelines.as_ref().is_some_and(|pipelines| pipelines.are_ready(&cache));
    }
}

fn step_grids(textures: Res<SmokeGridTextures>, cache: Res<PipelineCache>, mut context: RenderContext) {
    let Some(pipelines) = &textures.pipelines else { return };
    for grid in textures.grids.iter().flatten().filter(|grid| grid.is_due) {
        pipelines.run(&mut context, &cache, grid.dispatches());
    }
}
