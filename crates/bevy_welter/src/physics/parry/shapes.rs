//! Gives the shapes of Parry, which Avian and Rapier collide with, in Welter's terms.
//!
//! The two engines use different versions of Parry, whose types are alike but not the same. So this folder has no `mod.rs`: each
//! engine declares a module over it, in which `parry_shape` is the `shape` module of its own version.

use bevy::prelude::*;
use welter::{Pose, Result, Shape};

use super::parry_shape::{self as parry, RoundShape, TypedShape};
use super::{height_field, voxels};

/// A custom convex shape is probed in the directions of a cube's surface, with this many steps from its middle to each side.
const PROBE_STEPS: i32 = 4;

/// Parry accepts a size of zero, as in a box that stands for a floor. It becomes the least that Welter does.
/// Parry also gives a box or a cylinder a negative size when it mirrors it.
fn at_least_thin(size: f32) -> f32 {
    if size.abs() < *Shape::SIZES.start() { *Shape::SIZES.start() } else { size.abs() }
}

pub fn convert(shape: &dyn parry::Shape) -> Result<Shape> {
    Ok(match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Shape::sphere(at_least_thin(ball.radius)),
        TypedShape::Cuboid(cuboid) => Shape::Cuboid { size: (2.0 * cuboid.half_extents).map(at_least_thin) },
        TypedShape::Cylinder(it) => {
            Shape::cylinder(at_least_thin(it.radius), at_least_thin(2.0 * it.half_height))
        }
        TypedShape::Cone(it) => Shape::cone(at_least_thin(it.radius), at_least_thin(2.0 * it.half_height)),
        TypedShape::Capsule(it) => Shape::compound([capsule(it.segment, it.radius)]),
        TypedShape::Segment(segment) => Shape::compound([capsule(*segment, 0.0)]),
        TypedShape::Polyline(line) => Shape::compound(line.segments().map(|segment| capsule(segment, 0.0))),
        TypedShape::Triangle(triangle) => Shape::mesh(*triangle.vertices(), [[0, 1, 2]]),
        TypedShape::ConvexPolyhedron(hull) => Shape::convex_hull(hull.points().iter().copied()),
        TypedShape::TriMesh(mesh) => {
            Shape::mesh(mesh.vertices().iter().copied(), mesh.indices().iter().copied())
        }
        TypedShape::HeightField(field) => height_field::convert(field),
        TypedShape::Voxels(grid) => Shape::Voxels(voxels::convert(grid)?),
        TypedShape::HalfSpace(space) => Shape::half_space(space.normal),
        TypedShape::Compound(whole) => {
            let parts = whole.shapes().iter();
            let parts =
                parts.map(|(pose, part)| Ok((Pose::new(pose.translation, pose.rotation), convert(&**part)?)));
            Shape::compound(parts.collect::<Result<Vec<_>>>()?)
        }
        TypedShape::RoundCuboid(round) => rounded(round)?,
        TypedShape::RoundCylinder(round) => rounded(round)?,
        TypedShape::RoundCone(round) => rounded(round)?,
        TypedShape::RoundConvexPolyhedron(round) => rounded(round)?,
        TypedShape::RoundTriangle(round) if round.border_radius == 0.0 => convert(&round.inner_shape)?,
        TypedShape::RoundTriangle(round) => {
            Shape::convex_hull(*round.inner_shape.vertices()).rounded(round.border_radius)
        }
        TypedShape::Custom(custom) => probed(custom),
    })
}

/// Brings a heightfield or voxels up to date, by what differs between two of Parry's.
pub fn convert_edit(shape: &dyn parry::Shape, old: &dyn parry::Shape, converted: &Shape) -> Option<Shape> {
    match converted {
        Shape::HeightField(field) => {
            height_field::edited(field, old.as_heightfield()?, shape.as_heightfield()?)
                .map(Shape::HeightField)
        }
        Shape::Voxels(grid) => voxels::edited(grid, old.as_voxels()?, shape.as_voxels()?).map(Shape::Voxels),
        _ => None,
    }
}

fn rounded<S: parry::Shape>(round: &RoundShape<S>) -> Result<Shape> {
    Ok(convert(&round.inner_shape)?.rounded(round.border_radius))
}

fn capsule(segment: parry::Segment, radius: f32) -> (Pose, Shape) {
    let axis = segment.b - segment.a;
    // A capsule is the same either way up, so the turn from Y never needs to pass a right angle.
    let along = axis.try_normalize().unwrap_or(Vec3::Y) * if axis.y < 0.0 { -1.0 } else { 1.0 };
    let halfway = (along + Vec3::Y).normalize();
    let pose =
        Pose::new((segment.a + segment.b) * 0.5, Quat::from_xyzw(halfway.z, 0.0, -halfway.x, halfway.y));
    (pose, Shape::capsule(at_least_thin(radius), axis.length()))
}

/// Gives the hull of a custom shape's farthest points if it is convex, and otherwise the box around it.
fn probed(custom: &dyn parry::Shape) -> Shape {
    let Some(convex) = custom.as_support_map() else {
        let bounds = custom.compute_local_aabb();
        return Shape::compound([(
            Pose::at(bounds.center()),
            Shape::Cuboid { size: bounds.extents().map(at_least_thin) },
        )]);
    };
    let steps = || -PROBE_STEPS..=PROBE_STEPS;
    let cube = steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| IVec3::new(x, y, z))));
    let directions = cube.filter(|way| way.abs().max_element() == PROBE_STEPS);
    Shape::convex_hull(directions.map(|way| convex.local_support_point(way.as_vec3())))
}
