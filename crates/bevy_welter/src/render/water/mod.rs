//! Draws each [`Water`](crate::game::Water).
//!
//! The surface is drawn right after the opaque scene. It looks into copies of that scene's colour and depth, which refraction
//! and shore foam need, and it writes depth for what is drawn after it. One static clipmap serves every ocean, lake and camera;
//! a river has a strip of its own, and the water in a compartment is one quad.

mod buffers;
mod cameras;
mod clipmap;
mod column;
mod detail;
mod draw;
mod drawn;
mod enclosures;
mod exclusion;
mod inner;
mod jets;
mod look;
mod material;
mod motion;
mod proxy;
mod ripples;
mod river_mesh;
mod sheets;
mod sky_cover;
mod sky_survey;
mod splashes;
mod style;
mod surfaces;
mod underwater;
mod uniform;
mod wakes;

use bevy::asset::embedded_asset;
use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::shader::load_shader_library;
use welter::{DepthMap, Water, WaveUniform};

use self::drawn::SubmergedCamera;
pub use self::look::WaterLook;
use self::material::WaterMaterial;
#[cfg(feature = "test-support")]
pub use self::ripples::RippleGrids;
pub use self::ripples::{RippleFocus, Ripples, Splat};
pub use self::splashes::NoSplashes;
pub use self::style::{WaterStyle, WaterStylePlugin};
use crate::render::budget::CountUse;
use crate::render::gpu::{ExtractEffects, add_shader_library, shader_constants};
use crate::render::kernel::{AddEffect, KernelPlugin, Perceive, ReleaseResources};
use crate::render::setup::{add_once, has_renderer};
use crate::render::warm_up::add_warm_up_task;

/// Draws water, with its ripples and splashes. It draws nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("ocean", "underwater", "screen-space reflection"))]
pub struct WaterRenderPlugin;

impl Plugin for WaterRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Ripples>().add_plugins(sheets::plugin);
        if !has_renderer(app) {
            return;
        }
        add_once(app, KernelPlugin);
        add_shaders(app);
        add_warm_up_task(app, || _ = &*detail::TEXTURE);
        let attach = (
            surfaces::attach_meshes,
            inner::show_inner_waters,
            proxy::attach_proxies,
            style::attach_plain,
            underwater::spawn_overlays,
            surfaces::check_looks,
        );
        let place = (
            surfaces::bound_surfaces,
            (underwater::find_submerged_cameras, underwater::show_overlays).chain(),
        )
            .after(TransformSystems::Propagate)
            .after(CameraUpdateSystems)
            .after(VisibilitySystems::UpdateFrusta)
            .before(VisibilitySystems::VisibilityPropagate);
        let count = (
            cameras::equip,
            surfaces::count_memory,
            wakes::choose_nodes.after(Perceive),
            sky_survey::survey_sky.after(VisibilitySystems::CalculateBounds),
        )
            .after(VisibilitySystems::VisibilityPropagate);
        app.init_resource::<surfaces::SharedClipmap>()
            .add_plugins((material::plugin::<WaterMaterial>, material::plugin::<WaterMaterial<true>>))
            .add_plugins((
                buffers::plugin,
                exclusion::plugin,
                ripples::plugin,
                splashes::plugin,
                jets::plugin,
                draw::plugin,
                motion::plugin,
            ))
            // Meshes are attached before `PostUpdate`, so that a new water is drawn in the frame of its first tick.
            .add_effect(Update, attach.chain())
            .add_effect(PostUpdate, (place, count).chain().in_set(CountUse))
            .add_effect(Last, cameras::unequip.in_set(ReleaseResources))
            .sub_app_mut(RenderApp)
            .add_effect(ExtractSchedule, cameras::extract_volumes.in_set(ExtractEffects));
    }
}

fn add_shaders(app: &mut App) {
    add_shader_library(app, "welter::waves", &WaveUniform::wgsl());
    shader_constants!(app, "welter::water_constants", {
        MAX_WAVES = WaveUniform::MAX_WAVES,
        MAX_CORNERS = Water::MAX_CORNERS,
        MAX_REGIONS = uniform::MAX_REGIONS,
        MAX_PLUMES = uniform::MAX_PLUMES,
        MAX_SUBMERGED = drawn::MAX_SUBMERGED,
        IN_THIS_WATER = SubmergedCamera::IN_THIS_WATER,
        IN_OTHER_WATER = SubmergedCamera::IN_OTHER_WATER,
        MAX_VOLUMES = exclusion::MAX_VOLUMES,
        MAX_FACES = exclusion::MAX_FACES,
        MAX_WAKE_NODES = wakes::MAX_NODES,
        WAKE_GROUP = wakes::GROUP,
        WAKE_GROUPS = wakes::MAX_NODES / wakes::GROUP,
        MAX_WINDOWS = ripples::MAX_WINDOWS,
        CHOP_SIZES = detail::WAVELENGTHS.len(),
        SLACK_CELLS = clipmap::SLACK_CELLS as f32,
        MAP_FADE = DepthMap::FADE,
        PERIOD = detail::PERIOD as f32,
        SKY_SIDE = sky_cover::SIDE,
        SKY_WORDS = sky_cover::CELLS / 16,
        SLOPE_RANGE = detail::SLOPE_RANGE,
    });
    load_shader_library!(app, "water.wgsl");
    load_shader_library!(app, "texture.wgsl");
    load_shader_library!(app, "optics.wgsl");
    load_shader_library!(app, "sky.wgsl");
    embedded_asset!(app, "surface.wgsl");
    embedded_asset!(app, "underwater.wgsl");
    embedded_asset!(app, "motion.wgsl");
}
