//! The convex parts that a solid is made of, and where a segment meets each when it is padded.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::rounded::Core;
use super::segment::{Frame, Segment, Slabs, Span};
use crate::base::{Error, MAX_DISTANCE, Result};
use crate::geometry::{Bounds, Leaf, Polytope, Shape};
use crate::math::{Checksum, Hashable, Pose};

/// A hull with more corners than this is simplified.
const MAX_HULL_VERTICES: usize = 256;
/// A half-space's box reaches this far, in metres, which holds every point that a query may name wherever the solid is.
const ENDLESS: f32 = 4.0 * MAX_DISTANCE;

/// A convex part of a solid. Padding moves each face outward, so at a corner it reaches at most √3 times as
/// far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Part {
    Cuboid {
        frame: Frame,
        half: Vec3,
    },
    Cylinder {
        frame: Frame,
        radius: f32,
        half: f32,
    },
    /// A sphere is a capsule whose `half` is 0.
    Capsule {
        frame: Frame,
        radius: f32,
        half: f32,
    },
    /// A hull is kept as planes: each has an outward unit normal, and its distance from the origin.
    Hull {
        planes: Vec<(Vec3, f32)>,
        bounds: Bounds,
    },
    /// All that is within `radius` of a core. A cone is a core with a radius of 0.
    Rounded {
        frame: Frame,
        core: Core,
        radius: f32,
    },
    /// All that lies behind a plane, which has an outward unit normal and a distance from the origin.
    HalfSpace {
        normal: Vec3,
        distance: f32,
    },
}

impl Part {
    pub fn new(leaf: Leaf<'_>) -> Result<Self> {
        match *leaf.shape {
            Shape::HalfSpace { normal } => Self::half_space(leaf, normal),
            Shape::Rounded { ref shape, radius } => {
                Self::rounded(Leaf { shape, ..leaf }, radius)?.map_or_else(|| Self::hull(leaf), Ok)
            }
            _ => Self::plain(leaf),
        }
    }

    fn half_space(leaf: Leaf<'_>, normal: Vec3) -> Result<Self> {
        // A normal is carried by the inverse transpose of the map that carries points.
        let carried =
            leaf.basis.try_inverse().and_then(|it| it.mul_transpose_vec3(normal.normalize()).try_normalize());
        let normal = carried.ok_or(Error::Invalid { field: "scale", problem: "flattens the shape" })?;
        Ok(Self::HalfSpace { normal, distance: normal.dot(leaf.origin) })
    }

    /// Gives `None` if the leaf is stretched, so that its border is no longer the same all round.
    fn rounded(inner: Leaf<'_>, border: f32) -> Result<Option<Self>> {
        let Some((_, Shape::Sphere { radius })) = Leaf { shape: &Shape::sphere(border), ..inner }.primitive()
        else {
            return Ok(None);
        };
        let (pose, core) = match inner.primitive() {
            Some((pose, Shape::Cuboid { size })) => (pose, Core::Cuboid { half: 0.5 * size }),
            Some((pose, Shape::Cylinder { radius, height })) => (pose, Core::frustum([radius; 2], height)),
            Some((pose, Shape::Cone { radius, height })) => (pose, Core::frustum([radius, 0.0], height)),
            _ => (Pose::IDENTITY, Core::hull(&inner.outline(), MAX_HULL_VERTICES)?),
        };
        Ok(Some(Self::Rounded { frame: Frame::new(pose), core, radius }))
    }

    fn plain(leaf: Leaf<'_>) -> Result<Self> {
        Ok(match leaf.primitive().map(|(pose, shape)| (Frame::new(pose), shape)) {
            Some((frame, Shape::Cuboid { size })) => Self::Cuboid { frame, half: 0.5 * size },
            Some((frame, Shape::Cylinder { radius, height })) => {
                Self::Cylinder { frame, radius, half: 0.5 * height }
            }
            Some((frame, Shape::Capsule { radius, length })) => {
                Self::Capsule { frame, radius, half: 0.5 * length }
            }
            Some((frame, Shape::Sphere { radius })) => Self::Capsule { frame, radius, half: 0.0 },
            Some((frame, Shape::Cone { radius, height })) => {
                Self::Rounded { frame, core: Core::frustum([radius, 0.0], height), radius: 0.0 }
            }
            _ => Self::hull(leaf)?,
        })
    }

    fn hull(leaf: Leaf<'_>) -> Result<Self> {
        let hull = Polytope::hull(&leaf.outline(), MAX_HULL_VERTICES)?;
        // Each plane rests on the farthest vertex, so a sliver's poor normal cuts nothing off.
        let plane =
            |normal: Vec3| (normal, hull.vertices.iter().map(|v| v.dot(normal)).fold(f32::MIN, f32::max));
        let normals =
            hull.triangles.iter().filter_map(|&triangle| hull.area_normal(triangle).try_normalize());
        Ok(Self::Hull { planes: normals.map(plane).collect(), bounds: Bounds::of(&hull.vertices) })
    }

