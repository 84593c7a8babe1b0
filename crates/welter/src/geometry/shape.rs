//! The description of a shape, from which solids, floating bodies and flammable things are all made.

use std::{ops::RangeInclusive, sync::Arc};

#[cfg(feature = "reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{HeightField, Voxels};
use crate::base::Result;
use crate::math::Pose;

/// A shape in its own frame, in metres. Primitives are centred on the origin, and round ones stand along Y.
/// Sizes are whole lengths, as in Bevy and Avian.
///
/// Making a shape never fails. It is checked where it is used.
#[doc(alias = "collider")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "reflect", reflect(opaque, Clone, Debug, PartialEq, Serialize, Deserialize))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub enum Shape {
    /// A ball.
    Sphere {
        /// The ball's radius, in metres.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// The lengths of the box's sides, in metres.
        size: Vec3,
    },
    /// A cylinder with a half ball on each end.
    Capsule {
        /// The radius of the cylinder and of its ends, in metres.
        radius: f32,
        /// The length of the straight part, in metres. It may be zero.
        length: f32,
    },
    /// A cylinder with flat ends.
    Cylinder {
        /// The cylinder's radius, in metres.
        radius: f32,
        /// The length from end to end, in metres.
        height: f32,
    },
    /// A cone with its tip up. The origin is halfway between base and tip.
    Cone {
        /// The radius of the base, in metres.
        radius: f32,
        /// The height from base to tip, in metres.
        height: f32,
    },
    /// The convex hull of some points.
    ConvexHull {
        /// The points in metres, in any order. Those inside the hull are ignored.
        points: Arc<[Vec3]>,
    },
    /// A triangle mesh, which need not be watertight. A closed one displaces the water that it encloses. One that is open or
    /// overlaps itself displaces its convex hull, and a flat one nothing.
    #[doc(alias = "trimesh")]
    Mesh {
        /// The corners, in metres.
        vertices: Arc<[Vec3]>,
        /// Three indices into `vertices` for each triangle.
        triangles: Arc<[[u32; 3]]>,
    },
    /// Terrain. Like a mesh it has no inside, and it displaces no water.
    HeightField(HeightField),
    /// Filled cells on a grid.
    Voxels(Voxels),
    /// All that lies behind an endless plane through the origin. It displaces no water.
    #[doc(alias("plane", "ground"))]
    HalfSpace {
        /// The direction in which the plane faces. It may have any length but 0.
        normal: Vec3,
    },
    /// All that is within some distance of a convex shape. It displaces water without that border, since physics engines
    /// weigh it so.
    Rounded {
        /// A box, a cylinder, a cone or a convex hull. The hull may be one triangle.
        shape: Arc<Shape>,
        /// The width of the border, in metres.
        radius: f32,
    },
    /// Several shapes fixed together. Where they overlap, each counts in full.
    Compound {
        /// Each part, and its pose in the compound.
        parts: Arc<[(Pose, Shape)]>,
    },
    /// A shape stretched along its own axes.
    Scaled {
        /// The shape that is stretched.
        shape: Arc<Shape>,
        /// The factor on each axis. A negative one mirrors.
        scale: Vec3,
    },
}

impl Shape {
    /// The sizes that a shape may have, in metres.
    pub const SIZES: RangeInclusive<f32> = 1.0e-4..=1.0e6;
    /// The most parts in one shape. A mesh, a heightfield or a grid of voxels is one part.
    pub const MAX_PARTS: usize = 1 << 18;
    /// The most points in a hull, and the most vertices or triangles in a mesh.
    pub const MAX_POINTS: usize = 1 << 25;
    /// How deeply compounds and scaled shapes may nest.
    pub const MAX_NESTING: usize = 32;

    /// Makes a ball. See [`Shape::Sphere`].
    pub const fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// Makes a box from the lengths of its sides. See [`Shape::Cuboid`].
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Cuboid { size: Vec3::new(x, y, z) }
    }

    /// Makes a capsule whose straight part has this length. See [`Shape::Capsule`].
    pub const fn capsule(radius: f32, length: f32) -> Self {
        Self::Capsule { radius, length }
    }

    /// Makes a cylinder with flat ends. See [`Shape::Cylinder`].
    pub const fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, height }
    }

    /// Makes a cone with its tip up. See [`Shape::Cone`].
    pub const fn cone(radius: f32, height: f32) -> Self {
        Self::Cone { radius, height }
    }

    /// Makes the convex hull of some points. See [`Shape::ConvexHull`].
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::ConvexHull { points: points.into_iter().collect() }
    }

    /// Makes a triangle mesh, which need not be watertight. See [`Shape::Mesh`].
    pub fn mesh(
        vertices: impl IntoIterator<Item = Vec3>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        Self::Mesh { vertices: vertices.into_iter().collect(), triangles: triangles.into_iter().collect() }
    }

    /// Terrain with no holes, centred on the origin and `size` metres along X and Z. `heights` holds rows of `columns` values
    /// along X, one row after another along Z. See [`HeightField`].
    #[doc(alias("heightfield", "heightmap", "terrain"))]
    pub fn height_field(heights: &[f32], columns: usize, size: Vec2) -> Result<Self> {
        HeightField::new(heights, columns, size).map(Self::HeightField)
    }

    /// Makes all that lies behind a plane through the origin. See [`Shape::HalfSpace`].
    pub const fn half_space(normal: Vec3) -> Self {
        Self::HalfSpace { normal }
    }

    /// Adds a border of `radius` metres all round. See [`Shape::Rounded`].
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        if radius == 0.0 { self } else { Self::Rounded { shape: Arc::new(self), radius } }
    }

    /// Fixes several shapes together, each at its own pose. See [`Shape::Compound`].
    pub fn compound(parts: impl IntoIterator<Item = (Pose, Shape)>) -> Self {
        Self::Compound { parts: parts.into_iter().collect() }
    }

    /// Stretches the shape along its own axes. See [`Shape::Scaled`].
    #[must_use]
    pub fn scaled(self, scale: Vec3) -> Self {
        if scale == Vec3::ONE { self } else { Self::Scaled { shape: Arc::new(self), scale } }
    }

    /// Whether two shapes are equal. Where one is a clone of the other, their points are not compared.
    #[doc(hidden)]
    pub fn is_copy_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::ConvexHull { points: a }, Self::ConvexHull { points: b }) if Arc::ptr_eq(a, b) => true,
            (Self::Mesh { vertices: a, triangles: c }, Self::Mesh { vertices: b, triangles: d })
                if Arc::ptr_eq(a, b) && Arc::ptr_eq(c, d) =>
            {
                true
            }
            (Self::Compound { parts: a }, Self::Compound { parts: b }) if Arc::ptr_eq(a, b) => true,
            (Self::Scaled { shape: a, scale: c }, Self::Scaled { shape: b, scale: d }) => {
                c == d && a.is_copy_of(b)
            }
            _ => self == other,
        }
    }
}
