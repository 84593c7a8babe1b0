//! Reads a body's Avian colliders as one shape.

use std::sync::Arc;

use avian3d::parry::shape::{self as parry, SharedShape, TypedShape};
use avian3d::prelude::*;
use bevy::prelude::*;
use welter::{Pose, Shape};

use crate::game::{Fixture, Flammable, Floatable};

/// On an Avian body: the colliders that its [`Floatable`] or [`Fixture`] was made from, and whether it was dynamic.
/// Holding each shape keeps its address unique, so a change shows as a new address.
#[derive(Component)]
pub(super) struct AvianParts(Vec<(SharedShape, Pose)>, bool);

pub(super) fn describe_bodies(
    mut commands: Commands,
    bodies: Query<
        (
            Entity,
            Option<&RigidBody>,
            (Has<RigidBodyDisabled>, Has<Flammable>),
            Option<&RigidBodyColliders>,
            Option<&AvianParts>,
        ),
        (Or<(With<RigidBody>, With<AvianParts>)>, Without<super::hold::Held>),
    >,
    colliders: Query<(&Collider, &ColliderTransform), (Without<Sensor>, Without<ColliderDisabled>)>,
) {
    for (entity, body, (disabled, flammable), attached, known) in &bodies {
        let floats = !disabled && body.is_some_and(RigidBody::is_dynamic);
        if !(floats || (flammable && body.is_some())) {
            if known.is_some() {
                commands.entity(entity).try_remove::<(AvianParts, Floatable, Fixture)>();
            }
            continue;
        }
        let parts = || {
            attached.into_iter().flatten().filter_map(|part| {
                let (collider, transform) = colliders.get(part).ok()?;
                let pose = Pose::new(transform.translation, transform.rotation.0);
                Some((collider.shape_scaled(), if part == entity { Pose::IDENTITY } else { pose }))
            })
        };
        let identify = |shape: &SharedShape, pose| (Arc::as_ptr(&shape.0).addr(), pose);
        let now = parts().map(|(shape, pose)| identify(shape, pose));
        let known = known.filter(|known| known.1 == floats);
        if !known.is_some_and(|known| now.eq(known.0.iter().map(|(shape, pose)| identify(shape, *pose)))) {
            let surfaces = if floats { Surfaces::Skip } else { Surfaces::Keep };
            let whole =
                compound(parts().filter_map(|(shape, pose)| Some((pose, convert(&**shape, surfaces)?))));
            let parts = AvianParts(parts().map(|(shape, pose)| (shape.clone(), pose)).collect(), floats);
            let mut commands = commands.entity(entity);
            if floats {
                commands.try_insert((parts, Floatable(whole))).try_remove::<Fixture>();
            } else {
                commands.try_insert((parts, Fixture(whole))).try_remove::<Floatable>();
            }
        }
    }
}

fn compound(parts: impl Iterator<Item = (Pose, Shape)>) -> Option<Shape> {
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| Shape::compound(parts))
}

/// What to do with a shape that has an area and no inside. It can block sight, and displaces nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surfaces {
    Keep,
    Skip,
}

/// `None` for a shape that is skipped, and for lines. A rounded shape counts without its border, as it does for mass.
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
            let (u, v) = space.normal.any_orthonormal_pair();
            Shape::mesh([u, v, -u, -v].map(|corner| corner * *Shape::SIZES.end()), [[0, 1, 2], [0, 2, 3]])
        }
    })
}
