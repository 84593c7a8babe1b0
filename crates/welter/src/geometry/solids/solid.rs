//! One solid: its shape, its place, and what it stops.

use std::ops::BitOr;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::part::{Part, triangle_span};
use super::segment::{Frame, Segment, Slabs, Span};
use crate::base::{Id, Result};
use crate::geometry::{Bounds, Bvh, BvhQuery, Shape};
use crate::math::{Checksum, Hashable, Pose};

/// A set of things that a solid can stop. Join them with `|`.
#[doc(alias("layers", "collision layers", "mask"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Stops(u32);

impl Stops {
    /// A solid with this set stops nothing at all.
    pub const NOTHING: Self = Self(0);
    /// The solid stops lines of sight.
    pub const SIGHT: Self = Self(1);
    /// The solid stops blood, and anything else that flies.
    pub const BLOOD: Self = Self(1 << 1);
    /// The solid stops waves: a baked [`DepthMap`](crate::DepthMap) takes it for the bed.
    pub const WAVES: Self = Self(1 << 2);
    /// The solid stops the heat of fires, and a fire's front on the ground.
    pub const HEAT: Self = Self(1 << 3);
    /// The solid stops smoke.
    pub const SMOKE: Self = Self(1 << 4);
    /// The solid stops everything, as a wall does.
    pub const ALL: Self = Self(u32::MAX);
    /// The solid stops everything but sight.
    pub const GLASS: Self = Self::ALL.without(Self::SIGHT);

    /// This set, less another.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the two sets share anything.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Stops {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A [`Shape`] made ready for segment queries. It never changes, and clones share it.
///
/// Primitives and hulls are filled. A mesh or a height field is only its triangles, which block from
/// both sides, so it need not be watertight. A cone, or a round shape stretched out of round, is faceted.
#[derive(Clone, Debug)]
pub struct SolidShape {
    parts: Arc<Parts>,
    /// Half the size of the shape, if it is one plain box. Most solids are, and a query then need not follow
    /// the pointer to `parts`.
    cuboid: Option<Vec3>,
}

#[derive(Debug)]
struct Parts {
    convex: Vec<Part>,
    /// The triangles of the meshes. As parts, they are numbered after the convex ones.
    triangles: Vec<[Vec3; 3]>,
    /// A tree over the parts, if there is more than one.
    bvh: Option<Bvh>,
    bounds: Bounds,
    digest: Checksum,
}

impl SolidShape {
    /// Checks a shape and builds its tree. For a large mesh this takes time, so share the result.
    pub fn new(shape: &Shape) -> Result<Self> {
        let (mut convex, mut all_triangles) = (Vec::new(), Vec::new());
        for leaf in shape.leaves()? {
            if let Shape::Mesh { vertices, triangles } = leaf.shape {
                let placed =
                    triangles.iter().map(|corners| corners.map(|index| leaf.place(vertices[index as usize])));
                all_triangles.extend(placed);
                crate::base::check_count("triangles", all_triangles.len(), 1..=Shape::MAX_POINTS)?;
            } else {
                convex.push(Part::new(leaf)?);
            }
        }
        Self::of_parts((convex, all_triangles))
    }

    pub(super) fn of_parts((convex, triangles): (Vec<Part>, Vec<[Vec3; 3]>)) -> Result<Self> {
        let digest = Checksum::of((convex.as_slice(), triangles.as_slice()));
        let mut parts = Parts { convex, triangles, bvh: None, bounds: Bounds::EMPTY, digest };
        let count = parts.convex.len() + parts.triangles.len();
        let boxes = || (0..count).map(|index| (index, parts.part_bounds(index)));
        let bounds = boxes().fold(Bounds::EMPTY, |all, (_, part)| all.union(part));
        crate::base::check_point("shape", bounds.low.abs().max(bounds.high.abs()))?;
        boxes().try_for_each(|(_, part)| part.check())?;
        (parts.bvh, parts.bounds) = ((count > 1).then(|| Bvh::new(boxes())), bounds);
        let cuboid = match parts.convex[..] {
            [Part::Cuboid { frame, half }] if count == 1 && frame.is_identity() => Some(half),
            _ => None,
        };
        Ok(Self { parts: Arc::new(parts), cuboid })
    }

