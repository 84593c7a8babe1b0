//! Draws the rain: streaks, splashes, haze and wet surfaces. The rings on water are the water's own.

mod cover;
mod draw;
mod look;
mod shower;

use bevy::prelude::*;

pub use self::look::RainLook;
use crate::game::WelterState;
use crate::render::budget::CountUse;
use crate::render::kernel::{AddEffect, KernelPlugin, add_activity};
use crate::render::particles::EmitParticles;
use crate::render::setup::{add_once, has_renderer};

/// Draws the [`Rain`](crate::game::Rain) as [`RainLook`] says. It holds nothing on the GPU while all is dry, and draws nothing in an
/// app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct RainRenderPlugin;

impl Plugin for RainRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<RainLook>();
        if !has_renderer(app) {
            return;
        }
        add_once(app, KernelPlugin);
        add_activity(app, |state: Res<WelterState>| !state.weather().is_dry());
        app.init_resource::<shower::Shower>()
            .add_plugins(draw::plugin)
            .add_effect(PostUpdate, shower::update_shower.in_set(CountUse).before(EmitParticles));
    }
}
