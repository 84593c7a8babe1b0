//! The passes that draw one camera's smoke: light the puffs, draw them and the grids at low resolution, and upsample.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::render_resource::TextureViewDimension::{D2, D3};
use bevy::shader::load_shader_library;

use super::billows::BillowTexture;
use super::grids::SmokeGridTextures;
use super::puffs::BULGE;
use super::views::{PUFFS_PER_ROW, SmokeView, SmokeViews};
use crate::render::gpu::BindingKind::{Texture, Uniform};
use crate::render::gpu::{Binding, shader_constants};
use crate::render::kernel::{
    DrawOrder, EffectPass, Geometry, PipelineDesc, Target, ViewSmokeBuffers, add_draw,
};

const LIGHT: PipelineDesc = PipelineDesc {
    label: "welter_smoke_light",
    effect: "smoke",
    shader: |assets| load_embedded_asset!(assets, "light.wgsl"),
    geometry: Geometry::FullScreen,
    target: Target::Offscreen,
    ..PipelineDesc::DEFAULT
};
const PUFFS: PipelineDesc = PipelineDesc {
    label: "welter_smoke_puffs",
    effect: "smoke",
    shader: |assets| load_embedded_asset!(assets, "puffs.wgsl"),
    bindings: &[Texture(D3), Texture(D2)],
    target: Target::Offscreen,
    ..PipelineDesc::DEFAULT
};
const MIRRORED_PUFFS: PipelineDesc = PipelineDesc { shader_defs: &["MIRRORED"], ..PUFFS };
/// A layer is lit in each pixel, which would make the shader dearer for puffs too. So this is used only while one is in view.
const PUFFS_AND_LAYERS: PipelineDesc = PipelineDesc { shader_defs: &["LAYERS"], ..PUFFS };
const MARCH: PipelineDesc = PipelineDesc {
    label: "welter_smoke_march",
    effect: "smoke",
    shader: |assets| load_embedded_asset!(assets, "march.wgsl"),
    bindings: &[Texture(D3), Uniform, Texture(D3), Texture(D3)],
    target: Target::Offscreen,
    ..PipelineDesc::DEFAULT
};
const OVERLAY: PipelineDesc = PipelineDesc {
    label: "welter_smoke_overlay",
    effect: "smoke",
    shader: |assets| load_embedded_asset!(assets, "overlay.wgsl"),
    bindings: &[Texture(D2)],
    geometry: Geometry::FullScreen,
    ..PipelineDesc::DEFAULT
};

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::smoke_constants", { PUFFS_PER_ROW, BULGE });
    load_shader_library!(app, "shading.wgsl");
    load_shader_library!(app, "layers.wgsl");
    load_shader_library!(app, "light.wgsl");
    load_shader_library!(app, "puffs.wgsl");
    load_shader_library!(app, "march.wgsl");
    load_shader_library!(app, "overlay.wgsl");
    add_draw(
        app,
        DrawOrder::Blended(200),
        &[&LIGHT, &PUFFS, &MIRRORED_PUFFS, &PUFFS_AND_LAYERS, &MARCH, &OVERLAY],
        draw_smoke,
    );
}

fn draw_smoke(
    (mut views, buffers): (ResMut<SmokeViews>, Res<ViewSmokeBuffers>),
    (grids, billows): (Res<SmokeGridTextures>, Res<BillowTexture>),
    mut pass: EffectPass,
) {
    let (Some(puffs), Some(view), Some(billows)) =
        (buffers.get(pass.camera()), views.all.get_mut(&pass.camera()), &billows.0)
    else {
        return;
    };
    view.can_march = grids.are_queued() && pass.is_ready(&MARCH);
    // All three are asked, so that they compile at the same time.
    if [&LIGHT, &PUFFS, &OVERLAY].map(|desc| pass.is_ready(desc)).contains(&false) {
        return;
    }
    pass.draw_offscreen(&LIGHT, &[], (&view.light.view, true), 0..1);
    draw_far_to_near(&mut pass, view, (&grids, billows.binding()), puffs.count());
    pass.draw(&OVERLAY, &[view.picture.binding()], 0..1);
}

/// Draws the puffs' reflections in water, then the run of puffs behind each grid and the grid, and last the puffs that are in front of them all.
fn draw_far_to_near(
    pass: &mut EffectPass,
    view: &SmokeView,
    (grids, billows): (&SmokeGridTextures, Binding),
    puffs: u32,
) {
    let runs = view.grids.iter().flatten().map(|&(end, slot)| (end, Some(slot))).chain([(puffs, None)]);
    let (picture, mut start) = (&view.picture.view, 0);
    let has_mirror = pass.has_mirror() && pass.is_ready(&MIRRORED_PUFFS);
    if has_mirror {
        pass.draw_offscreen(&MIRRORED_PUFFS, &[billows, view.light.binding()], (picture, true), 0..puffs);
    }
    let desc = if view.has_layers && pass.is_ready(&PUFFS_AND_LAYERS) { &PUFFS_AND_LAYERS } else { &PUFFS };
    for (run, (end, slot)) in runs.enumerate() {
        pass.draw_offscreen(
            desc,
            &[billows, view.light.binding()],
            (picture, run == 0 && !has_mirror),
            start..end,
        );
        start = end;
        if let Some((slot, [grid, smoke, tint])) =
            slot.and_then(|slot| Some((slot as u32, grids.bindings(slot)?)))
        {
            pass.draw_offscreen(&MARCH, &[billows, grid, smoke, tint], (picture, false), slot..slot + 1);
        }
    }
}
