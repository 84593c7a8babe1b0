//! The shape of something that can burn.

use std::sync::Arc;

use glam::{UVec2, Vec3};

use crate::base::{Error, Result, check_count, check_vector};
use crate::geometry::{Bounds, HeightField, Leaf, Polytope, Shape};
use crate::math::random;

/// A shape that burns reaches at most this many metres from its origin on each axis.
const MAX_REACH: f32 = 1.0e4;
/// A heightfield with more nodes than this along a side burns as one that has this many.
const MAX_FIELD_NODES: u32 = 513;

/// Gives a heightfield with fewer nodes for one that has too many, and `None` for any other shape.
fn coarsened(shape: &Shape) -> Result<Option<Shape>> {
    let Shape::HeightField(field) = shape else { return Ok(None) };
    let nodes = field.nodes().min(UVec2::splat(MAX_FIELD_NODES));
    let height = |node: UVec2| field.height(node * (field.nodes() - 1) / (nodes - 1)).unwrap_or_default();
    (nodes != field.nodes())
        .then(|| HeightField::from_fn(nodes, field.size(), height).map(Shape::HeightField))
        .transpose()
}

/// A [`Shape`] made ready to burn. It never changes, and clones share it.
///
/// The rules use only the box around the shape, in the shape's own frame. Flames are drawn on its real
/// surface.
#[derive(Clone, Debug)]
pub struct FireShape(Arc<(Bounds, [Vec3; FireShape::SPOTS])>);

impl FireShape {
    /// How many points stand for the surface.
    pub const SPOTS: usize = 48;

    /// Checks and measures a shape.
    pub fn new(shape: &Shape) -> Result<Self> {
        let mut faces = Vec::new();
        for leaf in shape.leaves()? {
            let coarse = coarsened(leaf.shape)?;
            Leaf { shape: coarse.as_ref().unwrap_or(leaf.shape), ..leaf }.try_for_each_piece(|piece| {
                let (vertices, triangles) = match piece.mesh() {
                    Some(mesh) => mesh,
                    None if matches!(piece.shape, Shape::HalfSpace { .. }) => {
                        return Err(Error::Invalid {
                            field: "shape",
                            problem: "is endless, so it cannot burn",
                        });
                    }
                    None => {
                        Polytope::hull(&piece.outline(), 256).map(|hull| (hull.vertices, hull.triangles))?
                    }
                };
                faces.extend(triangles.iter().map(|face| face.map(|index| vertices[index as usize])));
                check_count("triangles", faces.len(), 0..=Shape::MAX_POINTS)
            })?;
        }
        check_count("triangles", faces.len(), 1..=Shape::MAX_POINTS)?;
        let bounds = Bounds::of(faces.as_flattened());
        check_vector("shape", bounds.low.abs().max(bounds.high.abs()), MAX_REACH)?;
        Ok(Self(Arc::new((bounds, scatter(&faces)))))
    }

    /// Points on the shape's surface. However few of the first are taken, they are spread over all of it.
    pub fn spots(&self) -> &[Vec3; Self::SPOTS] {
        &self.0.1
    }

    /// The middle of the box around the shape, in the shape's frame.
    pub fn center(&self) -> Vec3 {
        self.bounds().center()
    }

    /// The distance from [`center`](Self::center) to a corner of the box around the shape, in metres.
    pub fn radius(&self) -> f32 {
        self.bounds().half().length()
    }

    pub(super) fn bounds(&self) -> Bounds {
        self.0.0
    }
}

/// Spreads points evenly over triangles. Each is the farthest from those before it, of a few that are drawn
/// by area (Mitchell's best candidate, 1991).
fn scatter(faces: &[[Vec3; 3]]) -> [Vec3; FireShape::SPOTS] {
    let mut total = 0.0;
    let mut add_area = |&[a, b, c]: &[Vec3; 3]| {
        total += f64::from((b - a).cross(c - a).length());
        total
    };
    let areas: Vec<f64> = faces.iter().map(&mut add_area).collect();
    let mut spots = [Vec3::ZERO; FireShape::SPOTS];
    for count in 0..spots.len() {
        let candidate = |attempt: usize| {
            let [pick, u, v] = [0, 1, 2].map(|draw: usize| random([count, attempt, draw]));
            let [a, b, c] = faces[areas.partition_point(|&area| area < f64::from(pick) * total)];
            // The square root makes points equally likely all over the triangle.
            let point = a.lerp(b.lerp(c, v), u.sqrt());
            (spots[..count].iter().map(|spot| spot.distance_squared(point)).fold(f32::MAX, f32::min), point)
        };
        spots[count] = (1..6)
            .map(candidate)
            .fold(candidate(0), |best, next| if next.0 > best.0 { next } else { best })
            .1;
    }
    spots
}
