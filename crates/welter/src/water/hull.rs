//! A vessel that floats where its maker drew the waterline.

use glam::{Mat3, Vec3};

use super::Displacement;
use super::enclosure::under_deck;
use crate::base::{Error, MAX_DISTANCE, Result, check_range};
use crate::geometry::{Bounds, Leaf, NO_VOLUME, Shape};
use crate::math::{Checksum, Pose};

/// Ballast holds the centre of mass this share of the draught under the centre of buoyancy, which
/// makes any shape right itself.
const BALLAST: f32 = 0.15;

/// The displacement, mass and ballast that make a model float upright at its waterline.
///
/// A hull displaces what the model encloses under the deck, so masts and sails displace nothing. The model need not be watertight,
/// and parts that overlap count once.
///
/// ```
/// # use welter::{Hull, Shape};
/// let barge = Hull::new(&Shape::cuboid(4.0, 2.0, 10.0), -0.5, 1.0, 1000.0)?;
/// assert!((barge.mass - 20_000.0).abs() < 10.0);
/// # Ok::<(), welter::Error>(())
/// ```
#[doc(alias("ship", "vessel"))]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hull {
    /// The volume that the vessel displaces.
    pub displacement: Displacement,
    /// The vessel's mass, in kilograms.
    pub mass: f32,
    /// The centre of mass, in the model's frame, in metres.
    pub center_of_mass: Vec3,
    /// The inertia tensor about the centre of mass, in the model's frame, in kg·m².
    pub inertia: Mat3,
    /// A digest of all that it was worked out from.
    source: Checksum,
}

impl Hull {
    /// Works out the hull of a model. `waterline` and `deck` are heights in the model's frame, and `density`
    /// is the water's, in kg/m³. For a model that is not one convex part this takes tens of milliseconds, so share the result.
    pub fn new(model: &Shape, waterline: f32, deck: f32, density: f32) -> Result<Self> {
        Self::reusing(&[], model, waterline, deck, density)
    }

    /// Gives the same result as [`new`](Self::new). It is much faster if one of the `earlier` hulls had the same model under its deck.
    #[doc(hidden)]
    pub fn reusing(
        earlier: &[&Self],
        model: &Shape,
        waterline: f32,
        deck: f32,
        density: f32,
    ) -> Result<Self> {
        check_range("waterline", waterline, -MAX_DISTANCE..=MAX_DISTANCE)?;
        check_range("density", density, super::DENSITIES)?;
        check_range("deck", deck, waterline.next_up()..=MAX_DISTANCE)?;
        let (mut points, mut leaves, mut source) =
            (Vec::new(), Vec::new(), Checksum::of([waterline, deck, density]));
        for leaf in model.leaves()? {
            let before = points.len();
            leaf.try_for_each_piece(|piece| cut_at(deck, piece, &mut points))?;
            if points.len() > before {
                source.add(&points[before..]);
                leaves.push(leaf);
            }
        }
        if let Some(&same) = earlier.iter().find(|hull| hull.source == source) {
            return Ok(same.clone());
        }
        let (keel, top) =
            points.iter().fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at.y), high.max(at.y)));
        if waterline <= keel || waterline >= top {
            return Err(Error::Invalid { field: "waterline", problem: "must cut through the model" });
        }

        let bounds = Bounds::of(&points);
        let corners =
            Shape::convex_hull(points).leaves()?[0].hull_corners(Displacement::MAX_MESH_VERTICES)?;
        let is_convex =
            matches!(leaves[..], [only] if !matches!(only.shape, Shape::Mesh { .. } | Shape::Voxels(_)));
        let enclosed = if is_convex { None } else { under_deck(&leaves, bounds, waterline)? };
        let displacement = Displacement::solid(&enclosed.unwrap_or_else(|| Shape::convex_hull(corners)))?;
        let wet = displacement.submerged(Pose::IDENTITY, Vec3::Y * waterline, Vec3::Y)?;
        let mass = density * wet.volume;
        check_range("mass", mass, 1.0e-9..=1.0e12)?;
        let center_of_mass = wet.center - Vec3::Y * (BALLAST * (waterline - keel));
        Ok(Self {
            inertia: displacement.inertia_per_kilogram() * mass,
            displacement,
            mass,
            center_of_mass,
            source,
        })
    }
}

/// Adds the leaf's corners that are under `deck`, and the points where its edges pass through it.
fn cut_at(deck: f32, leaf: Leaf<'_>, points: &mut Vec<Vec3>) -> Result<()> {
    let mut add_edge = |a: Vec3, b: Vec3| {
        if a.y.min(b.y) < deck && deck < a.y.max(b.y) {
            points.push((a + (b - a) * ((deck - a.y) / (b.y - a.y))).with_y(deck));
        }
    };
    let corners = if let Some((vertices, triangles)) = leaf.mesh() {
        for [a, b, c] in triangles.iter().map(|corners| corners.map(|index| vertices[index as usize])) {
            [(a, b), (b, c), (c, a)].into_iter().for_each(|(from, to)| add_edge(from, to));
        }
        leaf.outline()
    } else {
        // Every edge of a convex part joins two of its corners. The other pairs lie inside the part, so
        // adding them does no harm.
        let corners = match leaf.hull_corners(Displacement::MAX_MESH_VERTICES) {
            // A part with next to no inside, such as a stay, is no part of the hull.
            Err(error) if error == NO_VOLUME => return Ok(()),
            corners => corners?,
        };
        for (index, &from) in corners.iter().enumerate() {
            corners[..index].iter().for_each(|&to| add_edge(from, to));
        }
        corners
    };
    points.extend(corners.into_iter().filter(|corner| corner.y <= deck));
    Ok(())
}
