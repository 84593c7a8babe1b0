//! The shape of something that can burn.

use std::sync::Arc;

use glam::Vec3;

use crate::base::{Result, check_vector};
use crate::geometry::{Bounds, Polytope, Shape};
use crate::math::random;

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
            if let Shape::Mesh { vertices, triangles } = leaf.shape {
                faces.extend(
                    triangles.iter().map(|face| face.map(|index| leaf.place(vertices[index as usize]))),
                );
            } else {
                let hull = Polytope::hull(&leaf.outline(), 256)?;
                faces.extend(hull.triangles.iter().map(|&face| hull.corners(face)));
            }
        }
        let bounds = Bounds::of(faces.as_flattened());
        check_vector("shape", bounds.low.abs().max(bounds.high.abs()), *Shape::SIZES.end())?;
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