    pub(super) fn parts(&self) -> (Vec<Part>, Vec<[Vec3; 3]>) {
        (self.parts.convex.clone(), self.parts.triangles.clone())
    }

    pub(super) fn digest(&self) -> Checksum {
        self.parts.digest
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.parts.bounds
    }

    /// Gives the box around a part, or `None` if that part is the only one.
    pub(super) fn part_bounds(&self, part: usize) -> Option<Bounds> {
        self.bvh().map(|_| self.parts.part_bounds(part))
    }

    #[inline]
    fn bvh(&self) -> Option<&Bvh> {
        if self.cuboid.is_some() { None } else { self.parts.bvh.as_ref() }
    }

    /// If a part is a box, gives its frame and half its size. The frame is `None` where it is the shape's
    /// own.
    #[inline]
    pub(super) fn cuboid(&self, part: usize) -> Option<(Option<&Frame>, Vec3)> {
        self.cuboid.map(|half| (None, half)).or_else(|| match self.parts.convex.get(part)? {
            Part::Cuboid { frame, half } => Some((Some(frame), *half)),
            _ => None,
        })
    }

    /// As [`Bvh::any`], over the parts.
    #[inline]
    pub(super) fn any_part<R: BvhQuery>(
        &self,
        query: impl FnOnce() -> R,
        mut visit: impl FnMut(usize) -> bool,
    ) -> bool {
        match self.bvh() {
            Some(bvh) => bvh.any(&query(), visit),
            None => visit(0),
        }
    }

    #[inline]
    pub(super) fn span(&self, part: usize, segment: Segment, padding: f32) -> Option<Span> {
        if let Some(half) = self.cuboid {
            return Slabs::new(segment, padding).span(Bounds::around(Vec3::ZERO, half));
        }
        match self.parts.convex.get(part) {
            Some(part) => part.span(segment, padding),
            None => triangle_span(self.parts.triangles[part - self.parts.convex.len()], segment, padding),
        }
    }

    /// Gives the unit normal at a point on a part's surface. For a triangle it is the normal that faces
    /// against `along`.
    pub(super) fn normal(&self, part: usize, point: Vec3, along: Vec3) -> Vec3 {
        let outward = self.parts.convex.get(part).map_or_else(
            || {
                let [a, b, c] = self.parts.triangles[part - self.parts.convex.len()];
                let normal = (b - a).cross(c - a);
                if normal.dot(along) > 0.0 { -normal } else { normal }
            },
            |part| part.outward(point),
        );
        outward.normalize_or(Vec3::Y)
    }
}

impl Parts {
    fn part_bounds(&self, part: usize) -> Bounds {
        self.convex
            .get(part)
            .map_or_else(|| Bounds::of(&self.triangles[part - self.convex.len()]), Part::bounds)
    }
}

impl PartialEq for SolidShape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.parts, &other.parts) || self.parts.digest == other.parts.digest
    }
}

/// An obstacle in the world, which can stop sight, blood, waves, heat and smoke.
#[doc(alias("collider", "obstacle", "occluder", "wall"))]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// The solid's shape.
    pub shape: SolidShape,
    /// Where the solid is.
    pub pose: Pose,
    /// What the solid stops.
    pub stops: Stops,
    /// While this is off the solid stops nothing, like an open gate.
    pub enabled: bool,
    /// The actor that the solid is a part of. The solid never hides that actor, nor blocks what that actor
    /// sees.
    pub owner: Option<Id>,
}

impl Solid {
    /// A solid that stops everything.
    pub fn new(shape: &SolidShape, pose: Pose) -> Self {
        Self { shape: shape.clone(), pose, stops: Stops::ALL, enabled: true, owner: None }
    }

    /// Sets [`stops`](Self::stops).
    #[must_use]
    pub fn with_stops(self, stops: Stops) -> Self {
        Self { stops, ..self }
    }

    /// Sets [`enabled`](Self::enabled).
    #[must_use]
    pub fn with_enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Sets [`owner`](Self::owner).
    #[must_use]
    pub fn with_owner(self, owner: Option<Id>) -> Self {
        Self { owner, ..self }
    }
}

impl Hashable for Solid {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.shape.parts.digest, self.pose), ((self.stops.0, self.enabled), self.owner)));
    }
}
