//! Builds a body from parts that each have a pose and a density. A part is built once, however often it is moved.

use std::ops::Deref;

use oxijolt::BodySettings;
use welter::glam::{Mat3, Vec3};
use welter::{Displacement, Hull, Pose, Shape};

use crate::Result;
use crate::collider::{convex_collider, convex_parts, joined, with_center_moved, with_mass};

/// One part of a dynamic or kinematic body, as Jolt has it. Jolt moves only convex shapes, so a mesh collides and weighs as its
/// convex hull.
#[derive(Debug)]
pub struct MovingPart {
    collider: oxijolt::Shape,
    /// The convex shapes that the collider is made of, and their volume.
    convex: (Shape, Displacement),
    /// The part's shape with hulls for its meshes, and its volume. That is `None` if it has no inside.
    filled: (Shape, Option<Displacement>),
}

impl MovingPart {
    /// Checks and builds a part.
    pub fn new(shape: &Shape) -> Result<Self> {
        let parts = convex_parts(shape)?;
        let collider = convex_collider(&parts)?;
        let convex = Shape::compound(parts);
        let filled =
            with_hulls(shape, |part| matches!(part, Shape::Mesh { .. }), Displacement::MAX_MESH_VERTICES);
        let (bulk, volume) = (Displacement::new(&convex)?, Displacement::new(&filled).ok());
        Ok(Self { collider, convex: (convex, bulk), filled: (filled, volume) })
    }

    /// The convex shapes that the part collides as. A flat mesh is a slab 2 cm thick.
    pub fn convex_shape(&self) -> &Shape {
        &self.convex.0
    }

    /// Whether the part is more than a flat mesh or a heightfield.
    pub fn has_inside(&self) -> bool {
        self.filled.1.is_some()
    }

    /// What the part weighs and displaces, as a shape and as its volume. A part with no inside, such as a sail, has no volume
    /// while its body has a part that does. In a body that `is_all_flat`, it counts as what it collides as.
    pub fn weighed(&self, is_all_flat: bool) -> (&Shape, Option<&Displacement>) {
        if is_all_flat {
            (&self.convex.0, Some(&self.convex.1))
        } else {
            (&self.filled.0, self.filled.1.as_ref())
        }
    }

    /// What a body that has no other part weighs and displaces.
    pub fn displacement(&self) -> &Displacement {
        self.filled.1.as_ref().unwrap_or(&self.convex.1)
    }
}

/// Gives a shape with the facets that Jolt has for each of its rounded parts.
pub fn faceted(shape: &Shape) -> Shape {
    with_hulls(shape, |part| matches!(part, Shape::Rounded { .. }), Displacement::MAX_HULL_VERTICES)
}

/// Puts its convex hull in the place of each part that `is_picked`, unless that is flat or makes no sense.
fn with_hulls(shape: &Shape, is_picked: fn(&Shape) -> bool, max_corners: usize) -> Shape {
    fn replace(leaves: &mut impl Iterator<Item = Shape>, shape: &Shape) -> Shape {
        match shape {
            Shape::Compound { parts } => {
                Shape::compound(parts.iter().map(|(pose, part)| (*pose, replace(leaves, part))))
            }
            Shape::Scaled { shape, scale } => replace(leaves, shape).scaled(*scale),
            _ => leaves.next().unwrap_or_else(|| shape.clone()),
        }
    }
    let leaves = shape.leaves().unwrap_or_default();
    if !leaves.iter().any(|leaf| is_picked(leaf.shape)) {
        return shape.clone();
    }
    let hull = |part: &Shape| part.leaves().ok()?[0].hull_corners(max_corners).ok().map(Shape::convex_hull);
    let mut replaced = leaves.iter().map(|leaf| {
        Some(leaf.shape).filter(|part| is_picked(part)).and_then(hull).unwrap_or_else(|| leaf.shape.clone())
    });
    replace(&mut replaced, shape)
}

/// A body's mass, and how it is spread.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "MassProperties")]
pub struct BodyMass {
    /// The mass, in kilograms.
    pub mass: f32,
    /// The centre of mass in the body's frame, in metres.
    pub center: Vec3,
    /// The inertia tensor about the centre of mass, in the body's frame, in kg·m².
    pub inertia: Mat3,
}

impl BodyMass {
    /// The mass of a volume that is filled at `density`, in kg/m³, and lies at `pose` in the body's frame.
    pub fn filled(volume: &Displacement, density: f32, pose: Pose) -> Result<Self> {
        let (mass, basis) = (volume.mass(density)?, pose.basis());
        let inertia = basis * (volume.inertia_per_kilogram() * mass) * basis.transpose();
        Ok(Self { mass, center: pose.transform_point(volume.center()), inertia })
    }

    /// The mass of the two together.
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        let (mass, arm) = (self.mass + other.mass, other.center - self.center);
        // This is the parallel axis theorem for both at once, with their reduced mass.
        let outer = Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        let apart = (Mat3::IDENTITY * arm.length_squared() - outer) * (self.mass * other.mass / mass);
        Self {
            mass,
            center: self.center + arm * (other.mass / mass),
            inertia: self.inertia + other.inertia + apart,
        }
    }

    /// Gives `settings` this mass and inertia. The centre is the collider's to give: see [`moving_compound`].
    pub fn apply(&self, settings: BodySettings) -> BodySettings {
        with_mass(settings, self.mass, self.inertia)
    }
}

impl From<&Hull> for BodyMass {
    fn from(hull: &Hull) -> Self {
        Self { mass: hull.mass, center: hull.center_of_mass, inertia: hull.inertia }
    }
}

/// A body's Jolt shape, to which it derefs. A lone part's own shape is lent, so that a crate stays a plain box to Jolt.
#[derive(Debug)]
pub struct BodyCollider<'a>(Source<'a>);

#[derive(Debug)]
enum Source<'a> {
    Part(&'a oxijolt::Shape),
    Made(oxijolt::Shape),
}

impl<'a> BodyCollider<'a> {
    pub(crate) fn new(parts: Vec<(&'a oxijolt::Shape, Pose)>) -> Result<Self> {
        Ok(Self(match parts[..] {
            [(only, pose)] if pose == Pose::IDENTITY => Source::Part(only),
            _ => Source::Made(joined(parts.into_iter())?),
        }))
    }
}

impl Deref for BodyCollider<'_> {
    type Target = oxijolt::Shape;

    fn deref(&self) -> &oxijolt::Shape {
        match &self.0 {
            Source::Part(shape) => shape,
            Source::Made(shape) => shape,
        }
    }
}

/// Joins parts, each at its pose, into the collider of a body whose centre of mass is `center`.
pub fn moving_compound<'a>(parts: &[(Pose, &'a MovingPart)], center: Vec3) -> Result<BodyCollider<'a>> {
    // Composing poses makes a rotation a unit one to the last bits, as Jolt needs.
    let placed =
        |(pose, part): &(Pose, &'a MovingPart)| (&part.collider, Pose::IDENTITY.transform_pose(*pose));
    let collider = BodyCollider::new(parts.iter().map(placed).collect())?;
    // Jolt has put the centre where it would be if all that collides had one density.
    let volumes = || parts.iter().map(|(pose, part)| (pose, &part.convex.1));
    let moment: Vec3 =
        volumes().map(|(pose, bulk)| pose.transform_point(bulk.center()) * bulk.volume()).sum();
    let offset = center - moment / volumes().map(|(_, bulk)| bulk.volume()).sum::<f32>();
    Ok(with_center_moved(&collider, offset)?.map_or(collider, |moved| BodyCollider(Source::Made(moved))))
}