    pub fn bounds(&self) -> Bounds {
        let placed = |frame: &Frame, half| frame.outside(Bounds::around(Vec3::ZERO, half));
        match self {
            Self::Cuboid { frame, half } => placed(frame, *half),
            Self::Cylinder { frame, radius, half } => placed(frame, Vec3::new(*radius, *half, *radius)),
            Self::Capsule { frame, radius, half } => {
                placed(frame, Vec3::new(*radius, half + radius, *radius))
            }
            Self::Hull { bounds, .. } => *bounds,
            Self::Rounded { frame, core, radius } => frame.outside(core.bounds()).grown(*radius),
            Self::HalfSpace { .. } => Bounds::around(Vec3::ZERO, Vec3::splat(ENDLESS)),
        }
    }

    /// Gives the outward normal, of any length, of the face that a point on the surface lies in.
    pub fn outward(&self, point: Vec3) -> Vec3 {
        let within = |frame: &Frame, outward: &dyn Fn(Vec3) -> Vec3| {
            frame.inverse.mul_transpose_vec3(outward(frame.inverse * (point - frame.origin)))
        };
        match self {
            Self::Cuboid { frame, half } => {
                within(frame, &|point| Vec3::AXES[(point.abs() - *half).max_position()] * point)
            }
            Self::Cylinder { frame, radius, half } => within(frame, &|point| {
                let flat = point.with_y(0.0);
                if flat.length() - radius > point.y.abs() - half { flat } else { point - flat }
            }),
            Self::Capsule { frame, half, .. } => {
                within(frame, &|point| point - Vec3::Y * point.y.min(*half).max(-half))
            }
            Self::Hull { planes, .. } => {
                let heights = planes.iter().map(|&(normal, distance)| (normal.dot(point) - distance, normal));
                heights.fold((f32::MIN, Vec3::Y), |best, next| if next.0 > best.0 { next } else { best }).1
            }
            Self::Rounded { frame, core, .. } => within(frame, &|point| core.gap(point).1),
            Self::HalfSpace { normal, .. } => *normal,
        }
    }

    /// Clips a segment to the part, with each face moved out by `padding`.
    #[inline]
    pub fn span(&self, segment: Segment, padding: f32) -> Option<Span> {
        match self {
            Self::Cuboid { frame, half } => {
                Slabs::new(frame.inside(segment), padding).span(Bounds::around(Vec3::ZERO, *half))
            }
            Self::Cylinder { frame, radius, half } => {
                cylinder_span(frame.inside(segment), radius + padding, half + padding)
            }
            Self::Capsule { frame, radius, half } => {
                let (segment, radius) = (frame.inside(segment), radius + padding);
                let end = |y: f32| {
                    Span::WHOLE.near_origin(Segment { from: segment.from - Vec3::Y * y, ..segment }, radius)
                };
                if *half == 0.0 {
                    return end(0.0);
                }
                Span::joined(cylinder_span(segment, radius, *half), Span::joined(end(*half), end(-half)))
            }
            Self::Hull { planes, bounds } => {
                // Clipping to the box blunts the spikes that padding would make of sharp corners.
                let within = Slabs::new(segment, padding).span(*bounds)?;
                planes.iter().try_fold(within, |span, &(normal, distance)| {
                    span.below(normal.dot(segment.from) - distance - padding, normal.dot(segment.along))
                })
            }
            Self::Rounded { frame, core, radius } => core.span(frame.inside(segment), radius + padding),
            Self::HalfSpace { normal, distance } => {
                Span::WHOLE.below(normal.dot(segment.from) - distance - padding, normal.dot(segment.along))
            }
        }
    }
}

/// Clips a segment to a cylinder along Y, as a circle seen from above and then its two ends.
#[inline]
fn cylinder_span(Segment { from, along }: Segment, radius: f32, half: f32) -> Option<Span> {
    let flat = Segment { from: from.with_y(0.0), along: along.with_y(0.0) };
    Span::WHOLE.near_origin(flat, radius)?.below(from.y - half, along.y)?.below(-from.y - half, -along.y)
}

impl Hashable for Part {
    fn add_to(&self, sum: &mut Checksum) {
        let mut add =
            |kind: u32, frame: &Frame, size: Vec3| sum.add(((kind, frame.inverse), [frame.origin, size]));
        match self {
            Self::Cuboid { frame, half } => add(0, frame, *half),
            Self::Cylinder { frame, radius, half } => add(1, frame, Vec3::new(*radius, *half, 0.0)),
            Self::Capsule { frame, radius, half } => add(2, frame, Vec3::new(*radius, *half, 0.0)),
            Self::Hull { planes, .. } => sum.add((3_u32, planes.as_slice())),
            Self::Rounded { frame, core, radius } => {
                add(4, frame, Vec3::splat(*radius));
                sum.add(core);
            }
            Self::HalfSpace { normal, distance } => sum.add((5_u32, (normal, distance))),
        }
    }
}
