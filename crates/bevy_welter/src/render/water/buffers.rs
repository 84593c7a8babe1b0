//! What waters hold on the GPU: made once, and written in place every frame.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, RenderApp, RenderStartup};
use welter::DepthMap;

use super::exclusion::Exclusions;
use super::ripples::{self, RippleGrids, Ripples};
use super::surfaces::DrawnWater;
use super::uniform::{Drift, WaterUniform};
use super::veil::Dives;
use super::{WaterLook, detail};
use crate::game::WelterId;
use crate::render::gpu::{Counted, DataTexture, ExtractEffects, Gpu, tiling_sampler};
use crate::render::idle::AddEffect;
use crate::render::{BloodLook, budget::Quality, frame::Frame};

/// The WGSL struct `Around`: what is the same for every water.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Around {
    windows: [[f32; 4]; ripples::MAX_WINDOWS],
    exclusions: Exclusions,
}

struct Shared {
    around: Counted<Buffer>,
    detail: DataTexture,
    sampler: Sampler,
}

pub(super) struct GpuWater {
    uniform: Counted<Buffer>,
    map: (Option<DepthMap>, DataTexture),
    drift: Drift,
    /// For the motion vectors, with the grid that it was made for.
    pub group: Option<(TextureViewId, BindGroup)>,
}

#[derive(Resource, Default)]
pub struct WaterBuffers {
    shared: Option<Shared>,
    /// By main-world entity.
    pub(super) waters: EntityHashMap<GpuWater>,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<WaterBuffers>()
        // This runs again with a new device, to which the old buffers are no use.
        .add_systems(RenderStartup, |mut buffers: ResMut<WaterBuffers>| *buffers = default())
        .add_effect(ExtractSchedule, extract_waters.in_set(ExtractEffects));
}

pub(super) fn layout_entries() -> Vec<BindGroupLayoutEntry> {
    let (data, smooth) =
        (TextureSampleType::Float { filterable: false }, TextureSampleType::Float { filterable: true });
    let entries = (
        uniform_buffer_sized(false, None),
        uniform_buffer_sized(false, None),
        texture_2d(data),
        texture_2d_array(smooth),
        sampler(SamplerBindingType::Filtering),
        texture_2d_array(smooth),
    );
    BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, entries).to_vec()
}

impl WaterBuffers {
    /// In the order of [`layout_entries`].
    pub(super) fn bindings(
        &self,
        water: Entity,
        grids: &RippleGrids,
    ) -> Option<Vec<(u32, OwnedBindingResource)>> {
        use TextureViewDimension::{D2, D2Array};
        let (shared, water) = (self.shared.as_ref()?, self.waters.get(&water)?);
        let resources = [
            OwnedBindingResource::Buffer(water.uniform.clone()),
            OwnedBindingResource::Buffer(shared.around.clone()),
            OwnedBindingResource::TextureView(D2, water.map.1.view.clone()),
            OwnedBindingResource::TextureView(D2Array, shared.detail.view.clone()),
            OwnedBindingResource::Sampler(SamplerBindingType::Filtering, shared.sampler.clone()),
            OwnedBindingResource::TextureView(D2Array, grids.view()?.clone()),
        ];
        Some((0..).zip(resources).collect())
    }
}

fn extract_waters(
    frame: Extract<Frame>,
    waters: Extract<Query<(Entity, &WelterId, Option<&WaterLook>, &Dives, &DrawnWater)>>,
    (quality, ripples, exclusions): (Extract<Res<Quality>>, Extract<Res<Ripples>>, Extract<Res<Exclusions>>),
    (blood, mut buffers): (Extract<Option<Res<BloodLook>>>, ResMut<WaterBuffers>),
    (device, queue): (Gpu, Res<RenderQueue>),
) {
    buffers.waters.retain(|&entity, _| waters.contains(entity));
    if waters.is_empty() {
        buffers.shared = None;
        return;
    }
    let shared = buffers.shared.get_or_insert_with(|| Shared {
        around: device.uniform_buffer::<Around>("welter_water"),
        detail: DataTexture::painted(&device, &queue, "welter_water", &detail::PAINTING),
        sampler: tiling_sampler(&device),
    });
    let (env, lead) = (&frame.state, frame.lead_seconds());
    let around = Around { windows: ripples.shown(env.origin()), exclusions: **exclusions };
    queue.write_buffer(&shared.around, 0, bytemuck::bytes_of(&around));

    for (entity, id, look, dives, drawn) in &waters {
        let (Ok(water), Ok(surface)) = (env.waters().get(id.0), env.waters().surface_after(id.0, lead))
        else {
            continue;
        };
        let upload = || {
            let (nodes, depths) =
                drawn.map.as_ref().map_or((UVec2::ONE, &[0.0][..]), |map| (map.nodes(), map.felt_depths()));
            let texture = DataTexture::new(&device, "welter_depth_map", nodes, TextureFormat::R32Float);
            texture.write(&queue, bytemuck::cast_slice(depths));
            (drawn.map.clone(), texture)
        };
        let gpu = buffers.waters.entry(entity).or_insert_with(|| GpuWater {
            uniform: device.uniform_buffer::<WaterUniform>("welter_water"),
            map: upload(),
            drift: default(),
            group: None,
        });
        if gpu.map.0 != drawn.map {
            (gpu.map, gpu.group) = (upload(), None);
        }
        let passed = gpu.drift.advance(&surface, drawn.pace, quality.tier);
        let Ok(earlier) = env.waters().surface_after(id.0, lead - passed) else { continue };
        let look = look.filter(|look| look.check().is_ok()).unwrap_or(&WaterLook::OCEAN);
        let mut uniform = WaterUniform::new(
            water,
            [&surface, &earlier],
            (look, dives),
            (&gpu.drift, env.origin()),
            quality.tier,
        );
        if let Some(blood) = blood.as_ref().filter(|blood| blood.enabled) {
            uniform.add_blood(
                env.blood().plumes().iter().filter(|it| it.water == id.0),
                blood.numbers().0,
                lead,
            );
        }
        queue.write_buffer(&gpu.uniform, 0, bytemuck::bytes_of(&uniform));
    }
}
