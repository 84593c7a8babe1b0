//! Heat haze: hot air distorts what is seen through it. The pass reads one of the camera's post-processing textures
//! and writes the other, so it takes no memory of its own.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{ShaderType, TextureViewDimension};
use bevy::render::{Extract, RenderApp};
use bevy::shader::load_shader_library;

use super::emitters::{FireEmitter, FireEmitters};
use super::enclosures::{FireEnclosures, source_of};
use super::look::{FireLook, strength};
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuUniform, shader_constants};
use crate::render::kernel::{
    AddEffect, Blend, CameraViewItem, CameraViews, DrawOrder, EffectPass, EffectViews, Frame, Geometry,
    Inputs, PipelineDesc, Target, Walls, add_draw,
};

const HAZE: PipelineDesc = PipelineDesc {
    label: "welter_haze",
    effect: "heat haze",
    shader: |assets| load_embedded_asset!(assets, "haze.wgsl"),
    inputs: Inputs::LitSurface,
    bindings: &[BindingKind::Uniform, BindingKind::Texture(TextureViewDimension::D2)],
    geometry: Geometry::FullScreen,
    target: Target::PostProcess,
    blend: Blend::Replace,
    ..PipelineDesc::DEFAULT
};
const MAX_COLUMNS: usize = 8;
/// A fire has haze within this many of its flame's heights from the camera.
const VISIBLE_HEIGHTS: f32 = 60.0;

/// The WGSL struct `Column`: the hot air over one fire.
#[derive(ShaderType, Clone, Copy, Default)]
struct Column {
    foot: Vec3,
    radius: f32,
    axis: Vec3,
    bend: f32,
    source: Vec3,
    walls: Walls,
}

impl Column {
    /// Gives `None` if the column is out of view, or too far away to show.
    fn new(emitter: &FireEmitter, walls: Walls, view: &CameraViewItem, gain: f32) -> Option<Self> {
        let FireEmitter { position: foot, height, .. } = *emitter;
        let (axis, radius) = (emitter.rise + Vec3::Y * 1.2 * height, emitter.radius + 0.45 * height);
        let fade = (3.0 - 3.0 * view.apparent_distance(foot) / (VISIBLE_HEIGHTS * height)).min(1.0);
        let bend = 0.035 * gain * emitter.power.sqrt().min(1.5) * fade;
        let is_seen = bend > 0.0 && view.sees(foot + 0.5 * axis, radius + 0.5 * axis.length());
        is_seen.then_some(Self { foot, radius, axis, bend, source: source_of(emitter), walls })
    }
}

/// The WGSL struct `Haze`.
#[derive(ShaderType, Default)]
struct HazeUniform {
    columns: [Column; MAX_COLUMNS],
    count: u32,
    seconds: f32,
}

/// Each main-world camera's uniform, and whether the camera has haze in this frame.
#[derive(Resource, Default)]
struct Hazes(EntityHashMap<(GpuUniform<HazeUniform>, bool)>);

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::haze_constants", { MAX_COLUMNS });
    load_shader_library!(app, "haze.wgsl");
    add_draw(app, DrawOrder::Blended(100), &[&HAZE], draw_haze);
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<Hazes>()
        .add_effect(ExtractSchedule, extract_haze.in_set(ExtractEffects));
}

fn extract_haze(
    (emitters, look): (Extract<Res<FireEmitters>>, Extract<Res<FireLook>>),
    (frame, cameras, enclosures): (Extract<Frame>, Extract<CameraViews>, Extract<Res<FireEnclosures>>),
    (mut hazes, mut effects): (ResMut<Hazes>, ResMut<EffectViews>),
    gpu: Gpu,
) {
    hazes.0.retain(|&camera, (_, is_drawn)| {
        *is_drawn = false;
        cameras.contains(camera)
    });
    let gain = strength("haze", look.haze);
    for view in cameras.active().filter(|_| gain > 0.0) {
        let mut haze = HazeUniform { seconds: (frame.seconds() % 1024.0) as f32, ..default() };
        let on_layers = emitters.iter().filter(|emitter| emitter.is_shown_by(&view));
        for (slot, column) in haze
            .columns
            .iter_mut()
            .zip(on_layers.filter_map(|it| Column::new(it, enclosures.walls_of(it.key), &view, gain)))
        {
            (*slot, haze.count) = (column, haze.count + 1);
            if let Some(effects) = effects.get_mut(&view.entity) {
                effects
                    .add_sphere(column.foot + 0.5 * column.axis, column.radius + 0.5 * column.axis.length());
            }
        }
        if haze.count > 0 {
            let create = || (GpuUniform::new(&gpu, HAZE.label), false);
            let (uniform, is_drawn) = hazes.0.entry(view.entity).or_insert_with(create);
            uniform.write(&gpu, &haze);
            *is_drawn = true;
        }
    }
}

fn draw_haze(hazes: Res<Hazes>, mut pass: EffectPass) {
    if let Some((uniform, true)) = hazes.0.get(&pass.camera()).filter(|_| pass.is_in_front()) {
        pass.draw(&HAZE, &[uniform.binding()], 0..1);
    }
}
