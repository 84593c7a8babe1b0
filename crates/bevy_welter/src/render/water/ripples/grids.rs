//! The ripples' textures, and the pass that steps them.

use bevy::asset::{embedded_asset, load_embedded_asset};
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderQueue};
use bevy::render::{Extract, RenderApp, RenderStartup};

use super::{Job, Lattice, Ripples, TILE};
use crate::render::gpu::{
    Counted, DataTexture, ExtractEffects, Gpu, add_simulation, compute_pass, compute_pipeline,
};
use crate::render::idle::AddEffect;

const LABEL: &str = "welter_ripples";

/// In the render world: the ripples' state.
#[derive(Resource, Default)]
#[doc(hidden)]
#[expect(missing_debug_implementations, reason = "it is there for the GPU tests")]
pub struct RippleGrids(Option<Grids>);

struct Grids {
    lattice: Lattice,
    /// A step is two half steps, there and back, so the first always holds the result.
    textures: [DataTexture; 2],
    job: Counted<Buffer>,
    groups: [BindGroup; 2],
    /// A step's first half with the scroll and the splats, its second half, and either half of a further step; and the
    /// resampling of another lattice's ripples.
    pipelines: [CachedComputePipelineId; 4],
    /// Those, in the frame of the change, and the group that reads them.
    former: Option<(DataTexture, BindGroup)>,
    /// This frame's windows and steps.
    due: (u32, u32),
}

impl RippleGrids {
    /// An `Rgba16Float` array with a layer per window, while water is drawn. A texel holds the height, its
    /// rate of change, the foam, and the height one step earlier.
    pub fn texture(&self) -> Option<&Texture> {
        self.0.as_ref().map(|grids| &*grids.textures[0].texture)
    }

    pub(in crate::render::water) fn view(&self) -> Option<&TextureView> {
        self.0.as_ref().map(|grids| &grids.textures[0].view)
    }
}

#[derive(Resource)]
struct Pipelines([CachedComputePipelineId; 4]);

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "step.wgsl");
    let start = |mut commands: Commands, assets: Res<AssetServer>, cache: Res<PipelineCache>| {
        let shader = load_embedded_asset!(&*assets, "step.wgsl");
        let pipelines = ["first", "second", "further", "resample"]
            .map(|entry| compute_pipeline(&cache, layout(), &shader, entry));
        commands.insert_resource(Pipelines(pipelines));
        commands.insert_resource(RippleGrids::default());
    };
    let gpu = app.sub_app_mut(RenderApp);
    gpu.init_resource::<RippleGrids>()
        .add_systems(RenderStartup, start)
        .add_effect(ExtractSchedule, extract_job.in_set(ExtractEffects));
    add_simulation(gpu, step_ripples);
}

fn layout() -> BindGroupLayoutDescriptor {
    let entries = (
        uniform_buffer_sized(false, None),
        texture_2d_array(TextureSampleType::Float { filterable: false }),
        texture_storage_2d_array(TextureFormat::Rgba16Float, StorageTextureAccess::WriteOnly),
    );
    BindGroupLayoutDescriptor::new(LABEL, &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries))
}

fn extract_job(
    ripples: Extract<Res<Ripples>>,
    (mut grids, pipelines): (ResMut<RippleGrids>, Res<Pipelines>),
    (device, queue, cache): (Gpu, Res<RenderQueue>, Res<PipelineCache>),
) {
    let former = grids.0.take_if(|grids| Some(grids.lattice) != ripples.lattice);
    let Some(lattice) = ripples.lattice else { return };
    let group = |job: &Buffer, from: &DataTexture, to: &DataTexture| {
        let entries = BindGroupEntries::sequential((job.as_entire_binding(), &from.view, &to.view));
        device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout()), &entries)
    };
    let grids = grids.0.get_or_insert_with(|| {
        let textures =
            [(); 2].map(|()| DataTexture::simulated(&device, LABEL, lattice.cells, lattice.windows));
        let job = device.uniform_buffer::<Job>(LABEL);
        let groups = [0, 1].map(|from| group(&job, &textures[from], &textures[1 - from]));
        Grids { lattice, textures, job, groups, pipelines: pipelines.0, former: None, due: (0, 0) }
    });
    grids.former = former.map(|Grids { textures: [state, _], .. }| {
        let group = group(&grids.job, &state, &grids.textures[0]);
        (state, group)
    });
    grids.due = (ripples.job.windows(), ripples.due);
    if !ripples.job.is_empty() || grids.former.is_some() {
        queue.write_buffer(&grids.job, 0, ripples.job.bytes());
    }
}

fn step_ripples(grids: Res<RippleGrids>, cache: Res<PipelineCache>, mut context: RenderContext) {
    let Some(grids) = grids.0.as_ref().filter(|grids| grids.due.0 > 0 || grids.former.is_some()) else {
        return;
    };
    let [Some(first), Some(second), Some(further), Some(resample)] =
        grids.pipelines.map(|id| cache.get_compute_pipeline(id))
    else {
        return;
    };
    let ((windows, steps), tiles) = (grids.due, grids.lattice.cells / TILE);
    let halves = [first, second].into_iter().chain(std::iter::repeat(further));
    compute_pass(&mut context, LABEL, |pass| {
        if let Some((_, group)) = &grids.former {
            pass.set_pipeline(resample);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(tiles, tiles, grids.lattice.windows);
        }
        for (pipeline, group) in halves.zip(grids.groups.iter().cycle()).take(2 * steps as usize) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(tiles, tiles, windows);
        }
    });
}
