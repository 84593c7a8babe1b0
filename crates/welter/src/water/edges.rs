//! Finds where a segment may go through the sides and the floors of waters.
//!
//! It may find too many places, such as one on a side that is high above the water. Whoever asks looks at the stretch between
//! each two.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::{Extent, Waters};
use crate::geometry::{Bounds, Region};

impl Waters {
    /// Visits, in no order, each share of a segment at which it may cross a water's side or floor. Some are past its ends, or
    /// are NaN.
    pub(super) fn visit_edges(&self, from: Vec3, to: Vec3, mut visit: impl FnMut(f32)) {
        self.compartments.iter().for_each(|all| all.visit_crossings(from, to, &mut visit));
        let (middle, radius) = (from.midpoint(to), 0.5 * from.distance(to));
        self.visit_rows_near(Bounds::of(&[from, to]), |row| {
            let entry = self.entries.row(row);
            if !entry.surface.may_reach(middle, radius) {
                return;
            }
            let instance = &entry.surface.instance;
            let [start, end] = [from, to].map(|point| {
                let plan = instance.frame.inside(point.xz());
                Vec3::new(plan.x, point.y - entry.settings.position.y, plan.y)
            });
            entry
                .settings
                .regions()
                .for_each(|region| visit_region(region, [start.xz(), end.xz()], &mut visit));
            if let Extent::Lake { depth, .. } = instance.extent {
                visit((start.y + depth) / (start.y - end.y));
            }
            if let Some(river_mesh) = &instance.river_mesh {
                river_mesh.visit_banks(start.xz(), end.xz(), |bank| {
                    visit_side(bank, [start.xz(), end.xz()], &mut visit)
                });
                river_mesh.visit_floors(start, end, &mut visit);
            }
        });
    }
}

fn visit_region(region: &Region, segment: [Vec2; 2], visit: &mut impl FnMut(f32)) {
    let mut visit_polygon = |corners: &[Vec2]| {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        sides.for_each(|(&a, &b)| visit_side([a, b], segment, visit));
    };
    match *region {
        Region::Circle { center, radius } => {
            let (from, along) = (segment[0] - center, segment[1] - segment[0]);
            let nearest = -from.dot(along) / along.length_squared();
            let half = ((radius * radius - (from + along * nearest).length_squared())
                / along.length_squared())
            .sqrt();
            [nearest - half, nearest + half].into_iter().for_each(visit);
        }
        Region::Rectangle { .. } => {
            let [low, high] = region.bounds();
            visit_polygon(&[low, low.with_x(high.x), high, high.with_x(low.x)]);
        }
        Region::Polygon { ref corners } => visit_polygon(corners),
    }
}

/// Visits the share of a segment at which it crosses a side, if its line does.
fn visit_side([a, b]: [Vec2; 2], [from, to]: [Vec2; 2], visit: &mut impl FnMut(f32)) {
    // Each corner is on one side of the line for both of its sides, so no line slips between those.
    let is_left = |corner: Vec2| (to - from).perp_dot(corner - from) > 0.0;
    if is_left(a) != is_left(b) {
        visit((a - from).perp_dot(b - a) / (to - from).perp_dot(b - a));
    }
}
