//! Makes Jolt shapes from Welter's, so that one description serves both collision and buoyancy.

use oxijolt::{BodySettings, CompoundChild, Inertia, limits};
use welter::glam::{Mat3, Vec3};
use welter::{Displacement, Hull, Leaf, Pose, Shape};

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

/// Makes one of Jolt's own primitives if the stretched leaf still is one, and otherwise a hull or a mesh of
/// its placed points.
fn part(leaf: Leaf<'_>, keep_meshes: bool) -> Result<(oxijolt::Shape, Pose)> {
    use oxijolt::Shape as Jolt;
    let to_jolt = |points: Vec<Vec3>| points.into_iter().map(Into::into).collect::<Vec<oxijolt::Vec3>>();
    if let (Shape::Mesh { vertices, triangles }, true) = (leaf.shape, keep_meshes) {
        let mirrored = leaf.basis.determinant() < 0.0;
        let wound: Vec<_> =
            triangles.iter().map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }).collect();
        let moved = vertices.iter().map(|&vertex| leaf.place(vertex)).collect();
        return Ok((Jolt::new_mesh(&to_jolt(moved), &wound)?.0, Pose::IDENTITY));
    }
    let (made, pose) = match leaf.primitive() {
        Some((pose, Shape::Cuboid { size })) => (Jolt::new_box((0.5 * size).into()), pose),
        Some((pose, Shape::Sphere { radius } | Shape::Capsule { radius, length: 0.0 })) => {
            (Jolt::new_sphere(radius), pose)
        }
        Some((pose, Shape::Capsule { radius, length })) => (Jolt::new_capsule(0.5 * length, radius), pose),
        Some((pose, Shape::Cylinder { radius, height })) => (Jolt::new_cylinder(0.5 * height, radius), pose),
        Some((pose, Shape::Cone { radius, height })) => {
            (Jolt::new_tapered_cylinder(0.5 * height, 0.0, radius), pose)
        }
        _ => (
            Jolt::new_convex_hull(&to_jolt(leaf.hull_corners(Displacement::MAX_HULL_VERTICES)?)),
            Pose::IDENTITY,
        ),
    };
    Ok((made?, pose))
}

/// Gives `settings` the mass and inertia of a shape that is filled at `density`, in kg/m³.
///
/// Jolt refuses the inertia of a very slender or very small body, or replaces it by a guess. So the
/// least moment is raised to what Jolt can work with.
pub fn filled(settings: BodySettings, shape: &Displacement, density: f32) -> Result<BodySettings> {
    let mass = shape.mass(density)?;
    Ok(with_mass(settings, mass, shape.inertia_per_kilogram() * mass))
}

/// Gives `settings` a hull's mass and inertia, and makes the collider of its `model` with the hull's centre
/// of mass.
pub fn ballasted(
    settings: BodySettings,
    model: &Shape,
    hull: &Hull,
) -> Result<(BodySettings, oxijolt::Shape)> {
    let offset = hull.center_of_mass - Displacement::new(model)?.center();
    let collider = oxijolt::Shape::new_offset_center_of_mass(&moving_collider(model)?, offset.into())?;
    Ok((with_mass(settings, hull.mass, hull.inertia), collider))
}

fn with_mass(settings: BodySettings, mass: f32, inertia: Mat3) -> BodySettings {
    const LEAST_SHARE: f32 = 1.0e-3;
    let floor = (LEAST_SHARE * inertia.diagonal().max_element()).max(4.0 * limits::MIN_PROVIDED_INERTIA);
    // Jolt needs the tensor to be symmetric to the last bit.
    let tensor = (inertia + inertia.transpose()) * 0.5;
    let inertia = if tensor == Mat3::from_diagonal(tensor.diagonal()) {
        Inertia::Principal(tensor.diagonal().max(Vec3::splat(1.5 * limits::MIN_PROVIDED_INERTIA)).into())
    } else {
        Inertia::Tensor((tensor + Mat3::IDENTITY * floor).to_cols_array_2d())
    };
    settings.mass_and_inertia(mass, inertia)
}
