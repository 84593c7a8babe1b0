//! What waters hold on the GPU, which is created once and written in place every frame.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::TextureViewDimension::{D2, D2Array};
use bevy::render::render_resource::*;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use welter::{Blood, BloodPlume, DepthMap};

use super::detail;
use super::drawn::{DrawnWater, SubmergedCameras};
use super::exclusion::Exclusions;
use super::look::WaterLook;
use super::ripples::{GpuWindow, MAX_WINDOWS, RippleGrids, Ripples};
use super::sky_cover::SkyCover;
use super::uniform::{WaterHistory, WaterUniform};
use super::wakes::{DrawnWakes, WakeUniform};
use crate::render::budget::Quality;
use crate::render::gpu::{self, BindingKind, ExtractEffects, Gpu, GpuTexture, GpuUniform, tiling_sampler};
use crate::render::kernel::{AddEffect, BloodTint, CameraViews, Frame, rain_heaviness};

/// The waters' memory is counted under this name.
const MEMORY: &str = "welter_water";

/// The WGSL struct `Globals`: what is the same for every water.
#[derive(ShaderType)]
struct GlobalsUniform {
    windows: [GpuWindow; MAX_WINDOWS],
    exclusions: Exclusions,
}

/// What all waters share.
struct Shared {
    globals: GpuUniform<GlobalsUniform>,
    detail: GpuTexture,
    sampler: Sampler,
}

pub(super) struct GpuWater {
    uniform: GpuUniform<WaterUniform>,
    /// The wakes are apart, since some devices bind no more than 16 KiB at once.
    wakes: GpuUniform<WakeUniform>,
    /// The depth map that the texture holds.
    map: Option<DepthMap>,
    map_texture: GpuTexture,
    history: WaterHistory,
    /// The bind group of the motion vectors' pass, with the ripple texture that it was made for.
    pub motion_group: Option<(TextureViewId, BindGroup)>,
}

#[derive(Resource, Default)]
pub struct WaterBuffers {
    shared: Option<Shared>,
    /// The waters by main-world entity.
    pub(super) waters: EntityHashMap<GpuWater>,
}

pub fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<WaterBuffers>()
        .add_effect(ExtractSchedule, (extract_globals, extract_waters).in_set(ExtractEffects));
}

pub fn layout_entries() -> Vec<BindGroupLayoutEntry> {
    let kinds = [
        BindingKind::Uniform,
        BindingKind::Uniform,
        BindingKind::UnfilterableTexture(D2),
        BindingKind::Texture(D2Array),
        BindingKind::Sampler,
        BindingKind::Texture(D2Array),
        BindingKind::Uniform,
    ];
    let mut entries = gpu::layout_entries(ShaderStages::VERTEX_FRAGMENT, &kinds);
    // Only the vertex shader reads the depth map and the wakes, and a fragment shader has few bindings to spare.
    (entries[2].visibility, entries[6].visibility) = (ShaderStages::VERTEX, ShaderStages::VERTEX);
    entries
}

impl WaterBuffers {
    /// One water's resources, in the order of [`layout_entries`].
    pub(super) fn bindings(
        &self,
        water: Entity,
        grids: &RippleGrids,
    ) -> Option<Vec<(u32, OwnedBindingResource)>> {
        let (shared, water) = (self.shared.as_ref()?, self.waters.get(&water)?);
        let resources = [
            OwnedBindingResource::Buffer(water.uniform.buffer().clone()),
            OwnedBindingResource::Buffer(shared.globals.buffer().clone()),
            OwnedBindingResource::TextureView(D2, water.map_texture.view.clone()),
            OwnedBindingResource::TextureView(D2Array, shared.detail.view.clone()),
            OwnedBindingResource::Sampler(SamplerBindingType::Filtering, shared.sampler.clone()),
            OwnedBindingResource::TextureView(D2Array, grids.view()?.clone()),
            OwnedBindingResource::Buffer(water.wakes.buffer().clone()),
        ];
        Some((0..).zip(resources).collect())
    }
}

