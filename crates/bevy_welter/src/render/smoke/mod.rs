//! Draws the game's smoke.
//!
//! Each puff is a billboard whose opacity is the very optical depth that the rules read, roughened by a flipbook
//! of billows. Near the camera a share of each puff goes to a simulated grid instead, and the shares always sum
//! to one. A layer under a ceiling is drawn among the puffs, as the body that the rules have, with billows in its underside. So every tier
//! hides the same things. All are drawn at reduced resolution, and then laid over the picture.

mod billows;
mod draw;
mod grids;
mod layers;
mod look;
mod puffs;
mod secrecy;
mod views;

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

#[cfg(feature = "test-support")]
pub use self::grids::SmokeGridTextures;
pub use self::grids::{SmokeFocus, SmokeGrids};
pub use self::look::SmokeLook;
use crate::game::{FireEntities, SmokeEntities, WelterState};
use crate::render::budget::{ClaimSimulations, CountUse};
use crate::render::gpu::make_depth_readable;
use crate::render::kernel::{AddEffect, FindGlows, KernelPlugin, ReleaseResources, WindBufferPlugin};
use crate::render::particles::add_focus;
use crate::render::setup::{add_once, has_renderer};

/// Draws smoke, for the cameras that draw particles. It holds nothing on the GPU until there is some, and draws
/// nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmokeRenderPlugin;

impl Plugin for SmokeRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<SmokeGrids>();
        if !has_renderer(app) {
            return;
        }
        add_once(app, KernelPlugin);
        add_once(app, WindBufferPlugin);
        add_focus::<SmokeFocus>(app);
        let has_smoke = |state: Res<WelterState>| !state.smokes().is_clear();
        let prepare = (
            puffs::list_puffs,
            (puffs::update_header.after(FindGlows), equip_cameras).chain().run_if(has_smoke),
            grids::place_grids.after(ClaimSimulations),
        );
        app.init_resource::<FireEntities>()
            .init_resource::<SmokeEntities>()
            .init_resource::<puffs::Puffs>()
            .add_plugins((billows::plugin, views::plugin, grids::plugin, draw::plugin))
            .add_effect(Last, grids::drop_grids.in_set(ReleaseResources))
            .add_effect(
                PostUpdate,
                prepare
                    .chain()
                    .in_set(CountUse)
                    .after(CameraUpdateSystems)
                    .after(VisibilitySystems::UpdateFrusta),
            );
    }
}

fn equip_cameras(cameras: Query<&mut Camera3d>) {
    make_depth_readable(cameras);
}
