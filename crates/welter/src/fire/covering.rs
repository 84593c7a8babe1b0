//! Finds where a floor has been built over a patch of ground fuel.

use glam::{Vec2, Vec3};

use super::Patch;
use crate::geometry::{Airspace, Bounds, Passes, SolidFilter, Stops};

/// A floor that is within this many metres of a patch's own height is what the patch lies on.
const SAME_LEVEL: f32 = 0.04;
/// A floor is at most this many metres over the ground. What is higher is a terrace, which has fuel of its own.
const HIGHEST_FLOOR: f32 = 0.6;

impl Patch {
    /// Whether the ground that has been found at a point is a level floor that stands a little over the real ground.
    pub(super) fn is_covered_at(&self, point: Vec3, air: &Airspace) -> bool {
        let (solids, filter) = (air.solids, SolidFilter::new(Stops::HEAT).passing(Passes::ActorsAndBodies));
        let height = point.y - self.position.y;
        let floor = || solids.entry(point + Vec3::Y * SAME_LEVEL, point - Vec3::Y * SAME_LEVEL, &filter);
        let Some(floor) =
            (height.abs() > SAME_LEVEL).then(floor).flatten().filter(|floor| floor.normal.y > 0.999)
        else {
            return false;
        };
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
            .map(|it| self.world_place(it * self.cells().as_vec2()).with_y(point.y));
        let is_raised = (0.0..HIGHEST_FLOOR).contains(&height);
        let is_under_all =
            |bounds: Bounds| bounds.flattened().padded().contains(Bounds::of(&corners).flattened());
        if solids.bounds_of(floor.solid).is_some_and(is_under_all) {
            // It may be a whole level in one mesh. Then its floor is what lies under a roof, unless all the patch does.
            let over = Vec3::Y * SAME_LEVEL;
            return is_raised
                && air.is_roofed(point + over)
                && corners.iter().any(|&corner| !air.is_roofed(corner + over));
        }
        let ground = solids.entry(point - Vec3::Y * SAME_LEVEL, point - Vec3::Y * HIGHEST_FLOOR, &filter);
        ground.is_some() || (is_raised && air.is_roofed(point + Vec3::Y * SAME_LEVEL))
    }
}
