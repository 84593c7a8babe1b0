//! Solids of revolution about Y, cut by a plane: balls, capsules, cylinders, cones and their slices.
//!
//! Each solid is integrated as a stack of discs. The wet centre then lies in the plane of the axis and the
//! normal by construction, so lift never twists a log, as it would a faceted one.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::cut::{Cut, plane_moments};
use crate::geometry::VolumeMoments;
use crate::math::{Checksum, Hashable, Real};

/// These are eight Gauss–Legendre nodes and weights on -1..1, put through `x ↦ (3x - x³)/2`. That crowds them
/// toward the ends, and smooths the square roots that a disc's wet area has there.
const NODES: ([f32; 8], [f32; 8]) = {
    let gauss = [
        (0.183_434_64, 0.362_683_77),
        (0.525_532_4, 0.313_706_64),
        (0.796_666_5, 0.222_381_04),
        (0.960_289_84, 0.101_228_535),
    ];
    let (mut places, mut weights, mut index) = ([0.0; 8], [0.0; 8], 0);
    while index < 8 {
        let (x, weight) = gauss[index / 2];
        places[index] = (1.5 - 0.5 * x * x) * if index % 2 == 0 { x } else { -x };
        weights[index] = weight * 1.5 * (1.0 - x * x);
        index += 1;
    }
    (places, weights)
};

/// An upright solid is cut as if it leaned by this sine, which keeps the slanted band finite.
const LEAST_LEAN: f32 = 5.0e-4;

/// A straight barrel from `-half` to `half` with a unit half ball beyond each end, of which only
/// the stretch from `low` to `high` exists.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Revolution {
    pub half: f32,
    /// The barrel's radius at `y` is `waist + taper * y`.
    pub waist: f32,
    pub taper: f32,
    pub low: f32,
    pub high: f32,
}

/// A stretch of the axis with one formula for the radius.
#[derive(Clone, Copy)]
struct Segment {
    low: f32,
    high: f32,
    /// The half ball's centre, or `None` for the barrel.
    dome: Option<f32>,
}

impl Revolution {
    pub const CYLINDER: Self = Self { half: 1.0, waist: 1.0, taper: 0.0, low: -1.0, high: 1.0 };
    pub const CONE: Self = Self { waist: 0.5, taper: -0.5, ..Self::CYLINDER };

    /// A capsule of radius 1. With no barrel it is the unit ball.
    pub fn capsule(half: f32) -> Self {
        Self { half, low: -half - 1.0, high: half + 1.0, ..Self::CYLINDER }
    }

    #[inline(always)]
    fn segments(&self) -> impl Iterator<Item = Segment> {
        let half = self.half;
        [
            Segment { low: self.low, high: self.high.min(-half), dome: Some(-half) },
            Segment { low: self.low.max(-half), high: self.high.min(half), dome: None },
            Segment { low: self.low.max(half), high: self.high, dome: Some(half) },
        ]
        .into_iter()
        .filter(|segment| segment.low < segment.high)
    }

    #[inline(always)]
    fn radius(&self, segment: Segment, y: f32) -> f32 {
        match segment.dome {
            Some(center) => (1.0 - (y - center) * (y - center)).max(0.0).sqrt(),
            None => self.waist + self.taper * y,
        }
    }

    pub fn moments(&self) -> VolumeMoments {
        // The moments are summed over discs, about the middle of the axis so that they stay precise.
        let middle = 0.5 * (self.low + self.high);
        let (mut volume, mut first, mut axial, mut radial) = (0.0, 0.0, 0.0, 0.0);
        for segment in self.segments() {
            let (places, lengths) = nodes(segment.low, segment.high);
            for (y, length) in places.into_iter().zip(lengths) {
                let radius = self.radius(segment, y);
                let disc = PI * radius * radius * length;
                volume += disc;
                first += disc * (y - middle);
                axial += disc * (y - middle) * (y - middle);
                radial += disc * radius * radius / 4.0;
            }
        }
        let (rise, radial) = (first / volume, radial / volume);
        let covariance = Mat3::from_diagonal(Vec3::new(radial, axial / volume - rise * rise, radial));
        VolumeMoments { volume, center: Vec3::Y * (middle + rise), covariance }
    }

    /// The greatest `direction · p` over the solid, for a unit direction.
    #[inline(always)]
    pub fn extent(&self, direction: Vec3) -> f32 {
        let lean = (direction.x * direction.x + direction.z * direction.z).sqrt();
        let mut extent = f32::MIN;
        for segment in self.segments() {
            let at = |y: f32| direction.y * y + lean * self.radius(segment, y);
            extent = extent.max(match segment.dome {
                Some(center) => at((center + direction.y).clamp(segment.low, segment.high)),
                None => at(segment.low).max(at(segment.high)),
            });
        }
        extent
    }

