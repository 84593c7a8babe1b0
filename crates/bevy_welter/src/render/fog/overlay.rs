//! The one full-screen draw that blends a camera's fog over its main pass, and the data that it reads.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{TextureFormat, TextureViewDimension};
use bevy::render::view::ExtractedView;
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::load_shader_library;
use welter::{Exploration, Fan, TeamGrid, Tick};

use super::fans::{FogSystems, follow_viewers};
use super::settings::FogOfWar;
use super::uniform::FogUniform;
use crate::game::{Team, WelterState};
use crate::render::gpu::{
    BindingKind, ExtractEffects, Gpu, GpuTexture, GpuUniform, make_depth_readable, shader_constants,
};
use crate::render::kernel::{
    AddEffect, Blend, DrawOrder, EffectPass, EffectPipelines, FogFans, Geometry, Inputs, PipelineDesc,
    Target, add_draw,
};

const DATA: BindingKind = BindingKind::UnfilterableTexture(TextureViewDimension::D2);
const FOG: PipelineDesc = PipelineDesc {
    label: "welter_fog",
    effect: "the fog of war",
    shader: |assets| load_embedded_asset!(assets, "overlay.wgsl"),
    shader_defs: &[],
    inputs: Inputs::Depth,
    bindings: &[BindingKind::Uniform, DATA],
    geometry: Geometry::FullScreen,
    target: Target::MainPass,
    blend: Blend::ColorOnly,
};
const FOG_WITH_GRID: PipelineDesc =
    PipelineDesc { shader_defs: &["GRID"], bindings: &[BindingKind::Uniform, DATA, DATA], ..FOG };
/// These mix a layer of transparent things with the picture from before it. The first multiplies, and the second adds the rest.
const FADES: [PipelineDesc; 2] = {
    let bindings = &[BindingKind::Uniform, DATA, DATA];
    let keep = PipelineDesc {
        shader_defs: &["FADE"],
        bindings,
        target: Target::FromSpare,
        blend: Blend::Multiply,
        ..FOG
    };
    let add = PipelineDesc { shader_defs: &["FADE", "ADD"], blend: Blend::Add, ..keep };
    [keep, add]
};
const FADES_WITH_GRID: [PipelineDesc; 2] = {
    let (bindings, [keep, add]) = (&[BindingKind::Uniform, DATA, DATA, DATA], FADES);
    [
        PipelineDesc { shader_defs: &["FADE", "GRID"], bindings, ..keep },
        PipelineDesc { shader_defs: &["FADE", "GRID", "ADD"], bindings, ..add },
    ]
};
/// The fans' texture has a row of hit distances for each viewer.
const FANS_SIZE: UVec2 = UVec2::new(*Fan::RAYS.end() as u32, FogOfWar::MAX_VIEWERS as u32);

/// One camera's data on the GPU, which is created once and written in place.
struct Overlay {
    uniform: GpuUniform<FogUniform>,
    fans: GpuTexture,
    grid: Option<GpuTexture>,
    /// The tick and the team whose cells the grid's texture holds.
    grid_shows: Option<(Tick, Option<Team>)>,
    is_drawn: bool,
}

/// The overlays by main-world camera.
#[derive(Resource, Default)]
struct Overlays(EntityHashMap<Overlay>);

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::fog_constants", { MAX_VIEWERS = FogOfWar::MAX_VIEWERS });
    load_shader_library!(app, "overlay.wgsl");
    add_draw(app, DrawOrder::Overlay(100), &[&FOG, &FOG_WITH_GRID], draw_fog);
    add_draw(
        app,
        DrawOrder::AfterFoggedLayer(100),
        &[&FADES[0], &FADES[1], &FADES_WITH_GRID[0], &FADES_WITH_GRID[1]],
        fade_layer,
    );
    app.add_effect(PostUpdate, equip_cameras.in_set(FogSystems).after(follow_viewers))
        .sub_app_mut(RenderApp)
        .init_gpu_resource::<Overlays>()
        .add_effect(ExtractSchedule, extract_overlays.in_set(ExtractEffects))
        .add_effect(Render, queue_pipelines.in_set(RenderSystems::Queue));
}

impl Overlay {
    fn new(gpu: &Gpu) -> Self {
        Self {
            uniform: GpuUniform::new(gpu, "welter_fog_uniform"),
            fans: GpuTexture::new(gpu, "welter_fog_fans", FANS_SIZE, TextureFormat::R32Float),
            grid: None,
            grid_shows: None,
            is_drawn: false,
        }
    }

