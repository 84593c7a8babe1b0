//! Finds the columns of air whose ceilings lie in one chunk, and groups those that share a ceiling.

use glam::{IVec2, UVec3, Vec3};

use super::super::chunk::{SIDE, SPACING};
use super::super::lattice::PADDING;
use super::bay::Plane;
use crate::base::Id;
use crate::geometry::{Passes, SolidFilter, Solids, Stops};

/// The solids that make rooms.
pub(crate) const FILTER: SolidFilter = SolidFilter::new(Stops::SMOKE).passing(Passes::LooseThings);
/// The block that is sampled has the chunk's columns, and a border of one all round.
const WIDTH: usize = SIDE as usize + 2;
/// It reaches this many points below the chunk, and if some floor is lower than that, this many.
const DEPTHS: [u32; 2] = [8, 48];
/// The four level directions, as steps along X and Z.
pub(super) const STEPS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
/// A solid that cuts a line is within this many metres of its start.
pub(super) const CUT_REACH: f32 = SPACING + 1.5 * PADDING;
/// Two level ceilings are one if they differ by no more than this many metres, as between beams.
pub(super) const BEAM_DEPTH: f32 = 0.25;
/// A point that is within this many metres of a known plane lies on it.
pub(super) const PLANE_TOLERANCE: f32 = 0.03;
/// A room has a column of at least this many points. The space under a table has none.
const LEAST_POINTS: u32 = 3;

pub(super) fn level(step: IVec2) -> Vec3 {
    Vec3::new(step.x as f32, 0.0, step.y as f32)
}

/// A vertical run of points that open lines join, up to a ceiling.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    /// Its place in the block, and the numbers of its lowest and its highest point.
    pub place: IVec2,
    pub floor: u32,
    pub top: u32,
    /// The ceiling's height in the block, in metres.
    pub height: f32,
    /// The indices of its ceiling's plane, and of the walls' that cut the lines from its highest point.
    pub ceiling: Option<usize>,
    pub walls: [Option<usize>; 4],
    /// The index of the first column of its group.
    pub group: usize,
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// Where the block's first point is. All else is measured from there.
    pub origin: Vec3,
    /// How many points of each column are below the chunk.
    depth: u32,
    /// For each place and axis, a bit for each point from which the line to the next one is open.
    open: Vec<[u64; 3]>,
    /// For each place, and each line up from a point in the chunk, the height at which a padded solid first cuts it.
    cuts: Vec<[f32; SIDE as usize]>,
    pub columns: Vec<Column>,
    /// Each plane, and a solid that has it.
    pub planes: Vec<(Plane, Id)>,
}

fn index_of(place: IVec2) -> usize {
    place.y as usize * WIDTH + place.x as usize
}

impl Survey {
    pub fn preallocate(&mut self) {
        self.open.reserve(WIDTH * WIDTH);
        self.cuts.reserve(WIDTH * WIDTH);
        self.columns.reserve(2 * WIDTH * WIDTH);
        self.planes.reserve(WIDTH * WIDTH);
    }

    /// `corner` is where the chunk's first point is. It gives the lowest world Y that the result depends on.
    pub fn run(&mut self, solids: &Solids, corner: Vec3) -> f32 {
        for depth in DEPTHS {
            self.sample(solids, corner, depth);
            self.find_columns();
            if self.columns.iter().all(|column| column.floor > LEAST_POINTS) {
                break;
            }
        }
        let lowest = self.columns.iter().map(|column| column.floor).min().unwrap_or(self.depth);
        self.find_ceilings(solids);
        self.group_columns();
        self.find_walls(solids);
        self.origin.y + (lowest as f32 - LEAST_POINTS as f32) * SPACING
    }

    fn sample(&mut self, solids: &Solids, corner: Vec3, depth: u32) {
        (self.origin, self.depth) = (corner - Vec3::new(1.0, depth as f32, 1.0) * SPACING, depth);
        self.open.clear();
        self.open.resize(WIDTH * WIDTH, [u64::MAX; 3]);
        self.cuts.clear();
        self.cuts.resize(WIDTH * WIDTH, [f32::MAX; _]);
        let counts = UVec3::new(WIDTH as u32, depth + SIDE as u32, WIDTH as u32);
        solids.cut_lattice(
            (self.origin, SPACING, counts),
            &FILTER.with_padding(PADDING),
            |axis, start, lines, begins| {
                let first = start.z as usize * WIDTH + start.x as usize;
                if axis == 1 {
                    self.open[first][1] &= !((2 << lines.end()) - (1 << lines.start()));
                    let own =
                        lines.start().checked_sub(depth).map(|line| &mut self.cuts[first][line as usize]);
                    own.into_iter().for_each(|cut| *cut = cut.min(begins * SPACING));
                } else {
                    let stride = if axis == 0 { 1 } else { WIDTH };
                    lines.for_each(|line| self.open[first + line as usize * stride][axis] &= !(1 << start.y));
                }
            },
        );
    }

    /// A bit for each point of a place from which the line up is open.
    pub fn open_up(&self, place: IVec2) -> u64 {
        self.open[index_of(place)][1]
    }

    /// The same for the lines along one of the [`STEPS`].
    pub fn open_along(&self, place: IVec2, step: IVec2) -> u64 {
        self.open[index_of(place.min(place + step))][if step.x == 0 { 2 } else { 0 }]
    }

    pub fn point(&self, place: IVec2, number: u32) -> Vec3 {
        (level(place) + Vec3::Y * number as f32) * SPACING
    }

    /// Whether a place has a room's column that reaches between two of its points.
    pub fn has_room_within(&self, place: IVec2, [low, high]: [u32; 2]) -> bool {
        let up = self.open_up(place);
        // These are the points that have two open lines beneath them.
        (up << 1 & up << 2) & ((1_u64 << high) - 1) >> low << low != 0
    }

