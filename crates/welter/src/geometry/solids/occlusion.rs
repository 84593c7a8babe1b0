//! Ray queries for heat, smoke and blood. They ignore a solid that the ray starts inside, so a fire in a
//! crate or a wound in a body is not shut in by it.

use glam::Vec3;

use super::primitive::{Primitive, SKIN};
use super::raycast::{Passes, check_cast};
use super::segment::{Frame, Segment, Slabs};
use super::{SolidFilter, SolidInstance, Solids, Stops};
use crate::base::{Id, Result};
use crate::geometry::{Bounds, count_test};

/// Where a segment goes into a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolidEntry {
    /// The solid that the segment goes into.
    pub solid: Id,
    /// The point on the solid's surface, in metres.
    pub point: Vec3,
    /// The surface's unit normal, on the side that the segment comes from.
    pub normal: Vec3,
}

/// A box around a part of a solid, and for a triangle the slab around its plane too, since one on a slope fills little of its box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PartBounds {
    pub bounds: Bounds,
    /// The slab's unit normal, which is zero if there is none, and a point in its middle.
    normal: Vec3,
    point: Vec3,
    half_thickness: f32,
}

impl PartBounds {
    pub const EMPTY: Self =
        Self { bounds: Bounds::EMPTY, normal: Vec3::ZERO, point: Vec3::ZERO, half_thickness: 0.0 };

    fn of(part: Primitive, frame: &Frame) -> Self {
        let bounds = frame.outside(part.bounds()).padded();
        let Primitive::Triangle(&[a, b, c]) = part else { return Self { bounds, ..Self::EMPTY } };
        let [normal, point] =
            [(b - a).cross(c - a).normalize_or_zero(), a].map(|it| frame.inverse.mul_transpose_vec3(it));
        let size = bounds.low.abs().max(bounds.high.abs()).max(frame.origin.abs()).max_element();
        Self { bounds, normal, point: point + frame.origin, half_thickness: 2.0e-3 + 4.0e-6 * size }
    }

    /// Whether a segment reaches the slab.
    #[inline]
    pub fn may_cross(&self, from: Vec3, to: Vec3) -> bool {
        let [a, b] = [from, to].map(|end| self.normal.dot(end - self.point));
        a.min(b) <= self.half_thickness && a.max(b) >= -self.half_thickness
    }
}

