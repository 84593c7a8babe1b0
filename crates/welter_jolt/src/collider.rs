//! Makes Jolt shapes from Welter's, so that one description serves both collision and buoyancy.

use oxijolt::{BodySettings, CompoundChild, Inertia, limits};
use welter::glam::{Mat3, Vec3};
use welter::{Displacement, Hull, Leaf, Pose, Shape};

use crate::sector::{Sector, StaticPart};
use crate::{Result, terrain};

/// Jolt's moving shapes must have an inside, so a flat mesh is given this thickness, in metres.
const SHEET_THICKNESS: f32 = 0.02;

/// A centre of mass that is closer than this to where Jolt has it, in metres, differs only by rounding.
const CENTER_TOLERANCE: f32 = 1.0e-5;

/// The Jolt shape for a dynamic or kinematic body. A mesh or a heightfield becomes its convex hull. The centre of mass is that
/// of the shape's [`Displacement`].
pub fn moving_collider(shape: &Shape) -> Result<oxijolt::Shape> {
    collider_with_center(shape, Displacement::new(shape).ok().map(|volume| volume.center()))
}

/// Jolt weighs a border, or the hull of a sheet or a mesh, where Welter may not. So the centre of mass is moved to `center`.
fn collider_with_center(shape: &Shape, center: Option<Vec3>) -> Result<oxijolt::Shape> {
    let parts = convex_parts(shape)?;
    let collider = convex_collider(&parts)?;
    let Some(center) = center else { return Ok(collider) };
    let offset = center - Displacement::new(&Shape::compound(parts))?.center();
    Ok(with_center_moved(&collider, offset)?.unwrap_or(collider))
}

/// Gives `None` if the offset is too small to matter.
pub(crate) fn with_center_moved(collider: &oxijolt::Shape, offset: Vec3) -> Result<Option<oxijolt::Shape>> {
    let moved = || oxijolt::Shape::new_offset_center_of_mass(collider, offset.into());
    Ok((offset.length() > CENTER_TOLERANCE).then(moved).transpose()?)
}

/// Gives the primitives and hulls that a moving shape collides as.
pub(crate) fn convex_parts(shape: &Shape) -> Result<Vec<(Pose, Shape)>> {
    let mut parts = Vec::new();
    for leaf in shape.leaves()? {
        leaf.try_for_each_piece(|piece| {
            convex_part(piece).or_else(|error| thickened(piece).ok_or(error)).map(|part| parts.push(part))
        })?;
    }
    Ok(parts)
}

/// Makes one Jolt shape of what [`convex_parts`] gives.
pub(crate) fn convex_collider(parts: &[(Pose, Shape)]) -> Result<oxijolt::Shape> {
    merged(parts.iter().map(placed_collider).collect::<Result<_>>()?)
}

/// The Jolt shape for a static body. A mesh or a heightfield keeps its triangles. A half-space ends where Jolt's shapes do,
/// 1 to 2 km from its origin. For any other shape that reaches farther, see [`StaticSectors`](crate::StaticSectors).
pub fn static_collider(shape: &Shape) -> Result<oxijolt::Shape> {
    let parts: Vec<_> = static_parts(shape)?.into_iter().map(|(_, part, pose)| (part, pose)).collect();
    if parts.is_empty() { terrain::nothing() } else { merged(parts) }
}

pub(crate) fn static_parts(shape: &Shape) -> Result<Vec<StaticPart>> {
    let (mut parts, is_alone) = (Vec::new(), !matches!(shape, Shape::Compound { .. }));
    let leaves = shape.leaves()?;
    for leaf in &leaves {
        leaf.try_for_each_piece(|piece| -> Result<()> {
            match piece.shape {
                Shape::HeightField(field) => terrain::add_height_field(piece, field, &mut parts)?,
                Shape::Mesh { vertices, triangles } => {
                    terrain::add_mesh(
                        piece,
                        vertices.iter().copied(),
                        triangles.iter().copied(),
                        &mut parts,
                    )?;
                }
                Shape::HalfSpace { normal } => {
                    parts.push(terrain::plane(piece, *normal, is_alone && leaves.len() == 1)?)
                }
                _ => {
                    let (part, pose) = placed_collider(&convex_part(piece)?)?;
                    parts.push((Sector::of(piece.outline()), part, pose));
                }
            }
            Ok(())
        })?;
    }
    Ok(parts)
}

