//! Draws poured fuel, its soot and the scorch of explosions as screen-space decals.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::render::{Extract, RenderApp};
use bevy::shader::load_shader_library;
use welter::{Fireball, Fires, Impacts, Puddle};

use super::explosions::{DrawnExplosion, DrawnExplosions};
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuArray, GpuUniform, shader_constants};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, Fogs, Frame, Inputs, PipelineDesc, Target, Walls,
    add_draw, layer_bits,
};

const MAX_BLASTS: usize = Impacts::MAX_FIREBALLS;
/// A stain fades out over the last of its seconds.
const FADE_SECONDS: f32 = 20.0;
/// A puddle is drawn this many times as wide as it is, so that a row of them is one trail.
const OVERLAP: f32 = 1.45;
/// The kinds of stain.
const FUEL: u32 = 0;
const SOOT: u32 = 1;
const BLAST: u32 = 2;

const STAINS: PipelineDesc = PipelineDesc {
    label: "welter_stains",
    effect: "poured fuel and the scorch of explosions",
    shader: |assets| load_embedded_asset!(assets, "stains.wgsl"),
    bindings: &[BindingKind::VertexStorage, BindingKind::Uniform],
    inputs: Inputs::LitSurface,
    target: Target::MainPass,
    ..PipelineDesc::DEFAULT
};

/// The WGSL struct `Stain`, which describes the fields.
#[derive(ShaderType)]
struct Stain {
    center: Vec3,
    radius: f32,
    normal: Vec3,
    opacity: f32,
    age: f32,
    kind: u32,
    walls: u32,
}

impl Stain {
    fn of_puddle(puddle: &Puddle, seconds: f64) -> Self {
        let age = (seconds - puddle.stirred_at) as f32;
        Self {
            center: puddle.position,
            radius: OVERLAP * Puddle::RADIUS * if puddle.is_afloat { 1.3 } else { 1.0 },
            // On water it has no normal, so that it follows the waves.
            normal: puddle.normal * f32::from(!puddle.is_afloat),
            opacity: ((Puddle::SECONDS - age) / FADE_SECONDS).clamp(0.0, 1.0),
            age,
            kind: if puddle.is_burnt { SOOT } else { FUEL },
            walls: 0,
        }
    }

    fn of_explosion(DrawnExplosion { explosion, age, .. }: &DrawnExplosion, walls: u32) -> Self {
        Self {
            center: explosion.position,
            radius: 1.25 * explosion.fireball_radius(),
            normal: Vec3::ZERO,
            opacity: ((Fireball::SCORCH_SECONDS - age) / FADE_SECONDS).min(4.0 * age).clamp(0.0, 1.0),
            age: *age,
            kind: BLAST,
            walls,
        }
    }
}

#[derive(Resource, Default)]
struct Stains {
    walls: Option<GpuUniform<[Walls; MAX_BLASTS]>>,
    /// The stains of each main-world camera.
    views: EntityHashMap<GpuArray<Stain>>,
}

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::stain_constants", { MAX_BLASTS, FUEL, BLAST });
    load_shader_library!(app, "stains.wgsl");
    // They come after the waters, on which fuel floats.
    add_draw(app, DrawOrder::Surface(350), &[&STAINS], draw_stains);
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<Stains>()
        .add_effect(ExtractSchedule, extract_stains.in_set(ExtractEffects));
}

fn extract_stains(
    (frame, cameras, fogs): (Extract<Frame>, Extract<CameraViews>, Extract<Fogs>),
    explosions: Extract<Res<DrawnExplosions>>,
    (mut stains, gpu): (ResMut<Stains>, Gpu),
) {
    let (Stains { walls, views }, puddles) = (&mut *stains, frame.state.fires().puddles());
    views.retain(|&camera, list| {
        list.clear();
        cameras.contains(camera)
    });
    if puddles.is_empty() && explosions.is_empty() {
        return;
    }
    let walls = walls.get_or_insert_with(|| GpuUniform::new(&gpu, STAINS.label));
    if !explosions.is_empty() {
        walls.write(
            &gpu,
            &std::array::from_fn(|index| explosions.get(index).map(|it| it.walls).unwrap_or_default()),
        );
    }
    for view in cameras.active().filter(|view| view.has_any_layer(layer_bits(&default()))) {
        let blasts = explosions.iter().zip(0..).filter(|(it, _)| view.shows(it.hidden));
        let shown = puddles.iter().filter(|it| {
            !(it.is_afloat && it.is_burnt)
                && view.sees(it.position, 1.0)
                && view.shows(fogs.hide_entity(None, false, (it.position + 0.3 * it.normal, 0.0)))
        });
        let all = blasts
            .map(|(it, index)| Stain::of_explosion(it, index))
            .filter(|it| view.sees(it.center, it.radius))
            .chain(shown.map(|it| Stain::of_puddle(it, frame.seconds())));
        let capacity = MAX_BLASTS + Fires::MAX_PUDDLES;
        let list = views.entry(view.entity).or_insert_with(|| GpuArray::new(&gpu, STAINS.label, capacity));
        list.write(&gpu, all.take(capacity));
    }
}

fn draw_stains(stains: Res<Stains>, mut pass: EffectPass) {
    if let (Some(walls), Some(list)) = (&stains.walls, stains.views.get(&pass.camera()))
        && list.count() > 0
    {
        pass.draw(&STAINS, &[list.binding(), walls.binding()], 0..list.count());
    }
}
