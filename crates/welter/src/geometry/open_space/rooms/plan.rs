//! Cuts each group of a survey's columns into convex bays, and lists where air leaves each.

use std::ops::Range;

use glam::{BVec3, IVec2, Vec2, Vec3};
use smallvec::SmallVec;

use super::super::chunk::SPACING;
use super::bay::{Bay, Plane};
use super::survey::{BEAM_DEPTH, CUT_REACH, Column, FILTER, PLANE_TOLERANCE, STEPS, Survey, level};
use crate::base::Id;
use crate::geometry::{Bounds, Solids};

/// So few columns are one bay under any ceiling, so that a rough cave is not cut to single ones.
const FEWEST_COLUMNS: usize = 4;
/// A lintel's height is found by halving a spacing this often.
const HALVINGS: u32 = 3;

/// An upright opening in a bay's side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vent {
    /// A point of the lattice just beyond its top.
    pub target: Vec3,
    /// The unit direction out of the bay.
    pub way: Vec3,
    pub width: f32,
    /// The world Ys of its sill and its lintel.
    pub bottom: f32,
    pub top: f32,
    /// How far the pressure falls on the way out, in a wind of 1 m/s along X and in one along Z. See `draught`.
    pub(super) drop: Vec2,
}

impl Vent {
    pub fn area(&self) -> f32 {
        self.width * (self.top - self.bottom)
    }

    pub fn center(&self) -> Vec3 {
        (self.target - self.way * 0.5 * SPACING).with_y(self.bottom.midpoint(self.top))
    }
}

#[derive(Debug)]
pub(super) struct PlannedBay {
    pub bay: Bay,
    pub vents: Range<usize>,
    /// A solid of its ceiling.
    pub roof: Option<Id>,
}

/// The bays whose ceilings lie in one chunk.
#[derive(Debug, Default)]
pub(super) struct Plan {
    pub bays: Vec<PlannedBay>,
    pub vents: Vec<Vent>,
}

/// The open lines out of one side of a bay, from a row of columns and at the same heights.
struct Run {
    first: Column,
    count: i32,
    top: u32,
    /// The sum of the numbers of the lowest lines.
    bottoms: u32,
}

fn corners_of(columns: &[Column]) -> [IVec2; 2] {
    columns.iter().fold([IVec2::MAX, IVec2::MIN], |[low, high], it| [low.min(it.place), high.max(it.place)])
}

/// A bit for each place that some columns have.
fn places_of(columns: &[Column]) -> impl Fn(IVec2) -> bool + use<> {
    let bit = |place: IVec2| 1_u128 << (11 * place.y + place.x);
    let all = columns.iter().fold(0, |all, column| all | bit(column.place));
    move |place| all & bit(place) != 0
}

impl Plan {
    /// A chunk of a house has about this many bays.
    pub const BAYS: usize = 8;

    pub fn preallocated() -> Self {
        Self { bays: Vec::with_capacity(Self::BAYS), vents: Vec::with_capacity(4 * Self::BAYS) }
    }

    pub fn clear(&mut self) {
        self.bays.clear();
        self.vents.clear();
    }

    pub fn fill(&mut self, survey: &mut Survey, solids: &Solids) {
        self.clear();
        let mut columns = std::mem::take(&mut survey.columns);
        columns.chunk_by_mut(|a, b| a.group == b.group).for_each(|group| self.divide(group, survey, solids));
        survey.columns = columns;
    }

    /// Adds some columns as a bay, or if they make no convex one, cuts them in two.
    fn divide(&mut self, columns: &mut [Column], survey: &Survey, solids: &Solids) {
        let [low, high] = corners_of(columns);
        let (planes, fault) = bounding_planes(columns, survey);
        let fault = fault.or_else(|| misfit(columns, &planes, survey));
        let Some((place, step)) = fault.filter(|_| low != high) else {
            return self.add(columns, &planes, survey, solids);
        };
        // The cut runs past the fault, or if that would leave a side empty, across the middle.
        let (axis, longer) = (usize::from(step.x == 0), (high - low).max_position());
        let (axis, last) = Some((axis, place.min(place + step)[axis]))
            .filter(|&(axis, last)| step != IVec2::ZERO && (low[axis]..high[axis]).contains(&last))
            .unwrap_or((longer, (low[longer] + high[longer]) / 2));
        columns.sort_unstable_by_key(|it| (it.place[axis] > last, it.place.y, it.place.x, it.top));
        let (near, far) = columns.split_at_mut(columns.partition_point(|it| it.place[axis] <= last));
        [near, far].into_iter().for_each(|half| self.divide(half, survey, solids));
    }

