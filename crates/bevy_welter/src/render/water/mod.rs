//! Draws each [`Water`](crate::game::Water).
//!
//! The surface is a material in Bevy's transmissive pass. There it has the finished opaque scene and the
//! prepass depth to look into, which refraction and shore foam need, and it still writes depth for what
//! is drawn after it. One static mesh serves every ocean, lake and camera; a river has a strip of its own.

mod buffers;
mod cameras;
mod detail;
mod exclusion;
mod grid;
mod look;
mod material;
mod motion;
mod ripples;
mod splashes;
mod strip;
mod surfaces;
mod uniform;
mod veil;

use bevy::asset::embedded_asset;
use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::shader::load_shader_library;

use welter::{DepthMap, Water, WaveUniform};

pub use self::exclusion::WaterExclusion;
pub use self::look::WaterLook;
use self::material::WaterMaterial;
pub use self::material::{WaterStyle, WaterStylePlugin};
pub(super) use self::ripples::MakeSplats;
pub use self::ripples::{RippleFocus, RippleGrids, Ripples, Splat};
pub use self::splashes::NoSplashes;
use super::budget::CountUse;
use super::gpu::add_shader_library;
use crate::render::idle::{AddEffect, LetGo};

/// Draws water, with its ripples and splashes. It draws nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaterRenderPlugin;

impl Plugin for WaterRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Ripples>();
        if !super::has_renderer(app) {
            return;
        }
        add_shader_library(app, "welter::waves", &WaveUniform::wgsl());
        add_shader_library(app, "welter::water_constants", &constants());
        load_shader_library!(app, "water.wgsl");
        load_shader_library!(app, "texture.wgsl");
        load_shader_library!(app, "optics.wgsl");
        embedded_asset!(app, "surface.wgsl");
        embedded_asset!(app, "veil.wgsl");
        embedded_asset!(app, "motion.wgsl");

        super::add_once(app, super::gpu::GpuPlugin);
        super::warm_up::add_chore(app, || _ = &*detail::PAINTING);
        app.init_resource::<surfaces::SharedGrid>()
            .add_plugins((
                MaterialPlugin::<WaterMaterial>::default(),
                MaterialPlugin::<WaterMaterial<true>>::default(),
            ))
            .add_plugins((buffers::plugin, exclusion::plugin, ripples::plugin, splashes::plugin))
            // Before `PostUpdate`, so that a new water is drawn in the frame of its first tick.
            .add_effect(
                Update,
                (surfaces::attach_meshes, material::attach_plain, veil::attach_veils, surfaces::check_looks)
                    .chain(),
            )
            .add_effect(
                PostUpdate,
                (
                    (surfaces::bound_surfaces, veil::find_dives)
                        .after(TransformSystems::Propagate)
                        .after(CameraUpdateSystems)
                        .after(VisibilitySystems::UpdateFrusta)
                        .before(VisibilitySystems::VisibilityPropagate),
                    (cameras::equip, surfaces::count_memory).after(VisibilitySystems::VisibilityPropagate),
                )
                    .chain()
                    .in_set(CountUse),
            )
            .add_effect(Last, cameras::unequip.in_set(LetGo));
        motion::add_to(app.sub_app_mut(RenderApp));
    }
}

/// The numbers that Rust and WGSL share.
fn constants() -> String {
    let counts = [
        ("MAX_WAVES", WaveUniform::MAX_WAVES),
        ("MAX_CORNERS", Water::MAX_CORNERS),
        ("MAX_REGIONS", uniform::MAX_REGIONS),
        ("MAX_PLUMES", welter::Blood::MAX_PLUMES),
        ("MAX_DIVES", veil::MAX_DIVES),
        ("MAX_VOLUMES", exclusion::MAX_VOLUMES),
        ("MAX_FACES", exclusion::MAX_FACES),
        ("MAX_WINDOWS", ripples::MAX_WINDOWS),
        ("MAX_SPLATS", Ripples::MAX_SPLATS),
        ("RIPPLE_TILE", ripples::TILE as usize),
        ("CHOP_SIZES", detail::WAVELENGTHS.len()),
    ];
    let numbers = [
        ("SLACK_CELLS", grid::SLACK_CELLS as f32),
        ("MAP_FADE", DepthMap::FADE),
        ("PERIOD", detail::PERIOD as f32),
        ("SLOPE_RANGE", detail::SLOPE_RANGE),
    ];
    super::gpu::constants(&counts, &numbers)
}