    fn pipeline(&self) -> &'static PipelineDesc {
        if self.grid.is_some() { &FOG_WITH_GRID } else { &FOG }
    }

    fn draw(&self, desc: &PipelineDesc, pass: &mut EffectPass) {
        let (uniform, fans) = (self.uniform.binding(), self.fans.binding());
        match &self.grid {
            Some(grid) => pass.draw(desc, &[uniform, fans, grid.binding()], 0..1),
            None => pass.draw(desc, &[uniform, fans], 0..1),
        }
    }

    fn resize_grid(&mut self, gpu: &Gpu, size: Option<UVec2>) {
        if self.grid.as_ref().map(GpuTexture::size) != size {
            self.grid =
                size.map(|size| GpuTexture::new(gpu, "welter_fog_grid", size, TextureFormat::Rg8Unorm));
            self.grid_shows = None;
        }
    }

    fn write_fans(&self, gpu: &Gpu, fans: &FogFans) {
        let mut hits = [[0.0; FANS_SIZE.x as usize]; FogOfWar::MAX_VIEWERS];
        for (row, (_, fan)) in hits.iter_mut().zip(fans.iter()) {
            row.iter_mut().zip(fan.hits()).for_each(|(texel, hit)| *texel = hit);
        }
        self.fans.write(gpu, bytemuck::cast_slice(hits.as_flattened()));
    }

    /// Uploads whether each cell is explored and whether it is visible, unless the texture `shows` that already.
    fn write_grid(
        &mut self,
        gpu: &Gpu,
        grid: &TeamGrid,
        shows: (Tick, Option<Team>),
        texels: &mut Vec<[u8; 2]>,
    ) {
        if let Some(texture) = &self.grid
            && self.grid_shows.replace(shows) != Some(shows)
        {
            texels.clear();
            let levels = [Exploration::Explored, Exploration::Visible];
            texels.extend(grid.cells().map(|cell| levels.map(|level| u8::MAX * u8::from(cell >= level))));
            texture.write(gpu, texels.as_flattened());
        }
    }
}

fn equip_cameras(cameras: Query<&mut Camera3d, With<FogOfWar>>) {
    make_depth_readable(cameras);
}

fn extract_overlays(
    state: Extract<Res<WelterState>>,
    cameras: Extract<Query<(Entity, &Camera, &GlobalTransform, &FogOfWar, &FogFans), With<Camera3d>>>,
    mut overlays: ResMut<Overlays>,
    gpu: Gpu,
    mut texels: Local<Vec<[u8; 2]>>,
) {
    overlays.0.retain(|&camera, _| cameras.contains(camera));
    for (entity, camera, transform, fog, fans) in &cameras {
        let overlay = overlays.0.entry(entity).or_insert_with(|| Overlay::new(&gpu));
        let grid = fans.team.filter(|_| fog.shows_grid).and_then(|team| state.perception().grid(team.into()));
        overlay.resize_grid(&gpu, grid.map(|grid| grid.settings().cells));
        overlay.is_drawn = fans.style.is_some() && camera.is_active;
        if overlay.is_drawn {
            overlay.write_fans(&gpu, fans);
            overlay.uniform.write(&gpu, &FogUniform::new(camera, transform, fog, fans, grid));
            if let Some(grid) = grid {
                overlay.write_grid(&gpu, grid, (state.tick(), fans.team), &mut texels);
            }
        }
    }
}

/// Queues each fogged camera's pipeline ahead of its draw. Where Bevy compiles synchronously, the camera's very first
/// frame then has its fog, and gives nothing away.
fn queue_pipelines(
    overlays: Res<Overlays>,
    views: Query<&ExtractedView, With<Camera3d>>,
    mut pipelines: EffectPipelines,
) {
    for view in &views {
        if let Some(overlay) = overlays.0.get(&view.retained_view_entity.main_entity.id()) {
            pipelines.queue(overlay.pipeline(), view);
        }
    }
}

fn draw_fog(overlays: Res<Overlays>, mut pass: EffectPass) {
    let Some(overlay) = overlays.0.get(&pass.camera()).filter(|overlay| overlay.is_drawn) else { return };
    overlay.draw(overlay.pipeline(), &mut pass);
}

fn fade_layer(overlays: Res<Overlays>, mut pass: EffectPass) {
    let Some(overlay) = overlays.0.get(&pass.camera()).filter(|overlay| overlay.is_drawn) else { return };
    let fades = if overlay.grid.is_some() { &FADES_WITH_GRID } else { &FADES };
    if fades.each_ref().map(|desc| pass.is_ready(desc)) == [true; 2] {
        fades.iter().for_each(|desc| overlay.draw(desc, &mut pass));
    }
}
