//! One part of a shape, in the forms that colliders are built from.

use glam::{Mat3, Quat, Vec3};

use super::{Bounds, Polytope, Shape};
use crate::base::{Error, Result, check_count, check_range, check_vector};
use crate::math::{Pose, rotation_matrix};

/// One part of a [`Shape`], such as a primitive, a hull or a mesh, with its place in the whole.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Leaf<'a> {
    /// The part's own shape, which is neither a compound nor a scaled shape.
    pub shape: &'a Shape,
    /// The rotation, scale and shear from the leaf's frame to the whole shape's.
    pub basis: Mat3,
    /// The leaf's origin in the whole shape's frame, in metres.
    pub origin: Vec3,
}

impl Leaf<'_> {
    /// Takes a point from the leaf's frame to the whole shape's.
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.basis * point + self.origin
    }

    /// Visits the leaf itself, or for voxels each of the [boxes](crate::Voxels::boxes) that they make up. It stops at an error.
    pub fn try_for_each_piece<E>(&self, mut visit: impl FnMut(Leaf<'_>) -> Result<(), E>) -> Result<(), E> {
        let Shape::Voxels(voxels) = self.shape else { return visit(*self) };
        voxels.boxes().try_for_each(|(center, size)| {
            visit(Leaf { shape: &Shape::Cuboid { size }, basis: self.basis, origin: self.place(center) })
        })
    }

    /// The vertices and triangles of a mesh or a heightfield, in the whole shape's frame. It is `None` for any other leaf.
    pub fn mesh(&self) -> Option<(Vec<Vec3>, Vec<[u32; 3]>)> {
        match self.shape {
            Shape::Mesh { vertices, triangles } => {
                Some((vertices.iter().map(|&vertex| self.place(vertex)).collect(), triangles.to_vec()))
            }
            Shape::HeightField(field) => Some((
                field.vertices().map(|vertex| self.place(vertex)).collect(),
                field.triangles().collect(),
            )),
            _ => None,
        }
    }

    /// The leaf as a primitive with its scale multiplied in, and that primitive's pose. It is `None`
    /// for any other leaf, and for a primitive that is stretched into something else.
    pub fn primitive(&self) -> Option<(Pose, Shape)> {
        let scale = Vec3::from([0, 1, 2].map(|axis| self.basis.col(axis).length()));
        let [x, y, z] = [0, 1, 2].map(|axis| self.basis.col(axis) / scale[axis]);
        // A box needs axes at right angles. A cylinder or a cone also needs equal scales on X and Z, and a
        // ball or a capsule on all three.
        let alike = |a: f32, b: f32| (a - b).abs() < 1.0e-4 * a;
        let square = x.dot(y).abs().max(y.dot(z).abs()).max(z.dot(x).abs()) < 1.0e-4;
        let round = square && alike(scale.x, scale.z);
        let uniform = round && alike(scale.x, scale.y);
        let shape = match *self.shape {
            Shape::Cuboid { size } if square => Shape::Cuboid { size: size * scale },
            Shape::Sphere { radius } if uniform => Shape::sphere(radius * scale.x),
            Shape::Capsule { radius, length } if uniform => {
                Shape::capsule(radius * scale.x, length * scale.y)
            }
            Shape::Cylinder { radius, height } if round => {
                Shape::cylinder(radius * scale.x, height * scale.y)
            }
            Shape::Cone { radius, height } if round => Shape::cone(radius * scale.x, height * scale.y),
            _ => return None,
        };
        // Every primitive is its own mirror image in Z, so a mirrored frame can be made right-handed.
        let z = x.cross(y).normalize();
        Some((Pose::new(self.origin, Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z))), shape))
    }

    /// The corners of the leaf's convex hull, in the whole shape's frame. Round shapes are faceted. A
    /// hull with more than `max_corners`, which is at least 8, is simplified with its volume and centre kept.
    ///
    /// Physics engines often mismeasure the hull of a finely tessellated mesh. Give them these corners
    /// instead.
    pub fn hull_corners(&self, max_corners: usize) -> Result<Vec<Vec3>> {
        check_count("max_corners", max_corners, 8..=usize::MAX)?;
        Ok(Polytope::hull(&self.outline(), max_corners)?.vertices)
    }

    /// The faces of the hull of [`hull_corners`](Self::hull_corners), each as its outward unit normal and its
    /// distance from the whole shape's origin.
    pub fn hull_faces(&self, max_corners: usize) -> Result<Vec<(Vec3, f32)>> {
        check_count("max_corners", max_corners, 8..=usize::MAX)?;
        let (hull, mut faces) = (Polytope::hull(&self.outline(), max_corners)?, Vec::<(Vec3, f32)>::new());
        for &triangle in &hull.triangles {
            if let Some(normal) = hull.area_normal(triangle).try_normalize()
                && faces.iter().all(|(other, _)| other.distance_squared(normal) > 1.0e-8)
            {
                faces.push((normal, normal.dot(hull.corners(triangle)[0])));
            }
        }
        Ok(faces)
    }

    /// Points whose hull stands for the leaf, in the whole shape's frame. A half-space has none.
    pub fn outline(&self) -> Vec<Vec3> {
        outline(self.shape).into_iter().map(|point| self.place(point)).collect()
    }
}

