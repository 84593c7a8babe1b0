//! A patch of ground fuel: its grid, and what has become of each cell.
//!
//! The grid is flat. The height of the ground in a cell is found with a ray only when fire comes near it, so
//! an unlit patch casts none.

use std::sync::OnceLock;

use glam::{Mat3, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::burning_cell::BurningCell;
use super::plume::{MAX_STRETCH, OrientedBox};
use super::surroundings::UnderwaterTest;
use super::{FirePlume, Flame, GroundFuel};
use crate::base::clone_in_place;
use crate::base::{
    CopyOnWrite, Id, MAX_SAVED_DISTANCE, Result, check_count, check_point, check_range, require,
};
use crate::geometry::{Bounds, Passes, SolidFilter, Solids, Stops};
use crate::math::{Checksum, Hashable, Pose};

/// Rays between cells are cast this many metres over the ground.
pub(super) const CLEARANCE: f32 = 0.12;
/// Ground is looked for this many metres over and under a patch.
const FARTHEST_GROUND: f32 = 200.0;
/// A patch lies on a moving body whose top is within this many metres of the patch's level.
const DECK_TOLERANCE: f32 = 0.1;

/// A [`GroundFuel`] in the world. Its cells are numbered along its X axis, one row after another along its Z
/// axis.
#[doc(alias = "scorch")]
#[derive(Debug)]
pub struct Patch {
    pub(super) id: Id,
    pub(super) fuel: GroundFuel,
    pub(super) position: Vec3,
    /// The patch's X axis, as world X and Z.
    heading: Vec2,
    corner: Vec2,
    cells: UVec2,
    /// The height of the ground above the patch's position, for each cell that has been lit. It may be empty until one is.
    scorched: CopyOnWrite<Vec<Option<f32>>>,
    scorched_count: u32,
    scorched_digest: u64,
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
    heading,
    corner,
    cells,
    scorched,
    scorched_count,
    scorched_digest,
    front,
    coarsest,
    is_alight,
    is_ignition_pending
});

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
    heading: Vec2,
    scorched: Vec<Option<f32>>,
    front: Vec<BurningCell>,
    is_alight: bool,
    is_ignition_pending: bool,
}

impl SavedPatch {
    pub fn into_live(self, id: Id) -> Result<Patch> {
        let Self { fuel, position, heading, scorched, front, is_alight, is_ignition_pending } = self;
        fuel.check().and(check_point("position", position)).and(check_range(
            "heading",
            heading.length(),
            0.9..=1.1,
        ))?;
        let (corner, cells) = grid_of(&fuel)?;
        require("scorched", scorched.is_empty() || scorched.len() == cells.element_product() as usize)?;
        require("front", front.is_sorted_by(|a, b| a.cell < b.cell))?;
        front.iter().try_for_each(|burning| burning.check(scorched.len()))?;
        let (mut scorched_count, mut scorched_digest) = (0, 0_u64);
        for (cell, height) in (0_u32..).zip(&scorched).filter_map(|(cell, height)| Some((cell, (*height)?))) {
            check_range("scorched", height, -MAX_SAVED_DISTANCE..=MAX_SAVED_DISTANCE)?;
            scorched_count += 1;
            scorched_digest = scorched_digest.wrapping_add(Checksum::of((cell, height)).to_bits());
        }
        let scorched = CopyOnWrite::new(scorched);
        Ok(Patch {
            id,
            fuel,
            position,
            heading,
            corner,
            cells,
            scorched,
            scorched_count,
            scorched_digest,
            coarsest: coarsest_of(&front),
            front,
            is_alight,
            is_ignition_pending,
        })
    }
}

impl Patch {
    pub(super) fn saved(&self) -> SavedPatch {
        let Self { fuel, position, heading, scorched, front, is_alight, is_ignition_pending, .. } =
            self.clone();
        SavedPatch {
            fuel,
            position,
            heading,
            scorched: if self.scorched_count > 0 { scorched.to_vec() } else { Vec::new() },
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
            scorched: CopyOnWrite::default(),
            scorched_count: 0,
            scorched_digest: 0,
            front: Vec::new(),
            coarsest: 0,
            is_alight: old.as_ref().is_some_and(|old| old.is_alight),
            is_ignition_pending: old.as_ref().is_some_and(|old| old.is_ignition_pending),
        };
        if let Some(old) = old
            && (old.corner, old.cells, old.fuel.cell_size) == (corner, new.cells, fuel.cell_size)
        {
            (new.scorched_count, new.scorched_digest) = (old.scorched_count, old.scorched_digest);
            (new.scorched, new.coarsest) = (old.scorched.clone(), old.coarsest);
            new.front = std::mem::take(&mut old.front);
        }
        Ok(new)
    }