    fn find_columns(&mut self) {
        self.columns.clear();
        for place in (0..SIDE * SIDE).map(|n| IVec2::new(n % SIDE, n / SIDE) + 1) {
            let up = self.open_up(place);
            let in_air = STEPS.iter().fold(up << 1, |bits, &step| bits | self.open_along(place, step));
            let mut tops = (!up & in_air) >> self.depth & ((1 << SIDE) - 1);
            while tops != 0 {
                let top = self.depth + tops.trailing_zeros();
                tops &= tops - 1;
                let floor = top - (up << (64 - top)).leading_ones();
                let cut = self.cuts[index_of(place)][(top - self.depth) as usize];
                let height = (cut + PADDING).min(top as f32 * SPACING + CUT_REACH);
                let group = self.columns.len();
                self.columns.push(Column {
                    place,
                    floor,
                    top,
                    height,
                    ceiling: None,
                    walls: [None; 4],
                    group,
                });
            }
        }
    }

    /// Casts a ray from a point, and gives the index of the plane that it meets and the distance to that.
    fn plane_along(&mut self, solids: &Solids, point: Vec3, way: Vec3) -> Option<(usize, f32)> {
        let from = self.origin + point;
        let entry = solids.entry(from, from + way * 1.5 * CUT_REACH, &FILTER)?;
        let (hit, normal) = (entry.point - self.origin, entry.normal);
        let is_same = |&((other, distance), _): &(Plane, Id)| {
            let tolerance = if other.dot(normal) > 0.9999 { 0.005 } else { PLANE_TOLERANCE };
            other.dot(normal) > 0.9 && (other.dot(hit) - distance).abs() < tolerance
        };
        let index = self.planes.iter().position(is_same).unwrap_or_else(|| {
            // The plane stands a little off the surface, which may have no thickness to hide what touches it.
            self.planes.push(((normal, normal.dot(hit) + 0.002), entry.solid));
            self.planes.len() - 1
        });
        Some((index, entry.point.distance(from)))
    }

    pub fn is_level(&self, plane: Option<usize>) -> bool {
        plane.is_none_or(|plane| self.planes[plane].0.0.y < -0.9999)
    }

    fn find_ceilings(&mut self, solids: &Solids) {
        self.planes.clear();
        // The heights of the level ceilings that have been found, which the columns after need no ray for.
        let mut known = [(f32::MAX, None); SIDE as usize];
        for index in 0..self.columns.len() {
            let Column { place, top, height, .. } = self.columns[index];
            let (known, point) = (&mut known[(top - self.depth) as usize], self.point(place, top));
            if (known.0 - height).abs() < 1.0e-4 {
                self.columns[index].ceiling = known.1;
            } else if let Some((plane, distance)) = self.plane_along(solids, point, Vec3::Y) {
                (self.columns[index].ceiling, self.columns[index].height) = (Some(plane), point.y + distance);
                if self.is_level(Some(plane)) {
                    *known = (height, Some(plane));
                }
            }
        }
    }

    fn root(&self, mut index: usize) -> usize {
        while self.columns[index].group != index {
            index = self.columns[index].group;
        }
        index
    }

    /// Whether smoke under one column's ceiling runs on under its neighbour's, with no lintel or step between.
    fn share_ceiling(&self, a: &Column, b: &Column) -> bool {
        let is_level = self.is_level(a.ceiling) && self.is_level(b.ceiling);
        (a.height - b.height).abs() <= if is_level { BEAM_DEPTH } else { 2.5 * SPACING }
            && a.top.min(b.top) >= a.floor.max(b.floor)
            && self.open_along(a.place, b.place - a.place) >> a.top.min(b.top) & 1 == 1
    }

    /// Sorts the columns by group, and drops the groups that are no room.
    fn group_columns(&mut self) {
        // The columns are in the order of their places, so those of the row before are found by a second index that follows.
        let mut behind = 0;
        for index in 0..self.columns.len() {
            let column = self.columns[index];
            while index_of(self.columns[behind].place) + WIDTH < index_of(column.place) {
                behind += 1;
            }
            let columns = &self.columns;
            let at = |step: IVec2| move |&other: &usize| columns[other].place == column.place - step;
            let back = (behind..index).take_while(at(IVec2::Y));
            let left = (0..index).rev().skip_while(at(IVec2::ZERO)).take_while(at(IVec2::X));
            let mut joined =
                back.chain(left).filter(|&other| self.share_ceiling(&column, &self.columns[other]));
            for other in [(); 4].map(|()| joined.next()).into_iter().flatten() {
                let roots = [index, other].map(|it| self.root(it));
                self.columns[roots[0].max(roots[1])].group = roots[0].min(roots[1]);
            }
        }
        let mut is_room = [false; (SIDE * SIDE * SIDE) as usize];
        for index in 0..self.columns.len() {
            self.columns[index].group = self.root(index);
            let Column { floor, top, group, .. } = self.columns[index];
            is_room[group] |= top + 1 >= floor + LEAST_POINTS;
        }
        self.columns.retain(|column| is_room[column.group]);
        self.columns.sort_unstable_by_key(|column| (column.group, index_of(column.place), column.top));
    }

    fn find_walls(&mut self, solids: &Solids) {
        for index in 0..self.columns.len() {
            let Column { place, top, .. } = self.columns[index];
            for (side, step) in STEPS.into_iter().enumerate() {
                if self.open_along(place, step) >> top & 1 == 0 {
                    let wall = self.plane_along(solids, self.point(place, top), level(step));
                    self.columns[index].walls[side] = wall.map(|(plane, _)| plane);
                }
            }
        }
    }
}
