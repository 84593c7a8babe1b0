//! Puts the ripple windows where the foci are and the cameras look, and makes each frame's job.

use bevy::prelude::*;

use super::super::cameras;
use super::super::drawn::DrawnWater;
use super::state::Ripples;
use super::window::Lattice;
use crate::game::{Welter, WelterState};
use crate::render::budget::{BudgetUse, ClaimSimulations, CountUse, Quality, ReadsScene};
use crate::render::kernel::{AddEffect, CameraViewItem, CameraViews, add_activity};
use crate::render::particles::add_focus;

/// Farther than this from its camera, in metres, a window takes a longer step less often.
const FAR: f32 = 70.0;

/// Centres a ripple window on this entity, such as the player. These get windows before the cameras do,
/// and keep them while no camera is active.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_welter::render::water::ripples"]
#[require(Transform)]
pub struct RippleFocus;

/// The set in `PostUpdate` that runs after the windows are placed, and before their splats are packed.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MakeSplats;

pub fn plugin(app: &mut App) {
    add_activity(app, |ripples: Res<Ripples>| ripples.has_pending());
    add_focus::<RippleFocus>(app);
    let place = place_windows.after(TransformSystems::Propagate).after(cameras::equip).before(MakeSplats);
    let pack = pack_job.after(MakeSplats).in_set(ClaimSimulations);
    app.configure_sets(PostUpdate, MakeSplats.in_set(CountUse))
        .add_effect(PostUpdate, (place, pack).in_set(CountUse));
}

/// The point on the water that a camera looks at, kept near enough for its window to reach back toward the camera,
/// and whether that point is far away.
fn look_target(view: &CameraViewItem, welter: &Welter, lattice: Lattice) -> (Vec2, bool) {
    let (eye, ahead) = (view.eye(), view.forward());
    let level = welter.water_surface(eye).and_then(|surface| surface.height(eye.xz()).ok());
    let height = (eye.y - level.unwrap_or_default()).abs();
    let travel = (height / (-ahead.y).max(0.05)).min(0.35 * lattice.side() + 2.0 * height);
    (eye.xz() + ahead.xz() * travel, travel > FAR)
}

fn place_windows(
    mut ripples: ResMut<Ripples>,
    (welter, quality, time): (Welter, Res<Quality>, Res<Time>),
    waters: Query<(), With<DrawnWater>>,
    foci: Query<&GlobalTransform, With<RippleFocus>>,
    (cameras, reads): (CameraViews, Query<&ReadsScene>),
) {
    let lattice = (!waters.is_empty()).then(|| Lattice::of(&quality));
    ripples.set_lattice(lattice);
    let views = || cameras.main_active().filter_map(|view| Some((reads.get(view.entity).ok()?, view)));
    let is_running =
        (!foci.is_empty() && cameras.are_all_off()) || views().any(|(reads, _)| reads.is_in_view);
    let Some(lattice) = lattice.filter(|_| is_running) else { return ripples.pause() };
    ripples.advance_clock(time.delta_secs());

    let focused = foci.iter().map(|focus| (focus.translation().xz(), false));
    let looked_at =
        views().filter(|(reads, _)| reads.is_on_layers).map(|(_, view)| look_target(&view, &welter, lattice));
    let origin = welter.environment().origin().xz();
    ripples.assign_windows(
        lattice,
        focused.chain(looked_at).map(|(center, is_far)| (center.as_dvec2() + origin, is_far)),
    );
}

fn pack_job(mut ripples: ResMut<Ripples>, state: Res<WelterState>, mut used: ResMut<BudgetUse>) {
    ripples.pack_job(state.origin().xz());
    used.counts.simulations += ripples.running();
}
