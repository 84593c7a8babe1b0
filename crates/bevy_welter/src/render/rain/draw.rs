//! The rain's three draws for each camera: wet surfaces, haze, and the drops with their splashes.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{ShaderType, TextureFormat, TextureViewDimension};
use bevy::render::{Extract, RenderApp};
use bevy::shader::load_shader_library;

use super::cover::{CASCADES, CoverUniform, GROWTH, RainCover, SIDE};
use super::look::RainLook;
use super::shower::Shower;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuTexture, GpuUniform, shader_constants};
use crate::render::kernel::{
    AddEffect, CameraViewItem, CameraViews, DrawOrder, EffectPass, EffectViews, Frame, Geometry, Inputs,
    PipelineDesc, Target, add_draw,
};

/// The streaks fall in two cubes around the camera, which are this many metres wide.
const CUBES: [f32; 2] = [9.0, 32.0];
/// The shaders' times and cycles wrap round at this, which keeps them precise.
const PERIOD: f64 = 256.0;
/// From under a roof, the blended effects are taken to be in the rain from this many metres on.
const ROOM: f32 = 15.0;

const DROPS: PipelineDesc = PipelineDesc {
    label: "welter_rain",
    effect: "rain",
    shader: |assets| load_embedded_asset!(assets, "drops.wgsl"),
    bindings: &[BindingKind::Uniform, BindingKind::UnfilterableTexture(TextureViewDimension::D2)],
    ..PipelineDesc::DEFAULT
};
const WET: PipelineDesc = PipelineDesc {
    label: "welter_rain_wet",
    shader: |assets| load_embedded_asset!(assets, "wet.wgsl"),
    inputs: Inputs::LitSurface,
    geometry: Geometry::FullScreen,
    target: Target::MainPass,
    ..DROPS
};
const HAZE: PipelineDesc = PipelineDesc {
    label: "welter_rain_haze",
    shader: |assets| load_embedded_asset!(assets, "haze.wgsl"),
    ..WET
};

/// The WGSL struct `Rain`, which describes the fields.
#[derive(ShaderType, Default)]
struct RainUniform {
    cover: CoverUniform,
    cubes: [Vec4; 2],
    shifts: [Vec4; 2],
    velocity: Vec3,
    seconds: f32,
    focus: Vec3,
    scale: f32,
    anchor: Vec2,
    heaviness: f32,
    extinction: f32,
    wetness: f32,
    opacity: f32,
    splash_opacity: f32,
    streak_count: u32,
}

struct RainView {
    cover: RainCover,
    texture: GpuTexture,
    uniform: GpuUniform<RainUniform>,
    /// How many streaks and splashes it draws, and whether it draws the wetness and the haze.
    count: u32,
    is_wet: bool,
    is_hazy: bool,
}

/// The rain of each main-world camera.
#[derive(Resource, Default)]
struct RainViews(EntityHashMap<RainView>);

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::rain_constants", { SIDE, CASCADES, GROWTH, PERIOD = PERIOD as f32 });
    load_shader_library!(app, "rain.wgsl");
    load_shader_library!(app, "drops.wgsl");
    load_shader_library!(app, "wet.wgsl");
    load_shader_library!(app, "haze.wgsl");
    add_draw(app, DrawOrder::Surface(220), &[&WET], draw_with(&WET, |view| view.is_wet.into()));
    add_draw(app, DrawOrder::Overlay(50), &[&HAZE], draw_with(&HAZE, |view| view.is_hazy.into()));
    add_draw(app, DrawOrder::Blended(600), &[&DROPS], draw_with(&DROPS, |view| view.count));
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<RainViews>()
        .add_effect(ExtractSchedule, extract_rain.in_set(ExtractEffects));
}