impl Solids {
    /// Casts a ray, and gives the first surface through which it goes into a solid. Unlike
    /// [`first_hit`](Self::first_hit), it passes out of whatever it starts in, and takes no padding.
    #[doc(alias("raycast", "cast_ray"))]
    pub fn first_entry(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Result<Option<SolidEntry>> {
        check_cast(from, to, filter).map(|()| self.entry(from, to, filter))
    }

    pub(crate) fn entry(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Option<SolidEntry> {
        let mut best: Option<((f32, Id), Vec3)> = None;
        self.visit_nearest_parts(from, to, filter, |instance, part, segment| {
            if let Some(span) = part.span(segment, SKIN).filter(|span| span.enter > 0.0)
                && !part.is_passed_by(segment, span.enter)
                && best.is_none_or(|(best, _)| (span.enter, instance.id) <= best)
            {
                let normal = part.normal(segment.from + segment.along * span.enter, segment.along);
                let found = ((span.enter, instance.id), instance.frame.inverse.mul_transpose_vec3(normal));
                // Parts come in no fixed order, so the normal itself decides between two that are met at once.
                if best.is_none_or(|best| (found.0, found.1.to_array()) < (best.0, best.1.to_array())) {
                    best = Some(found);
                }
            }
            best.map(|((share, _), _)| share)
        });
        best.map(|((share, solid), normal)| SolidEntry { solid, point: from + (to - from) * share, normal })
    }

    /// Whether a segment goes into a solid. Unlike [`separates`](Self::separates), it counts one that the segment ends in.
    pub(crate) fn enters(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> bool {
        self.entry(from, to, filter).is_some()
    }

    /// If a point has sunk a little way under a surface that faces up, gives the place on that surface over it. A point under a
    /// shelf has not sunk, and nor has one in a room under a floor.
    pub(crate) fn surface_over(&self, point: Vec3, filter: &SolidFilter) -> Option<SolidEntry> {
        /// The surface is looked for from these heights over the point, in metres.
        const RISES: [f32; 4] = [0.06, 0.3, 1.0, 2.5];
        /// A sheet that is thinner than this many metres is terrain, or a mesh with no underside.
        const SHEET: f32 = 0.005;
        let from_above =
            |rise: f32| self.entry(point + Vec3::Y * rise, point, filter).filter(|it| it.normal.y > 0.1);
        let top = RISES.into_iter().find_map(from_above)?;
        let rise = top.point.y - point.y;
        // A solid that holds the point has no underside on the way up.
        let Some(underside) = self.entry(point, top.point + Vec3::Y * SHEET, filter) else {
            return Some(top);
        };
        let drop = || self.entry(point, point - Vec3::Y * 100.0, filter).map(|floor| point.y - floor.point.y);
        (top.point.y - underside.point.y < SHEET && drop().is_none_or(|drop| rise < drop.min(RISES[1])))
            .then_some(top)
    }

    /// For a point that may have sunk up to 10 cm into a solid, gives how far to go along which axis to be clear of all. That is a few
    /// millimetres for a point that has not sunk.
    pub(crate) fn way_out(&self, point: Vec3, filter: &SolidFilter) -> Option<(f32, Vec3)> {
        let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let mut steps =
            [0.003, 0.02, 0.05, 0.1].into_iter().flat_map(|depth| ways.clone().map(move |way| (depth, way)));
        steps.find(|&(depth, way)| self.touches(point + way * depth, filter) != Ok(true))
    }

    /// Visits, in no stated order, each solid whose box touches an area, with that box and with the one in its own frame.
    pub(crate) fn visit_solids_in(
        &self,
        area: Bounds,
        filter: &SolidFilter,
        mut visit: impl FnMut(Id, &super::solid::Solid, [Bounds; 2]),
    ) {
        self.any_solid(filter, &area, |instance| {
            if instance.bounds.overlaps(area) {
                visit(instance.id, &instance.solid, [instance.bounds, instance.own_bounds]);
            }
            false
        });
    }

    /// Gives the point at which a segment first meets one solid, whatever others are in the way.
    pub(crate) fn meeting(&self, id: Id, from: Vec3, to: Vec3) -> Option<Vec3> {
        let ((_, instance), mut first) = (self.find(id)?, None::<f32>);
        let segment = instance.frame.inside(Segment { from, along: to - from });
        let margin = SolidFilter::new(Stops::ALL).margin(from.abs().max(to.abs()));
        instance.any_part(
            || Slabs::new(segment, margin).wide(),
            |part| {
                first = part.span(segment, SKIN).map(|span| span.enter.min(first.unwrap_or(1.0))).or(first);
                false
            },
        );
        first.map(|share| from + (to - from) * share)
    }

    /// Offers the bounds of each part that may touch `area`, until `visit` gives true. It returns whether that happened.
    pub(crate) fn any_part_bounds(
        &self,
        area: Bounds,
        stops: Stops,
        mut visit: impl FnMut(PartBounds) -> bool,
    ) -> bool {
        count_test(area.center());
        let area = area.padded();
        self.any_solid(
            &SolidFilter::new(stops),
            &area,
            |instance @ SolidInstance { frame, bounds, .. }| {
                let inside = || area.mapped(&frame.inverse, -(frame.inverse * frame.origin)).padded();
                bounds.overlaps(area) && instance.any_part(inside, |part| visit(PartBounds::of(part, frame)))
            },
        )
    }

    /// Whether a solid stands between two points, with neither of them inside it. A point on its surface is outside.
    pub(crate) fn separates(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> bool {
        self.separates_within([from, to], [0.0, 1.0], filter)
    }

    /// As [`separates`](Self::separates), for the solids that have no owner.
    pub(crate) fn unowned_separates(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> bool {
        self.separates(from, to, &filter.passing(Passes::Actors))
    }

    /// As [`separates`](Self::separates), for the solids that the segment crosses between the shares `start`
    /// and `end` of its length.
    #[inline]
    pub(crate) fn separates_within(&self, ends: [Vec3; 2], shares: [f32; 2], filter: &SolidFilter) -> bool {
        self.separates_by(ends, shares, filter, |_| true)
    }

    /// The same for the solids that `counts` picks.
    #[inline]
    pub(crate) fn separates_by(
        &self,
        [from, to]: [Vec3; 2],
        [start, end]: [f32; 2],
        filter: &SolidFilter,
        counts: impl Fn(Id) -> bool,
    ) -> bool {
        self.any_part_along(from, to, filter, |instance, part, segment| {
            part.crossing(segment).is_some_and(|span| span.exit >= start && span.enter <= end)
                && counts(instance.id)
        })
    }

    /// Offers each part that a segment meets until `visit` gives true. It is given the solid's id and box, and the shares of the
    /// segment at which that enters and leaves the part.
    #[inline]
    pub(crate) fn any_span(
        &self,
        [from, to]: [Vec3; 2],
        filter: &SolidFilter,
        visit: impl Fn(Id, Bounds, [f32; 2]) -> bool,
    ) -> bool {
        self.any_part_along(from, to, filter, |instance, part, segment| {
            part.span(segment, SKIN)
                .is_some_and(|span| visit(instance.id, instance.bounds, [span.enter, span.exit]))
        })
    }
}