    fn add(&mut self, columns: &[Column], planes: &[Plane], survey: &Survey, solids: &Solids) {
        let ([low, high], Some(lowest)) = (corners_of(columns), columns.iter().min_by_key(|it| it.floor))
        else {
            return;
        };
        // A side reaches halfway to the next columns, or if a wall runs all along it, on to that.
        let reach = |side: usize| {
            let (step, edge) = (STEPS[side], if side < 2 { high } else { low });
            let is_walled =
                |it: &Column| it.walls[side].is_some_and(|wall| survey.planes[wall].0.0.y.abs() < 0.3);
            let mut outermost = columns.iter().filter(|it| it.place.dot(step) == edge.dot(step));
            level(step) * if outermost.all(is_walled) { CUT_REACH } else { 0.5 * SPACING }
        };
        let foot = survey.origin + survey.point(lowest.place, lowest.floor);
        let floor = solids
            .entry(foot, foot - Vec3::Y * CUT_REACH, &FILTER)
            .map_or(foot.y - 0.5 * SPACING, |it| it.point.y);
        let peak = |it: &Column| it.height + if survey.is_level(it.ceiling) { 0.0 } else { SPACING };
        let bounds = Bounds {
            low: (survey.point(low, 0) + reach(2) + reach(3)).with_y(floor - survey.origin.y),
            high: (survey.point(high, 0) + reach(0) + reach(1))
                .with_y(columns.iter().map(peak).fold(0.0, f32::max)),
        };
        let mut planes = SmallVec::<[Plane; 32]>::from_slice(planes);
        if planes.iter().any(is_slanting) {
            let corners = [0, 1, 2, 3].map(|n| BVec3::new(n & 1 == 1, false, n > 1));
            for corner in corners.map(|is_high| Vec3::select(is_high, bounds.high, bounds.low)) {
                planes.extend(wall_before(corner, (columns, &planes), survey, solids));
            }
        }
        if let Some(bay) = Bay::new(survey.origin, bounds, &planes) {
            let first = self.vents.len();
            STEPS.into_iter().for_each(|step| self.add_vents(columns, step, (floor, survey, solids)));
            let roof = columns.iter().find_map(|it| it.ceiling).map(|plane| survey.planes[plane].1);
            self.bays.push(PlannedBay { bay, vents: first..self.vents.len(), roof });
        }
    }

    fn add_vents(
        &mut self,
        columns: &[Column],
        step: IVec2,
        (floor, survey, solids): (f32, &Survey, &Solids),
    ) {
        let (is_own, along, mut runs) = (places_of(columns), step.perp().abs(), SmallVec::<[Run; 32]>::new());
        for column in columns.iter().filter(|it| !is_own(it.place + step)) {
            let (target, own) = (column.place + step, (2_u64 << column.top) - (1 << column.floor));
            let mut open = survey.open_along(column.place, step) & own;
            while open != 0 {
                // A run goes down for as long as both columns do.
                let top = open.ilog2();
                let bottom = top - ((open & survey.open_up(target)) << 1 << (63 - top)).leading_ones();
                open &= (1 << bottom) - 1;
                let goes_on = |run: &&mut Run| {
                    (run.top, run.first.place + along * run.count) == (top, column.place)
                        && survey.open_along(target, -along) >> top & 1 == 1
                };
                match runs.iter_mut().find(goes_on) {
                    Some(run) => (run.count, run.bottoms) = (run.count + 1, run.bottoms + bottom),
                    None => runs.push(Run { first: *column, count: 1, top, bottoms: bottom }),
                }
            }
        }
        for Run { first, count, top, bottoms } in runs {
            let (way, from) =
                (level(step), survey.origin + survey.point(first.place + along * (count / 2), top));
            let lintel = if top == first.top {
                survey.origin.y + first.height
            } else {
                lintel_over(from, way, solids)
            };
            let sill = survey.origin.y + (bottoms as f32 / count as f32 - 0.5) * SPACING;
            let (target, width) = (from + way * SPACING, count as f32 * SPACING);
            self.vents.push(Vent {
                target,
                way,
                width,
                bottom: sill.max(floor).min(lintel),
                top: lintel,
                drop: Vec2::ZERO,
            });
        }
    }
}

fn is_slanting((normal, _): &Plane) -> bool {
    normal.abs().max_element() < 0.9999
}

