//! Draws the game's blood: one instanced draw of decals for all that has landed, and one of billboards for what flies.

mod droplets;
mod layout;
mod look;
mod marks;
mod memory;
mod visibility;
mod walls;

use bevy::prelude::*;

pub use self::look::BloodLook;
use crate::game::SolidEntities;
use crate::render::kernel::KernelPlugin;
use crate::render::setup::{add_once, has_renderer};

/// Draws blood as [`BloodLook`] says. It holds nothing on the GPU until there is some, and draws nothing in an app
/// without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct BloodRenderPlugin;

impl Plugin for BloodRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<BloodLook>();
        if has_renderer(app) {
            add_once(app, KernelPlugin);
            app.init_resource::<SolidEntities>().add_plugins((
                visibility::plugin,
                marks::plugin,
                droplets::plugin,
            ));
        }
    }
}