/// As [`joined`], but a lone part that needs no moving is used as it is.
pub(crate) fn merged(mut parts: Vec<(oxijolt::Shape, Pose)>) -> Result<oxijolt::Shape> {
    if matches!(parts[..], [(_, pose)] if pose == Pose::IDENTITY) {
        return Ok(parts.remove(0).0);
    }
    joined(parts.iter().map(|(shape, pose)| (shape, *pose)))
}

pub(crate) fn joined<'a>(parts: impl Iterator<Item = (&'a oxijolt::Shape, Pose)>) -> Result<oxijolt::Shape> {
    let children = parts.zip(0..).map(|((shape, pose), user_data)| CompoundChild {
        shape,
        position: pose.position.into(),
        rotation: pose.rotation.into(),
        user_data,
    });
    Ok(oxijolt::Shape::new_compound(&children.collect::<Vec<_>>())?)
}

/// Gives a primitive if the stretched leaf still is one, and otherwise the hull of its placed points.
fn convex_part(leaf: Leaf<'_>) -> welter::Result<(Pose, Shape)> {
    if matches!(leaf.shape, Shape::HalfSpace { .. }) {
        return Err(welter::Error::Invalid { field: "shape", problem: "is endless, so Jolt cannot move it" });
    }
    let hull =
        || Ok((Pose::IDENTITY, Shape::convex_hull(leaf.hull_corners(Displacement::MAX_HULL_VERTICES)?)));
    leaf.primitive().map_or_else(hull, Ok)
}

/// Gives a slab around a mesh that is flat. It is `None` for any other leaf, and for a mesh with no area.
fn thickened(leaf: Leaf<'_>) -> Option<(Pose, Shape)> {
    let (vertices, triangles) = leaf.mesh()?;
    let corners = triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize]));
    let normals = corners.map(|[a, b, c]| (b - a).cross(c - a));
    let widest = normals.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let half = widest.try_normalize()? * (0.5 * SHEET_THICKNESS);
    let slab = Shape::convex_hull(leaf.outline().into_iter().flat_map(|point| [point - half, point + half]));
    convex_part(slab.leaves().ok()?[0]).ok()
}

/// Makes Jolt's shape for what [`convex_part`] gives.
fn placed_collider((pose, part): &(Pose, Shape)) -> Result<(oxijolt::Shape, Pose)> {
    use oxijolt::Shape as Jolt;
    let made = match *part {
        Shape::Cuboid { size } => Jolt::new_box((0.5 * size).into()),
        Shape::Sphere { radius } | Shape::Capsule { radius, length: 0.0 } => Jolt::new_sphere(radius),
        Shape::Capsule { radius, length } => Jolt::new_capsule(0.5 * length, radius),
        Shape::Cylinder { radius, height } => Jolt::new_cylinder(0.5 * height, radius),
        Shape::Cone { radius, height } => Jolt::new_tapered_cylinder(0.5 * height, 0.0, radius),
        _ => {
            let corners: Vec<_> = part.leaves()?[0].outline().into_iter().map(Into::into).collect();
            Jolt::new_convex_hull(&corners)
        }
    };
    Ok((made?, *pose))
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
    let collider = collider_with_center(model, Some(hull.center_of_mass))?;
    Ok((with_mass(settings, hull.mass, hull.inertia), collider))
}

pub(crate) fn with_mass(settings: BodySettings, mass: f32, inertia: Mat3) -> BodySettings {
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
