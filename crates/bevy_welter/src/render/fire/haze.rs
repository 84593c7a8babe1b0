//! Hot air bends what is seen through it. The pass reads one half of the camera's picture and writes the other,
//! so it takes no memory of its own.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::Buffer;
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::hearths::{Hearths, layer_bits};
use super::look::{FireLook, strength};
use crate::render::frame::Frame;
use crate::render::gpu::{
    Bound, Counted, ExtractEffects, Gpu, Overdraw, Painter, Recipe, Slot, Target, add_recipes,
    add_shader_library, constants, four,
};
use crate::render::idle::{AddEffect, LetGo, reset};
use crate::render::watcher::Watchers;

const HAZE: Recipe = Recipe {
    label: "welter_haze",
    shader: |assets| load_embedded_asset!(assets, "haze.wgsl"),
    slots: &[Slot::Uniform, Slot::Image],
    target: Target::Flipped,
};
const MAX_COLUMNS: usize = 8;
/// A fire has haze within this many of its flame's heights from the camera.
const VISIBLE_HEIGHTS: f32 = 60.0;

/// The WGSL struct `Haze`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Haze {
    columns: [[[f32; 4]; 2]; MAX_COLUMNS],
    count: u32,
    seconds: f32,
    padding: [f32; 2],
}

/// By main-world camera, each with whether it has haze in this frame.
#[derive(Resource, Default)]
struct Hazes(EntityHashMap<(Counted<Buffer>, bool)>);

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&HAZE]);
    add_shader_library(app, "welter::haze_constants", &constants(&[("MAX_COLUMNS", MAX_COLUMNS)], &[]));
    load_shader_library!(app, "haze.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Hazes>()
        .add_effect(ExtractSchedule, extract_haze.in_set(ExtractEffects))
        .add_effect(ExtractSchedule, reset::<Hazes>.in_set(LetGo))
        .add_effect(Core3d, draw_haze.in_set(Overdraw::Haze));
}

fn extract_haze(
    (hearths, look): (Extract<Res<Hearths>>, Extract<Res<FireLook>>),
    (frame, watchers): (Extract<Frame>, Extract<Watchers>),
    mut hazes: ResMut<Hazes>,
    (device, queue): (Gpu, Res<RenderQueue>),
) {
    hazes.0.retain(|&camera, (_, drawn)| {
        *drawn = false;
        watchers.contains(camera)
    });
    let gain = strength("haze", look.haze);
    for watcher in watchers.active().filter(|_| gain > 0.0) {
        let mut haze = Haze { seconds: (frame.seconds() % 1024.0) as f32, ..default() };
        let columns =
            hearths.iter().filter(|it| it.layers & layer_bits(watcher.layers()) != 0).filter_map(|it| {
                let (axis, radius) = (it.rise + Vec3::Y * 1.2 * it.height, it.radius + 0.45 * it.height);
                let near =
                    (3.0 - 3.0 * watcher.remoteness(it.position) / (VISIBLE_HEIGHTS * it.height)).min(1.0);
                let bend = 0.035 * gain * it.power.sqrt().min(1.5) * near;
                (bend > 0.0 && watcher.sees(it.position + 0.5 * axis, radius + 0.5 * axis.length()))
                    .then(|| [four(it.position, radius), four(axis, bend)])
            });
        for (slot, column) in haze.columns.iter_mut().zip(columns) {
            (*slot, haze.count) = (column, haze.count + 1);
        }
        if haze.count > 0 {
            let make = || (device.uniform_buffer::<Haze>(HAZE.label), false);
            let (buffer, drawn) = hazes.0.entry(watcher.entity).or_insert_with(make);
            queue.write_buffer(buffer, 0, bytemuck::bytes_of(&haze));
            *drawn = true;
        }
    }
}

fn draw_haze(hazes: Res<Hazes>, mut painter: Painter) {
    if let Some((buffer, true)) = hazes.0.get(&painter.camera()) {
        painter.draw(&HAZE, &[Bound::Buffer(buffer)], None, 4, 0..1);
    }
}
