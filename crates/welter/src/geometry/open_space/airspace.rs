//! The solids as air meets them: what is under a roof, what is indoors, and where a flue leads.

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec3, Vec3};

use super::rooms::{FILTER, HIGHEST_ROOF, RoomView, Rooms};
use crate::geometry::{Bounds, SolidFilter, Solids};
use crate::math::Real;

/// A wall is looked for this many metres away. A roof that goes on for as far counts as one.
const FARTHEST_WALL: f32 = 40.0;
/// A roof is taken to have no gap on the way to a wall that is nearer than this many metres.
const WIDEST_CROWN: f32 = 8.0;
/// A room is at least this many metres high.
const LOWEST_ROOM: f32 = 1.0;
/// Walls are looked for at least this many metres under a slanting roof.
const HEADROOM: f32 = 0.8;
/// A point is indoors unless the roof ends before a wall in this many of eight directions.
const OPEN_SIDES: usize = 4;
/// A flue's mouth is within this many metres of a fire's middle, and its walls within this many of its own.
const FLUE_REACH: f32 = 0.8;
const FLUE_WIDTH: f32 = 1.5;
/// A flue is followed up in steps of this many metres.
const FLUE_STEP: f32 = 0.4;
const SIDES: [Vec3; 4] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];

/// The rooms are a cache, which queries that change nothing fill too.
pub(crate) type SharedRooms = Arc<Mutex<Rooms>>;

#[derive(Clone, Copy)]
pub(crate) struct Airspace<'a> {
    pub solids: &'a Solids,
    /// The environment's origin.
    pub origin: DVec3,
    pub rooms: &'a SharedRooms,
}

/// An [`Airspace`] that borrows nothing.
#[derive(Debug)]
pub(crate) struct SharedAirspace(Solids, DVec3, SharedRooms);

impl SharedAirspace {
    pub fn get(&self) -> Airspace<'_> {
        Airspace { solids: &self.0, origin: self.1, rooms: &self.2 }
    }
}

impl Airspace<'_> {
    /// The solids that hold air.
    pub const FILTER: SolidFilter = FILTER;

    pub fn share(&self) -> SharedAirspace {
        SharedAirspace(self.solids.share(), self.origin, self.rooms.clone())
    }

    /// Lends out the rooms. `read` must not ask for them again.
    pub fn with_rooms<T>(&self, read: impl FnOnce(&mut RoomView) -> T) -> T {
        read(&mut self.rooms.lock().unwrap_or_else(PoisonError::into_inner).among(self.solids, self.origin))
    }

    pub fn fit_memory(&self) {
        self.rooms.lock().unwrap_or_else(PoisonError::into_inner).fit_memory(self.solids);
    }

    #[inline]
    pub fn is_roofed(&self, point: Vec3) -> bool {
        self.solids.any_span([point, point + Vec3::Y * HIGHEST_ROOF], &FILTER, |_, _, [enter, _]| enter > 0.0)
    }

    /// Whether some solid over a point is a part of a moving body.
    pub fn is_under_body(&self, point: Vec3) -> bool {
        let moves = |id| self.solids.get(id).is_ok_and(|solid| solid.body.is_some());
        self.solids.any_span([point, point + Vec3::Y * HIGHEST_ROOF], &FILTER, |id, _, [enter, _]| {
            enter > 0.0 && moves(id)
        })
    }

    /// Whether a point is under a roof that reaches a wall in most directions. A place under a tree, a bridge or the terrain is not.
    pub fn is_indoors(&self, point: Vec3) -> bool {
        self.is_enclosed(point, 0.0)
    }

    /// The same, where the place is also high enough for smoke to gather in.
    pub fn is_in_room(&self, point: Vec3) -> bool {
        self.is_enclosed(point, LOWEST_ROOM)
    }

    fn is_enclosed(&self, point: Vec3, least_height: f32) -> bool {
        let Some(roof) = self.solids.entry(point, point + Vec3::Y * HIGHEST_ROOF, &FILTER) else {
            return false;
        };
        let floor =
            self.solids.entry(point, point - Vec3::Y * HIGHEST_ROOF, &FILTER).map(|floor| floor.point.y);
        let is_terrain = |bounds: Bounds| bounds.half().x.min(bounds.half().z) > FARTHEST_WALL;
        if floor.is_none() && self.solids.bounds_of(roof.solid).is_some_and(is_terrain) {
            return false;
        }
        // What is low may be a table, with a ceiling over it.
        if floor.is_some_and(|floor| {
            roof.point.y < floor + least_height && !self.is_roofed(point.with_y(floor + least_height))
        }) {
            return false;
        }
        // Close under a slanting solid, that would be a wall on half the sides.
        let lowest = floor.map_or(f32::MIN, |floor| floor.midpoint(roof.point.y));
        let point = point
            .with_y(point.y.min((roof.point.y - HEADROOM * f32::from(roof.normal.y > -0.99)).max(lowest)));
        let (diagonals, mut counts) =
            (SIDES.map(|side| (side + side.cross(Vec3::Y)) * FRAC_1_SQRT_2), [0; 2]);
        for way in SIDES.into_iter().chain(diagonals) {
            let far = point + way * FARTHEST_WALL;
            let end = self
                .solids
                .entry(point, far, &FILTER)
                .map_or(far, |wall| wall.point.move_towards(point, 0.05));
            // In a wood the end may well be under another tree.
            let is_whole = || {
                point.distance(end) < WIDEST_CROWN
                    || [0.15, 0.5].iter().all(|&share| self.is_roofed(point.lerp(end, share)))
            };
            counts[usize::from(self.is_roofed(end) && is_whole())] += 1;
            if counts[0] == OPEN_SIDES || counts[1] > 8 - OPEN_SIDES {
                break;
            }
        }
        counts[0] < OPEN_SIDES
    }

    /// If a shaft leads from over a point through a roof to the sky, gives its top. The shaft may be too narrow for the lattice.
    pub fn flue_over(&self, point: Vec3) -> Option<Vec3> {
        let roof_over = |point: Vec3| self.solids.entry(point, point + Vec3::Y * HIGHEST_ROOF, &FILTER);
        let is_reached = |other: &Vec3| !self.solids.separates(point, *other, &FILTER);
        let around = SIDES.map(|side| point + side * FLUE_WIDTH).into_iter().filter(is_reached);
        let roof = std::iter::once(point).chain(around).find_map(roof_over)?.point.y;

        // The places that are tried lie on a sunflower's spiral, 0.2 m apart.
        let spiral = (0..50).map(|n| {
            let (sin, cos) = (0.382 * n as f32).sin_cos_turns();
            point + Vec3::new(cos, 0.0, sin) * FLUE_REACH * (n as f32 / 50.0).sqrt()
        });
        let is_in_shaft = |place: &Vec3| {
            SIDES.iter().all(|&side| self.solids.blocks(*place, *place + side * FLUE_WIDTH, &FILTER))
        };
        let mut mouths =
            spiral.filter(|it| !self.is_roofed(*it) && is_reached(it)).map(|it| it.with_y(roof + 0.05));
        let mouth = mouths.find(is_in_shaft)?;
        let steps =
            (1..(HIGHEST_ROOF / FLUE_STEP) as u32).map(|step| mouth + Vec3::Y * FLUE_STEP * step as f32);
        steps.into_iter().find(|place| !is_in_shaft(place))
    }
}
