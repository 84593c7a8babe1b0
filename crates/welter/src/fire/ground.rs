//! All the patches of ground fuel: how other fires and commands light them, and how water puts them out.
//!
//! Every cause of ignition only lists an arrival. The arrivals are then sorted and lit together, so the
//! result does not depend on the order in which they were found.

use glam::{Vec3, Vec3Swizzles};

use super::front::{FrontArrival, TOO_WET};
use super::patch::{CLEARANCE, PREALLOCATED_CELLS, coarsest_of};
use super::reach::Reach;
use super::{FireChange, FirePlume, GroundFuel, Patch, Surroundings};
use crate::base::clone_in_place;
use crate::base::{ActiveTable, Id, MAX_CAPACITY, OriginShift, Result, Scratch, Tick};
use crate::geometry::{Bounds, Crowds, SolidFilter, Solids, SpatialIndex, Stops};
use crate::math::{Checksum, Hashable, Pose};

/// Doused ground stays too wet to burn for this many seconds.
const SOAK_SECONDS: f64 = 60.0;
/// At most this many doused places are remembered. One more merges or dries the oldest of the region that has most.
pub(super) const MAX_SOAKED: usize = 256;
/// The wind over a burning cell is read this many times a second.
const LEAN_RATE: f64 = 4.0;
/// A front takes at most this many extra hops from cell to cell in a tick.
const MAX_HOPS: u32 = 15;
/// A flame tries at most this many cells of a patch in a tick. If it reaches more, they take turns over
/// several ticks.
const MAX_CELLS_TRIED: usize = 4096;
/// The list of arrivals starts with room for this many.
const RESERVED_ARRIVALS: usize = 4096;

/// The patches of ground fuel, and what waits to light them.
#[derive(Debug)]
pub(super) struct Ground {
    pub patches: ActiveTable<Patch>,
    /// The patches, by the ground plan of all that their heat can reach.
    pub places: SpatialIndex<()>,
    /// The most cells that may burn at once.
    pub capacity: usize,
    /// How many cells were merged, put out early or left unlit because `capacity` was reached.
    pub refused: u64,
    /// The centre and radius of each doused ball, with the game time at which it is dry. The oldest is first.
    pub soaked: Vec<((Vec3, f32), f64)>,
    /// The centre and radius of each ball that the next step lights. Finding the ground needs the solids,
    /// which only a step is given.
    pub pending_ignitions: Vec<(Vec3, f32)>,
    /// The cells that fire has come to in the step under way, each with the row of its patch.
    pub arrivals: Scratch<Vec<(usize, FrontArrival)>>,
    /// How many arrivals flames have listed for each row in the step under way.
    pub listed: Scratch<Vec<usize>>,
    pub pressure: Scratch<CellPressure>,
}

/// Working memory for making room among the burning cells.
#[derive(Debug, Default)]
pub(super) struct CellPressure {
    pub crowds: Crowds,
    /// Each burning cell's place, its patch's row and its index in that front. The arrivals come after these.
    pub cells: Vec<(Vec3, usize, usize)>,
}

clone_in_place!(Ground {
    patches,
    places,
    capacity,
    refused,
    soaked,
    pending_ignitions,
    arrivals,
    listed,
    pressure
});

impl Ground {
    pub fn new(max_patches: usize, capacity: usize) -> Self {
        Self {
            patches: ActiveTable::new("max_patches", max_patches),
            places: SpatialIndex::new("max_patches", MAX_CAPACITY),
            capacity,
            refused: 0,
            soaked: Vec::new(),
            pending_ignitions: Vec::new(),
            arrivals: Scratch::default(),
            listed: Scratch::default(),
            pressure: Scratch::default(),
        }
    }

