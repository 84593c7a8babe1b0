//! The passes that draw one camera's smoke.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::shader::load_shader_library;

use super::grids::SmokeGridTextures;
use super::puffs::BULGE;
use super::views::{PUFFS_PER_ROW, Views};
use crate::render::gpu::{
    Bound, Overdraw, Painter, Recipe, Slot, Target, add_recipes, add_shader_library, constants,
};
use crate::render::idle::AddEffect;

const LIGHT: Recipe = Recipe {
    label: "welter_smoke_light",
    shader: |assets| load_embedded_asset!(assets, "light.wgsl"),
    slots: &[],
    target: Target::Canvas,
};
const PUFFS: Recipe = Recipe {
    label: "welter_smoke_puffs",
    shader: |assets| load_embedded_asset!(assets, "puffs.wgsl"),
    slots: &[Slot::Volume, Slot::Image],
    target: Target::Canvas,
};
const MARCH: Recipe = Recipe {
    label: "welter_smoke_march",
    shader: |assets| load_embedded_asset!(assets, "march.wgsl"),
    slots: &[Slot::Volume, Slot::Uniform, Slot::Volume, Slot::Volume],
    target: Target::Canvas,
};
const OVERLAY: Recipe = Recipe {
    label: "welter_smoke_overlay",
    shader: |assets| load_embedded_asset!(assets, "overlay.wgsl"),
    slots: &[Slot::Image],
    target: Target::Finished,
};

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&LIGHT, &PUFFS, &MARCH, &OVERLAY]);
    let shared = constants(&[("PUFFS_PER_ROW", PUFFS_PER_ROW as usize)], &[("BULGE", BULGE)]);
    add_shader_library(app, "welter::smoke_constants", &shared);
    load_shader_library!(app, "shading.wgsl");
    load_shader_library!(app, "light.wgsl");
    load_shader_library!(app, "puffs.wgsl");
    load_shader_library!(app, "march.wgsl");
    load_shader_library!(app, "overlay.wgsl");
    app.sub_app_mut(RenderApp).add_effect(Core3d, draw_smoke.in_set(Overdraw::Smoke));
}

fn draw_smoke(mut views: ResMut<Views>, grids: Res<SmokeGridTextures>, mut painter: Painter) {
    let (camera, Views { all, billows, .. }) = (painter.camera(), &mut *views);
    let (Some(&(_, count @ 1..)), Some(view), Some(billows)) =
        (painter.covers.views.get(&camera), all.get_mut(&camera), &*billows)
    else {
        return;
    };
    view.can_march = grids.are_allowed() && painter.is_ready(&MARCH);
    if [&LIGHT, &PUFFS, &OVERLAY].map(|recipe| painter.is_ready(recipe)).contains(&false) {
        return;
    }
    let (billows, picture) = (Bound::Image(&billows.view), &view.picture.view);
    painter.draw(&LIGHT, &[], Some((&view.light.view, true)), 4, 0..1);
    let mut drawn = None;
    for (behind, slot) in
        view.grids.iter().flatten().map(|&(behind, slot)| (behind, Some(slot))).chain([(count, None)])
    {
        let bound = [billows, Bound::Image(&view.light.view)];
        painter.draw(&PUFFS, &bound, Some((picture, drawn.is_none())), 4, drawn.unwrap_or(0)..behind);
        drawn = Some(behind);
        if let Some((slot, [job, smoke, tint])) =
            slot.and_then(|slot| Some((slot as u32, grids.bound(slot)?)))
        {
            painter.draw(&MARCH, &[billows, job, smoke, tint], Some((picture, false)), 4, slot..slot + 1);
        }
    }
    painter.draw(&OVERLAY, &[Bound::Image(picture)], None, 4, 0..1);
}
