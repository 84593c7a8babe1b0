//! Lines that show what sight is doing.

use bevy::color::palettes::css::{GOLD, ORANGE_RED};
use bevy::prelude::*;

use super::fans::FogSystems;
use super::settings::FogOfWar;
use crate::game::WelterState;
use crate::render::kernel::FogFans;

/// The gizmo group of [`SightGizmoPlugin`]. Switch it in Bevy's `GizmoConfigStore`.
#[derive(Clone, Copy, Debug, Default, Reflect, GizmoConfigGroup)]
pub struct SightGizmos;

/// Draws the fogged cameras' fans, and a line from each viewer to each target that it sees.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("debug draw", "vision cone"))]
pub struct SightGizmoPlugin;

impl Plugin for SightGizmoPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<SightGizmos>()
            .add_systems(PostUpdate, draw_sight.after(FogSystems).before(bevy::gizmos::GizmoMeshSystems));
    }
}

fn draw_sight(
    mut gizmos: Gizmos<SightGizmos>,
    state: Res<WelterState>,
    cameras: Query<&FogFans, With<FogOfWar>>,
) {
    for (_, fan) in cameras.iter().flat_map(FogFans::iter) {
        let end = |ray: usize| {
            fan.eye() + Vec3::new(fan.direction(ray).x, 0.0, fan.direction(ray).y) * fan.hit(ray)
        };
        (0..fan.rays()).for_each(|ray| gizmos.line(fan.eye(), end(ray), GOLD.with_alpha(0.08)));
        gizmos.linestrip((0..=fan.rays()).map(end), GOLD);
    }
    let perception = state.perception();
    for &(viewer, target) in perception.sightings() {
        if let (Ok(viewer), Ok(target)) = (perception.get(viewer), perception.get(target))
            && let Some(sight) = viewer.sight
        {
            gizmos
                .arrow(sight.eye(viewer.viewpoint().position), target.focus(), ORANGE_RED)
                .with_tip_length(0.6);
        }
    }
}
