//! How much smoke there is at a point, and along a segment.

use glam::Vec3;

use super::{Hole, Puff, Smokes};
use crate::base::{Result, check_point};
use crate::geometry::Solids;

/// A chord through a puff is cut into this many pieces, each of which a wall hides from the puff or not.
const PIECES: u32 = 3;
/// Past this optical depth, under a hundred-thousandth of the light is left, and that counts as none.
const OPAQUE: f32 = 12.0;

/// A line, in metres from its start.
#[derive(Clone, Copy)]
struct Line {
    from: Vec3,
    direction: Vec3,
}

impl Line {
    /// The middle of its chord through a ball, and the square of half that chord.
    #[inline]
    fn chord(self, center: Vec3, radius: f32) -> Option<(f32, f32)> {
        let offset = center - self.from;
        let middle = offset.dot(self.direction);
        let half_squared = radius * radius - (offset - self.direction * middle).length_squared();
        (half_squared > 0.0).then_some((middle, half_squared))
    }
}

impl Smokes {
    fn holes_in(&self, puff: &Puff) -> impl Iterator<Item = &Hole> {
        let cuts = puff.holes;
        self.holes.iter().enumerate().filter(move |(n, _)| cuts >> n & 1 == 1).map(|(_, hole)| hole)
    }

    /// The density at a point, per metre. See [`Environment::smoke`](crate::Environment::smoke).
    pub fn density(&self, point: Vec3, solids: &Solids) -> Result<f32> {
        check_point("point", point)?;
        let of = |puff: &Puff| {
            let inside = 1.0 - point.distance_squared(puff.position) / (puff.radius * puff.radius);
            let is_reached = || {
                self.holes_in(puff).all(|hole| point.distance(hole.position) >= hole.radius())
                    && !solids.separates(puff.position, point, &puff.filter())
            };
            if inside > 0.0 && is_reached() { puff.density * inside * inside } else { 0.0 }
        };
        Ok(self.puffs.iter().map(of).fold(0.0, |sum, density| sum + density))
    }

    /// The share of light that gets along a segment. See [`Environment::transmittance`](crate::Environment::transmittance).
    pub fn transmittance(&self, from: Vec3, to: Vec3, solids: &Solids) -> Result<f32> {
        check_point("from", from).and(check_point("to", to))?;
        let (direction, length) = (to - from).normalize_and_length();
        let (line, mut depth) = (Line { from, direction }, 0.0);
        for puff in &self.puffs {
            if let Some(chord) = line.chord(puff.position, puff.radius) {
                depth += self.depth_through(puff, line, length, chord, solids);
                if depth > OPAQUE {
                    return Ok(0.0);
                }
            }
        }
        Ok(libm::expf(-depth))
    }

    fn depth_through(
        &self,
        puff: &Puff,
        line: Line,
        length: f32,
        (middle, square): (f32, f32),
        solids: &Solids,
    ) -> f32 {
        // The integral of `(square - u²)²`, with `u` measured from the chord's middle.
        let up_to = |place: f32| {
            let u = place - middle;
            u * (square * square - u * u * (square * (2.0 / 3.0) - u * u * 0.2))
        };
        let (enter, exit) = ((middle - square.sqrt()).max(0.0), (middle + square.sqrt()).min(length));
        let piece = |n: u32| {
            let [start, end] = [n, n + 1].map(|n| enter + (exit - enter) * (n as f32 / PIECES as f32));
            let (whole, point) =
                (up_to(end) - up_to(start), line.from + line.direction * (0.5 * (start + end)));
            if whole <= 0.0 || solids.separates(puff.position, point, &puff.filter()) {
                return 0.0;
            }
            let cut = |(middle, square): (f32, f32)| {
                let [near, far] =
                    [middle - square.sqrt(), middle + square.sqrt()].map(|at| at.clamp(start, end));
                up_to(far) - up_to(near)
            };
            let cuts =
                self.holes_in(puff).filter_map(|hole| line.chord(hole.position, hole.radius())).map(cut);
            cuts.fold(whole, |left, cut| left * (1.0 - cut / whole).max(0.0))
        };
        let radius_squared = puff.radius * puff.radius;
        if enter >= exit {
            0.0
        } else {
            (0..PIECES).map(piece).sum::<f32>() * puff.density / (radius_squared * radius_squared)
        }
    }
}