    pub fn set_patch(&mut self, id: Id, fuel: &GroundFuel, pose: Pose) -> Result<()> {
        let patch = Patch::new(id, fuel, pose, self.patches.get_mut(id))?;
        let footprint = patch.footprint();
        self.patches.insert(id, patch)?;
        self.patches.record_parked_move(id, pose.position);
        self.arrivals.reserve(self.capacity.min(RESERVED_ARRIVALS));
        self.pending_ignitions.reserve(MAX_SOAKED);
        self.soaked.reserve(MAX_SOAKED + 1 - self.soaked.len());
        // A small game allocates nothing when a patch is lit.
        let add_cells = |total: usize, (_, patch): (Id, &Patch)| {
            Some(total + patch.cell_count()).filter(|&it| it <= PREALLOCATED_CELLS)
        };
        if self.patches.iter().try_fold(0, add_cells).is_some() {
            self.patches.get_mut(id).into_iter().for_each(|patch| patch.preallocate(self.capacity));
        }
        self.places.set(id, (), footprint).map(drop)
    }

    pub fn remove_patch(&mut self, id: Id) -> Option<()> {
        self.patches.remove(id).and_then(|_| self.places.remove(id))
    }

    pub fn retain_patches(&mut self, keep: impl FnMut(Id) -> bool) {
        self.patches.retain(keep);
        if self.places.len() > self.patches.len() {
            self.places.retain(|id| self.patches.get(id).is_some());
        }
    }

    /// Puts every patch in the index where it is now.
    pub fn index_patches(&mut self) {
        self.patches.iter().for_each(|(id, patch)| _ = self.places.set(id, (), patch.footprint()));
    }

    /// Visits, in id order and with its row, each patch that is not parked and may reach a box.
    pub fn visit_active_patches(&self, area: Bounds, visit: impl FnMut(usize, &Patch)) {
        visit_active(&self.patches, &self.places, area, visit);
    }

    /// Counts the burning cells of the active patches. Those of parked patches do not count against the
    /// capacity.
    pub fn burning_cells(&self) -> usize {
        self.patches.active().map(|(_, patch)| patch.front.len()).sum()
    }

    /// Puts out the cells in a ball, and reports each patch that is left with no burning cell.
    pub fn douse(&mut self, reach: Reach, now: f64, mut emit: impl FnMut(Id, FireChange, Vec3)) {
        let Reach { center, radius, .. } = reach;
        self.pending_ignitions
            .retain(|&(place, _)| place.distance(center) > radius || !reach.is_open_to(place));
        self.soaked
            .retain(|&((place, own), _)| place.distance(center) + own > radius || !reach.is_open_to(place));
        self.soaked.push(((center, radius), now + SOAK_SECONDS));
        self.thin_soaked();
        let Self { patches, places, .. } = self;
        places.visit_in_order(Bounds::around(center, Vec3::splat(radius)).flattened(), |id, ()| {
            let Some(patch) = patches.get_mut(id) else { return };
            let mut front = std::mem::take(&mut patch.front);
            front.retain(|burning| {
                let merged = 0.5 * ((1 << burning.level) - 1) as f32 * patch.fuel.cell_size;
                patch.center_of(burning).distance(center) > radius + merged
                    || !reach.is_open_to(patch.center_of(burning))
            });
            patch.front = front;
            if patch.front.is_empty() && std::mem::take(&mut patch.is_alight) {
                emit(patch.id, FireChange::Extinguished, center);
            }
        });
    }

    /// Puts out the cells that water has come over, or that rain has soaked. Each cell is tried [`LEAN_RATE`] times a second.
    pub fn quench(
        &mut self,
        world: &Surroundings,
        quenched: &mut Vec<FirePlume>,
        mut emit: impl FnMut(Id, FireChange, Vec3),
    ) {
        let (clock, underwater) = (world.clock, world.underwater);
        let turns = (f64::from(clock.rate()) / LEAN_RATE) as u64;
        let rain = world.rain.filter(|rain| rain.wetness >= TOO_WET);
        for place in (0..self.patches.active_count()).filter(|_| underwater.is_some() || rain.is_some()) {
            let (id, patch) = self.patches.active_mut(place);
            let (mut front, mut last) = (std::mem::take(&mut patch.front), None);
            front.retain(|burning| {
                let is_due = (u64::from(burning.cell) + clock.tick()).is_multiple_of(turns);
                let is_drowned = || {
                    rain.is_some_and(|rain| {
                        patch.fuel.flame.damping(rain.rate) >= 1.0 || burning.intensity(&patch.fuel).is_none()
                    }) && patch.rain_at(patch.center_of(burning), world).is_some()
                };
                let is_under =
                    is_due && (patch.is_under(patch.center_of(burning), underwater) || is_drowned());
                if is_under {
                    quenched.extend(patch.plume(burning));
                    last = Some(patch.ground_point(burning.cell));
                }
                !is_under
            });
            patch.front = front;
            if let Some(ground_point) =
                last.filter(|_| patch.front.is_empty() && std::mem::take(&mut patch.is_alight))
            {
                emit(id, FireChange::Extinguished, ground_point);
            }
        }
    }