/// Walls are found from the columns' tops, so a curved one may still cut off a low corner of their box. This gives its plane.
fn wall_before(
    corner: Vec3,
    (columns, planes): (&[Column], &[Plane]),
    survey: &Survey,
    solids: &Solids,
) -> Option<Plane> {
    let feet = || columns.iter().map(|it| survey.point(it.place, it.floor));
    let foot = feet().min_by(|a, b| a.distance_squared(corner).total_cmp(&b.distance_squared(corner)))?;
    let entry = solids.entry(survey.origin + foot, survey.origin + corner.with_y(foot.y), &FILTER)?;
    let hit = entry.point - survey.origin;
    let wall @ (normal, distance) = (entry.normal, entry.normal.dot(hit) + 0.002);
    let is_known = planes.iter().any(|&(normal, distance)| normal.dot(hit) < distance + 0.01);
    let tops = columns.iter().map(|it| survey.point(it.place, it.top));
    let is_behind_all = feet().chain(tops).all(|point| normal.dot(point) > distance);
    (is_slanting(&wall) && normal.y < 0.1 && !is_known && is_behind_all).then_some(wall)
}

/// Gives the world Y at which the opening that a line goes through ends, which is less than a spacing higher.
fn lintel_over(from: Vec3, way: Vec3, solids: &Solids) -> f32 {
    let mut span = [from.y, from.y + SPACING];
    for _ in 0..HALVINGS {
        let start = from.with_y(span[0].midpoint(span[1]));
        span[usize::from(solids.blocks(start, start + way * CUT_REACH, &FILTER))] = start.y;
    }
    span[0].midpoint(span[1])
}

/// A place and a step from it, across which some columns should be cut. With no step, any cut will do.
type Fault = (IVec2, IVec2);

/// Gives the planes of the columns' walls and ceilings. One that has some of the columns behind it is a fault.
fn bounding_planes(columns: &[Column], survey: &Survey) -> (SmallVec<[Plane; 32]>, Option<Fault>) {
    let (mut tried, mut planes, mut fault) = (SmallVec::<[usize; 128]>::new(), SmallVec::new(), None);
    let is_few = columns.len() <= FEWEST_COLUMNS;
    for column in columns {
        let sides = column.walls.into_iter().zip(STEPS).chain([(column.ceiling, IVec2::ZERO)]);
        for (index, step) in sides.filter_map(|(plane, step)| Some((plane?, step))) {
            if tried.contains(&index) {
                continue;
            }
            tried.push(index);
            let (plane @ (normal, distance), _) = survey.planes[index];
            let depth = |it: &Column| {
                let point = survey.point(it.place, it.top);
                distance - normal.dot(if normal.y < -0.3 { point.with_y(it.height) } else { point })
            };
            match columns.iter().map(depth).fold(0.0, f32::max) {
                deepest if deepest <= 2.0 * PLANE_TOLERANCE || (is_few && normal.y < -0.3) => {
                    planes.push(plane)
                }
                deepest if deepest <= BEAM_DEPTH && survey.is_level(Some(index)) => {}
                _ => fault = fault.or(Some((column.place, step))),
            }
        }
    }
    let crowded = (planes.len() > Bay::MAX_PLANES && !is_few).then_some((columns[0].place, IVec2::ZERO));
    (planes, fault.or(crowded))
}

/// Looks for air within the columns' box and planes that is not theirs: beside them, or under a floor that is higher than the rest.
fn misfit(columns: &[Column], planes: &[Plane], survey: &Survey) -> Option<Fault> {
    let ([low, high], is_own) = (corners_of(columns), places_of(columns));
    let lowest = columns.iter().map(|it| it.floor).min()?;
    let is_foreign = |place: IVec2| {
        let point = survey.point(place, lowest);
        !is_own(place) && planes.iter().all(|&(normal, distance)| normal.dot(point) > distance)
    };
    // Under a window's sill the box would reach through the wall.
    let is_on_sill = |it: &Column, step: IVec2| {
        let is_way_out =
            (survey.open_along(it.place, step) & survey.open_up(it.place + step)) >> it.top & 1 == 1;
        is_way_out && !is_own(it.place + step) && survey.open_up(it.place + step) >> (it.floor - 1) & 1 == 1
    };
    let is_raised = |it: &Column| {
        it.floor > lowest
            && (survey.has_room_within(it.place, [lowest, it.floor])
                || STEPS.into_iter().any(|step| is_on_sill(it, step)))
    };
    let raised = || columns.iter().find(|it| is_raised(it)).map(|it| it.place);
    let mut places = (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z)));
    let place = places.find(|&place| is_foreign(place)).or_else(raised)?;
    // The cut goes between the first such place and a column that fits, along the same row if there is one.
    let fits = columns.iter().filter(|it| !is_raised(it)).map(|it| it.place);
    let toward = fits.min_by_key(|other| (*other - place).abs().element_sum())?;
    let axis = (toward - place).abs().max_position();
    Some((toward, IVec2::AXES[axis] * (place - toward).signum()))
}
