//! Finds where solids lie along a vertical line.

use glam::{Vec2, Vec3};

use super::primitive::{Primitive, SKIN};
use super::{Passes, SolidFilter, Solids, Stops};
use crate::geometry::Bounds;

/// The heights between which a line is in one part of a solid.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct Slab {
    pub bottom: f32,
    pub top: f32,
    /// Whether the part is a triangle that faces up and slopes by under 60°, as terrain does.
    pub is_surface: bool,
}

impl Solids {
    /// Lists the parts of the solids that a filter meets and that come within `radius` of the vertical line at `place`, between two heights,
    /// from the lowest up. The highest are left out if `slabs` has no room for them.
    pub(crate) fn slabs_along<'a>(
        &self,
        (place, radius): (Vec2, f32),
        [bottom, top]: [f32; 2],
        filter: SolidFilter,
        slabs: &'a mut [Slab],
    ) -> &'a [Slab] {
        let (filter, padding) = (filter.with_padding(radius), radius.max(SKIN));
        let [from, to] = [bottom, top].map(|y| Vec3::new(place.x, y, place.y));
        let mut count = 0;
        self.any_part_along(from, to, &filter, |instance, part, segment| {
            let Some(span) = part.span(segment, padding) else { return false };
            let [low, high] = [span.enter, span.exit].map(|share| bottom + (top - bottom) * share);
            // Padding is meant to reach sideways, so what it adds over and under the part is taken off again.
            let own = instance.frame.outside(part.bounds());
            let is_surface = matches!(part, Primitive::Triangle(&[a, b, c]) if (b - a).cross(c - a).normalize_or_zero().dot(segment.along) > 0.5 * (top - bottom));
            let slab = Slab { bottom: low.max(own.low.y), top: high.min(own.high.y), is_surface };
            let place = slabs[..count].partition_point(|other| *other < slab);
            if place < slabs.len() {
                count = slabs.len().min(count + 1);
                slabs[place..count].rotate_right(1);
                slabs[place] = slab;
            }
            false
        });
        &slabs[..count]
    }

    /// Whether a part of a moving body may be in a box.
    pub(crate) fn has_body_in(&self, area: Bounds) -> bool {
        self.any_solid(&SolidFilter::new(Stops::ALL).passing(Passes::Scenery), &area, |it| {
            it.bounds.overlaps(area)
        })
    }
}
