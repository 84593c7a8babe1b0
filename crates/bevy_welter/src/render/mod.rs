//! What is only seen. It reads game state once a frame, and never writes to it.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

mod blood;
mod budget;
mod cover;
mod fire;
mod fog;
mod frame;
mod gpu;
mod idle;
mod noise;
mod particles;
mod poses;
mod recovery;
mod smoke;
mod warm_up;
mod watcher;
mod water;
mod wind;

pub use blood::{BloodLook, BloodRenderPlugin};
pub use budget::{Budget, BudgetLine, BudgetPlugin, BudgetUse, FrameBusyTime, OverBudget, TierChanged};
#[cfg(feature = "panel")]
pub use budget::{BudgetPanel, BudgetPanelPlugin};
pub use fire::{FireLight, FireLook, FireRenderPlugin, FlameFlipbook};
pub use fog::{FogEnabled, FogFans, FogInState, FogOfWar, FogOfWarPlugin, FogSystems};
#[cfg(feature = "gizmos")]
pub use fog::{SightGizmoPlugin, SightGizmos};
pub use particles::{Burst, Flipbook, ParticlePlugin, Particles};
pub use recovery::DeviceRecoveryPlugin;
pub use smoke::{SmokeFocus, SmokeGridTextures, SmokeGrids, SmokeLook, SmokeRenderPlugin};
pub use warm_up::{Readiness, WarmUpPlugin, effects_are_ready};
pub use water::{
    NoSplashes, RippleFocus, RippleGrids, Ripples, Splat, WaterExclusion, WaterLook, WaterRenderPlugin,
    WaterStyle, WaterStylePlugin,
};

use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use bevy::render::RenderApp;

fn has_renderer(app: &App) -> bool {
    app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<bevy::pbr::PbrPlugin>()
}

/// A component's `on_remove` hook: what Welter worked out from it goes too.
fn take_along<B: Bundle>(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<B>();
}

/// Adds a plugin that several effects need, any of which may be left out.
fn add_once<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}