impl GpuWater {
    fn new(gpu: &Gpu, map: &Option<DepthMap>) -> Self {
        let (uniform, map_texture) = (GpuUniform::new(gpu, MEMORY), upload_map(gpu, map.as_ref()));
        Self {
            uniform,
            wakes: GpuUniform::new(gpu, MEMORY),
            map: map.clone(),
            map_texture,
            history: default(),
            motion_group: None,
        }
    }

    fn set_map(&mut self, gpu: &Gpu, map: &Option<DepthMap>) {
        if self.map != *map {
            (self.map, self.map_texture, self.motion_group) =
                (map.clone(), upload_map(gpu, map.as_ref()), None);
        }
    }
}

/// A water with no depth map gets a texture of one texel, which the shader does not read.
fn upload_map(gpu: &Gpu, map: Option<&DepthMap>) -> GpuTexture {
    let (nodes, depths) = map.map_or((UVec2::ONE, &[0.0][..]), |map| (map.nodes(), map.felt_depths()));
    let texture = GpuTexture::new(gpu, "welter_depth_map", nodes, TextureFormat::R32Float);
    texture.write(gpu, bytemuck::cast_slice(depths));
    texture
}

fn extract_globals(
    (frame, ripples, exclusions): (Extract<Frame>, Extract<Res<Ripples>>, Extract<Res<Exclusions>>),
    waters: Extract<Query<(), With<DrawnWater>>>,
    mut buffers: ResMut<WaterBuffers>,
    gpu: Gpu,
) {
    if waters.is_empty() {
        buffers.shared = None;
        return;
    }
    let shared = buffers.shared.get_or_insert_with(|| Shared {
        globals: GpuUniform::new(&gpu, MEMORY),
        detail: GpuTexture::from_data(&gpu, MEMORY, &detail::TEXTURE),
        sampler: tiling_sampler(&gpu),
    });
    let windows = ripples.gpu_windows(frame.state.origin());
    shared.globals.write(&gpu, &GlobalsUniform { windows, exclusions: **exclusions });
}

fn extract_waters(
    (frame, quality, blood): (Extract<Frame>, Extract<Res<Quality>>, Extract<Res<BloodTint>>),
    waters: Extract<
        Query<(Entity, Option<&WaterLook>, &SubmergedCameras, &DrawnWater, &SkyCover, Option<&DrawnWakes>)>,
    >,
    (cameras, mut plumes): (Extract<CameraViews>, Local<Vec<(f32, BloodPlume)>>),
    mut buffers: ResMut<WaterBuffers>,
    gpu: Gpu,
) {
    buffers.waters.retain(|&entity, _| waters.contains(entity));
    let (state, lead) = (&frame.state, frame.lead_seconds());
    for (entity, look, submerged, drawn @ &DrawnWater { id, .. }, cover, wakes) in &waters {
        let (Ok(water), Ok(surface)) = (state.waters().get(id), state.waters().waves_after(id, lead)) else {
            continue;
        };
        let on_gpu = buffers.waters.entry(entity).or_insert_with(|| GpuWater::new(&gpu, &drawn.map));
        on_gpu.set_map(&gpu, &drawn.map);
        let passed = on_gpu.history.advance(&surface, drawn.pace, quality.tier);
        let Ok(earlier) = state.waters().waves_after(id, lead - passed) else { continue };
        let look = WaterLook::or_default(look);
        let history = (&on_gpu.history, state.origin());
        let mut uniform =
            WaterUniform::new(water, [&surface, &earlier], (look, submerged), history, quality.tier);
        uniform.sky = cover.uniform(state.origin());
        drawn.inner.into_iter().for_each(|inner| uniform.enclose(inner, &surface, look));
        wakes.into_iter().for_each(|wakes| on_gpu.wakes.write(&gpu, &wakes.uniform()));
        uniform.rain = rain_heaviness(state.weather().rain());
        if let Some(color) = blood.0 {
            let distance =
                |point| cameras.main_active().map(|it| it.apparent_distance(point)).fold(f32::MAX, f32::min);
            plumes.clear();
            plumes.reserve(Blood::MAX_PLUMES);
            let own = state.blood().plumes().iter().filter(|plume| plume.water == id);
            plumes.extend(own.map(|&plume| (distance(plume.position), plume)));
            uniform.add_blood(&mut plumes, color, lead);
        }
        on_gpu.uniform.write(&gpu, &uniform);
    }
}
