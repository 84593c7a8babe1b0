//! The description of a shape, from which solids, floating bodies and flammable things are all made.

use std::{ops::RangeInclusive, sync::Arc};

use glam::{UVec2, Vec2, Vec3};

use crate::base::{Error, MAX_DISTANCE, Result, check_count, check_range};
use crate::math::Pose;

/// A shape in its own frame, in metres. Primitives are centred on the origin, and round ones stand along Y.
/// Sizes are whole lengths, as in Bevy and Avian.
///
/// Making a shape never fails. It is checked where it is used.
#[doc(alias = "collider")]
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone, Debug, PartialEq))]
#[non_exhaustive]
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
    /// A triangle mesh, which need not be watertight. It displaces water as its convex hull.
    #[doc(alias = "trimesh")]
    Mesh {
        /// The corners, in metres.
        vertices: Arc<[Vec3]>,
        /// Three indices into `vertices` for each triangle.
        triangles: Arc<[[u32; 3]]>,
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
    pub const SIZES: RangeInclusive<f32> = 1.0e-4..=1.0e4;
    /// The most primitives, hulls and meshes in one shape.
    pub const MAX_PARTS: usize = 4096;
    /// The most points in a hull, and the most vertices or triangles in a mesh.
    pub const MAX_POINTS: usize = 1 << 22;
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

    /// Terrain as a [`Shape::Mesh`], centred on the origin and `size` metres along X and Z. `heights` holds
    /// rows of `columns` values along X, one row after another along Z.
    #[doc(alias("heightfield", "heightmap", "terrain"))]
    pub fn height_field(heights: &[f32], columns: usize, size: Vec2) -> Result<Self> {
        check_count("heights", heights.len(), 4..=Self::MAX_POINTS / 2)?;
        check_count("columns", columns, 2..=heights.len() / 2)?;
        if !heights.len().is_multiple_of(columns) {
            return Err(Error::Invalid { field: "heights", problem: "must be a whole number of rows" });
        }
        size.to_array().into_iter().try_for_each(|side| check_range("size", side, 1.0e-4..=MAX_DISTANCE))?;
        heights
            .iter()
            .try_for_each(|&height| check_range("heights", height, -MAX_DISTANCE..=MAX_DISTANCE))?;

        let (columns, rows) = (columns as u32, (heights.len() / columns) as u32);
        let vertices = heights.iter().zip(0..).map(|(&height, n): (_, u32)| {
            let share =
                UVec2::new(n % columns, n / columns).as_vec2() / UVec2::new(columns - 1, rows - 1).as_vec2();
            Vec3::new((share.x - 0.5) * size.x, height, (share.y - 0.5) * size.y)
        });
        // Each cell of the grid becomes two triangles that face up.
        let cells = (0..columns * (rows - 1)).filter(|n| n % columns != columns - 1);
        Ok(Self::mesh(
            vertices,
            cells.flat_map(|n| [[n, n + columns, n + 1], [n + 1, n + columns, n + columns + 1]]),
        ))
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
