//! Convex parts with a round border, and cones. Each is given by its distance from a point.
//!
//! Along a segment, the distance from a convex shape is a convex function. So Newton's method, started from an end, closes in on
//! the first touch from outside and never steps past it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::segment::{Segment, Slabs, Span};
use crate::base::Result;
use crate::geometry::{Bounds, Polytope};
use crate::math::{Checksum, Hashable};

/// A point this near to the surface is on it, in metres.
const TOLERANCE: f32 = 2.0e-5;
/// Newton's method takes at most this many steps. Even where a segment grazes the surface, each halves the way that is left.
const MAX_STEPS: usize = 32;

/// The shape inside a border.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Core {
    Cuboid {
        half: Vec3,
    },
    /// A cylinder or a cone along Y, with the radii of its bottom and its top.
    Frustum {
        radii: [f32; 2],
        half: f32,
    },
    /// A hull's triangles, which wind anticlockwise when seen from outside.
    Hull {
        faces: Vec<[Vec3; 3]>,
        bounds: Bounds,
    },
}

impl Core {
    pub fn frustum(radii: [f32; 2], height: f32) -> Self {
        Self::Frustum { radii, half: 0.5 * height }
    }

    /// Makes the hull of some points. Three points make a triangle with two faces.
    pub fn hull(points: &[Vec3], max_vertices: usize) -> Result<Self> {
        let faces = if let [a, b, c] = *points {
            vec![[a, b, c], [a, c, b]]
        } else {
            let hull = Polytope::hull(points, max_vertices)?;
            hull.triangles.iter().map(|&triangle| hull.corners(triangle)).collect()
        };
        Ok(Self::Hull { bounds: Bounds::of(faces.as_flattened()), faces })
    }

    pub fn bounds(&self) -> Bounds {
        match *self {
            Self::Cuboid { half } => Bounds::around(Vec3::ZERO, half),
            Self::Frustum { radii: [bottom, top], half } => {
                Bounds::around(Vec3::ZERO, Vec3::splat(bottom.max(top)).with_y(half))
            }
            Self::Hull { bounds, .. } => bounds,
        }
    }

    /// Gives a point's distance from the core, and the unit direction in which that grows. Inside it is 0 or less.
    pub fn gap(&self, point: Vec3) -> (f32, Vec3) {
        match self {
            Self::Cuboid { half } => gap_of(point - point.min(*half).max(-*half)),
            Self::Frustum { radii, half } => {
                // The frustum is the same all round Y, so the gap is found in the plane through Y and the point.
                let (outward, radius) = point.xz().normalize_and_length();
                let (gap, normal) = profile_gap(Vec2::new(radius, point.y), *radii, *half);
                (gap, Vec3::new(outward.x * normal.x, normal.y, outward.y * normal.x))
            }
            Self::Hull { faces, .. } => hull_gap(faces, point),
        }
    }

    /// Clips a segment to all that is within `reach` of the core.
    pub fn span(&self, segment: Segment, reach: f32) -> Option<Span> {
        let boxed = Slabs::new(segment, reach).span(self.bounds())?;
        let enter = self.first_touch(segment, [boxed.enter, boxed.exit], reach)?;
        Some(Span { enter, exit: self.first_touch(segment, [boxed.exit, enter], reach).unwrap_or(enter) })
    }

    /// Gives the first share of a segment, going from `start` to `end`, at which it is within `reach` of the core.
    fn first_touch(
        &self,
        Segment { from, along }: Segment,
        [start, end]: [f32; 2],
        reach: f32,
    ) -> Option<f32> {
        let (mut share, sign) = (start, if start <= end { 1.0 } else { -1.0 });
        for _ in 0..MAX_STEPS {
            let (gap, normal) = self.gap(from + along * share);
            if gap - reach <= TOLERANCE {
                break;
            }
            let closing = -sign * normal.dot(along);
            share += sign * (closing > 0.0).then(|| (gap - reach) / closing)?;
            if sign * (share - end) > 0.0 {
                return None;
            }
        }
        Some(share)
    }
}

/// Takes the offset of a point from the nearest point of a shape.
fn gap_of(offset: Vec3) -> (f32, Vec3) {
    let (normal, gap) = offset.normalize_and_length();
    (gap, normal)
}

/// As [`Core::gap`], for a frustum's profile. A point is its distance from the axis, and its height.
fn profile_gap(point: Vec2, [bottom, top]: [f32; 2], half: f32) -> (f32, Vec2) {
    let (foot, head) = (Vec2::new(bottom, -half), Vec2::new(top, half));
    let (up, length) = (head - foot).normalize_and_length();
    let (side, along) = ((up.perp_dot(foot - point), -up.perp()), up.dot(point - foot));
    let cap = if point.y < 0.0 { (-half - point.y, Vec2::NEG_Y) } else { (point.y - half, Vec2::Y) };
    let is_over_cap = point.x <= if point.y < 0.0 { bottom } else { top };
    if side.0.max(cap.0) <= 0.0 {
        return if side.0 > cap.0 { side } else { cap };
    }
    if cap.0 > 0.0 && is_over_cap {
        return cap;
    }
    if (0.0..=length).contains(&along) {
        return side;
    }
    let (normal, gap) = (point - if along < 0.0 { foot } else { head }).normalize_and_length();
    (gap, normal)
}

/// As [`Core::gap`], for a hull. The nearest point lies on one of the faces that the point is in front of.
fn hull_gap(faces: &[[Vec3; 3]], point: Vec3) -> (f32, Vec3) {
    let mut nearest: Option<Vec3> = None;
    for &[a, b, c] in faces {
        let normal = (b - a).cross(c - a);
        if normal.dot(point - a) < 0.0 || normal == Vec3::ZERO {
            continue;
        }
        let edges = [(a, b), (b, c), (c, a)];
        if edges.iter().all(|&(from, to)| (to - from).cross(normal).dot(point - from) <= 0.0) {
            let normal = normal.normalize_or(Vec3::Y);
            return (normal.dot(point - a), normal);
        }
        for (from, to) in edges {
            let share = (point - from).dot(to - from) / (to - from).length_squared().max(f32::MIN_POSITIVE);
            let offset = point - from - (to - from) * share.clamp(0.0, 1.0);
            if nearest.is_none_or(|nearest| offset.length_squared() < nearest.length_squared()) {
                nearest = Some(offset);
            }
        }
    }
    gap_of(nearest.unwrap_or_default())
}

impl Hashable for Core {
    fn add_to(&self, sum: &mut Checksum) {
        match self {
            Self::Cuboid { half } => sum.add((0_u32, half)),
            Self::Frustum { radii, half } => sum.add((1_u32, (radii, half))),
            Self::Hull { faces, .. } => sum.add((2_u32, faces.as_slice())),
        }
    }
}
