//! The one instanced draw of the droplets, each where the game has it at the moment that the frame shows.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_resource::ShaderType;
use bevy::render::view::ExtractedView;
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::load_shader_library;

use super::look::BloodLook;
use super::visibility::BloodInUse;
use crate::render::gpu::{BindingKind, ExtractEffects, Gpu, GpuArray};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, EffectPipelines, EffectViews, Fogs, Frame, PipelineDesc,
    add_draw,
};

const DROPLETS: PipelineDesc = PipelineDesc {
    label: "welter_blood_droplets",
    effect: "droplets of blood",
    shader: |assets| load_embedded_asset!(assets, "droplets.wgsl"),
    bindings: &[BindingKind::VertexStorage],
    ..PipelineDesc::DEFAULT
};
/// A droplet is stretched over this many seconds of its flight.
const STREAK_SECONDS: f32 = 0.014;
/// A droplet and its streak lie within this many metres of its position.
const MARGIN: f32 = 0.5;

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
    add_draw(app, DrawOrder::Blended(400), &[&DROPLETS], draw_droplets);
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Droplets>()
        .add_effect(ExtractSchedule, extract_droplets.in_set(ExtractEffects))
        .add_effect(Render, queue_pipelines.in_set(RenderSystems::Queue));
}

fn extract_droplets(
    (frame, cameras, fogs): (Extract<Frame>, Extract<CameraViews>, Extract<Fogs>),
    (look, in_use): (Extract<Res<BloodLook>>, Extract<Res<BloodInUse>>),
    (mut droplets, mut views): (ResMut<Droplets>, ResMut<EffectViews>),
    gpu: Gpu,
) {
    let (blood, capacity) = (frame.state.blood(), frame.state.blood().capacities()[0]);
    droplets.0.retain(|&camera, list| {
        list.clear();
        in_use.0 && cameras.contains(camera) && list.capacity() == capacity
    });
    for view in cameras.active().filter(|view| in_use.0 && view.layers().intersects(&look.layers)) {
        let (seconds, color) = (frame.seconds(), look.checked().wet);
        let mut bounds = [Vec3::MAX, Vec3::MIN];
        let visible = blood.droplets().iter().filter_map(|droplet| {
            let is_shown = |position| {
                view.sees(position, MARGIN) && view.shows(fogs.hide_unless(|fog| fog.perceives(position)))
            };
            let (position, velocity) = droplet.at(seconds).filter(|&(position, _)| is_shown(position))?;
            let tail = -velocity * STREAK_SECONDS.min((seconds - droplet.launched) as f32);
            let opacity = view.air_visibility(position);
            bounds = [bounds[0].min(position), bounds[1].max(position)];
            Some(GpuDroplet { position, diameter: droplet.diameter, tail, color, opacity })
        });
        let create = || GpuArray::new(&gpu, DROPLETS.label, capacity);
        droplets.0.entry(view.entity).or_insert_with(create).write(&gpu, visible);
        if let Some(effects) = views.get_mut(&view.entity).filter(|_| bounds[0].x <= bounds[1].x) {
            effects.add_box([bounds[0] - MARGIN, bounds[1] + MARGIN]);
        }
    }
}

/// Droplets are gone in a moment, so their pipeline is compiled as soon as there is something that can bleed.
fn queue_pipelines(
    droplets: Res<Droplets>,
    views: Query<&ExtractedView, With<Camera3d>>,
    mut pipelines: EffectPipelines,
) {
    for view in
        views.iter().filter(|view| droplets.0.contains_key(&view.retained_view_entity.main_entity.id()))
    {
        pipelines.queue(&DROPLETS, view);
    }
}

fn draw_droplets(droplets: Res<Droplets>, mut pass: EffectPass) {
    if let Some(list) = droplets.0.get(&pass.camera())
        && list.count() > 0
    {
        pass.draw(&DROPLETS, &[list.binding()], 0..list.count());
    }
}
