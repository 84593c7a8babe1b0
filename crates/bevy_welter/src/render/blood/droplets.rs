//! The one instanced draw of the droplets, each where the game has it at the moment that the frame shows.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::renderer::RenderQueue;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::{BloodLook, InUse, Mirror};
use crate::render::frame::Frame;
use crate::render::gpu::{
    Bound, ExtractEffects, Gpu, Overdraw, Painter, Recipe, Slot, Target, add_recipes, four,
};
use crate::render::idle::AddEffect;
use crate::render::watcher::Watchers;

const DROPLETS: Recipe = Recipe {
    label: "welter_blood_droplets",
    shader: |assets| load_embedded_asset!(assets, "droplets.wgsl"),
    slots: &[Slot::Storage],
    target: Target::Finished,
};
/// A droplet is drawn out over this many seconds of its flight.
const STREAK: f32 = 0.014;

/// The WGSL struct `Droplet`.
type Drawn = [[f32; 4]; 3];

/// By main-world camera, since each has its own fog of war.
#[derive(Resource, Default)]
struct Droplets(EntityHashMap<Mirror<Drawn>>);

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&DROPLETS]);
    load_shader_library!(app, "droplets.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Droplets>()
        .add_effect(ExtractSchedule, extract_droplets.in_set(ExtractEffects))
        .add_effect(Core3d, draw_droplets.in_set(Overdraw::Droplets));
}

fn extract_droplets(
    (frame, watchers): (Extract<Frame>, Extract<Watchers>),
    (look, in_use): (Extract<Res<BloodLook>>, Extract<Res<InUse>>),
    mut droplets: ResMut<Droplets>,
    (device, queue): (Gpu, Res<RenderQueue>),
) {
    let (blood, capacity) = (frame.state.blood(), frame.state.blood().capacities()[0]);
    droplets.0.retain(|&camera, list| {
        list.items.clear();
        in_use.0 && watchers.contains(camera) && list.capacity == capacity
    });
    for watcher in watchers.active().filter(|it| in_use.0 && it.layers().intersects(&look.layers)) {
        let list = droplets
            .0
            .entry(watcher.entity)
            .or_insert_with(|| Mirror::new(&device, DROPLETS.label, capacity));
        let (seconds, (color, ..)) = (frame.seconds(), look.numbers());
        list.items.extend(blood.droplets().iter().filter_map(|droplet| {
            let (position, velocity) =
                droplet.at(seconds).filter(|&(position, _)| watcher.sees(position, 0.5))?;
            let tail = -velocity * STREAK.min((seconds - droplet.launched) as f32);
            Some([
                four(position, droplet.diameter),
                four(tail, 0.0),
                four(color, watcher.clearness(position)),
            ])
        }));
        list.send(&queue, 0);
    }
}

fn draw_droplets(droplets: Res<Droplets>, mut painter: Painter) {
    if let Some(list) = droplets.0.get(&painter.camera())
        && painter.is_ready(&DROPLETS)
        && !list.items.is_empty()
    {
        painter.draw(&DROPLETS, &[Bound::Buffer(&list.buffer)], None, 4, 0..list.items.len() as u32);
    }
}
