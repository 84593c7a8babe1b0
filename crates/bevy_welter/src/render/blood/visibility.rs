//! Decides in the main world whether there is blood to draw, and tells the budget and the other effects.

use bevy::prelude::*;
use welter::Blood;

use super::look::BloodLook;
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, CountUse};
use crate::render::gpu::make_depth_readable;
use crate::render::kernel::{AddEffect, BloodTint, CameraViewItem, CameraViews, ReleaseResources, reset};
use crate::render::particles::{EmitParticles, Particles};

/// A mark's fringe, and a tick's motion of its solid, reach up to this many metres past its plot.
const CULL_MARGIN: f32 = 1.5;

/// Whether blood is enabled, and there has been some since it was. The GPU's buffers exist only while this is set.
#[derive(Resource, Default)]
pub struct BloodInUse(pub bool);

pub fn plugin(app: &mut App) {
    app.init_resource::<BloodInUse>()
        .add_effect(PostUpdate, prepare.in_set(CountUse).before(EmitParticles))
        .add_effect(Last, (share_tint, reset::<BloodInUse>.in_set(ReleaseResources)));
}

pub fn sees_marks(view: &CameraViewItem, blood: &Blood, look: &BloodLook) -> bool {
    let plots = blood.plots().iter().filter(|plot| !plot.is_empty());
    sees_any(view, plots.map(|plot| (plot.pose.position, plot.reach())), look)
}

/// Whether a camera draws blood, and has one of some balls in view.
pub fn sees_any(
    view: &CameraViewItem,
    mut balls: impl Iterator<Item = (Vec3, f32)>,
    look: &BloodLook,
) -> bool {
    view.layers().intersects(&look.layers)
        && balls.any(|(center, radius)| view.sees(center, radius + CULL_MARGIN))
}

fn prepare(
    (state, look): (Res<WelterState>, Res<BloodLook>),
    (mut in_use, mut used, particles): (ResMut<BloodInUse>, ResMut<BudgetUse>, Option<ResMut<Particles>>),
    mut cameras: ParamSet<(CameraViews, Query<&mut Camera3d>)>,
) {
    let blood = state.blood();
    in_use.0 = look.enabled && (in_use.0 || blood.is_moving() || !blood.marks().is_empty());
    if in_use.0 {
        used.shows_effects |= cameras.p0().active().any(|view| sees_marks(&view, blood, &look));
        make_depth_readable(cameras.p1());
        particles.into_iter().for_each(|mut particles| particles.unpooled += blood.droplets().len() as u32);
    }
}

fn share_tint(look: Res<BloodLook>, mut tint: ResMut<BloodTint>) {
    tint.0 = look.enabled.then(|| look.checked().wet);
}
