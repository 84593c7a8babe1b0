//! The shape of something that can burn.

use std::sync::Arc;

use glam::{Mat3, UVec2, Vec3};

use super::parts::Parts;
use crate::base::{Error, Result, check_count, check_vector};
use crate::geometry::{Bounds, HeightField, Leaf, Polytope, Shape};
use crate::math::random;

/// A shape that burns reaches at most this many metres from its origin on each axis.
const MAX_REACH: f32 = 1.0e4;
/// A heightfield with more nodes than this along a side burns as one that has this many.
const MAX_FIELD_NODES: u32 = 513;

/// A shape is large if it is longer than the first number of metres. One that is thinner than the last share of its length is large from the
/// second number.
const LARGE: [f32; 3] = [2.0, 1.2, 0.15];
/// A shape burns for as long as a one-metre cube does, times its thickness in metres to this power, within these limits.
const ENDURANCE_POWER: f32 = 0.3;
const ENDURANCES: [f32; 2] = [0.2, 2.0];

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
/// A small shape burns as one, in the box around it. One that is longer than 2 m, or thin and longer than 1.2 m, is cut into
/// [parts](crate::FirePart) that fire creeps over.
#[derive(Clone, Debug)]
pub struct FireShape(Arc<Measures>);

#[derive(Debug)]
struct Measures {
    bounds: Bounds,
    spots: [Vec3; FireShape::SPOTS],
    endurance: f32,
    parts: Option<Arc<Parts>>,
}

/// The thickness of a piece of a shape, and its weight among the others.
fn thickness_of(piece: &Leaf, vertices: &[Vec3], faces: &[[Vec3; 3]]) -> [f32; 2] {
    let own = piece.basis.try_inverse().unwrap_or(Mat3::IDENTITY);
    let scale = Vec3::from([0, 1, 2].map(|axis| 1.0 / own.row(axis).length()));
    let size = 2.0
        * vertices.iter().fold(Bounds::EMPTY, |all, &it| all.union(Bounds::of(&[own * it]))).half()
        * scale;
    [size.min_element(), faces.iter().map(|&[a, b, c]| (b - a).cross(c - a).length()).sum()]
}

impl FireShape {
    /// How many points stand for the surface.
    pub const SPOTS: usize = 48;

    /// Checks and measures a shape.
    pub fn new(shape: &Shape) -> Result<Self> {
        let (mut faces, mut sums) = (Vec::new(), [0.0, 1.0e-20]);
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
                let [thickness, weight] =
                    thickness_of(&piece, &vertices, &faces[faces.len() - triangles.len()..]);
                sums = [sums[0] + thickness * weight, sums[1] + weight];
                check_count("triangles", faces.len(), 0..=Shape::MAX_POINTS)
            })?;
        }
        check_count("triangles", faces.len(), 1..=Shape::MAX_POINTS)?;
        let bounds = Bounds::of(faces.as_flattened());
        check_vector("shape", bounds.low.abs().max(bounds.high.abs()), MAX_REACH)?;
        let (size, [least, most]) = (2.0 * bounds.half(), ENDURANCES);
        let is_large = size.max_element()
            > LARGE[usize::from(size.min_element() < LARGE[2] * size.max_element())] + 1.0e-3;
        // It is rounded, so that a one-metre cube has exactly 1.
        let endurance =
            (libm::roundf(64.0 * libm::powf(sums[0] / sums[1], ENDURANCE_POWER)) / 64.0).max(least).min(most);
        let parts = is_large.then(|| Parts::cut(&faces, bounds)).flatten().map(Arc::new);
        Ok(Self(Arc::new(Measures { bounds, spots: scatter(&faces), endurance, parts })))
    }

    /// Points on the shape's surface. However few of the first are taken, they are spread over all of it.
    pub fn spots(&self) -> &[Vec3; Self::SPOTS] {
        &self.0.spots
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
        self.0.bounds
    }

    pub(super) fn endurance(&self) -> f32 {
        self.0.endurance
    }

    pub(super) fn parts(&self) -> Option<&Arc<Parts>> {
        self.0.parts.as_ref()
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
