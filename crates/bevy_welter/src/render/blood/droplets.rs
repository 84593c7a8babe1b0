//! The one instanced draw of the droplets, each where the game has it at the moment that the frame shows.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::look::BloodLook;
use super::visibility::BloodInUse;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuArray};
use crate::render::kernel::{AddEffect, CameraViews, DrawOrder, EffectPass, Frame, PipelineDesc, add_draw};

const DROPLETS: PipelineDesc = PipelineDesc {
    label: "welter_blood_droplets",
    shader: |assets| load_embedded_asset!(assets, "droplets.wgsl"),
    bindings: &[BindingKind::Storage],
    ..PipelineDesc::DEFAULT
};
/// A droplet is stretched over this many seconds of its flight.
const STREAK_SECONDS: f32 = 0.014;

/// The WGSL struct `Droplet`.
#[derive(ShaderType)]
struct GpuDroplet {
    position: Vec3,
    diameter: f32,
    tail: Vec3,
    color: Vec3,
    opacity: f32,
}

/// The droplets by main-world camera, since each camera has its own fog of war.
#[derive(Resource, Default)]
struct Droplets(EntityHashMap<GpuArray<GpuDroplet>>);

pub fn plugin(app: &mut App) {
    load_shader_library!(app, "droplets.wgsl");
    add_draw(app, DrawOrder::PostTaa(400), &[&DROPLETS], draw_droplets);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Droplets>()
        .add_effect(ExtractSchedule, extract_droplets.in_set(ExtractEffects));
}

fn extract_droplets(
    (frame, cameras): (Extract<Frame>, Extract<CameraViews>),
    (look, in_use): (Extract<Res<BloodLook>>, Extract<Res<BloodInUse>>),
    mut droplets: ResMut<Droplets>,
    gpu: Gpu,
) {
    let (blood, capacity) = (frame.state.blood(), frame.state.blood().capacities()[0]);
    droplets.0.retain(|&camera, list| {
        list.clear();
        in_use.0 && cameras.contains(camera) && list.capacity() == capacity
    });
    for view in cameras.active().filter(|view| in_use.0 && view.layers().intersects(&look.layers)) {
        let (seconds, color) = (frame.seconds(), look.checked().wet);
        let visible = blood.droplets().iter().filter_map(|droplet| {
            let (position, velocity) =
                droplet.at(seconds).filter(|&(position, _)| view.sees(position, 0.5))?;
            let tail = -velocity * STREAK_SECONDS.min((seconds - droplet.launched) as f32);
            let opacity = view.fog_visibility(position);
            Some(GpuDroplet { position, diameter: droplet.diameter, tail, color, opacity })
        });
        let create = || GpuArray::new(&gpu, DROPLETS.label, capacity);
        droplets.0.entry(view.entity).or_insert_with(create).write(&gpu, visible);
    }
}

fn draw_droplets(droplets: Res<Droplets>, mut pass: EffectPass) {
    if let Some(list) = droplets.0.get(&pass.camera())
        && pass.is_ready(&DROPLETS)
        && list.count() > 0
    {
        pass.draw(&DROPLETS, &[list.binding()], 0..list.count());
    }
}