impl Shape {
    /// Checks the shape and lists what it is made of, with compounds and scales multiplied out.
    pub fn leaves(&self) -> Result<Vec<Leaf<'_>>> {
        let mut leaves = Vec::new();
        Leaf { shape: self, basis: Mat3::IDENTITY, origin: Vec3::ZERO }.flatten(0, &mut leaves)?;
        Ok(leaves)
    }
}

impl<'a> Leaf<'a> {
    /// Checks this leaf's shape, and adds its parts to `leaves`.
    fn flatten(self, depth: usize, leaves: &mut Vec<Self>) -> Result<()> {
        check_count("shape nesting", depth, 0..=Shape::MAX_NESTING)?;
        match self.shape {
            Shape::Compound { parts } => {
                check_count("parts", parts.len(), 1..=Shape::MAX_PARTS)?;
                return parts.iter().try_for_each(|(pose, shape)| {
                    pose.check()?;
                    let basis = self.basis * rotation_matrix(pose.rotation);
                    let origin = self.origin + self.basis * pose.position;
                    check_vector("position", origin, *Shape::SIZES.end())?;
                    Self { shape, basis, origin }.flatten(depth + 1, leaves)
                });
            }
            Shape::Scaled { shape, scale } => {
                let basis = self.basis * Mat3::from_diagonal(*scale);
                for axis in 0..3 {
                    check_range("scale", basis.col(axis).length(), 1.0e-6..=1.0e6)?;
                }
                return Self { shape, basis, ..self }.flatten(depth + 1, leaves);
            }
            _ => check_part(self.shape)?,
        }
        leaves.push(self);
        check_count("parts", leaves.len(), 1..=Shape::MAX_PARTS)
    }
}

/// Checks a shape that is neither a compound nor scaled.
fn check_part(shape: &Shape) -> Result<()> {
    let size = |field, value| check_range(field, value, Shape::SIZES);
    let invalid = |field, problem| Err(Error::Invalid { field, problem });
    match shape {
        Shape::Sphere { radius } => size("radius", *radius),
        Shape::Cuboid { size: sides } => sides.to_array().into_iter().try_for_each(|side| size("size", side)),
        Shape::Capsule { radius, length } => {
            size("radius", *radius).and(check_range("length", *length, 0.0..=*Shape::SIZES.end()))
        }
        Shape::Cylinder { radius, height } | Shape::Cone { radius, height } => {
            size("radius", *radius).and(size("height", *height))
        }
        Shape::ConvexHull { points } => check_points("points", points, 4),
        Shape::Mesh { vertices, triangles } => check_mesh(vertices, triangles),
        Shape::HalfSpace { normal } if normal.try_normalize().is_none() => {
            invalid("normal", "must be finite and not zero")
        }
        Shape::Rounded { shape, radius } => {
            check_range("radius", *radius, 0.0..=*Shape::SIZES.end())?;
            match &**shape {
                Shape::ConvexHull { points } => check_points("points", points, 3),
                Shape::Cuboid { .. } | Shape::Cylinder { .. } | Shape::Cone { .. } => check_part(shape),
                _ => invalid("shape", "must be a box, a cylinder, a cone or a convex hull to be rounded"),
            }
        }
        // Heightfields and voxels are checked when they are made.
        _ => Ok(()),
    }
}

pub(super) fn check_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<()> {
    check_count("triangles", triangles.len(), 1..=Shape::MAX_POINTS)?;
    check_points("vertices", vertices, 3)?;
    if triangles.as_flattened().iter().any(|&index| index as usize >= vertices.len()) {
        return Err(Error::Invalid { field: "triangles", problem: "has an index past the last vertex" });
    }
    Ok(())
}

fn check_points(field: &'static str, points: &[Vec3], fewest: usize) -> Result<()> {
    check_count(field, points.len(), fewest..=Shape::MAX_POINTS)?;
    points.iter().try_for_each(|&point| crate::base::check_point(field, point))
}

/// Gives points on a shape whose convex hull stands for it. A round shape is faceted.
pub(crate) fn outline(shape: &Shape) -> Vec<Vec3> {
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
            let mut used = vec![false; vertices.len()];
            triangles.as_flattened().iter().for_each(|&index| used[index as usize] = true);
            vertices.iter().zip(used).filter_map(|(&vertex, used)| used.then_some(vertex)).collect()
        }
        Shape::HeightField(ref field) => field.vertices().collect(),
        Shape::Voxels(ref voxels) => {
            let corners = |(center, size): (Vec3, Vec3)| {
                outline(&Shape::Cuboid { size }).into_iter().map(move |it| center + it)
            };
            voxels.boxes().flat_map(corners).collect()
        }
        Shape::Rounded { ref shape, radius } => {
            // Each point of a ball is put round the inner shape's farthest points in that direction. A face or an edge has
            // several, and with only one of them it would come out tilted.
            let inner = outline(shape);
            let tolerance = 1.0e-5 * Bounds::of(&inner).half().length();
            let (mut border, ball): (Vec<Vec3>, Vec<Vec3>) = (Vec::new(), capsule(1.0, 0.0));
            for way in ball {
                let reach = inner.iter().map(|point| point.dot(way)).fold(f32::MIN, f32::max);
                let farthest = inner.iter().filter(|point| point.dot(way) >= reach - tolerance);
                border.extend(farthest.map(|point| point + way * radius));
            }
            [inner, border].concat()
        }
        Shape::HalfSpace { .. } | Shape::Compound { .. } | Shape::Scaled { .. } => Vec::new(),
    }
}
