//! Takes each frame's bursts into the pool, and decides whether the pool runs.

use bevy::camera::visibility::{RenderLayers, VisibilitySystems};
use bevy::prelude::*;

use super::pool::Particles;
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, CountUse, Quality};
use crate::render::gpu::make_depth_readable;
use crate::render::kernel::{AddEffect, CameraViews, Fogs, ReleaseResources, add_activity};

/// The set in `PostUpdate` that takes the frame's bursts into the pool. Effects emit before it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EmitParticles;

pub(super) fn plugin(app: &mut App) {
    add_activity(app, |particles: Res<Particles>| particles.has_pending() || particles.in_use() > 0);
    let emit = (take_bursts, equip_cameras).chain().in_set(EmitParticles);
    app.add_effect(PostUpdate, emit.in_set(CountUse).after(VisibilitySystems::UpdateFrusta)).add_effect(
        Last,
        (|mut particles: ResMut<Particles>| particles.capacity = 0).in_set(ReleaseResources),
    );
}

/// Keeps the particles moving while every camera is off, as long as some entity has the component `T`.
pub fn add_focus<T: Component>(app: &mut App) {
    let note = |mut particles: ResMut<Particles>| particles.has_focus = true;
    let is_due = any_with_component::<T>.and_then(resource_exists::<Particles>);
    app.add_effect(PostUpdate, note.run_if(is_due).before(EmitParticles));
}

fn is_in_view(particles: &Particles, state: &welter::Environment, cameras: &CameraViews) -> bool {
    cameras.active().any(|view| {
        view.layers().intersects(&particles.layers)
            && particles.bounds(state).any(|corners| view.sees_box(corners))
    })
}

fn take_bursts(
    (mut particles, mut used): (ResMut<Particles>, ResMut<BudgetUse>),
    (time, quality, state): (Res<Time>, Res<Quality>, Res<WelterState>),
    (cameras, fogs): (CameraViews, Fogs),
) {
    particles.hide_pending(&fogs);
    let is_in_view = is_in_view(&particles, &state, &cameras);
    particles.decide_running(is_in_view, cameras.are_all_off());
    let unpooled = std::mem::take(&mut particles.unpooled) + state.smokes().puffs().len() as u32;
    particles.allow(quality.particles);
    particles.advance(time.delta_secs(), unpooled, &state);
    let aboard =
        cameras.primary().filter(|_| is_in_view).and_then(|view| state.deck_velocity(view.eye()).ok());
    particles.job.deck = aboard.unwrap_or_default();
    used.counts.particles = particles.in_use() + unpooled;
    used.counts.particles_lost = particles.replaced() + particles.refused();
    used.counts.is_winding_down |= particles.is_winding_down();
    used.shows_effects |= is_in_view;
}

fn equip_cameras(particles: Res<Particles>, cameras: Query<(&mut Camera3d, Option<&RenderLayers>)>) {
    if particles.capacity > 0 {
        let drawing =
            cameras.into_iter().filter(|(_, own)| particles.layers.intersects(own.unwrap_or_default()));
        make_depth_readable(drawing.map(|(camera, _)| camera));
    }
}
