//! Jolt shapes from Welter's, so that one description serves collision and buoyancy.

use oxijolt::CompoundChild;
use welter::glam::{Mat3, Quat, Vec3};
use welter::{Leaf, Pose, Shape};

use crate::Result;

/// The Jolt shape for a dynamic or kinematic body. A mesh becomes its convex hull.
pub fn moving_collider(shape: &Shape) -> Result<oxijolt::Shape> {
    collider(shape, false)
}

/// The Jolt shape for a static body. A mesh keeps its triangles.
pub fn static_collider(shape: &Shape) -> Result<oxijolt::Shape> {
    collider(shape, true)
}

fn collider(shape: &Shape, keep_meshes: bool) -> Result<oxijolt::Shape> {
    let parts = shape.leaves()?.into_iter().map(|leaf| part(leaf, keep_meshes));
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    if matches!(parts[..], [(_, pose)] if pose == Pose::IDENTITY) {
        return Ok(parts.remove(0).0);
    }
    let children = parts.iter().zip(0..).map(|((shape, pose), user_data)| CompoundChild {
        shape,
        position: pose.position.into(),
        rotation: pose.rotation.into(),
        user_data,
    });
    Ok(oxijolt::Shape::new_compound(&children.collect::<Vec<_>>())?)
}

/// Jolt's own primitive where the stretch leaves one, and otherwise a hull or mesh of moved points.
fn part(leaf: Leaf<'_>, keep_meshes: bool) -> Result<(oxijolt::Shape, Pose)> {
    use oxijolt::Shape as Jolt;
    let moved = |points: &[Vec3]| -> Vec<oxijolt::Vec3> {
        points.iter().map(|&point| (leaf.basis * point + leaf.origin).into()).collect()
    };
    if let (Shape::Mesh { vertices, triangles }, true) = (leaf.shape, keep_meshes) {
        let mirrored = leaf.basis.determinant() < 0.0;
        let wound: Vec<_> =
            triangles.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }).collect();
        return Ok((Jolt::new_mesh(&moved(vertices), &wound)?.0, Pose::IDENTITY));
    }

    let scale = Vec3::from([0, 1, 2].map(|axis| leaf.basis.col(axis).length()));
    let [x, y, z] = [0, 1, 2].map(|axis| leaf.basis.col(axis) / scale[axis]);
    let alike = |a: f32, b: f32| (a - b).abs() < 1.0e-4 * a;
    let square = x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) < 1.0e-4;
    let round = square && alike(scale.x, scale.z);
    let uniform = round && alike(scale.x, scale.y);
    let primitive = match *leaf.shape {
        Shape::Cuboid { size } if square => Jolt::new_box((0.5 * size * scale).into()),
        Shape::Sphere { radius } | Shape::Capsule { radius, length: 0.0 } if uniform => {
            Jolt::new_sphere(radius * scale.x)
        }
        Shape::Capsule { radius, length } if uniform => {
            Jolt::new_capsule(0.5 * length * scale.y, radius * scale.x)
        }
        Shape::Cylinder { radius, height } if round => {
            Jolt::new_cylinder(0.5 * height * scale.y, radius * scale.x)
        }
        Shape::Cone { radius, height } if round => {
            Jolt::new_tapered_cylinder(0.5 * height * scale.y, 0.0, radius * scale.x)
        }
        _ => return Ok((Jolt::new_convex_hull(&moved(&outline(leaf.shape)))?, Pose::IDENTITY)),
    };
    // Every primitive is its own mirror image in Z, so a mirrored frame can be made right-handed.
    let z = x.cross(y).normalize();
    let rotation = Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z));
    Ok((primitive?, Pose::new(leaf.origin, rotation)))
}

/// Points whose hull stands for the shape.
fn outline(shape: &Shape) -> Vec<Vec3> {
    const SIDES: u32 = 20;
    let turn = |point: Vec3, rotation: Vec3| Pose::IDENTITY.turned(rotation).transform_point(point);
    let angle = |step: u32| std::f32::consts::TAU * step as f32 / SIDES as f32;
    let ring = move |point: Vec3| (0..SIDES).map(move |side| turn(point, Vec3::Y * angle(side)));
    let capsule = |radius: f32, length: f32| {
        let quarter = (0..=SIDES / 4)
            .map(|step| turn(Vec3::X * radius, Vec3::Z * angle(step)) + Vec3::Y * 0.5 * length);
        quarter.flat_map(|point| [point, -point]).flat_map(ring).collect()
    };
    let rim = |radius: f32, y: f32| ring(Vec3::new(radius, y, 0.0));
    match *shape {
        Shape::Sphere { radius } => capsule(radius, 0.0),
        Shape::Capsule { radius, length } => capsule(radius, length),
        Shape::Cylinder { radius, height } => {
            rim(radius, 0.5 * height).chain(rim(radius, -0.5 * height)).collect()
        }
        Shape::Cone { radius, height } => {
            rim(radius, -0.5 * height).chain([Vec3::Y * 0.5 * height]).collect()
        }
        Shape::Cuboid { size } => (0..8)
            .map(|n| size * (Vec3::new((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) - 0.5))
            .collect(),
        Shape::ConvexHull { ref points } => points.to_vec(),
        Shape::Mesh { ref vertices, ref triangles } => {
            triangles.as_flattened().iter().map(|&index| vertices[index as usize]).collect()
        }
        _ => Vec::new(),
    }
}
