//! How much water a shape pushes aside.
//!
//! A shape is split into pieces, each of which is a stretched cube, solid of revolution, hull or closed mesh. A
//! piece is cut by a plane in closed form or by quadrature, which gives its wet volume, that volume's centre,
//! and its waterplane. A mesh with no inside of its own displaces its convex hull, and parts that overlap each
//! count in full. A flat part, such as a sail, or a heightfield displaces nothing. A compound that is built like a tub floats
//! with its hollow as well.

mod closed_mesh;
mod cube;
mod cut;
mod decimate;
mod hull;
mod piece;
mod polyhedron;
mod revolution;
mod slicing;

use std::sync::Arc;

use glam::{Mat3, Vec3};

pub(super) use piece::{Immersion, Piece, SavedPiece};

use super::enclosure::Cavity;
use crate::base::{Error, Result, check_count, check_point, check_range};
use crate::geometry::{Leaf, NO_VOLUME, Shape};
use crate::math::{Checksum, Hashable, Pose, outer, rotation_matrix};

/// A [`Shape`] made ready to float: checked, measured, and cut into pieces that each meet the water in
/// a plane of their own. It never changes, and clones share it.
///
/// ```
/// # use welter::{Displacement, Pose, Shape, glam::Vec3};
/// let plank = Displacement::new(&Shape::cuboid(10.0, 0.2, 0.5))?;
/// let wet = plank.submerged(Pose::IDENTITY, Vec3::ZERO, Vec3::Y)?;
/// assert!((wet.volume - 0.5).abs() < 1e-5);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("buoyancy", "submerged volume"))]
#[derive(Clone, Debug)]
pub struct Displacement(Arc<DisplacementData>);

#[derive(Debug)]
struct DisplacementData {
    pieces: Vec<Piece>,
    leaves: Vec<slicing::Sliced>,
    volume: f32,
    center: Vec3,
    /// No part of the shape is farther than this from the shape's origin, in metres.
    radius: f32,
    half_size: Vec3,
    digest: Checksum,
    /// The hollow of a tub, and what the tub displaces with it.
    hollow: Option<(Arc<Cavity>, Displacement)>,
}

/// The part of a shape that is under water.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Submerged {
    /// The volume under water, in m³.
    pub volume: f32,
    /// The centre of that volume in the world, in metres. For a dry shape it is the whole shape's centre.
    pub center: Vec3,
}

impl Displacement {
    /// A convex hull with more corners than this is simplified, keeping its volume and centre.
    pub const MAX_HULL_VERTICES: usize = slicing::MAX_HULL_VERTICES;
    /// A mesh's hull is simplified to this many corners, keeping its volume and centre.
    pub const MAX_MESH_VERTICES: usize = slicing::MAX_MESH_VERTICES;
    /// A closed mesh that is not convex is simplified to this many triangles, keeping its volume and centre.
    pub const MAX_MESH_TRIANGLES: usize = closed_mesh::MAX_TRIANGLES;

    /// Checks and measures a shape. For a hull or a mesh this can take milliseconds, so share the result.
    pub fn new(shape: &Shape) -> Result<Self> {
        Self::build(shape, &[])
    }

    /// As [`new`](Self::new), for a shape that is not to be taken for a tub.
    pub(super) fn solid(shape: &Shape) -> Result<Self> {
        cut_into_pieces(&shape.leaves()?, &[]).map(|(pieces, leaves)| Self::of_pieces(pieces, leaves, None))
    }

    /// Gives the same result as [`new`](Self::new). It is much faster where `shape` has the same parts as
    /// this displacement's shape, in the same order, and they have only moved.
    pub fn rebuilt(&self, shape: &Shape) -> Result<Self> {
        Self::build(shape, &self.0.leaves)
    }

    fn build(shape: &Shape, earlier: &[slicing::Sliced]) -> Result<Self> {
        let leaves = shape.leaves()?;
        let (pieces, sliced) = cut_into_pieces(&leaves, earlier)?;
        let boxed = |piece: &Piece| {
            let bounds = piece.bounds();
            (bounds, piece.moments.volume / (8.0 * bounds.half().element_product()))
        };
        let cavity = Cavity::of(&leaves, sliced.len(), || pieces.iter().map(boxed).collect());
        let hollow = cavity.and_then(|cavity| {
            let placed = Shape::compound([(cavity.pose, cavity.shape.clone())]);
            let (inner, _) = cut_into_pieces(&placed.leaves().ok()?, &[]).ok()?;
            Some((Arc::new(cavity), Self::of_pieces([pieces.clone(), inner].concat(), Vec::new(), None)))
        });
        Ok(Self::of_pieces(pieces, sliced, hollow))
    }

    /// What a body of this shape displaces while it is dry inside, and its hollow if it is a tub.
    pub(super) fn afloat(&self) -> (&Self, Option<&Arc<Cavity>>) {
        self.0.hollow.as_ref().map_or((self, None), |(cavity, outer)| (outer, Some(cavity)))
    }

    pub(super) fn saved(&self) -> Vec<SavedPiece> {
        self.pieces().iter().map(Piece::saved).collect()
    }

    pub(super) fn from_saved(pieces: Vec<SavedPiece>) -> Result<Self> {
        let pieces = pieces.into_iter().map(SavedPiece::into_live).collect::<Result<_>>()?;
        let whole = Self::of_pieces(pieces, Vec::new(), None);
        check_range("volume", whole.volume(), f32::MIN_POSITIVE..=f32::MAX).map(|()| whole)
    }

