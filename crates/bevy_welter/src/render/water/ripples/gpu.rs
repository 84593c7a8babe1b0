//! The ripples' textures, and the compute pass that steps them.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::render_resource::TextureViewDimension::D2Array;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderContext;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::layout::{GpuSplat, JobHeader, MAX_SPLATS, MAX_WINDOWS};
use super::state::Ripples;
use super::window::Lattice;
use crate::render::gpu::{
    BindingKind, ComputeDesc, ComputePipelines, ExtractEffects, Gpu, GpuArray, GpuTexture, shader_constants,
};
use crate::render::kernel::AddEffect;

const STEP: ComputeDesc = ComputeDesc {
    label: "welter_ripples",
    effect: "ripples",
    shader: |assets| load_embedded_asset!(assets, "step.wgsl"),
    shader_defs: &[],
    bindings: &[
        BindingKind::Uniform,
        BindingKind::UnfilterableTexture(D2Array),
        BindingKind::StorageTexture(D2Array, TextureFormat::Rgba16Float),
    ],
    entry_points: &["first_half", "second_half", "extra_half", "resample"],
};
/// The side of a workgroup, which has a thread for each splat.
const TILE: u32 = MAX_SPLATS.isqrt() as u32;

/// This render-world resource holds the state of the ripples.
#[derive(Resource)]
#[cfg_attr(
    feature = "test-support",
    expect(missing_debug_implementations, reason = "only tests can name it")
)]
pub struct RippleGrids {
    /// On a device that cannot run them there are none, and the grids stay flat.
    pipelines: Option<ComputePipelines>,
    /// The grids exist only while water is drawn.
    grids: Option<Grids>,
}

struct Grids {
    lattice: Lattice,
    /// A step is two half steps, to the second texture and back, so the first always holds the result.
    textures: [GpuTexture; 2],
    job: GpuArray<GpuSplat, JobHeader>,
    groups: Option<[BindGroup; 2]>,
    /// The old state, and the bind group that resamples it. This is set only in a frame in which the lattice changes.
    resampled_from: Option<(GpuTexture, BindGroup)>,
    /// How many windows step in this frame, and how many steps they take.
    windows: u32,
    steps: u32,
}

impl FromWorld for RippleGrids {
    fn from_world(world: &mut World) -> Self {
        Self { pipelines: ComputePipelines::queue_in(&STEP, world), grids: None }
    }
}

impl RippleGrids {
    /// An `Rgba16Float` array with a layer per window, while water is drawn. A texel holds the height, its
    /// rate of change, the foam, and the height one step earlier.
    #[cfg(feature = "test-support")]
    pub fn texture(&self) -> Option<&Texture> {
        self.grids.as_ref().map(|grids| &*grids.textures[0].texture)
    }

    pub(in crate::render::water) fn view(&self) -> Option<&TextureView> {
        self.grids.as_ref().map(|grids| &grids.textures[0].view)
    }
}

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::ripple_constants", { MAX_SPLATS, MAX_WINDOWS, TILE });
    load_shader_library!(app, "step.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<RippleGrids>()
        .add_effect(ExtractSchedule, extract_job.in_set(ExtractEffects))
        .add_simulation(step_ripples);
}

impl Grids {
    fn new(gpu: &Gpu, pipelines: Option<&ComputePipelines>, lattice: Lattice) -> Self {
        let textures =
            [(); 2].map(|()| GpuTexture::storage_array(gpu, STEP.label, lattice.cells, lattice.windows));
        let job = GpuArray::with_header(gpu, STEP.label, BufferUsages::UNIFORM, MAX_WINDOWS * MAX_SPLATS);
        let groups = pipelines.map(|pipelines| {
            [0, 1].map(|from| {
                pipelines
                    .bind_group(gpu, &[job.binding(), textures[from].binding(), textures[1 - from].binding()])
            })
        });
        Self { lattice, textures, job, groups, resampled_from: None, windows: 0, steps: 0 }
    }

    fn has_work(&self) -> bool {
        self.windows > 0 || self.resampled_from.is_some()
    }

    fn dispatches(&self) -> impl Iterator<Item = (&'static str, &BindGroup, UVec3)> {
        let tiles = UVec2::splat(self.lattice.cells / TILE);
        let resample =
            self.resampled_from.as_ref().map(|(_, it)| ("resample", it, tiles.extend(self.lattice.windows)));
        let halves = ["first_half", "second_half"].into_iter().chain(std::iter::repeat("extra_half"));
        let halves = halves.zip(self.groups.iter().flatten().cycle()).take(2 * self.steps as usize);
        resample.into_iter().chain(halves.map(move |(half, group)| (half, group, tiles.extend(self.windows))))
    }
}

fn extract_job(ripples: Extract<Res<Ripples>>, mut state: ResMut<RippleGrids>, gpu: Gpu) {
    let RippleGrids { pipelines, grids } = &mut *state;
    let old = grids.take_if(|grids| Some(grids.lattice) != ripples.lattice);
    let Some(lattice) = ripples.lattice else { return };
    let grids = grids.get_or_insert_with(|| Grids::new(&gpu, pipelines.as_ref(), lattice));
    grids.resampled_from =
        old.zip(pipelines.as_ref()).map(|(Grids { textures: [old, _], .. }, pipelines)| {
            let group = pipelines
                .bind_group(&gpu, &[grids.job.binding(), old.binding(), grids.textures[0].binding()]);
            (old, group)
        });
    (grids.windows, grids.steps) = (ripples.job.windows, ripples.due);
    if grids.has_work() {
        grids.job.write_with_header(&gpu, &ripples.job.header, ripples.job.splats.iter().copied());
    }
}

fn step_ripples(state: Res<RippleGrids>, cache: Res<PipelineCache>, mut context: RenderContext) {
    if let Some(grids) = state.grids.as_ref().filter(|grids| grids.has_work())
        && let Some(pipelines) = &state.pipelines
    {
        pipelines.run(&mut context, &cache, grids.dispatches());
    }
}
