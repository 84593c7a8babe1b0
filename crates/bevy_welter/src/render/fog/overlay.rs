//! The one full-screen draw that blends a camera's fog over its main pass, and the data that it reads.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{TextureFormat, TextureViewDimension};
use bevy::render::view::ExtractedView;
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::load_shader_library;
use welter::{Fan, FogStyle, TeamGrid};

use super::fans::{FogSystems, follow_viewers};
use super::settings::FogOfWar;
use super::uniform::{FogUniform, MAX_SCANS};
use crate::render::gpu::{
    BindingKind, ExtractEffects, Gpu, GpuTexture, GpuUniform, make_depth_readable, shader_constants,
};
use crate::render::kernel::{
    AddEffect, Blend, DrawOrder, EffectPass, EffectPipelines, FogCells, FogFans, Geometry, Inputs,
    PipelineDesc, SCAN_CLEAR_SHARE, Target, add_draw,
};

const DATA: BindingKind = BindingKind::UintTexture;
const PICTURE: BindingKind = BindingKind::UnfilterableTexture(TextureViewDimension::D2);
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
    let bindings = &[BindingKind::Uniform, DATA, PICTURE];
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
    let (bindings, [keep, add]) = (&[BindingKind::Uniform, DATA, DATA, PICTURE], FADES);
    [
        PipelineDesc { shader_defs: &["FADE", "GRID"], bindings, ..keep },
        PipelineDesc { shader_defs: &["FADE", "GRID", "ADD"], bindings, ..add },
    ]
};

/// One camera's data on the GPU, which is created once and written in place.
struct Overlay {
    uniform: GpuUniform<FogUniform>,
    /// It has a row for each ray of each viewer. A texel holds one of the ray's depths and the next, in 65,535ths of the range.
    fans: GpuTexture,
    grid: Option<GpuTexture>,
    /// The versions of the fans and of the cells that the textures hold.
    fan_versions: [u64; FogOfWar::MAX_VIEWERS],
    grid_version: u64,
    is_drawn: bool,
}

/// The overlays by main-world camera.
#[derive(Resource, Default)]
struct Overlays(EntityHashMap<Overlay>);

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::fog_constants", {
        MAX_VIEWERS = FogOfWar::MAX_VIEWERS,
        MAX_SCANS,
        SCAN_CLEAR_SHARE,
        ROWS = Fan::ROWS,
        MIDDLE_SLOPE = Fan::MIDDLE_SLOPE,
        SPREAD_FROM = FogStyle::SPREAD_FROM,
        CHEST = FogStyle::HEIGHTS[0],
        HEAD = FogStyle::HEIGHTS[1],
        LEAST_HEIGHT = FogStyle::LEAST_HEIGHT,
        FLOOR_TOLERANCE = TeamGrid::FLOOR_TOLERANCE,
    });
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
    fn new(gpu: &Gpu, fans: &FogFans) -> Self {
        Self {
            uniform: GpuUniform::new(gpu, "welter_fog_uniform"),
            fans: Self::fans_texture(gpu, fans),
            grid: None,
            fan_versions: default(),
            grid_version: 0,
            is_drawn: false,
        }
    }

    fn fans_texture(gpu: &Gpu, fans: &FogFans) -> GpuTexture {
        let rows =
            fans.iter().len().next_power_of_two() * fans.iter().next().map_or(1, |(_, fan)| fan.rays());
        GpuTexture::new(
            gpu,
            "welter_fog_fans",
            UVec2::new(Fan::ROWS as u32, rows as u32),
            TextureFormat::R32Uint,
        )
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

    /// Uploads the fans that have changed. `texels` is only kept for its memory.
    fn write_fans(&mut self, gpu: &Gpu, fans: &FogFans, texels: &mut Vec<u32>) {
        if fans.iter().map(|(_, fan)| fan.rays() as u32).sum::<u32>() > self.fans.size().y {
            (self.fans, self.fan_versions) = (Self::fans_texture(gpu, fans), default());
        }
        for (index, ((_, fan), version)) in (0..).zip(fans.iter().zip(&mut self.fan_versions)) {
            if std::mem::replace(version, fan.version()) == fan.version() {
                continue;
            }
            let (rays, scale) = (fan.rays() as u32, f32::from(u16::MAX) / fan.range());
            texels.clear();
            for column in fan.depths() {
                let shares = column.map(|depth| u32::from((depth * scale + 0.5) as u16));
                texels.extend(
                    (0..Fan::ROWS).map(|row| shares[row] | shares[(row + 1).min(Fan::ROWS - 1)] << 16),
                );
            }
            self.fans.write_rows(gpu, index * rays..(index + 1) * rays, bytemuck::cast_slice(texels));
        }
    }

    fn write_grid(&mut self, gpu: &Gpu, cells: Option<&FogCells>) {
        let size = cells.map(|cells| cells.settings.cells);
        if self.grid.as_ref().map(GpuTexture::size) != size {
            self.grid =
                size.map(|size| GpuTexture::new(gpu, "welter_fog_grid", size, TextureFormat::R32Uint));
            self.grid_version = 0;
        }
        if let Some((texture, cells)) = self.grid.as_ref().zip(cells).filter(|_| self.is_drawn)
            && std::mem::replace(&mut self.grid_version, cells.version) != cells.version
        {
            texture.write(gpu, bytemuck::cast_slice(&cells.texels));
        }
    }
}

fn equip_cameras(cameras: Query<&mut Camera3d, With<FogOfWar>>) {
    make_depth_readable(cameras);
}

fn extract_overlays(
    cameras: Extract<Query<(Entity, &Camera, &GlobalTransform, &FogFans), With<Camera3d>>>,
    mut overlays: ResMut<Overlays>,
    gpu: Gpu,
    mut texels: Local<Vec<u32>>,
) {
    overlays.0.retain(|&camera, _| cameras.contains(camera));
    for (entity, camera, transform, fans) in &cameras {
        let overlay = overlays.0.entry(entity).or_insert_with(|| Overlay::new(&gpu, fans));
        let style = fans.style.filter(|_| camera.is_active);
        overlay.is_drawn = style.is_some();
        overlay.write_grid(&gpu, fans.cells.as_ref());
        if let Some(style) = style {
            overlay.write_fans(&gpu, fans, &mut texels);
            overlay.uniform.write(&gpu, &FogUniform::new(camera, transform, &style, fans));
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