    pub(super) fn is_set_as(&self, fuel: &GroundFuel, pose: Pose) -> bool {
        (self.position, self.heading) == (pose.position, pose.basis().x_axis.xz().normalize_or(Vec2::X))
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

    /// Gives the height of the ground above the patch's position, for each cell that burns or has burnt.
    pub fn scorched(&self) -> &[Option<f32>] {
        // Patches that have never burnt share a blank grid. There is one for the usual sizes, and one for the largest.
        const SIZES: [usize; 2] = [1 << 16, GroundFuel::MAX_CELLS];
        static BLANK: [OnceLock<Vec<Option<f32>>>; 2] = [const { OnceLock::new() }; 2];
        let which = usize::from(self.cell_count() > SIZES[0]);
        let unlit = || &BLANK[which].get_or_init(|| vec![None; SIZES[which]])[..self.cell_count()];
        if self.scorched.is_empty() { unlit() } else { &self.scorched }
    }

    pub(super) fn cell_count(&self) -> usize {
        self.cells.element_product() as usize
    }

    /// The height of a cell's ground above the patch's position, if the cell has been lit.
    #[inline]
    pub(super) fn height_of(&self, cell: u32) -> Option<f32> {
        *self.scorched.get(cell as usize)?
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
        self.scorched_count as usize
    }

    /// The area that burns or has burnt, in m².
    pub fn scorched_area(&self) -> f32 {
        self.scorched_count as f32 * self.fuel.cell_size * self.fuel.cell_size
    }

    /// A digest of [`scorched`](Self::scorched). It is kept up to date, so asking costs nothing.
    #[doc(hidden)]
    pub fn scorched_checksum(&self) -> Checksum {
        Checksum::of((self.scorched_digest, self.cells.to_array()))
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
        self.scorched_count as f32 / self.cell_count() as f32
    }

    /// Takes the memory that the patch needs to burn.
    pub(super) fn preallocate(&mut self, most_burning: usize) {
        if self.scorched.is_empty() {
            self.scorched = CopyOnWrite::new(vec![None; self.cell_count()]);
        }
        self.front.reserve_exact(self.cell_count().min(most_burning).saturating_sub(self.front.len()));
    }

    pub(super) fn cell_at(&self, place: Vec2) -> Option<u32> {
        (place.cmpge(Vec2::ZERO) & place.cmplt(self.cells.as_vec2()))
            .all()
            .then(|| place.as_uvec2().dot(UVec2::new(1, self.cells.x)))
    }

    pub(super) fn middle(&self, cell: u32) -> Vec2 {
        UVec2::new(cell % self.cells.x, cell / self.cells.x).as_vec2() + 0.5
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
        if burning.level == 0 { first } else { first.midpoint(self.ground_point(last)) }
    }

    pub(super) fn has_fuel(&self, cell: u32) -> bool {
        self.fuel.covers(self.corner + self.middle(cell) * self.fuel.cell_size)
    }

    pub(super) fn scorch(&mut self, cell: u32, ground_point: Vec3) {
        let height = ground_point.y - self.position.y;
        self.scorched.make_mut()[cell as usize] = Some(height);
        self.scorched_count += 1;
        self.scorched_digest = self.scorched_digest.wrapping_add(Checksum::of((cell, height)).to_bits());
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
        let cells = (0..self.cell_count() as u32).filter(|&cell| self.can_light(cell, 0.0));
        let cell = self.cell_at(own).filter(|&cell| self.can_light(cell, 0.0));
        let cell = cell.or_else(|| cells.min_by(|a, b| distance(a).total_cmp(&distance(b))))?;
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
        sum.add((self.scorched_digest, self.front.as_slice()));
    }
}
