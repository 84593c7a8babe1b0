//! The open space between the solids: where air can go, and by which way.
//!
//! Space is a lattice of points half a metre apart, and the line between two neighbours is open unless a solid touches it. So a wall
//! of any thickness seals, and no room or doorway has to be marked. The lattice is cut into chunks of 4 m. The points of a chunk that
//! its open lines join are a pocket, and pockets open on each other through the chunks' faces.
//!
//! A chunk is sampled when it is first needed, and again once the solids in it have changed, so a door that opens costs the few
//! chunks that it touches. All of it is a cache, and follows from the solids alone.
//!
//! Sound searches the pockets. Smoke and wind read the same lattice as [`rooms`].

mod airspace;
mod chunk;
mod lattice;
mod rooms;
mod search;

use glam::{DVec3, IVec3, Vec3};

pub(crate) use self::airspace::{Airspace, SharedAirspace, SharedRooms};
use self::chunk::SPACING;
use self::lattice::Lattice;
pub(crate) use self::rooms::{Bay, BayKey, BayPlace, Beyond, RoomView, Vent};
use self::search::{Limits, Outcome, Search, split};
use super::{SolidFilter, Solids, Stops};

/// A search goes through at most this many pockets from each end, and then this many. One end is often indoors, from where the
/// way out, or that there is none, is soon found.
const BUDGETS: [usize; 2] = [48, 768];
/// A floor is looked for this many metres under each end.
const FLOOR_SEARCH: f32 = 100.0;

#[derive(Debug, Default)]
pub(crate) struct OpenSpace {
    lattice: Lattice,
    search: Search,
    /// The way point by point, and its corners.
    points: Vec<Vec3>,
    corners: Vec<Vec3>,
}

impl OpenSpace {
    /// Gives the corners of a short way between two positions, ends included, past the solids that stop any of `stops`. It gives
    /// `None` if it finds none of at most `longest` metres. `origin` is the environment's.
    pub fn route(
        &mut self,
        (solids, origin): (&Solids, DVec3),
        stops: Stops,
        [from, to]: [Vec3; 2],
        longest: f32,
    ) -> Option<&[Vec3]> {
        self.lattice.prepare(solids, stops, origin);
        let (ends, filter) = ([self.attach(solids, from)?, self.attach(solids, to)?], self.lattice.filter());
        // A level may have walls and no floor. Its ground is then taken to be under the lower end, so that no way goes under a wall.
        let has_floor =
            [from, to].iter().any(|&end| solids.blocks(end, end - Vec3::Y * FLOOR_SEARCH, &filter));
        let lowest = if has_floor { i32::MIN } else { split(ends[0].min(ends[1])).0.y };
        let Self { lattice, search, points, corners } = self;
        let (corner, mut outcome) = (lattice.position(IVec3::ZERO), Outcome::GaveUp);
        for (budget, is_reversed) in BUDGETS.into_iter().flat_map(|budget| [(budget, true), (budget, false)])
        {
            points.clear();
            let ends = if is_reversed { [ends[1], ends[0]] } else { ends };
            let add = |point: IVec3| points.push(corner + point.as_vec3() * SPACING);
            outcome = search.run((lattice, solids), ends, Limits { pockets: budget, longest, lowest }, add);
            if !is_reversed {
                points.reverse();
            }
            if outcome != Outcome::GaveUp {
                break;
            }
        }
        if outcome != Outcome::Found {
            return None;
        }
        points.insert(0, from);
        points.push(to);
        // A pull from one end leaves each corner somewhat past what it turns round, and one from the other takes that up.
        pull_taut(points, solids, &filter, corners);
        points.clear();
        for leg in corners.windows(2).rev() {
            let count = (2.0 * leg[0].distance(leg[1]) / SPACING).min(64.0) as u32 + 1;
            points.extend((0..count).map(|n| leg[1].lerp(leg[0], n as f32 / count as f32)));
        }
        points.push(from);
        pull_taut(points, solids, &filter, corners);
        corners.reverse();
        Some(corners)
    }

    /// Finds the nearest point of the lattice that is in a pocket, with nothing between it and a position.
    fn attach(&mut self, solids: &Solids, position: Vec3) -> Option<IVec3> {
        let (middle, filter) = (self.lattice.point_near(position), self.lattice.filter());
        let mut near: [_; 27] = std::array::from_fn(|n| {
            let point = middle + IVec3::new(n as i32 % 3, n as i32 / 3 % 3, n as i32 / 9) - 1;
            (self.lattice.position(point).distance_squared(position).to_bits(), n, point)
        });
        near.sort_unstable_by_key(|&(square, n, _)| (square, n));
        near.into_iter().map(|(.., point)| point).find(|&point| {
            let (place, inside) = split(point);
            let slot = self.lattice.require(solids, place);
            self.lattice.chunk(slot).pocket(inside) != 0
                && !solids.separates(position, self.lattice.position(point), &filter)
        })
    }
}

/// Fills `corners` with the first and the last point, and those between without which a solid would cut the way.
fn pull_taut(points: &[Vec3], solids: &Solids, filter: &SolidFilter, corners: &mut Vec<Vec3>) {
    corners.clear();
    corners.extend(points.first());
    for pair in points.windows(2).skip(1) {
        if corners.last().is_some_and(|&corner| solids.separates(corner, pair[1], filter)) {
            corners.push(pair[0]);
        }
    }
    corners.extend(points.last());
}
