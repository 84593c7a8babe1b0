//! Clips a line segment to half-spaces, balls and boxes. Every part of a solid is built from those.

#![expect(clippy::disallowed_types, reason = "lanes are never summed, and only propose candidates")]

use std::cell::Cell;

use glam::{Mat3, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::geometry::{Bounds, Bounds4, BvhQuery};

/// The points `from + t * along` for `t` from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub from: Vec3,
    pub along: Vec3,
}

/// The values of `t` at which a segment enters and leaves a convex region.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub enter: f32,
    pub exit: f32,
}

/// A rigid frame, stored as the map from outside into it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Frame {
    pub inverse: Mat3,
    pub origin: Vec3,
}

impl Frame {
    #[inline]
    pub fn new(pose: crate::math::Pose) -> Self {
        Self { inverse: pose.basis().transpose(), origin: pose.position }
    }

    /// This frame, which lies in `outer`, as it lies outside that.
    pub fn within(&self, outer: &Self) -> Self {
        Self {
            inverse: self.inverse * outer.inverse,
            origin: outer.origin + outer.inverse.mul_transpose_vec3(self.origin),
        }
    }

    pub fn is_identity(&self) -> bool {
        self.inverse == Mat3::IDENTITY && self.origin == Vec3::ZERO
    }

    #[inline]
    pub fn inside(&self, segment: Segment) -> Segment {
        Segment { from: self.inverse * (segment.from - self.origin), along: self.inverse * segment.along }
    }

    #[inline]
    pub fn outside(&self, bounds: Bounds) -> Bounds {
        bounds.mapped(&self.inverse.transpose(), self.origin)
    }
}

impl Span {
    pub const WHOLE: Self = Self { enter: 0.0, exit: 1.0 };

    #[inline]
    fn within(self, enter: f32, exit: f32) -> Option<Self> {
        let span = Self { enter: greater(self.enter, enter), exit: lesser(self.exit, exit) };
        (span.enter <= span.exit).then_some(span)
    }

    /// Keeps the part of the span where `height + t * rate <= 0`.
    #[inline]
    pub fn below(self, height: f32, rate: f32) -> Option<Self> {
        if rate == 0.0 {
            (height <= 0.0).then_some(self)
        } else if rate < 0.0 {
            self.within(-height / rate, 1.0)
        } else {
            self.within(0.0, -height / rate)
        }
    }

    /// Keeps the part of the span that is within `radius` of the origin. It works from the nearest approach,
    /// which stays precise for a small ball far along a segment.
    #[inline]
    pub fn near_origin(self, Segment { from, along }: Segment, radius: f32) -> Option<Self> {
        let speed = along.length_squared();
        if speed < 1.0e-20 {
            return (from.length_squared() <= radius * radius).then_some(self);
        }
        let nearest = -from.dot(along) / speed;
        let room = radius * radius - (from + along * nearest).length_squared();
        let half = (room >= 0.0).then(|| (room / speed).sqrt())?;
        self.within(nearest - half, nearest + half)
    }

    /// The least span that holds both.
    pub fn joined(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let both = a.zip(b).map(|(a, b)| Self { enter: a.enter.min(b.enter), exit: a.exit.max(b.exit) });
        both.or(a).or(b)
    }
}

// `lesser` and `greater` are one instruction each. `f32::min` and `f32::max` spend more to handle NaN, which cannot occur
// here.
#[inline]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// A segment made ready for the slab test against many boxes, each grown by a margin.
#[derive(Clone, Copy)]
pub(super) struct Slabs {
    /// The segment's start, moved by the margin toward each side.
    starts: [Vec3; 2],
    inverse: Vec3,
}

impl Slabs {
    #[inline]
    pub fn new(segment: Segment, margin: f32) -> Self {
        // A huge number stands in for one over zero, since infinity times zero would be NaN.
        let inverse = segment.along.map(|part| if part.abs() < 1.0e-20 { 1.0e20 } else { 1.0 / part });
        Self { starts: [segment.from + margin, segment.from - margin], inverse }
    }

    /// The same segment with another margin, which takes no division.
    #[inline]
    pub fn with_margin(self, segment: Segment, margin: f32) -> Self {
        Self { starts: [segment.from + margin, segment.from - margin], ..self }
    }

    #[inline]
    pub fn wide(self) -> WideSlabs {
        WideSlabs {
            starts: [splat_axes(self.starts[0]), splat_axes(self.starts[1])],
            inverse: splat_axes(self.inverse),
        }
    }

