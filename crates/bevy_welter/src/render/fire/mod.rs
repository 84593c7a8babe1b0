//! Draws fire: its flames, light, haze and embers, and the marks that it leaves.

mod billboards;
mod burning;
mod char_marks;
mod charring;
mod embers;
mod emitters;
mod enclosures;
mod explosions;
mod fireballs;
mod flames;
mod flipbook;
mod haze;
mod lights;
mod look;
mod scorch;
mod scorch_cells;
mod scorch_pages;
mod shadows;
mod stains;

use bevy::camera::visibility::VisibilitySystems;
use bevy::light::SimulationLightSystems;
use bevy::prelude::*;

pub use self::lights::FireLight;
pub use self::look::{FireLook, FlameFlipbook};
use crate::game::{FireEntities, WelterState};
use crate::render::budget::CountUse;
use crate::render::gpu::make_depth_readable;
use crate::render::kernel::{AddEffect, FindGlows, KernelPlugin, ReleaseResources, add_activity, wake_when};
use crate::render::particles::EmitParticles;
use crate::render::setup::{add_once, has_renderer};
use crate::render::warm_up::add_warm_up_task;

/// Draws fire as [`FireLook`] says. It holds nothing on the GPU until something burns, and draws nothing in an
/// app without Bevy's 3D renderer.
#[derive(Clone, Copy, Debug, Default)]
pub struct FireRenderPlugin;

impl Plugin for FireRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<FireLook>();
        if !has_renderer(app) {
            return;
        }
        add_once(app, KernelPlugin);
        add_warm_up_task(app, || _ = &*flipbook::TEXTURE);
        // The warm-up compiles shadows with a light of its own, before anything burns.
        wake_when(app, |look: Res<FireLook>| look.shadows > 0);
        add_activity(app, |state: Res<WelterState>| has_stains(&state));
        // A light that is spawned in this frame is first assigned in the next.
        let lights = (
            (
                shadows::allow_shadows,
                lights::spawn_lights,
                lights::assign_lights,
                lights::find_walls,
                lights::update_lights,
            )
                .chain_ignore_deferred(),
            lights::propagate_lights,
            shadows::warm_shadows,
        );
        let prepare = (
            emitters::find_emitters.in_set(FindGlows),
            (enclosures::find_enclosures, billboards::list_billboards).chain_ignore_deferred(),
            lights.chain(),
            embers::throw_embers,
            explosions::list_explosions,
            equip_cameras,
        );
        app.init_resource::<FireEntities>()
            .init_resource::<emitters::FireEmitters>()
            .init_resource::<enclosures::FireEnclosures>()
            .init_resource::<explosions::DrawnExplosions>()
            .init_resource::<shadows::ShadowAllowance>()
            .init_resource::<billboards::FlameBillboards>()
            .add_plugins((flames::plugin, haze::plugin, scorch::plugin, charring::plugin, char_marks::plugin))
            .add_plugins((fireballs::plugin, stains::plugin))
            .add_effect(
                PostUpdate,
                prepare
                    .chain()
                    .in_set(CountUse)
                    .after(TransformSystems::Propagate)
                    .before(SimulationLightSystems::UpdateBounds)
                    .before(VisibilitySystems::VisibilityPropagate)
                    .before(EmitParticles),
            )
            .add_effect(Last, lights::despawn_lights.in_set(ReleaseResources));
    }
}

/// Whether there are explosions or poured fuel, which have no entities.
fn has_stains(state: &welter::Environment) -> bool {
    !state.impacts().fireballs().is_empty() || !state.fires().puddles().is_empty()
}

fn equip_cameras(state: Res<WelterState>, cameras: Query<&mut Camera3d>) {
    if has_stains(&state) || state.fires().thing_count() > 0 || state.fires().patches().next().is_some() {
        make_depth_readable(cameras);
    }
}
