//! A compartment's shape, made ready to hold points and water.

use glam::{Mat3, Vec3, Vec3Swizzles};

use crate::base::{Error, Result, check_count};
use crate::geometry::{Bounds, Leaf, NO_VOLUME, Shape};
use crate::math::Checksum;
use crate::water::displacement::Piece;
use crate::water::enclosure::without_overlaps;

/// A part with more corners than this is simplified.
const MAX_CORNERS: usize = 40;
const MAX_PARTS: usize = 256;
/// A point this many metres outside still counts as inside, so that what lies on the floor does.
pub(super) const SKIN: f32 = 0.02;
/// The rim is sampled at about this many points.
const RIM_POINTS: f32 = 12.0;

/// The faces of a convex part, each as its outward unit normal and its distance from the origin.
type Faces = Vec<(Vec3, f32)>;

/// A stretch of an open compartment's rim.
#[derive(Clone, Copy, Debug)]
pub(super) struct RimStretch {
    pub middle: Vec3,
    pub outward: Vec3,
    pub length: f32,
}

/// What lies under a level plane, along world axes and from the interior's centre.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Puddle {
    pub volume: f32,
    pub center: Vec3,
    pub area: f32,
}

#[derive(Debug)]
pub(super) struct Interior {
    pub parts: Vec<Faces>,
    pieces: Vec<Piece>,
    pub capacity: f32,
    pub bounds: Bounds,
    pub rim: Vec<RimStretch>,
    pub digest: Checksum,
}

impl Interior {
    /// Only an interior that `holds_water` has its overlaps taken out, which is slow.
    pub fn new(shape: &Shape, holds_water: bool) -> Result<Self> {
        let leaves = shape.leaves()?;
        check_count("parts", leaves.len(), 1..=MAX_PARTS)?;
        let apart = if holds_water && leaves.len() > 1 { without_overlaps(&leaves)? } else { None };
        let (mut parts, mut pieces, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |leaf: Leaf| {
            let own = match leaf.hull_corners(MAX_CORNERS) {
                Err(error) if error == NO_VOLUME => return Ok(()),
                own => own?,
            };
            let hull = Shape::convex_hull(own.iter().copied());
            pieces.push(Piece::whole(if matches!(leaf.shape, Shape::Cuboid { .. }) {
                leaf
            } else {
                hull.leaves()?[0]
            })?);
            parts.push(leaf.hull_faces(MAX_CORNERS)?);
            corners.push(own);
            check_count("parts", parts.len(), 1..=MAX_PARTS)
        };
        apart
            .as_ref()
            .map_or(Ok(leaves), Shape::leaves)?
            .iter()
            .try_for_each(|leaf| leaf.try_for_each_piece(&mut add))?;
        if parts.is_empty() {
            return Err(Error::Invalid { field: "shape", problem: "has no inside" });
        }
        let (bounds, digest) = (Bounds::of(&corners.concat()), Checksum::of(pieces.as_slice()));
        let capacity = pieces.iter().map(|piece| piece.moments.volume).sum();
        let mut interior = Self { parts, pieces, capacity, bounds, rim: Vec::new(), digest };
        interior.rim = interior.find_rim(&corners);
        Ok(interior)
    }

    /// The rim is the outline of the faces that look up and have no other part on them.
    fn find_rim(&self, corners: &[Vec<Vec3>]) -> Vec<RimStretch> {
        let mut edges = Vec::new();
        for (faces, corners) in self.parts.iter().zip(corners) {
            let tolerance = 1.0e-4 * self.bounds.half().length();
            let ends = |[a, b]: [(Vec3, f32); 2]| {
                let is_on = |point: &&Vec3| {
                    [a, b].iter().all(|(normal, far)| (normal.dot(**point) - far).abs() < tolerance)
                };
                let mut on = corners.iter().filter(is_on);
                Some([*on.next()?, *on.next_back()?])
            };
            let (tops, sides): (Faces, Faces) = faces.iter().partition(|(normal, _)| normal.y > 0.7);
            for (&top, &side) in tops.iter().flat_map(|top| sides.iter().map(move |side| (top, side))) {
                edges.extend(ends([top, side]).map(|ends| (ends, side.0.with_y(0.0).normalize_or_zero())));
            }
        }
        let spacing = edges.iter().map(|([a, b], _)| a.xz().distance(b.xz())).sum::<f32>() / RIM_POINTS;
        let mut rim = Vec::new();
        for ([a, b], outward) in edges {
            let count = libm::roundf(a.distance(b) / spacing.max(1.0e-3)).clamp(1.0, RIM_POINTS);
            let middles = (0..count as u32).map(|n| a.lerp(b, (n as f32 + 0.5) / count));
            let is_outer = |middle: &Vec3| {
                [outward, Vec3::Y].into_iter().all(|way| !self.holds(*middle + way * 4.0 * SKIN))
            };
            rim.extend(middles.filter(is_outer).map(|middle| RimStretch {
                middle,
                outward,
                length: a.distance(b) / count,
            }));
        }
        rim
    }

    #[inline]
    pub fn holds(&self, point: Vec3) -> bool {
        self.parts.iter().any(|faces| faces.iter().all(|(normal, far)| normal.dot(point) < far + SKIN))
    }

    /// About how far a point is outside, which is negative inside, and the normal of the face that says so.
    pub fn distance(&self, point: Vec3) -> (f32, Vec3) {
        let by_distance = |a: &(f32, Vec3), b: &(f32, Vec3)| a.0.total_cmp(&b.0);
        let outside = |faces: &Faces| {
            faces.iter().map(|&(normal, far)| (normal.dot(point) - far, normal)).max_by(by_distance)
        };
        self.parts.iter().filter_map(outside).min_by(by_distance).unwrap_or((f32::MAX, Vec3::Y))
    }

    /// Visits the shares at which a segment goes into each part and out of it.
    pub fn visit_crossings(&self, from: Vec3, to: Vec3, visit: &mut impl FnMut(f32)) {
        for faces in &self.parts {
            let (mut enter, mut exit) = (0.0_f32, 1.0_f32);
            for &(normal, far) in faces {
                let [start, end] = [from, to].map(|point| normal.dot(point) - far - SKIN);
                match (start > 0.0, end > 0.0) {
                    (true, true) => exit = -1.0,
                    (true, false) => enter = enter.max(start / (start - end)),
                    (false, true) => exit = exit.min(start / (start - end)),
                    (false, false) => {}
                }
            }
            [enter, exit].into_iter().filter(|_| enter < exit).for_each(&mut *visit);
        }
    }

    /// The heights of its lowest and its highest point over its centre, when it is turned by `basis`.
    pub fn span(&self, basis: &Mat3) -> [f32; 2] {
        let up = basis.row(1);
        let reach = |way: Vec3| self.pieces.iter().map(|piece| piece.extent(way)).fold(f32::MIN, f32::max);
        [-reach(-up), reach(up)].map(|height| height - up.dot(self.bounds.center()))
    }

    /// What lies under a height over its centre.
    pub fn under(&self, basis: &Mat3, height: f32) -> Puddle {
        let (origin, mut all) = (-(*basis * self.bounds.center()), Puddle::default());
        for piece in &self.pieces {
            let wet = piece.immerse(basis, origin, Vec3::Y, height);
            all.volume += wet.volume;
            all.center += wet.center * wet.volume;
            all.area += wet.waterplane.z_axis.z;
        }
        Puddle { center: all.center / all.volume.max(1.0e-20), ..all }
    }
}