    #[inline(always)]
    pub fn cut(&self, normal: Vec3, offset: f32) -> Cut {
        if self.half == 0.0 && self.high - self.low == 2.0 {
            return cut_ball(normal, offset);
        }
        // The plane is seen from the side, and each stretch of the axis between rim crossings is integrated
        // on its own.
        let true_lean = (normal.x * normal.x + normal.z * normal.z).sqrt();
        let outward =
            if true_lean > 1.0e-12 { Vec3::new(normal.x, 0.0, normal.z) / true_lean } else { Vec3::X };
        let plane = Plane { lean: true_lean.max(LEAST_LEAN), rise: normal.y, offset };

        let mut sums = [0.0; 7];
        for segment in self.segments() {
            let [a, b] = self.rim_crossings(segment, plane).map(|y| y.max(segment.low).min(segment.high));
            let stops = [segment.low, a.min(b), a.max(b), segment.high];
            for (&low, &high) in stops.iter().zip(&stops[1..]) {
                let middle = 0.5 * (low + high);
                if low < high && plane.waterline(middle) > -self.radius(segment, middle) {
                    self.add_discs(Segment { low, high, ..segment }, plane, &mut sums);
                }
            }
        }
        let [volume, axial, radial, area, v, uu, vv] = sums;
        let along = Vec3::Y * plane.lean - outward * plane.rise;
        Cut {
            volume,
            moment: Vec3::Y * axial + outward * (radial * true_lean / plane.lean),
            chart: Mat3::from_cols(outward.cross(Vec3::Y), along, normal * offset),
            section: plane_moments(area, [0.0, v], [uu, 0.0, vv]),
        }
    }

    /// Gives the two heights at which the plane just touches a disc's rim. In each stretch that they bound,
    /// the discs are all dry, all under water or all cut. A NaN stands for no crossing, and clamps to an end.
    #[inline(always)]
    fn rim_crossings(&self, segment: Segment, Plane { lean, rise, offset }: Plane) -> [f32; 2] {
        let crossing = |side: f32| match segment.dome {
            Some(center) => {
                let distance = offset - rise * center;
                center + rise * distance + side * (1.0 - distance * distance).sqrt()
            }
            None => (offset - side * self.waist) / (rise + side * self.taper),
        };
        [crossing(-lean), crossing(lean)]
    }

    /// Adds the wet volume, its axial and radial moments, and the section's integrals of 1, v, uu, vv.
    #[inline(always)]
    fn add_discs(&self, segment: Segment, plane: Plane, sums: &mut [f32; 7]) {
        /// A unit disc's segment of depth `d` has area `d^1.5` times this polynomial, within 3 × 10⁻⁶.
        const SEGMENT: [f32; 5] = [1.885_615_6, -0.282_728_37, -0.026_086_355, -0.002_849_358, -0.003_152_69];
        let (places, lengths) = nodes(segment.low, segment.high);
        let radii = places.map(|y| self.radius(segment, y) + 1.0e-12);
        // Each disc has a slot of its own, so that the loop can be vectorised without changing the sums.
        let mut parts = [[0.0; 8]; 7];
        for disc in 0..8 {
            let (y, length, radius) = (places[disc], lengths[disc], radii[disc]);
            // The waterline cuts a segment from the disc. The wet area is that segment, or the rest of the
            // disc if the centre is under.
            let waterline = plane.waterline(y);
            let depth = 1.0 - (waterline / radius).abs();
            let depth = if depth > 0.0 { depth } else { 0.0 };
            let smaller = depth * depth.sqrt() * depth.polynomial(SEGMENT);
            let wet = radius * radius * length * if waterline < 0.0 { smaller } else { PI - smaller };
            let half_chord = radius * (depth * (2.0 - depth)).sqrt();
            let chord_moment = (2.0 / 3.0) * half_chord * half_chord * half_chord * length;
            let (strip, v) =
                (2.0 * half_chord * length / plane.lean, plane.lean * y - plane.rise * waterline);
            let values =
                [wet, wet * y, -chord_moment, strip, strip * v, chord_moment / plane.lean, strip * v * v];
            for (part, value) in parts.iter_mut().zip(values) {
                part[disc] = value;
            }
        }
        for (sum, part) in sums.iter_mut().zip(parts) {
            *sum += ((part[0] + part[4]) + (part[1] + part[5])) + ((part[2] + part[6]) + (part[3] + part[7]));
        }
    }
}

/// The water's plane seen from the side. A point is wet where `lean * x + rise * y < offset`, with `x`
/// measured from the axis.
#[derive(Clone, Copy)]
struct Plane {
    lean: f32,
    rise: f32,
    offset: f32,
}

impl Plane {
    #[inline(always)]
    fn waterline(self, y: f32) -> f32 {
        (self.offset - self.rise * y) / self.lean
    }
}

#[inline(always)]
fn nodes(low: f32, high: f32) -> ([f32; 8], [f32; 8]) {
    let (middle, half) = (0.5 * (low + high), 0.5 * (high - low));
    (NODES.0.map(|place| middle + half * place), NODES.1.map(|weight| half * weight))
}

/// Cuts a spherical cap from the unit ball, in closed form.
#[inline(always)]
fn cut_ball(normal: Vec3, offset: f32) -> Cut {
    let depth = 1.0 + offset;
    let radius_squared = depth * (2.0 - depth);
    let second = 0.25 * PI * radius_squared * radius_squared;
    let (u, v) = normal.any_orthonormal_pair();
    Cut {
        volume: PI / 3.0 * depth * depth * (3.0 - depth),
        moment: normal * -second,
        chart: Mat3::from_cols(u, v, normal * offset),
        section: plane_moments(PI * radius_squared, [0.0; 2], [second, 0.0, second]),
    }
}

impl Hashable for Revolution {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add([self.half, self.waist, self.taper, self.low, self.high]);
    }
}
