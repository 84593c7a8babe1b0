//! The ripples' textures, and the pass that steps them.

use bevy::asset::{embedded_asset, load_embedded_asset};
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue};
use bevy::render::{Extract, RenderApp, RenderStartup};
use welter::Tier;

use super::{Job, Ripples, TILE};
use crate::render::gpu::{DataTexture, add_simulation, compute_pass, compute_pipeline, uniform_buffer};

const LABEL: &str = "welter_ripples";

/// In the render world: the ripples' state.
#[derive(Resource, Default)]
pub struct RippleGrids(Option<Grids>);

struct Grids {
    tier: Tier,
    /// A step is two half steps, there and back, so the first always holds the result.
    textures: [DataTexture; 2],
    job: Buffer,
    groups: [BindGroup; 2],
    /// A step's first half with the scroll and the splats, its second half, and either half of a further step.
    pipelines: [CachedComputePipelineId; 3],
    /// This frame's windows and steps.
    due: (u32, u32),
}

impl RippleGrids {
    /// An `Rgba16Float` array with a layer per window, while water is drawn. A texel holds the height, its
    /// rate of change, the foam, and the height one step earlier.
    pub fn texture(&self) -> Option<&Texture> {
        self.0.as_ref().map(|grids| &grids.textures[0].texture)
    }

    pub(in crate::render::water) fn view(&self) -> Option<&TextureView> {
        self.0.as_ref().map(|grids| &grids.textures[0].view)
    }
}

pub(super) fn bytes(tier: Tier) -> u64 {
    let limits = tier.limits();
    u64::from(2 * 8 * limits.ripple_grid.pow(2) * limits.simulations) + size_of::<Job>() as u64
}

#[derive(Resource)]
struct Pipelines([CachedComputePipelineId; 3]);

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "step.wgsl");
    let start = |mut commands: Commands, assets: Res<AssetServer>, cache: Res<PipelineCache>| {
        let shader = load_embedded_asset!(&*assets, "step.wgsl");
        let pipelines =
            ["first", "second", "further"].map(|entry| compute_pipeline(&cache, layout(), &shader, entry));
        commands.insert_resource(Pipelines(pipelines));
        commands.insert_resource(RippleGrids::default());
    };
    let gpu = app.sub_app_mut(RenderApp);
    gpu.init_resource::<RippleGrids>()
        .add_systems(RenderStartup, start)
        .add_systems(ExtractSchedule, extract_job);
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
    (device, queue, cache): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
) {
    grids.0.take_if(|grids| Some(grids.tier) != ripples.tier);
    let Some(tier) = ripples.tier else { return };
    let grids = grids.0.get_or_insert_with(|| {
        let limits = tier.limits();
        let textures =
            [(); 2].map(|()| DataTexture::simulated(&device, LABEL, limits.ripple_grid, limits.simulations));
        let job = uniform_buffer::<Job>(&device, LABEL);
        let groups = [0, 1].map(|from| {
            let entries = BindGroupEntries::sequential((
                job.as_entire_binding(),
                &textures[from].view,
                &textures[1 - from].view,
            ));
            device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout()), &entries)
        });
        Grids { tier, textures, job, groups, pipelines: pipelines.0, due: (0, 0) }
    });
    grids.due = (ripples.job.windows(), ripples.due);
    if !ripples.job.is_empty() {
        queue.write_buffer(&grids.job, 0, ripples.job.bytes());
    }
}

fn step_ripples(grids: Res<RippleGrids>, cache: Res<PipelineCache>, mut context: RenderContext) {
    let Some(grids) = grids.0.as_ref().filter(|grids| grids.due.0 > 0) else { return };
    let [Some(first), Some(second), Some(further)] = grids.pipelines.map(|id| cache.get_compute_pipeline(id))
    else {
        return;
    };
    let ((windows, steps), tiles) = (grids.due, grids.tier.limits().ripple_grid / TILE);
    let halves = [first, second].into_iter().chain(std::iter::repeat(further));
    compute_pass(&mut context, LABEL, |pass| {
        for (pipeline, group) in halves.zip(grids.groups.iter().cycle()).take(2 * steps as usize) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(tiles, tiles, windows);
        }
    });
}