    #[inline]
    pub fn span(&self, bounds: Bounds) -> Option<Span> {
        // The segment is inside the box from the last of its three entries into a slab to the first of its
        // three exits.
        let (a, b) =
            ((bounds.low - self.starts[0]) * self.inverse, (bounds.high - self.starts[1]) * self.inverse);
        let enter = greater(greater(lesser(a.x, b.x), lesser(a.y, b.y)), lesser(a.z, b.z));
        Span::WHOLE.within(enter, lesser(lesser(greater(a.x, b.x), greater(a.y, b.y)), greater(a.z, b.z)))
    }
}

#[inline]
pub(super) fn splat_axes(vector: Vec3) -> [Vec4; 3] {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}

/// [`Slabs`] for four boxes at once, stored by axis.
pub(super) struct WideSlabs {
    starts: [[Vec4; 3]; 2],
    inverse: [Vec4; 3],
}

impl WideSlabs {
    /// Gives the shares at which the segment enters and leaves each box. It misses if the first is the greater.
    #[inline]
    fn spans(&self, Bounds4 { low, high }: &Bounds4) -> [Vec4; 2] {
        let from = |side: &[Vec4; 3], start: &[Vec4; 3]| {
            [side[0] - start[0], side[1] - start[1], side[2] - start[2]]
        };
        spans(&self.inverse, &Bounds4 { low: from(low, &self.starts[0]), high: from(high, &self.starts[1]) })
    }
}

impl BvhQuery for WideSlabs {
    #[inline]
    fn overlap_mask(&self, boxes: &Bounds4) -> u32 {
        let [enter, exit] = self.spans(boxes);
        enter.cmple(exit).bitmask()
    }
}

/// A query for the first hit on a segment. It offers the nearest box first, and none that begins past `limit`, which is a
/// share of the segment that the caller lowers as it finds hits.
pub(super) struct NearestFirst<'a> {
    pub slabs: WideSlabs,
    pub limit: &'a Cell<f32>,
}

impl BvhQuery for NearestFirst<'_> {
    #[inline]
    fn overlap_mask(&self, boxes: &Bounds4) -> u32 {
        self.slabs.overlap_mask(boxes)
    }

    #[inline]
    fn any_box<const N: usize>(
        &self,
        boxes: &[Bounds4; N],
        lanes: u32,
        mut visit: impl FnMut(usize) -> bool,
    ) -> bool {
        let (mut entries, mut mask) = ([0.0; 8], 0);
        for (n, four) in boxes.iter().enumerate() {
            let [enter, exit] = self.slabs.spans(four);
            enter.write_to_slice(&mut entries[4 * n..]);
            mask |= enter.cmple(exit).bitmask() << (4 * n);
        }
        mask &= lanes;
        // A segment meets few of a node's boxes, so picking the nearest each time is faster than sorting them.
        let lowest = |mask: u32| mask.trailing_zeros() as usize % 8;
        while mask != 0 {
            let (mut nearest, mut others) = (lowest(mask), mask & (mask - 1));
            while others != 0 {
                nearest = if entries[lowest(others)] < entries[nearest] { lowest(others) } else { nearest };
                others &= others - 1;
            }
            if entries[nearest] > self.limit.get() {
                return false;
            }
            if visit(nearest) {
                return true;
            }
            mask &= !(1 << nearest);
        }
        false
    }
}

/// Runs the slab test for four segments from the origin, each given as the reciprocals of its components. It
/// gives the shares at which each enters and leaves its box. A segment misses if the first is the greater.
#[inline]
pub(super) fn spans(inverses: &[Vec4; 3], Bounds4 { low, high }: &Bounds4) -> [Vec4; 2] {
    (0..3).fold([Vec4::ZERO, Vec4::ONE], |[enter, exit], axis| {
        let (a, b) = (low[axis] * inverses[axis], high[axis] * inverses[axis]);
        [enter.max(a.min(b)), exit.min(a.max(b))]
    })
}

/// The region within `margin` metres of a segment, to search a tree with.
#[inline]
pub(crate) fn segment_query(from: Vec3, to: Vec3, margin: f32) -> impl BvhQuery {
    let rounding = 1.0e-3 + 1.0e-6 * from.abs().max(to.abs()).max_element();
    Slabs::new(Segment { from, along: to - from }, margin + rounding).wide()
}

/// Whether a segment touches a box. Unlike a search of a tree, it may decide a result.
pub(crate) fn segment_touches(from: Vec3, to: Vec3, bounds: Bounds) -> bool {
    Slabs::new(Segment { from, along: to - from }, 0.0).span(bounds).is_some()
}