    fn of_pieces(
        pieces: Vec<Piece>,
        leaves: Vec<slicing::Sliced>,
        hollow: Option<(Arc<Cavity>, Self)>,
    ) -> Self {
        let volume: f32 = pieces.iter().map(|piece| piece.moments.volume).sum();
        let center =
            pieces.iter().map(|piece| piece.moments.center * piece.moments.volume).sum::<Vec3>() / volume;
        let radius = pieces.iter().map(Piece::radius).fold(0.0, f32::max);
        let digest = Checksum::of(pieces.as_slice());
        let Vec3 { x, y, z } = inertia_per_kilogram(&pieces, volume, center).diagonal();
        let half_size = Vec3::new(y + z - x, z + x - y, x + y - z).map(|twice| (1.5 * twice.max(0.0)).sqrt());
        Self(Arc::new(DisplacementData { pieces, leaves, volume, center, radius, half_size, digest, hollow }))
    }

    /// The whole volume, in m³.
    pub fn volume(&self) -> f32 {
        self.0.volume
    }

    /// The mass in kilograms of this shape when it is filled at `density`, which must be from 0.001 to
    /// 100,000 kg/m³.
    pub fn mass(&self, density: f32) -> Result<f32> {
        check_range("density", density, super::DENSITIES)?;
        Ok(density * self.volume())
    }

    /// The centre of the whole volume, in the shape's frame.
    pub fn center(&self) -> Vec3 {
        self.0.center
    }

    /// The inertia tensor per kilogram about [`center`](Self::center), in the shape's frame and in m², if the
    /// shape is evenly filled.
    pub fn inertia_per_kilogram(&self) -> Mat3 {
        inertia_per_kilogram(self.pieces(), self.volume(), self.center())
    }

    /// Half the sides, along the shape's axes, of the box that has the same inertia per kilogram about those
    /// axes.
    pub fn half_size(&self) -> Vec3 {
        self.0.half_size
    }

    /// How many pieces the shape was cut into. Each costs one reading of the waves per tick.
    pub fn piece_count(&self) -> usize {
        self.0.pieces.len()
    }

    /// What lies under the plane through `surface` with upward `normal`, when the shape is at `pose`.
    pub fn submerged(&self, pose: Pose, surface: Vec3, normal: Vec3) -> Result<Submerged> {
        pose.check()?;
        check_point("surface", surface)?;
        let problem = "must be finite and not zero";
        let normal = normal.try_normalize().ok_or(Error::Invalid { field: "normal", problem })?;
        let rotation = rotation_matrix(pose.rotation);
        let (mut volume, mut moment) = (0.0, Vec3::ZERO);
        for piece in self.pieces() {
            let wet = piece.immerse(&rotation, Vec3::ZERO, normal, normal.dot(surface - pose.position));
            volume += wet.volume;
            moment += wet.center * wet.volume;
        }
        let center = if volume > 0.0 { moment / volume } else { rotation * self.center() };
        Ok(Submerged { volume, center: pose.position + center })
    }

    pub(super) fn pieces(&self) -> &[Piece] {
        &self.0.pieces
    }

    /// The point at the height of the shape's lowest, straight under `center`, when the shape is at `pose`. `center` is in the
    /// shape's frame.
    pub(super) fn bottom(&self, pose: Pose, center: Vec3) -> Vec3 {
        let down = pose.basis().mul_transpose_vec3(Vec3::NEG_Y);
        let drop = self.pieces().iter().map(|piece| piece.extent(down)).fold(f32::MIN, f32::max);
        pose.transform_point(center).with_y(pose.position.y - drop)
    }

    pub(super) fn radius(&self) -> f32 {
        self.0.radius
    }
}

/// Gives the pieces of some leaves, and the slow work that was done on each.
fn cut_into_pieces(
    leaves: &[Leaf],
    earlier: &[slicing::Sliced],
) -> Result<(Vec<Piece>, Vec<slicing::Sliced>)> {
    let (mut pieces, mut all) = (Vec::new(), Vec::new());
    let mut why_empty = Error::Invalid { field: "shape", problem: "has no inside, so it displaces nothing" };
    let has_inside = |leaf: &&Leaf| !matches!(leaf.shape, Shape::HeightField(_) | Shape::HalfSpace { .. });
    for leaf in leaves.iter().filter(has_inside) {
        leaf.try_for_each_piece(|leaf| {
            match slicing::slice(leaf, earlier.get(all.len()), &mut pieces) {
                Err(error) if error == NO_VOLUME && !matches!(leaf.shape, Shape::ConvexHull { .. }) => {
                    why_empty = error
                }
                sliced => all.push(sliced?),
            }
            check_count("parts", all.len(), 0..=Shape::MAX_PARTS)
        })?;
    }
    if pieces.is_empty() { Err(why_empty) } else { Ok((pieces, all)) }
}

/// The pieces' covariances are summed about the whole centre. The inertia is that sum's trace times the identity, less the sum.
fn inertia_per_kilogram(pieces: &[Piece], volume: f32, center: Vec3) -> Mat3 {
    let spread = pieces.iter().map(|Piece { moments, .. }| {
        let arm = moments.center - center;
        (moments.covariance + outer(arm, arm)) * (moments.volume / volume)
    });
    let spread: Mat3 = spread.sum();
    let Vec3 { x, y, z } = spread.diagonal();
    Mat3::from_diagonal(Vec3::new(y + z, z + x, x + y)) - (spread - Mat3::from_diagonal(spread.diagonal()))
}

impl PartialEq for Displacement {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.digest == other.0.digest
    }
}

impl Hashable for Displacement {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(self.0.digest);
    }
}