impl RainView {
    fn new(gpu: &Gpu) -> Self {
        let size = UVec2::new(SIDE as u32, (CASCADES * SIDE) as u32);
        let (cover, texture) =
            (RainCover::default(), GpuTexture::new(gpu, DROPS.label, size, TextureFormat::Rg32Float));
        texture.write(gpu, bytemuck::cast_slice(&cover.texels));
        let uniform = GpuUniform::new(gpu, DROPS.label);
        Self { cover, texture, uniform, count: 0, is_wet: false, is_hazy: false }
    }

    /// The middle and the width of each cube of streaks.
    fn cubes(&self, view: &CameraViewItem) -> [Vec4; 2] {
        CUBES.map(|size| match view.is_orthographic() {
            true => self.cover.focus.extend((0.7 * size + 14.0) * self.cover.scale),
            false => (view.eye() + view.forward() * 0.4 * size).extend(size),
        })
    }
}

fn extract_rain(
    (frame, cameras): (Extract<Frame>, Extract<CameraViews>),
    (shower, look): (Extract<Res<Shower>>, Extract<Res<RainLook>>),
    (mut views, mut effects, gpu): (ResMut<RainViews>, ResMut<EffectViews>, Gpu),
) {
    let (state, weather) = (&frame.state, frame.state.weather());
    let shown = || cameras.active().filter(|view| shower.is_drawn && view.layers().intersects(&look.layers));
    views.0.retain(|&camera, _| shown().any(|view| view.entity == camera));
    for camera in shown() {
        let Some(effects) = effects.get_mut(&camera.entity) else { continue };
        let view = views.0.entry(camera.entity).or_insert_with(|| RainView::new(&gpu));
        view.cover.update(&camera, state);
        if view.cover.is_changed {
            view.texture.write(&gpu, bytemuck::cast_slice(&view.cover.texels));
        }
        let ([opacity, wetness], cubes) = (look.strengths(), view.cubes(&camera));
        // A minimap or a view from above would be all haze, though its units see each other well.
        let is_distant = camera.is_orthographic() || view.cover.scale > 1.0;
        let extinction = shower.extinction * if is_distant { 0.25 / view.cover.scale } else { 1.0 };
        (view.count, view.is_wet, view.is_hazy) =
            (shower.streaks + shower.splashes, wetness * weather.wetness() > 0.0, extinction > 0.0);
        let shift = |cube: Vec4| {
            let behind = shower.travel - state.origin() - cube.truncate().as_dvec3();
            (behind / f64::from(cube.w)).rem_euclid(bevy::math::DVec3::splat(PERIOD)).as_vec3().extend(0.0)
        };
        let uniform = RainUniform {
            cover: view.cover.frame,
            cubes,
            shifts: cubes.map(shift),
            velocity: weather.velocity(),
            seconds: frame.seconds().rem_euclid(PERIOD) as f32,
            focus: view.cover.focus,
            scale: view.cover.scale,
            anchor: state.origin().xz().map(|it| it.rem_euclid(16.0 * PERIOD)).as_vec2(),
            heaviness: shower.heaviness,
            extinction,
            wetness: wetness * weather.wetness(),
            opacity,
            splash_opacity: opacity * camera.fog_visibility(view.cover.focus),
            streak_count: shower.streaks,
        };
        view.uniform.write(&gpu, &uniform);
        let start = if view.cover.is_open() { 0.0 } else { ROOM };
        effects.media.rain = Vec2::new(extinction * view.cover.frame.beyond, start);
        if view.count > 0 {
            effects.add_sphere(cubes[1].truncate(), 0.5 * cubes[1].w);
        }
    }
}

/// Makes the system that draws a pipeline's instances. No rain is seen from under water.
fn draw_with(
    desc: &'static PipelineDesc,
    count: fn(&RainView) -> u32,
) -> impl Fn(Res<RainViews>, EffectPass) {
    move |views, mut pass| {
        let is_submerged = pass.view().is_some_and(|view| view.media.is_submerged());
        if let Some(view) = views.0.get(&pass.camera()).filter(|view| count(view) > 0 && !is_submerged) {
            pass.draw(desc, &[view.uniform.binding(), view.texture.binding()], 0..count(view));
        }
    }
}