    /// Call this in each step before [`ignite_from`](Self::ignite_from).
    pub fn begin_listing(&mut self) {
        self.listed.clear();
        self.listed.resize(self.patches.len(), 0);
    }

    /// Lists the cells that one flame is hot enough to light.
    pub fn ignite_from(&mut self, plume: &FirePlume, solids: &Solids, tick: Tick) {
        let Self { patches, places, arrivals, listed, capacity, .. } = self;
        let Some(area) = plume.range(0.0).filter(|_| patches.len() > usize::from(plume.cell.is_some()))
        else {
            return;
        };
        visit_active(patches, places, area, |row, patch| {
            // With far more arrivals listed than cells can burn, finding more would be wasted work.
            let is_open = patch.id != plume.id && listed[row] <= 8 * MAX_CELLS_TRIED.max(*capacity);
            let Some(range) = is_open.then(|| plume.range(patch.fuel.ignition)).flatten() else { return };
            if !patch.may_have_fuel(range) {
                return;
            }
            let fuel = plume.obb.bounds();
            let turns = patch.count_under(range).div_ceil(MAX_CELLS_TRIED).max(1);
            let tried = patch.cells_under(range).skip((tick % turns as u64) as usize).step_by(turns);
            for cell in tried.filter(|&cell| patch.height_of(cell).is_none()) {
                let level = patch.world_place(patch.middle(cell));
                let travelled = plume.travelled + level.xz().distance(plume.center().xz());
                let lights = |ground_point: &Vec3| {
                    // The heat is taken at the cell's near edge, or else a torch could pass between the
                    // middles of cells and light none.
                    let toward = (plume.center() - *ground_point)
                        .with_y(0.0)
                        .clamp_length_max(0.5 * patch.fuel.cell_size);
                    let point = *ground_point + Vec3::Y * CLEARANCE;
                    plume.heat(point + toward) >= patch.fuel.ignition
                        && !plume.line(point, None).is_shielded(solids)
                };
                let heights = [range.low.y - CLEARANCE, plume.center().y.min(fuel.low.y + 0.5) + CLEARANCE];
                if patch.can_light(cell, travelled)
                    && let Some(ground_point) =
                        patch.find_ground(cell, heights, solids, Some(plume.id)).filter(lights)
                {
                    arrivals.push((row, FrontArrival { cell, ground_point, seconds: 0.0, travelled }));
                    listed[row] += 1;
                }
            }
        });
    }

    /// Lists the cells that the commands since the last step light.
    fn apply_pending_ignitions(&mut self, solids: &Solids) {
        for row in 0..self.patches.len() {
            if self.patches.row(row).is_ignition_pending
                && std::mem::take(&mut self.patches.at_mut(row).1.is_ignition_pending)
                && let Some((cell, ground_point)) = self.patches.row(row).nearest_fuel(solids)
            {
                self.arrivals.push((row, FrontArrival { cell, ground_point, seconds: 0.0, travelled: 0.0 }));
            }
        }
        for (center, radius) in self.pending_ignitions.drain(..) {
            let area = Bounds::around(center, Vec3::splat(radius));
            visit_active(&self.patches, &self.places, area, |row, patch| {
                // However small a ball is, it must reach the middle of the cell that it is in.
                let radius = radius.max(0.75 * patch.fuel.cell_size);
                let cells = patch.some_cells_under(Bounds::around(center, Vec3::splat(radius)));
                for cell in cells.filter(|&cell| patch.can_light(cell, 0.0)) {
                    let over = Vec3::Y * CLEARANCE;
                    let is_reached = |ground_point: &Vec3| {
                        ground_point.xz().distance(center.xz()) <= radius
                            && !solids.separates(
                                center + over,
                                *ground_point + over,
                                &SolidFilter::new(Stops::HEAT),
                            )
                    };
                    let heights = [center.y - radius, center.y + radius.min(1.0)];
                    if let Some(ground_point) =
                        patch.find_ground(cell, heights, solids, None).filter(is_reached)
                    {
                        self.arrivals
                            .push((row, FrontArrival { cell, ground_point, seconds: 0.0, travelled: 0.0 }));
                    }
                }
            });
        }
    }

