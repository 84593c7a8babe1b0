//! Gives the shapes of Parry, which Avian collides with, in Welter's terms.

use avian3d::parry::shape::{self as parry, TypedShape};
use bevy::prelude::*;
use welter::{Pose, Shape};

use crate::physics::backend::Surfaces;

fn compound(parts: impl Iterator<Item = (Pose, Shape)>) -> Option<Shape> {
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| Shape::compound(parts))
}

/// Gives `None` for a shape that is skipped, and for lines. A rounded shape counts without its border, as it does for mass.
pub(super) fn convert(shape: &dyn parry::Shape, surfaces: Surfaces) -> Option<Shape> {
    let cuboid = |center: Vec3, size: Vec3| (Pose::at(center), Shape::Cuboid { size });
    Some(match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Shape::sphere(ball.radius),
        TypedShape::Cuboid(cuboid) => Shape::Cuboid { size: 2.0 * cuboid.half_extents },
        TypedShape::Cylinder(cylinder) => Shape::cylinder(cylinder.radius, 2.0 * cylinder.half_height),
        TypedShape::Cone(cone) => Shape::cone(cone.radius, 2.0 * cone.half_height),
        TypedShape::Capsule(capsule) => {
            let axis = capsule.segment.b - capsule.segment.a;
            // A capsule is the same either way up, so the turn from Y never needs to pass a right angle.
            let along = axis.try_normalize().unwrap_or(Vec3::Y) * if axis.y < 0.0 { -1.0 } else { 1.0 };
            let halfway = (along + Vec3::Y).normalize();
            let pose = Pose::new(capsule.center(), Quat::from_xyzw(halfway.z, 0.0, -halfway.x, halfway.y));
            Shape::compound([(pose, Shape::capsule(capsule.radius, axis.length()))])
        }
        TypedShape::ConvexPolyhedron(hull) => Shape::convex_hull(hull.points().iter().copied()),
        TypedShape::TriMesh(mesh) => {
            Shape::mesh(mesh.vertices().iter().copied(), mesh.indices().iter().copied())
        }
        TypedShape::Compound(whole) => compound(whole.shapes().iter().filter_map(|(pose, part)| {
            Some((Pose::new(pose.translation, pose.rotation), convert(&**part, surfaces)?))
        }))?,
        TypedShape::Voxels(voxels) => {
            let filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty());
            compound(filled.map(|voxel| cuboid(voxel.center, voxels.voxel_size())))?
        }
        TypedShape::RoundCuboid(round) => convert(&round.inner_shape, surfaces)?,
        TypedShape::RoundCylinder(round) => convert(&round.inner_shape, surfaces)?,
        TypedShape::RoundCone(round) => convert(&round.inner_shape, surfaces)?,
        TypedShape::RoundConvexPolyhedron(round) => convert(&round.inner_shape, surfaces)?,
        TypedShape::Custom(custom) => {
            let bounds = custom.compute_local_aabb();
            Shape::compound([cuboid(bounds.center(), bounds.extents())])
        }
        TypedShape::Segment(_) | TypedShape::Polyline(_) => return None,
        _ if surfaces == Surfaces::Skip => return None,
        TypedShape::Triangle(triangle) => Shape::mesh(*triangle.vertices(), [[0, 1, 2]]),
        TypedShape::RoundTriangle(round) => convert(&round.inner_shape, surfaces)?,
        TypedShape::HeightField(field) => {
            let (vertices, triangles) = field.to_trimesh();
            Shape::mesh(vertices, triangles)
        }
        TypedShape::HalfSpace(space) => {
            // A half-space becomes the largest square that a shape may be.
            let (u, v) = space.normal.any_orthonormal_pair();
            Shape::mesh([u, v, -u, -v].map(|corner| corner * *Shape::SIZES.end()), [[0, 1, 2], [0, 2, 3]])
        }
    })
}
