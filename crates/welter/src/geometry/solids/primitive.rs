//! One convex piece of a solid, as a query meets it.

use glam::Vec3;

use super::grid_frame::GridFrame;
use super::part::Part;
use super::segment::{Frame, Segment, Slabs, Span};
use crate::geometry::Bounds;

/// Even with no padding, solids are this many metres fatter, so that no ray leaks through a seam.
pub(super) const SKIN: f32 = 2.0e-4;
/// A point that is no more than this many metres inside a piece, along a segment, is on its surface.
const SURFACE_DEPTH: f32 = 0.002;

/// A convex piece in its shape's frame.
#[derive(Clone, Copy)]
pub(super) enum Primitive<'a> {
    /// A box around the origin, by half its size.
    Cuboid(&'a Vec3),
    Part(&'a Part),
    /// A triangle of a mesh or a heightfield.
    Triangle(&'a [Vec3; 3]),
    /// A filled cell or a cube of them, by its box in its grid's frame.
    Voxel(&'a (&'a GridFrame, Bounds)),
}

impl<'a> Primitive<'a> {
    pub fn bounds(self) -> Bounds {
        match self {
            Self::Cuboid(half) => Bounds::around(Vec3::ZERO, *half),
            Self::Part(part) => part.bounds(),
            Self::Triangle(corners) => Bounds::of(corners),
            Self::Voxel((frame, cell)) => frame.outside(*cell),
        }
    }

    /// Gives the piece's width: the middle one of its three extents, or a triangle's least height.
    pub fn width(self) -> f32 {
        let size = match self {
            Self::Triangle(&[a, b, c]) => {
                let longest = [b - a, c - b, a - c].map(Vec3::length).into_iter().fold(1.0e-9, f32::max);
                return (b - a).cross(c - a).length() / longest;
            }
            Self::Part(Part::Cuboid { half, .. }) => 2.0 * half,
            Self::Part(Part::Cylinder { radius, .. } | Part::Capsule { radius, .. }) => return 2.0 * radius,
            _ => 2.0 * self.bounds().half(),
        };
        size.x.min(size.y).max(size.x.max(size.y).min(size.z))
    }

    /// If the piece is a box of its own, gives its frame and half its size. The frame is `None` where it is the shape's.
    #[inline]
    pub fn cuboid(self) -> Option<(Option<&'a Frame>, Vec3)> {
        match self {
            Self::Cuboid(half) => Some((None, *half)),
            Self::Part(Part::Cuboid { frame, half }) => Some((Some(frame), *half)),
            _ => None,
        }
    }

    /// Clips a segment to the piece, with each face moved out by `padding`.
    #[inline(always)]
    pub fn span(self, segment: Segment, padding: f32) -> Option<Span> {
        match self {
            Self::Cuboid(half) => Slabs::new(segment, padding).span(Bounds::around(Vec3::ZERO, *half)),
            _ => self.span_of_other(segment, padding),
        }
    }

    /// Gives the [`span`](Self::span) of a segment that goes right through the piece, from outside it or from its surface.
    #[inline]
    pub fn crossing(self, segment: Segment) -> Option<Span> {
        let span = self.span(segment, SKIN)?;
        let (way, length) = segment.along.normalize_and_length();
        let is_inside = |point: Vec3| self.span(Segment { from: point, along: Vec3::ZERO }, SKIN).is_some();
        let is_from_surface = || {
            (span.exit - span.enter) * length > 2.0 * SURFACE_DEPTH
                && !matches!(self, Self::Triangle(_))
                && (span.enter > 0.0 || !is_inside(segment.from - way * SURFACE_DEPTH))
                && (span.exit < 1.0 || !is_inside(segment.from + segment.along + way * SURFACE_DEPTH))
        };
        ((span.enter > 0.0 && span.exit < 1.0) || is_from_surface()).then_some(span)
    }

    /// Gives the [`span`](Self::span) with the first padding, if there is one, and that with the second, which is no greater.
    #[inline(always)]
    pub fn spans(self, segment: Segment, [outer, inner]: [f32; 2]) -> Option<(Span, Option<Span>)> {
        if let Self::Cuboid(half) = self {
            let (slabs, bounds) = (Slabs::new(segment, outer), Bounds::around(Vec3::ZERO, *half));
            return Some((slabs.span(bounds)?, slabs.with_margin(segment, inner).span(bounds)));
        }
        let span = self.span_of_other(segment, outer)?;
        Some((span, if inner == outer { Some(span) } else { self.span_of_other(segment, inner) }))
    }

    /// It is kept apart, so that the test of a plain box is small enough to be inlined everywhere.
    fn span_of_other(self, segment: Segment, padding: f32) -> Option<Span> {
        match self {
            Self::Cuboid(_) => self.span(segment, padding),
            Self::Part(part) => part.span(segment, padding),
            Self::Triangle(corners) => triangle_span(corners, segment, padding),
            Self::Voxel((frame, cell)) => frame.span(*cell, segment, padding),
        }
    }

    /// Whether a segment is already leaving a triangle's plane at this share. Then it has gone past an edge, and touches only the
    /// padding behind that.
    pub fn is_passed_by(self, segment: Segment, share: f32) -> bool {
        let Self::Triangle(&[a, b, c]) = self else { return false };
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let (height, rate) = (normal.dot(segment.from - a), normal.dot(segment.along));
        (height + rate * share) * rate > 0.0
    }

    /// Gives the unit normal at a point on the piece's surface. For a triangle it is the one that faces against `along`.
    pub fn normal(self, point: Vec3, along: Vec3) -> Vec3 {
        let outward = match self {
            Self::Cuboid(half) => Vec3::AXES[(point.abs() - *half).max_position()] * point,
            Self::Part(part) => part.outward(point),
            Self::Triangle(&[a, b, c]) => {
                let normal = (b - a).cross(c - a);
                if normal.dot(along) > 0.0 { -normal } else { normal }
            }
            Self::Voxel((frame, cell)) => frame.outward(*cell, point),
        };
        outward.normalize_or(Vec3::Y)
    }
}

/// Clips a segment to a triangle that is padded into a thin prism. Neighbouring prisms overlap, so no segment slips between
/// them.
fn triangle_span(corners: &[Vec3; 3], segment: Segment, padding: f32) -> Option<Span> {
    // The segment is clipped to the triangle's box, to the slab around its plane, and then to the plane through each edge.
    let within = Slabs::new(segment, padding).span(Bounds::of(corners))?;
    let [a, b, c] = *corners;
    let normal = (b - a).cross(c - a).try_normalize()?;
    let (height, rate) = (normal.dot(segment.from - a), normal.dot(segment.along));
    let within = within.below(height - padding, rate)?.below(-height - padding, -rate)?;
    [(a, b), (b, c), (c, a)].into_iter().try_fold(within, |span, (from, to)| {
        let outward = (to - from).cross(normal);
        span.below(outward.dot(segment.from - from) - padding * outward.length(), outward.dot(segment.along))
    })
}
