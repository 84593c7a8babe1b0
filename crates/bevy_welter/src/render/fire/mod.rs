//! Draws fire: its flames, light, haze and embers, and the marks that it leaves.

mod charring;
mod embers;
mod flames;
mod flipbook;
mod haze;
mod hearths;
mod lights;
mod look;
mod scorch;
mod tongues;

use bevy::camera::visibility::VisibilitySystems;
use bevy::light::SimulationLightSystems;
use bevy::prelude::*;

pub use self::lights::FireLight;
pub use self::look::{FireLook, FlameFlipbook};
use super::budget::CountUse;
use super::gpu::{PainterPlugin, let_depth_be_read};
use super::particles::EmitParticles;
use crate::game::{FireEntities, WelterState};
use crate::render::idle::{AddEffect, LetGo};

/// In `PostUpdate`: lists this frame's flames.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FindFlames;

/// Draws fire as [`FireLook`] says. It holds nothing on the GPU until something burns, and draws nothing in an
/// app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct FireRenderPlugin;

impl Plugin for FireRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<FireLook>();
        if !super::has_renderer(app) {
            return;
        }
        super::add_once(app, PainterPlugin);
        let find = (
            hearths::find_hearths,
            tongues::list_tongues,
            lights::place_lights,
            lights::move_lights,
            lights::warm_shadows,
            embers::throw_embers,
            equip_cameras,
        );
        super::warm_up::add_chore(app, || _ = &*flipbook::PAINTING);
        app.init_resource::<FireEntities>()
            .init_resource::<hearths::Hearths>()
            .init_resource::<tongues::Tongues>()
            .add_plugins((flames::plugin, haze::plugin, scorch::plugin, charring::plugin))
            .configure_sets(
                PostUpdate,
                FindFlames
                    .in_set(CountUse)
                    .after(TransformSystems::Propagate)
                    .before(SimulationLightSystems::UpdateBounds)
                    .before(VisibilitySystems::VisibilityPropagate)
                    .before(EmitParticles),
            )
            .add_effect(PostUpdate, find.chain().in_set(FindFlames))
            .add_effect(Last, lights::drop_lights.in_set(LetGo));
    }
}

fn equip_cameras(state: Res<WelterState>, cameras: Query<&mut Camera3d>) {
    if state.fires().thing_count() > 0 || state.fires().patches().next().is_some() {
        let_depth_be_read(cameras);
    }
}
