//! The one instanced draw of a camera's fireballs.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::render::{Extract, RenderApp};
use bevy::shader::load_shader_library;
use welter::random;

use super::explosions::{DrawnExplosion, DrawnExplosions, REACH};
use super::look::{FireLook, strength};
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuUniform, shader_constants};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, EffectViews, PipelineDesc, Walls, add_draw, layer_bits,
};

/// The most fireballs that one camera draws. The nearest are kept.
const MAX_FIREBALLS: usize = 16;
/// A fireball's soot is drawn for this many seconds, by when the game's smoke has taken its place.
const SECONDS: f32 = 1.6 * welter::Fireball::SECONDS;

const FIREBALLS: PipelineDesc = PipelineDesc {
    label: "welter_fireballs",
    effect: "fireballs",
    shader: |assets| load_embedded_asset!(assets, "fireballs.wgsl"),
    bindings: &[BindingKind::Uniform],
    ..PipelineDesc::DEFAULT
};

/// The WGSL struct `Fireball`, which describes the fields.
#[derive(ShaderType, Clone, Copy, Default)]
struct GpuFireball {
    center: Vec3,
    radius: f32,
    age: f32,
    seed: f32,
    brightness: f32,
    opacity: f32,
    walls: Walls,
}

#[derive(Resource, Default)]
struct Fireballs {
    /// Each main-world camera's fireballs from far to near, and how many those are.
    views: EntityHashMap<(GpuUniform<[GpuFireball; MAX_FIREBALLS]>, u32)>,
    sorted: Vec<GpuFireball>,
}

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::fireball_constants", { MAX_FIREBALLS, REACH });
    load_shader_library!(app, "fireballs.wgsl");
    add_draw(app, DrawOrder::Blended(310), &[&FIREBALLS], draw_fireballs);
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<Fireballs>()
        .add_effect(ExtractSchedule, extract_fireballs.in_set(ExtractEffects));
}

fn extract_fireballs(
    (all, look, cameras): (Extract<Res<DrawnExplosions>>, Extract<Res<FireLook>>, Extract<CameraViews>),
    (mut fireballs, mut effects, gpu): (ResMut<Fireballs>, ResMut<EffectViews>, Gpu),
) {
    let Fireballs { views, sorted } = &mut *fireballs;
    views.retain(|&camera, (_, count)| {
        *count = 0;
        cameras.contains(camera)
    });
    for view in cameras.active().filter(|view| !all.is_empty() && view.has_any_layer(layer_bits(&default())))
    {
        let on_gpu = |DrawnExplosion { explosion, age, walls, .. }: &DrawnExplosion| GpuFireball {
            center: explosion.position,
            radius: explosion.fireball_radius(),
            age: age / SECONDS,
            seed: 50.0 * random(explosion.position),
            brightness: strength("brightness", look.brightness),
            opacity: view.air_visibility(explosion.position),
            walls: *walls,
        };
        sorted.clear();
        let burning = all.iter().filter(|it| it.age < SECONDS && view.shows(it.hidden)).map(on_gpu);
        sorted.extend(burning.filter(|it| view.sees(it.center, REACH * it.radius)));
        sorted.sort_unstable_by(|a, b| view.sort_key(a.center).total_cmp(&view.sort_key(b.center)));
        let nearest = &sorted[sorted.len().saturating_sub(MAX_FIREBALLS)..];
        if let Some(effects) = effects.get_mut(&view.entity).filter(|_| !nearest.is_empty()) {
            nearest.iter().for_each(|it| effects.add_sphere(it.center, REACH * it.radius));
            let own = views.entry(view.entity).or_insert_with(|| (GpuUniform::new(&gpu, FIREBALLS.label), 0));
            own.0.write(&gpu, &std::array::from_fn(|index| nearest.get(index).copied().unwrap_or_default()));
            own.1 = nearest.len() as u32;
        }
    }
}

fn draw_fireballs(fireballs: Res<Fireballs>, mut pass: EffectPass) {
    if let Some((uniform, count)) = fireballs.views.get(&pass.camera()).filter(|it| it.1 > 0) {
        pass.draw(&FIREBALLS, &[uniform.binding()], 0..*count);
    }
}
