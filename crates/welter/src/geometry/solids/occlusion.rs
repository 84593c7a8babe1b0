//! Solids as heat and smoke meet them: one that they start inside does not hold them in.

use glam::Vec3;

use super::raycast::{SKIN, check_cast};
use super::{SolidFilter, Solids};
use crate::base::{Id, Result};

/// Where a segment goes into a solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolidEntry {
    /// Which solid.
    pub solid: Id,
    /// On its surface, in metres.
    pub point: Vec3,
    /// Of unit length, on the side that the segment comes from.
    pub normal: Vec3,
}

impl Solids {
    /// The first surface that a segment goes in through. Unlike [`first_hit`](Self::first_hit), it passes out of
    /// whatever it starts in, and takes no padding.
    pub fn first_entry(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Result<Option<SolidEntry>> {
        check_cast(from, to, filter).map(|()| self.entry(from, to, filter))
    }

    pub(crate) fn entry(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> Option<SolidEntry> {
        let mut best: Option<((f32, Id, usize), Vec3)> = None;
        self.any_part_along(from, to, filter, |instance, part, segment| {
            if let Some(span) = instance.solid.shape.span(part, segment, SKIN).filter(|span| span.enter > 0.0)
                && best.is_none_or(|(best, _)| (span.enter, instance.id, part) < best)
            {
                let point = segment.from + segment.along * span.enter;
                let normal = instance.solid.shape.normal(part, point, segment.along);
                best = Some((
                    (span.enter, instance.id, part),
                    instance.frame.inverse.mul_transpose_vec3(normal),
                ));
            }
            false
        });
        best.map(|((share, solid, _), normal)| SolidEntry {
            solid,
            point: from + (to - from) * share,
            normal,
        })
    }

    /// Whether something stands between two points, with neither of them inside it.
    pub(crate) fn separates(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> bool {
        self.separates_within([from, to], [0.0, 1.0], filter)
    }

    /// The same, for the solids that have no owner.
    pub(crate) fn unowned_separates(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> bool {
        self.any_part_along(from, to, filter, |instance, part, segment| {
            let span = instance.solid.shape.span(part, segment, SKIN);
            instance.solid.owner.is_none() && span.is_some_and(|span| span.enter > 0.0 && span.exit < 1.0)
        })
    }

    /// As [`separates`](Self::separates), for what comes between two shares of the way.
    pub(crate) fn separates_within(
        &self,
        [from, to]: [Vec3; 2],
        [start, end]: [f32; 2],
        filter: &SolidFilter,
    ) -> bool {
        self.any_part_along(from, to, filter, |instance, part, segment| {
            let span = instance.solid.shape.span(part, segment, SKIN);
            span.is_some_and(|span| {
                span.enter > 0.0 && span.exit < 1.0 && span.exit >= start && span.enter <= end
            })
        })
    }
}
