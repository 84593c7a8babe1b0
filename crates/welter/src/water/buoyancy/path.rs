//! Cuts the straight way that a point took through one tick into its stretches under water.

use glam::{Vec3, Vec3Swizzles};

use crate::base::Id;
use crate::water::{WaterHit, Waters};

/// A body has left the water once it is this many metres above it.
pub(super) const CLEARANCE: f32 = 0.3;
/// A cast goes on from this many metres past each surface that it meets.
const PAST_SURFACE: f32 = 0.01;
/// At most this many surfaces are looked for on a path.
const MAX_SURFACES: usize = 32;
/// A path is cut at no more than this many surfaces, sides and floors. The first of them are kept.
const MAX_CUTS: usize = 128;
/// Two cuts that are less than this many metres apart are one.
const LEAST_STRETCH: f32 = 1.0e-3;

#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    pub waters: &'a Waters,
    pub from: Vec3,
    pub to: Vec3,
}

/// A stretch of a path in one water, by its shares of the way. It has no entry if the path starts in the water, and no exit if
/// the path ends there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dive {
    pub water: Id,
    pub entry: Option<f32>,
    pub exit: Option<f32>,
}

impl Path<'_> {
    fn point(&self, share: f32) -> Vec3 {
        self.from + (self.to - self.from) * share
    }

    /// The surfaces on the way, in order. Each comes with its share of the way.
    pub fn hits(self) -> impl Iterator<Item = (WaterHit, f32)> {
        let (way, length) = (self.to - self.from).normalize_and_length();
        let cast = move |start: f32| {
            let hit =
                (start < length).then(|| self.waters.first_hit(self.from + way * start, self.to))?.ok()??;
            Some((hit, start + hit.distance))
        };
        let hits = std::iter::successors(cast(0.0), move |&(_, distance)| cast(distance + PAST_SURFACE));
        hits.take(MAX_SURFACES).map(move |(hit, distance)| (hit, distance / length))
    }

    /// The point on a water's surface over or under a point of the path, and the water's own velocity at the latter.
    pub fn surface_at(&self, water: Id, share: f32) -> (Vec3, Vec3) {
        let point = self.point(share);
        self.waters.surface(water).map_or((point, Vec3::ZERO), |surface| {
            let reading = surface.read_at(point);
            (point.with_y(reading.height), reading.velocity + reading.current)
        })
    }

    /// Gives the shares at which the path may go in or out of a water, in order, and how many there are.
    fn cuts(&self) -> ([f32; MAX_CUTS], usize) {
        let (mut cuts, mut count) = ([0.0; MAX_CUTS], 0);
        let mut add = |share: f32| {
            let place = cuts[..count].partition_point(|&other| other < share);
            if share > 0.0 && share < 1.0 && place < MAX_CUTS {
                count = (count + 1).min(MAX_CUTS);
                cuts[place..count].rotate_right(1);
                cuts[place] = share;
            }
        };
        self.hits().for_each(|(_, share)| add(share));
        self.waters.visit_edges(self.from, self.to, add);
        (cuts, count)
    }

    /// The water that a point of the path is in or over, and how far the point is above its surface.
    fn water_at(&self, share: f32) -> Option<(Id, f32)> {
        let point = self.point(share);
        let (water, surface) = self.waters.at(point).ok()??;
        Some((water, point.y - surface.height_at(point.xz())))
    }

    /// Visits each stretch under water, in order. A hop from one wave to the next that stays within [`CLEARANCE`] does not end
    /// one, just as it does not for a slow body.
    pub fn visit_dives(&self, mut visit: impl FnMut(Dive)) {
        let ((cuts, count), least) = (self.cuts(), LEAST_STRETCH / self.from.distance(self.to));
        let (mut open, mut start) = (None::<Dive>, 0.0_f32);
        for &end in cuts[..count].iter().chain(&[1.0]) {
            if end - start < least {
                continue;
            }
            let (here, begins) = (self.water_at(start.midpoint(end)), (start > 0.0).then_some(start));
            let is_close =
                |dive: &mut Dive| here.is_some_and(|(water, gap)| water == dive.water && gap < CLEARANCE);
            if let Some(over) = open.take_if(|dive| !is_close(dive)) {
                visit(Dive { exit: over.exit.or(begins), ..over });
            }
            match (here.filter(|&(_, gap)| gap < 0.0), &mut open) {
                (Some(_), Some(dive)) => dive.exit = None,
                (Some((water, _)), None) => open = Some(Dive { water, entry: begins, exit: None }),
                (None, Some(dive)) => dive.exit = dive.exit.or(begins),
                (None, None) => {}
            }
            start = end;
        }
        open.into_iter().for_each(visit);
    }
}
