//! The services that effects share: when they run, what the cameras see, and how they draw into a camera's picture.
//!
//! An effect registers itself here from its own plugin, and nothing here imports an effect:
//!
//! | To | Call |
//! |---|---|
//! | run systems only while Welter is in use | [`AddEffect::add_effect`] |
//! | say when it is in use | [`add_activity`] |
//! | hold GPU resources that are made again on a new device | Bevy's `init_gpu_resource` |
//! | also free them once a level is unloaded | [`AddEffect::init_pooled_resource`], or the set [`ReleaseResources`] |
//! | run a compute pass before the cameras draw | [`AddEffect::add_simulation`] |
//! | draw in a camera's picture, and be compiled by the warm-up | [`add_draw`] |
//! | be drawn behind the glass that it is behind | `add_sphere`, of its camera's entry in [`EffectViews`] |
//! | end at walls | [`Prober::find`] |
//! | give nothing away under a fog of war | [`Fogs::hide_unless`] |

mod activity;
mod bind_groups;
mod blood_tint;
mod cameras;
mod draw_order;
mod effect_pass;
mod effect_view;
mod fog_cells;
mod fog_fans;
mod frame;
mod layers;
mod media;
pub mod noise;
mod pipelines;
mod poses;
mod prober;
mod rainfall;
mod screen_bounds;
mod secrecy;
mod smoke_buffer;
mod walls;
mod wind;

use bevy::camera::visibility::VisibilityClass;
use bevy::prelude::*;

pub use self::activity::{AddEffect, ReleaseResources, add_activity, reset, wake_when};
pub use self::bind_groups::BindGroupCache;
pub use self::blood_tint::BloodTint;
pub use self::cameras::{CameraView, CameraViewItem, CameraViews, layer_bits};
pub use self::draw_order::{DrawOrder, add_draw};
pub use self::effect_pass::EffectPass;
pub use self::effect_view::EffectViews;
pub use self::fog_cells::FogCells;
pub use self::fog_fans::{FogFans, HiddenFrom, Perceive, SCAN_CLEAR_SHARE, Unseen};
pub use self::frame::Frame;
pub use self::layers::copy_picture;
pub use self::media::{EffectCutoff, WaterVolume};
pub use self::pipelines::{Blend, EffectPipelines, Geometry, Inputs, PipelineDesc, Target};
pub use self::poses::{Poses, TELEPORT_SPEED};
pub use self::prober::Prober;
pub use self::rainfall::rain_heaviness;
pub use self::secrecy::{AlwaysShown, Fogs, Origin};
pub use self::smoke_buffer::{
    FindGlows, FireGlows, GpuHole, GpuPuff, GpuSphere, SmokeBuffer, SmokeHeader, ViewSmokeBuffers,
};
pub use self::walls::{Wall, Walls};
pub use self::wind::{WindBuffer, WindBufferPlugin, wind_share};
use crate::render::budget::QualityPlugin;
use crate::render::gpu::GpuPlugin;
use crate::render::setup::{add_once, keep_out_of_scenes};
use crate::render::warm_up::Readiness;

/// Every effect adds this plugin first, in an app that has a renderer.
pub struct KernelPlugin;

impl Plugin for KernelPlugin {
    fn build(&self, app: &mut App) {
        add_once(app, GpuPlugin);
        add_once(app, QualityPlugin);
        // Bevy adds this to each water's mesh and each fire's light, and ignores it when it spawns a scene.
        keep_out_of_scenes::<VisibilityClass>(app);
        app.init_resource::<Readiness>().init_resource::<BloodTint>().add_plugins((
            activity::plugin,
            walls::plugin,
            smoke_buffer::plugin,
            pipelines::plugin,
            bind_groups::plugin,
            effect_view::plugin,
            effect_pass::plugin,
            layers::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        draw_order::order_against_bevy(app);
    }
}
