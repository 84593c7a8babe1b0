//! What is only seen. It reads game state once a frame, and never writes to it.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

mod budget;
mod fog;
mod frame;
mod gpu;
mod noise;
mod particles;
mod water;

pub use budget::{Budget, BudgetPlugin, BudgetUse};
pub use fog::{FogEnabled, FogFans, FogInState, FogOfWar, FogOfWarPlugin, FogSystems};
#[cfg(feature = "gizmos")]
pub use fog::{SightGizmoPlugin, SightGizmos};
pub use particles::{Burst, Flipbook, ParticlePlugin, Particles};
pub use water::{
    NoSplashes, RippleFocus, RippleGrids, Ripples, Splat, WaterExclusion, WaterLook, WaterRenderPlugin,
    WaterStyle, WaterStylePlugin,
};

use bevy::prelude::*;
use bevy::render::RenderApp;

fn has_renderer(app: &App) -> bool {
    app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<bevy::pbr::PbrPlugin>()
}
