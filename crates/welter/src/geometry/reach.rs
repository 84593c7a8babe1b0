//! Measures how far a shape reaches in a direction, which is its support function.

use glam::{Vec3, Vec3Swizzles};

use super::Shape;

impl Shape {
    /// The greatest dot product of `direction` with a point of the shape. Along a unit vector, that is how many metres the
    /// shape reaches that way from its origin. It is infinite for a half-space, and minus infinity for a shape with no points.
    ///
    /// It visits every vertex of a mesh or a heightfield, and does not check the shape.
    #[doc(alias("support", "extent", "bounds", "AABB"))]
    pub fn reach(&self, direction: Vec3) -> f32 {
        let of_box = |size: Vec3| 0.5 * size.dot(direction.abs());
        match *self {
            Self::Sphere { radius } => radius * direction.length(),
            Self::Cuboid { size } => of_box(size),
            Self::Capsule { radius, length } => radius * direction.length() + of_box(Vec3::Y * length),
            Self::Cylinder { radius, height } => radius * direction.xz().length() + of_box(Vec3::Y * height),
            Self::Cone { radius, height } => {
                let apex = 0.5 * height * direction.y;
                apex.max(radius * direction.xz().length() - apex)
            }
            Self::ConvexHull { ref points } => greatest(points.iter().map(|point| point.dot(direction))),
            Self::Mesh { ref vertices, ref triangles } => {
                let corners =
                    triangles.as_flattened().iter().filter_map(|&index| vertices.get(index as usize));
                greatest(corners.map(|corner| corner.dot(direction)))
            }
            Self::HeightField(ref field) => greatest(field.vertices().map(|vertex| vertex.dot(direction))),
            Self::Voxels(ref voxels) => {
                greatest(voxels.boxes().map(|(center, size)| center.dot(direction) + of_box(size)))
            }
            Self::HalfSpace { .. } => f32::INFINITY,
            Self::Rounded { ref shape, radius } => shape.reach(direction) + radius * direction.length(),
            Self::Scaled { ref shape, scale } => shape.reach(direction * scale),
            Self::Compound { ref parts } => greatest(parts.iter().map(|(pose, part)| {
                pose.position.dot(direction) + part.reach(pose.basis().mul_transpose_vec3(direction))
            })),
        }
    }
}

/// Passes over NaN, so that a bad part does not spoil the rest.
fn greatest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::NEG_INFINITY, f32::max)
}
