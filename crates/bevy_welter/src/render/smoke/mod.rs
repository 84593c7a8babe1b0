//! Draws the game's smoke.
//!
//! Each puff is a particle whose opacity is the very optical depth that the rules read, roughened by a flipbook
//! of billows. Near the camera a share of each puff goes to a simulated grid instead, and the shares always sum
//! to one. So every tier hides the same things. Both are drawn at reduced resolution, and then laid over the picture.

mod billows;
mod draw;
mod grids;
mod puffs;
mod views;

use bevy::camera::CameraUpdateSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

pub use self::grids::{SmokeFocus, SmokeGridTextures, SmokeGrids};
use super::budget::CountUse;
use super::gpu::PainterPlugin;
use crate::game::{FireEntities, SmokeEntities};
use crate::render::idle::{AddEffect, LetGo};

/// The colour of the smoke that an entity gives off, by its `Smoke` or by burning.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SmokeLook {
    /// The share of light that it scatters. Without this component, a source's is pale and a fire's is sooty.
    pub color: Color,
}

impl SmokeLook {
    /// Smoke of this colour.
    pub const fn new(color: Color) -> Self {
        Self { color }
    }
}

/// Draws smoke, for the cameras that draw particles. It holds nothing on the GPU until there is some, and draws
/// nothing in an app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmokeRenderPlugin;

impl Plugin for SmokeRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<SmokeGrids>();
        if !super::has_renderer(app) {
            return;
        }
        super::add_once(app, PainterPlugin);
        super::add_once(app, super::wind::WindBufferPlugin);
        let prepare = (puffs::list_puffs, grids::place_grids, views::equip_cameras).chain();
        super::warm_up::add_chore(app, || _ = &*billows::TEXELS);
        app.init_resource::<FireEntities>()
            .init_resource::<SmokeEntities>()
            .init_resource::<puffs::Puffs>()
            .add_plugins((views::plugin, grids::plugin, draw::plugin))
            .add_effect(Last, grids::drop_grids.in_set(LetGo))
            .add_effect(
                PostUpdate,
                prepare
                    .in_set(CountUse)
                    .after(super::fire::FindFlames)
                    .after(super::water::MakeSplats)
                    .after(CameraUpdateSystems)
                    .after(VisibilitySystems::UpdateFrusta),
            );
    }
}
