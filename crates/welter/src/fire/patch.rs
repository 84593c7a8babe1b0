//! A patch of ground fuel: its grid, and what has become of each cell.
//!
//! The grid is flat. The height of the ground in a cell is found with a ray only when fire comes near it, so
//! an unlit patch casts none.

use std::sync::OnceLock;

use glam::{Mat3, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::burning_cell::BurningCell;
use super::plume::{MAX_STRETCH, OrientedBox};
use super::scorch::{Scorch, ScorchMap, ScorchTile};
use super::surroundings::UnderwaterTest;
use super::{FirePlume, Flame, GroundFuel};
use crate::base::clone_in_place;
use crate::base::{
    Clock, Id, Loan, MAX_DISTANCE, MAX_SAVED_DISTANCE, Result, check_count, check_point, check_range, require,
};
use crate::geometry::{Bounds, Passes, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable, Pose, random};

/// Rays between cells are cast this many metres over the ground.
pub(super) const CLEARANCE: f32 = 0.12;
/// Ground is looked for this many metres over and under a patch.
pub(super) const FARTHEST_GROUND: f32 = 200.0;
/// A patch lies on a moving body whose top is within this many metres of the patch's level.
const DECK_TOLERANCE: f32 = 0.1;
/// A patch with no more cells than this takes the memory for all at once, so that it allocates nothing as it burns.
pub(super) const PREALLOCATED_CELLS: usize = 1 << 16;
/// The most cells of a patch that is given as one list, and that one command tries.
const DENSE_CELLS: usize = 1 << 20;
/// Each tile looks for what has grown back once in this many seconds.
const REGROWTH_TURN: f32 = 1.0;
/// A cell of an older file that has burnt out is taken to have been lit this many seconds ago.
const LONG_AGO: f64 = 1000.0;

/// A [`GroundFuel`] in the world. Its cells are numbered along its X axis, one row after another along its Z
/// axis.
#[doc(alias = "scorch")]
#[derive(Debug)]
pub struct Patch {
    pub(super) id: Id,
    pub(super) fuel: GroundFuel,
    pub(super) position: Vec3,
    /// Where the game has put it. Water may have carried it from there to its position.
    pub(super) anchor: Vec3,
    /// While it floats on a water, the world Y that it would sink to if that were gone and no solid were under it.
    pub(super) afloat: Option<f32>,
    /// The patch's X axis, as world X and Z.
    heading: Vec2,
    corner: Vec2,
    cells: UVec2,
    scorch: ScorchMap,
    /// What [`scorched`](Self::scorched) last gave.
    listed: Loan<Vec<Option<f32>>>,
    /// The burning cells, in cell order.
    pub(super) front: Vec<BurningCell>,
    /// No burning cell has a higher [`level`](BurningCell::level) than this.
    pub(super) coarsest: u8,
    /// Whether the patch's last event said that it caught fire.
    pub(super) is_alight: bool,
    /// Whether the next step is to light the patch.
    pub(super) is_ignition_pending: bool,
}

clone_in_place!(Patch {
    id,
    fuel,
    position,
    anchor,
    afloat,
    heading,
    corner,
    cells,
    scorch,
    listed,
    front,
    coarsest,
    is_alight,
    is_ignition_pending
});

/// Keeps a point that water has carried among those that a save may hold.
pub(super) fn within_world(point: Vec3) -> Vec3 {
    point.clamp(Vec3::splat(-MAX_DISTANCE), Vec3::splat(MAX_DISTANCE))
}

pub(super) fn coarsest_of(front: &[BurningCell]) -> u8 {
    front.iter().map(|burning| burning.level).max().unwrap_or(0)
}

/// Gives the corner of a fuel's grid, and its number of cells along X and Z. The fuel must have been checked.
fn grid_of(fuel: &GroundFuel) -> Result<(Vec2, UVec2)> {
    let [corner, far] = fuel.outline.bounds();
    let cells = ((far - corner) / fuel.cell_size).map(libm::ceilf).max(Vec2::ONE);
    check_count("cells", cells.element_product() as usize, 1..=GroundFuel::MAX_CELLS)?;
    check_count("cells along a side", cells.max_element() as usize, 1..=GroundFuel::MAX_SIDE)?;
    Ok((corner, cells.as_uvec2()))
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedPatch {
    fuel: GroundFuel,
    position: Vec3,
    #[serde(default)]
    anchor: Option<Vec3>,
    #[serde(default)]
    afloat: Option<f32>,
    heading: Vec2,
    #[serde(default)]
    scorch: Vec<(u32, Scorch)>,
    /// Older files have this in place of `scorch`: a height for every cell.
    #[serde(default, skip_serializing)]
    scorched: Vec<Option<f32>>,
    front: Vec<BurningCell>,
    is_alight: bool,
    is_ignition_pending: bool,
}

impl SavedPatch {
    pub fn into_live(self, id: Id, now: f64) -> Result<Patch> {
        let Self {
            fuel,
            position,
            anchor,
            afloat,
            heading,
            scorch,
            scorched,
            front,
            is_alight,
            is_ignition_pending,
        } = self;
        check_range("heading", heading.length(), 0.9..=1.1)
            .and(check_point("position", anchor.unwrap_or(position)))?;
        check_range("afloat", afloat.unwrap_or(0.0), -MAX_SAVED_DISTANCE..=MAX_SAVED_DISTANCE)?;
        let mut patch = Patch::new(id, &fuel, Pose::at(position), None)?;
        require("scorched", scorched.is_empty() || scorched.len() == patch.cell_count())?;
        require("front", front.is_sorted_by(|a, b| a.cell < b.cell))?;
        front.iter().try_for_each(|burning| burning.check(patch.cell_count()))?;
        let age = |cell| {
            front.binary_search_by_key(&cell, |it| it.cell).map_or(LONG_AGO, |place| front[place].seconds)
        };
        let older = (0..)
            .zip(scorched)
            .filter_map(|(cell, height)| Some((cell, Scorch::new(height?, now - age(cell)))));
        for (cell, scorch) in older.chain(scorch) {
            check_range("scorched", scorch.height, -MAX_SAVED_DISTANCE..=MAX_SAVED_DISTANCE)?;
            require("scorched", (cell as usize) < patch.cell_count())?;
            patch.scorch.set(patch.place_of(cell), Some(scorch));
        }
        let (anchor, coarsest) = (anchor.unwrap_or(position), coarsest_of(&front));
        Ok(Patch { anchor, afloat, heading, coarsest, front, is_alight, is_ignition_pending, ..patch })
    }
}

impl Patch {
    pub(super) fn saved(&self) -> SavedPatch {
        let Self { position, anchor, afloat, heading, is_alight, is_ignition_pending, .. } = *self;
        let scorch = self
            .scorch_tiles()
            .flat_map(ScorchTile::iter)
            .map(|(cell, it)| (cell.y * self.cells.x + cell.x, it))
            .collect();
        let (fuel, front, anchor) = (self.fuel.clone(), self.front.clone(), Some(anchor));
        SavedPatch {
            fuel,
            position,
            anchor,
            afloat,
            heading,
            scorch,
            scorched: Vec::new(),
            front,
            is_alight,
            is_ignition_pending,
        }
    }

    pub(super) fn is_under(&self, ground_point: Vec3, underwater: UnderwaterTest) -> bool {
        !self.fuel.floats && underwater.is_some_and(|underwater| underwater(ground_point))
    }

    /// Makes a patch. If it replaces `old` and has the same grid, it takes over that one's scorch and fire.
    pub(super) fn new(id: Id, fuel: &GroundFuel, pose: Pose, old: Option<&mut Self>) -> Result<Self> {
        fuel.check().and(pose.check())?;
        let (corner, cells) = grid_of(fuel)?;
        let mut new = Self {
            id,
            fuel: fuel.clone(),
            position: pose.position,
            heading: pose.basis().x_axis.xz().normalize_or(Vec2::X),
            corner,
            cells,
            anchor: pose.position,
            afloat: None,
            scorch: ScorchMap::default(),
            listed: Loan::default(),
            front: Vec::new(),
            coarsest: 0,
            is_alight: old.as_ref().is_some_and(|old| old.is_alight),
            is_ignition_pending: old.as_ref().is_some_and(|old| old.is_ignition_pending),
        };
        if let Some(old) = old
            && (old.corner, old.cells, old.fuel.cell_size) == (corner, new.cells, fuel.cell_size)
        {
            (new.scorch, new.coarsest) = (std::mem::take(&mut old.scorch), old.coarsest);
            if fuel.floats {
                (new.position, new.afloat) =
                    (within_world(pose.position + (old.position - old.anchor)), old.afloat);
            }
            new.front = std::mem::take(&mut old.front);
        }
        Ok(new)
    }

    pub(super) fn is_set_as(&self, fuel: &GroundFuel, pose: Pose) -> bool {
        (self.anchor, self.heading) == (pose.position, pose.basis().x_axis.xz().normalize_or(Vec2::X))
            && self.fuel == *fuel
    }

    /// The patch's settings.
    pub fn fuel(&self) -> &GroundFuel {
        &self.fuel
    }

    /// How many cells the patch has along its X and Z axes.
    pub fn cells(&self) -> UVec2 {
        self.cells
    }

    /// Gives the height of the ground above the patch's position, for each cell that burns or has burnt. The list is made anew
    /// after each change, and is empty for a patch of over 2²⁰ cells. [`scorch_tiles`](Self::scorch_tiles) suits any size.
    pub fn scorched(&self) -> &[Option<f32>] {
        // Patches that have never burnt share a blank list. There is one for the usual sizes, and one for the largest.
        const SIZES: [usize; 2] = [PREALLOCATED_CELLS, DENSE_CELLS];
        static BLANK: [OnceLock<Vec<Option<f32>>>; 2] = [const { OnceLock::new() }; 2];
        let (count, which) = (self.cell_count(), usize::from(self.cell_count() > SIZES[0]));
        if count > DENSE_CELLS {
            return &[];
        } else if self.scorch.count == 0 {
            return &BLANK[which].get_or_init(|| vec![None; SIZES[which]])[..count];
        }
        self.listed.lend(|| (0..count as u32).map(|cell| self.height_of(cell)).collect());
        self.listed.get().map_or(&[], Vec::as_slice)
    }

    /// The squares of the grid in which some cell burns or has burnt.
    pub fn scorch_tiles(&self) -> impl Iterator<Item = &ScorchTile> {
        self.scorch.tiles().filter(|tile| tile.digest() != 0)
    }

    /// Where the patch is now. One that floats may have drifted from where it was put.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// A cell's column and row.
    #[inline]
    pub(super) fn place_of(&self, cell: u32) -> UVec2 {
        UVec2::new(cell % self.cells.x, cell / self.cells.x)
    }

    pub(super) fn cell_count(&self) -> usize {
        self.cells.element_product() as usize
    }

    /// The height of a cell's ground above the patch's position, if the cell has been lit.
    #[inline]
    pub(super) fn height_of(&self, cell: u32) -> Option<f32> {
        Some(self.scorch.get(self.place_of(cell))?.height)
    }

    /// The box around the ground plan of all that the patch's heat can reach.
    pub(super) fn footprint(&self) -> Bounds {
        let corners =
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|it| self.world_place(it * self.cells.as_vec2()));
        Bounds::of(&corners).grown(self.heat_reach()).padded().flattened()
    }

    fn heat_reach(&self) -> f32 {
        MAX_STRETCH * self.fuel.flame.height + self.fuel.flame.reach + self.fuel.cell_size
    }

    /// How many cells burn or have burnt.
    pub fn scorched_cells(&self) -> usize {
        self.scorch.count as usize
    }

    /// The area that burns or has burnt, in m².
    pub fn scorched_area(&self) -> f32 {
        self.scorch.count as f32 * self.fuel.cell_size * self.fuel.cell_size
    }

    /// A digest of [`scorched`](Self::scorched). It is kept up to date, so asking costs nothing.
    #[doc(hidden)]
    pub fn scorched_checksum(&self) -> Checksum {
        Checksum::of((&self.scorch, self.cells.to_array()))
    }

    /// Whether the ground over or under a point burns or has burnt.
    pub fn is_scorched(&self, point: Vec3) -> bool {
        self.cell_at(self.grid_place(point)).is_some_and(|cell| self.height_of(cell).is_some())
    }

    /// A point's X and Z, counted in cells from the grid's corner.
    pub fn grid_place(&self, point: Vec3) -> Vec2 {
        let offset = (point - self.position).xz();
        (Vec2::new(offset.dot(self.heading), offset.dot(self.heading.perp())) - self.corner)
            / self.fuel.cell_size
    }

    /// The point in the world at a [`grid_place`](Self::grid_place), at the patch's own height.
    pub fn world_place(&self, place: Vec2) -> Vec3 {
        let plan = self.heading.rotate(self.corner + place * self.fuel.cell_size);
        self.position + Vec3::new(plan.x, 0.0, plan.y)
    }

    /// The cells that are in flames.
    pub fn plumes(&self) -> impl Iterator<Item = FirePlume> {
        self.front.iter().filter_map(|burning| self.plume(burning))
    }

    pub(super) fn scorched_share(&self) -> f32 {
        self.scorch.count as f32 / self.cell_count() as f32
    }

    /// Takes the memory that the patch needs to burn.
    pub(super) fn preallocate(&mut self, most_burning: usize) {
        if self.cell_count() <= PREALLOCATED_CELLS {
            self.scorch.preallocate(self.cells);
        }
        self.front.reserve_exact(self.cell_count().min(most_burning).saturating_sub(self.front.len()));
    }

    pub(super) fn cell_at(&self, place: Vec2) -> Option<u32> {
        (place.cmpge(Vec2::ZERO) & place.cmplt(self.cells.as_vec2()))
            .all()
            .then(|| place.as_uvec2().dot(UVec2::new(1, self.cells.x)))
    }

    pub(super) fn middle(&self, cell: u32) -> Vec2 {
        self.place_of(cell).as_vec2() + 0.5
    }

    /// Gives the point on the ground under the middle of a cell that has been lit.
    pub(super) fn ground_point(&self, cell: u32) -> Vec3 {
        self.world_place(self.middle(cell)) + Vec3::Y * self.height_of(cell).unwrap_or_default()
    }

    /// Gives the point on the ground under the middle of a burning cell, or of the square that it stands for.
    #[inline]
    pub(super) fn center_of(&self, burning: &BurningCell) -> Vec3 {
        let last = burning.cell + ((1 << burning.level) - 1) * (self.cells.x + 1);
        let first = self.ground_point(burning.cell);
        let center = if burning.level == 0 { first } else { first.midpoint(self.ground_point(last)) };
        center + Vec3::Y * burning.lift.unwrap_or(0.0)
    }

    pub(super) fn has_fuel(&self, cell: u32) -> bool {
        self.fuel.covers(self.corner + self.middle(cell) * self.fuel.cell_size)
    }

    /// Whether the mask leaves any fuel over or under a box.
    pub(super) fn may_have_fuel(&self, area: Bounds) -> bool {
        let corners =
            |span: [UVec2; 2]| span.map(|cell| self.corner + (cell.as_vec2() + 0.5) * self.fuel.cell_size);
        self.span(area).is_some_and(|span| self.fuel.may_cover(corners(span)))
    }

    /// Marks a cell as lit at a game time.
    pub(super) fn scorch(&mut self, cell: u32, ground_point: Vec3, lit: f64) {
        self.scorch.set(self.place_of(cell), Some(Scorch::new(ground_point.y - self.position.y, lit)));
        self.listed.recall();
    }

    pub(super) fn scorch_of(&self, cell: UVec2) -> Option<Scorch> {
        self.scorch.get(cell)
    }

    pub(super) fn clear_scorch(&mut self, cell: UVec2) {
        self.scorch.set(cell, None);
        self.listed.recall();
    }

    /// Lets the fuel grow back in the cells that have had their time, in the tiles whose turn it is.
    pub(super) fn regrow(&mut self, clock: &Clock) {
        if self.fuel.regrow_seconds.is_infinite() || self.scorch.count == 0 {
            return;
        }
        let (least, now) = (self.fuel.regrow_seconds.max(self.fuel.burn_seconds), clock.seconds());
        let (are_kept, Self { scorch, front, cells, coarsest, .. }) =
            (self.cell_count() <= PREALLOCATED_CELLS, &mut *self);
        let has_turn = |key| clock.is_due_from(now + f64::from(random(key)), REGROWTH_TURN);
        // A cell stays as long as the front has it, even as a part of a larger flame.
        let is_in_front = |cell: UVec2| {
            (0..=*coarsest)
                .map(|level| cell >> level << level)
                .any(|first| front.binary_search_by_key(&(first.y * cells.x + first.x), |it| it.cell).is_ok())
        };
        scorch.clear(has_turn, are_kept, |cell, scorch| scorch.age(now) >= least && !is_in_front(cell));
        self.listed.recall();
    }

    /// Gives the least and the greatest column and row of the cells over or under a box.
    fn span(&self, area: Bounds) -> Option<[UVec2; 2]> {
        // The box is turned into the grid's frame, and widened so that it is again along the axes.
        let (middle, half) = (self.grid_place(area.center()), area.half().xz());
        let (axis, last) = (self.heading.abs(), self.cells.as_vec2() - 1.0);
        let half = Vec2::new(half.dot(axis), half.dot(axis.yx())) / self.fuel.cell_size;
        let (low, high) = (middle - half, middle + half);
        (high.cmpge(Vec2::ZERO) & low.cmplt(last + 1.0))
            .all()
            .then(|| [low.as_uvec2(), high.min(last).as_uvec2()])
    }

    pub(super) fn count_under(&self, area: Bounds) -> usize {
        self.span(area).map_or(0, |[low, high]| (high + 1).saturating_sub(low).element_product() as usize)
    }

    pub(super) fn cells_under(&self, area: Bounds) -> impl Iterator<Item = u32> + use<> {
        let columns = self.cells.x;
        let rows = move |[low, high]: [UVec2; 2]| {
            (low.y..=high.y).flat_map(move |y| y * columns + low.x..=y * columns + high.x)
        };
        self.span(area).into_iter().flat_map(rows)
    }

    /// The same, or if those are too many to try at once, an even choice of them.
    pub(super) fn some_cells_under(&self, area: Bounds) -> impl Iterator<Item = u32> + use<> {
        let (columns, count) = (self.cells.x, self.count_under(area));
        let step = if count > DENSE_CELLS { (count / PREALLOCATED_CELLS).isqrt() } else { 1 };
        let rows = move |[low, high]: [UVec2; 2]| {
            (low.y..=high.y)
                .step_by(step)
                .flat_map(move |y| (y * columns + low.x..=y * columns + high.x).step_by(step))
        };
        self.span(area).into_iter().flat_map(rows)
    }

    /// Gives every plume that could warm a point, and perhaps some that cannot.
    pub(super) fn plumes_near(&self, point: Vec3) -> impl Iterator<Item = FirePlume> {
        self.plumes_within(point, self.heat_reach())
    }

    /// The burning cells that may be within `reach` metres of a point.
    pub(super) fn plumes_within(&self, point: Vec3, reach: f32) -> impl Iterator<Item = FirePlume> {
        let merged = ((1 << self.coarsest) - 1) as f32 * self.fuel.cell_size;
        let span = self.span(Bounds::around(point, Vec3::splat(reach + merged)));
        // The front is in cell order, so the burning cells of each row are found with one binary search.
        let row = move |[first, last]: [u32; 2]| {
            let start = self.front.partition_point(|burning| burning.cell < first);
            self.front[start..].iter().take_while(move |burning| burning.cell <= last)
        };
        span.into_iter()
            .flat_map(move |[low, high]| {
                (low.y..=high.y).map(move |y| [low.x, high.x].map(|x| y * self.cells.x + x))
            })
            .flat_map(row)
            .filter_map(|burning| self.plume(burning))
    }

    /// Casts a ray down through a cell's middle between two world heights, and gives the ground that it
    /// meets. With no solid there or below, the ground is the patch's own level.
    pub(super) fn find_ground(
        &self,
        cell: u32,
        [bottom, top]: [f32; 2],
        solids: &Solids,
        ignore: Option<Id>,
    ) -> Option<Vec3> {
        let (level, filter) =
            (self.world_place(self.middle(cell)), SolidFilter::new(Stops::HEAT).with_ignore([ignore, None]));
        // A moving body is the ground only where the patch lies on it, as oil does on a deck. A crate in the grass is not.
        let [high, low] = [top.min(level.y + DECK_TOLERANCE), bottom.max(level.y - DECK_TOLERANCE)];
        let deck = || {
            let hit =
                solids.nearest(level.with_y(high), level.with_y(low), &filter.passing(Passes::Actors))?;
            (hit.distance > 0.0 && solids.get(hit.solid).ok()?.body.is_some())
                .then(|| level.with_y(high - hit.distance))
        };
        if let Some(deck) = (low < high).then(deck).flatten() {
            return Some(deck);
        }
        let filter = filter.passing(Passes::Bodies);
        match solids.nearest(level.with_y(top), level.with_y(bottom), &filter) {
            Some(hit) if hit.distance > 0.0 => Some(level.with_y(top - hit.distance)),
            Some(_) => None,
            None => {
                let is_bare =
                    || !solids.blocks(level.with_y(bottom), level - Vec3::Y * FARTHEST_GROUND, &filter);
                ((bottom..=top).contains(&level.y) && (self.fuel.floats || is_bare())).then_some(level)
            }
        }
    }

    /// Finds the unburnt cell that is nearest to the patch's position, and the ground there at any height.
    pub(super) fn nearest_fuel(&self, solids: &Solids) -> Option<(u32, Vec3)> {
        let (own, height) = (self.grid_place(self.position), self.position.y);
        let distance = |cell: &u32| self.middle(*cell).distance_squared(own);
        // Ever larger squares are searched, so that a large patch costs no more than a small one.
        let within = |reach: f32| {
            let cells = self
                .some_cells_under(Bounds::around(self.position, Vec3::splat(reach * self.fuel.cell_size)));
            let near = cells.filter(|cell| distance(cell) <= reach * reach && self.can_light(*cell, 0.0));
            near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let cell = self.cell_at(own).filter(|&cell| self.can_light(cell, 0.0));
        let cell = cell.or_else(|| [8.0, 64.0, 500.0, 1.0e9].into_iter().find_map(within))?;
        let find =
            |[below, above]: [f32; 2]| self.find_ground(cell, [height - below, height + above], solids, None);
        let is_solid = |ground_point: &Vec3| self.fuel.floats || ground_point.y != height;
        // Solid ground is looked for near the patch's height first, then far below it, and then far above it
        // too.
        let near =
            find([0.5, 0.5]).filter(is_solid).or_else(|| find([FARTHEST_GROUND, 0.5]).filter(is_solid));
        Some((cell, near.or_else(|| find([FARTHEST_GROUND; 2]))?))
    }

    pub(super) fn plume(&self, burning: &BurningCell) -> Option<FirePlume> {
        let (intensity, &GroundFuel { flame, cell_size, .. }) = (burning.intensity(&self.fuel)?, &self.fuel);
        let cell_size = cell_size * (1 << burning.level) as f32;
        let [x, z] = [self.heading, self.heading.perp()].map(|axis| Vec3::new(axis.x, 0.0, axis.y));
        let obb = OrientedBox {
            center: self.center_of(burning) + Vec3::Y * CLEARANCE,
            basis: Mat3::from_cols(x, Vec3::Y, z),
            half: Vec3::new(0.5 * cell_size, CLEARANCE, 0.5 * cell_size),
        };
        Some(FirePlume {
            id: self.id,
            cell: Some(burning.cell),
            part: None,
            most_power: 0.0,
            flame: Flame { smoke: flame.smoke * cell_size * cell_size, ..flame },
            intensity,
            seconds: burning.seconds,
            rise: burning.lean * (flame.height * (0.4 + 0.6 * intensity)),
            obb,
            has_parts: false,
            travelled: burning.travelled,
        })
    }
}

impl Hashable for Patch {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((&self.fuel, [self.is_alight, self.is_ignition_pending]), (self.position, self.heading)));
        sum.add(((&self.scorch, self.front.as_slice()), (self.anchor, self.afloat)));
    }
}