    /// Spreads the fire of every active patch for one tick.
    pub fn step(&mut self, world: &Surroundings, mut emit: impl FnMut(Id, FireChange, Vec3)) {
        let (solids, clock) = (world.air.solids, world.clock);
        self.soaked.retain(|&(_, dry_at)| dry_at > clock.seconds());
        // One blast over a painted terrain lists many thousands of cells. That memory goes back with the last patch.
        if self.patches.len() == 0 && self.arrivals.capacity() > RESERVED_ARRIVALS {
            (self.arrivals, self.pressure) = Default::default();
        }
        self.move_and_regrow(world);
        self.apply_pending_ignitions(solids);
        let step = 1.0 / f64::from(clock.rate());
        self.advance_fronts(step, solids);
        self.update_leans(step, world);

        // A fast front crosses several cells in a long tick, so cells that were just lit may light their
        // neighbours at once.
        for _ in 0..MAX_HOPS {
            if !self.light_arrivals(world, &mut emit) {
                break;
            }
            self.advance_fronts(0.0, solids);
        }
        self.light_arrivals(world, &mut emit);
        self.finish_fronts(emit);
    }

    pub fn move_and_regrow(&mut self, world: &Surroundings) {
        for index in 0..self.patches.active_count() {
            let (id, patch) = self.patches.active_mut(index);
            patch.regrow(world.clock);
            if patch.fuel.floats && patch.float(world) {
                self.places.set(id, (), patch.footprint()).ok();
            }
        }
    }

    /// Ages the burning cells by `seconds`, and lists the cells that their fire arrives at.
    pub fn advance_fronts(&mut self, seconds: f64, solids: &Solids) {
        for index in 0..self.patches.active_count() {
            let (row, (_, patch)) = (self.patches.active_row(index), self.patches.active_mut(index));
            patch.advance(seconds, solids, |arrival| self.arrivals.push((row, arrival)));
        }
    }

    /// Whether any patch may have fuel over or under a box.
    pub fn may_have_fuel(&self, area: Bounds) -> bool {
        let mut found = false;
        visit_active(&self.patches, &self.places, area, |_, patch| {
            found = found || patch.may_have_fuel(area)
        });
        found
    }

    /// Reads the wind again over each burning cell whose turn came in the last `step` seconds.
    pub fn update_leans(&mut self, step: f64, world: &Surroundings) {
        for active_index in 0..self.patches.active_count() {
            let (_, patch) = self.patches.active_mut(active_index);
            for index in 0..patch.front.len() {
                let burning = patch.front[index];
                if (burning.seconds * LEAN_RATE) as u64 != ((burning.seconds - step) * LEAN_RATE) as u64 {
                    patch.front[index].lean =
                        FirePlume::lean(wind_over(patch.ground_point(burning.cell), world));
                }
            }
        }
    }

    /// Puts each front back in cell order, and reports the patches whose last cell has burnt out.
    pub fn finish_fronts(&mut self, mut emit: impl FnMut(Id, FireChange, Vec3)) {
        for index in 0..self.patches.active_count() {
            let (_, patch) = self.patches.active_mut(index);
            patch.front.sort_unstable_by_key(|burning| burning.cell);
            patch.coarsest = if patch.coarsest > 0 { coarsest_of(&patch.front) } else { 0 };
            if patch.front.is_empty() && std::mem::take(&mut patch.is_alight) {
                emit(patch.id, FireChange::BurntOut, patch.position);
            }
        }
    }

