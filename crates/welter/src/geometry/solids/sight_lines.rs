//! Tests the several lines of sight to one target, and dims a line by the solids that let some light through.
//!
//! A part that blocks one of the lines mostly blocks the others, so it is tried against them before the tree is walked again.

use std::cell::Cell;

use glam::Vec3;

use super::primitive::{Primitive, SKIN};
use super::raycast::END_TOLERANCE;
use super::segment::{Frame, Segment, Slabs};
use super::{Passes, Solid, SolidFilter, Solids, Stops};
use crate::geometry::count_test;

/// Optical depths are summed as whole numbers of this unit, so that the order of the solids does not matter.
const DEPTH_UNIT: f32 = 1.0 / 65_536.0;

#[derive(Clone, Copy)]
enum Blocker {
    Cuboid(Frame, Option<Frame>, Vec3),
    Triangle(Frame, [Vec3; 3]),
}

/// The last box or triangle that blocked a line. It changes no answer. Keep it only while the solids and the filter stay the same.
#[derive(Default)]
pub(crate) struct LastBlocker(Cell<Option<Blocker>>);

/// Whether a segment goes through a part itself, and not only through its padding.
#[inline]
fn pierces(part: Primitive, segment: Segment) -> bool {
    part.span(segment, SKIN).is_some_and(|span| (1.0 - span.enter) * segment.along.length() > END_TOLERANCE)
}

impl LastBlocker {
    fn keep(&self, frame: &Frame, part: Primitive) {
        if let Some((inner, half)) = part.cuboid() {
            self.0.set(Some(Blocker::Cuboid(*frame, inner.copied(), half)));
        } else if let Primitive::Triangle(corners) = part {
            self.0.set(Some(Blocker::Triangle(*frame, *corners)));
        }
    }

    /// Whether it blocks the lines from an eye to all these points. It is convex, so it then hides all between and behind them.
    pub fn hides(&self, eye: Vec3, points: [Vec3; 4]) -> bool {
        points.into_iter().all(|point| self.blocks(Segment { from: eye, along: point - eye }))
    }

    #[inline]
    fn blocks(&self, segment: Segment) -> bool {
        self.0.get().is_some_and(|blocker| match blocker {
            Blocker::Cuboid(frame, inner, half) => {
                let segment = frame.inside(segment);
                pierces(Primitive::Cuboid(&half), inner.map_or(segment, |inner| inner.inside(segment)))
            }
            Blocker::Triangle(frame, corners) => {
                pierces(Primitive::Triangle(&corners), frame.inside(segment))
            }
        })
    }
}

impl Solids {
    /// Gives `visit` the number of each line that no solid blocks, in order, until it gives true. `line` gives the ends of each of
    /// up to 32, or `None` for one that is left out.
    #[inline]
    pub(crate) fn any_clear_line(
        &self,
        (count, line): (usize, impl Fn(usize) -> Option<[Vec3; 2]>),
        (filter, last): (&SolidFilter, &LastBlocker),
        mut visit: impl FnMut([Vec3; 2]) -> bool,
    ) -> bool {
        let blocked = Cell::new(0_u32);
        let segment = |[from, to]: [Vec3; 2]| Segment { from, along: to - from };
        (0..count).filter(|n| blocked.get() >> n & 1 == 0).any(|n| {
            let Some(ends @ [from, to]) = line(n) else { return false };
            if n == 0 {
                count_test(from);
            }
            let try_on_the_rest = |frame: &Frame, part: Primitive, solid: Option<&Solid>| {
                if solid.is_none_or(|solid| {
                    solid.body.is_none() && (solid.owner.is_none() || filter.passes == Passes::Carriers)
                }) {
                    last.keep(frame, part);
                }
                for (other, ends) in (n + 1..count).filter_map(|other| Some((other, line(other)?))) {
                    let segment = frame.inside(segment(ends));
                    let is_aboard = || solid.is_some_and(|solid| filter.is_aboard(solid, part, segment));
                    blocked.set(blocked.get() | u32::from(pierces(part, segment) && !is_aboard()) << other);
                }
            };
            !last.blocks(segment(ends))
                && !self.find_blocker(from, to, filter, try_on_the_rest)
                && visit(ends)
        })
    }

    /// Gives the share of the light that gets along a segment through the solids that have a
    /// [`transmittance`](Solid::transmittance). Each counts once, however many of its parts are in the way.
    #[inline]
    pub(crate) fn dimming(&self, from: Vec3, to: Vec3, filter: &SolidFilter) -> f32 {
        if !self.has_dimmers(filter) {
            return 1.0;
        }
        let mut filter = filter.with_padding(0.0);
        filter.stops = Stops::DIMS_SIGHT;
        let (segment, margin) = (Segment { from, along: to - from }, filter.margin(from.abs().max(to.abs())));
        let mut depth = 0_u64;
        self.any_solid(&filter, &Slabs::new(segment, margin).wide(), |instance| {
            let segment = instance.frame.inside(segment);
            let is_crossed =
                |part: Primitive| pierces(part, segment) && !filter.is_aboard(&instance.solid, part, segment);
            if instance.any_part(|| Slabs::new(segment, margin).wide(), is_crossed) {
                depth += (-libm::logf(instance.solid.transmittance) / DEPTH_UNIT) as u64;
            }
            false
        });
        libm::expf(-DEPTH_UNIT * depth as f32)
    }
}