    /// Lights the cells of the listed arrivals, and says whether the fire of any of them is due at a
    /// neighbour already.
    fn light_arrivals(&mut self, world: &Surroundings, mut emit: impl FnMut(Id, FireChange, Vec3)) -> bool {
        let walls = Some(world.air.solids).filter(|_| world.walls_shield);
        // When fire arrives at one cell several times, the earliest arrival is kept. A tie goes to the one that has
        // travelled least.
        self.arrivals.sort_unstable_by(|(row, a), (other, b)| {
            let rest = b.seconds.total_cmp(&a.seconds).then(a.travelled.total_cmp(&b.travelled));
            let [own, other] = [row, other].map(|&row| self.patches.id_at(row));
            (own, a.cell).cmp(&(other, b.cell)).then(rest).then(a.ground_point.y.total_cmp(&b.ground_point.y))
        });
        self.arrivals.dedup_by_key(|(row, arrival)| (*row, arrival.cell));
        // The arrivals come patch by patch, and each patch looks up the doused places near it once.
        let (mut near, mut count, mut last_row) = ([0; MAX_SOAKED], 0, None);
        self.arrivals.retain(|(row, FrontArrival { ground_point, .. })| {
            if last_row.replace(*row) != Some(*row) {
                let footprint = self.patches.row(*row).footprint().padded();
                count = 0;
                for (&((center, radius), _), index) in self.soaked.iter().zip(0_u16..) {
                    if Bounds::around(center, Vec3::splat(radius)).flattened().overlaps(footprint) {
                        (near[count], count) = (index, count + 1);
                    }
                }
            }
            let mut soaked = near[..count].iter().map(|&index| self.soaked[usize::from(index)].0);
            let is_soaked = soaked.any(|(center, radius)| {
                ground_point.distance_squared(center) <= radius * radius
                    && Reach { center, radius, walls }.is_open_to(*ground_point)
            });
            let patch = self.patches.row(*row);
            !(is_soaked
                || self.patches.is_parked(self.patches.id_at(*row))
                || patch.is_under(*ground_point, world.underwater)
                || patch.overhangs(*ground_point, world)
                || (world.rain.is_some_and(|rain| rain.wetness >= TOO_WET)
                    && patch.rain_at(*ground_point, world).is_some())
                || (world.floors_cover_fuel && patch.is_covered_at(*ground_point, &world.air)))
        });
        if !self.arrivals.is_empty() {
            self.make_room();
        }
        let mut is_due = false;
        for (row, arrival) in self.arrivals.drain(..) {
            let ((id, patch), blowing) = (self.patches.at_mut(row), wind_over(arrival.ground_point, world));
            if patch.scorched_cells() == 0 {
                patch.preallocate(self.capacity);
            }
            is_due |= patch.light(arrival, world, blowing);
            if !std::mem::replace(&mut patch.is_alight, true) {
                emit(id, FireChange::Ignited, arrival.ground_point);
            }
        }
        is_due
    }

    pub fn shift_origin(&mut self, shift: OriginShift) {
        for patch in self.patches.rows_mut() {
            (patch.position, patch.anchor) = (patch.position - shift, patch.anchor - shift);
            patch.afloat = patch.afloat.map(|bed| (Vec3::Y * bed - shift).y);
        }
        self.index_patches();
        let balls = self.soaked.iter_mut().map(|(ball, _)| ball).chain(&mut self.pending_ignitions);
        balls.for_each(|(center, _)| *center -= shift);
    }
}

/// The wind that drives a front, which is read at half the height of a usual flame.
fn wind_over(ground_point: Vec3, world: &Surroundings) -> Vec3 {
    (world.wind)(ground_point + Vec3::Y * 3.0 * CLEARANCE)
}

fn visit_active(
    patches: &ActiveTable<Patch>,
    places: &SpatialIndex<()>,
    area: Bounds,
    mut visit: impl FnMut(usize, &Patch),
) {
    places.visit_in_order(area.flattened(), |id, ()| {
        let row = patches.active_row_of(id);
        row.into_iter().for_each(|row| visit(row, patches.row(row)));
    });
}

impl Hashable for Ground {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add((&self.patches, self.capacity));
        sum.add((self.soaked.as_slice(), self.pending_ignitions.as_slice()));
    }
}
