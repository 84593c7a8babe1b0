//! Keeps a [`Column`] for each cell of a team's grid. A tile of cells is sampled only once a viewer needs it.

use glam::IVec2;

use super::GridSettings;
use super::column::{CELL_RADIUS, Column, NO_HEIGHT};
use crate::base::{CopyOnWrite, new_version};
use crate::geometry::{Bounds, Solids};

/// A tile has this many cells along each side.
const TILE: i32 = 8;
/// Ground that is not terrain is smooth where it is within this many cells of the mean of its four neighbours, and rises less than
/// the second to each.
const SMOOTH_BEND: f32 = 0.2;
const SMOOTH_RISE: f32 = 1.2;

#[derive(Debug)]
pub(super) struct Heightfield {
    /// Only the columns of tiles that have been sampled mean anything.
    pub columns: Vec<Column>,
    cells: IVec2,
    /// Each sampled tile's version. Two tiles with the same version are equal.
    versions: Vec<Option<u64>>,
}

impl Clone for Heightfield {
    fn clone(&self) -> Self {
        Self { columns: self.columns.clone(), cells: self.cells, versions: self.versions.clone() }
    }

    /// Copies only the tiles that differ.
    fn clone_from(&mut self, source: &Self) {
        if self.cells != source.cells {
            return *self = source.clone();
        }
        let across = (self.cells.x + TILE - 1) / TILE;
        for ((own, other), tile) in self.versions.iter_mut().zip(&source.versions).zip(0..) {
            if std::mem::replace(own, *other) != *other && other.is_some() {
                for cell in cells_in(source.cells_of(IVec2::new(tile % across, tile / across))) {
                    self.columns[source.index_of(cell)] = source.columns[source.index_of(cell)];
                }
            }
        }
    }
}

/// The first and last cell that a solid inside `bounds` can stand in, unless that is outside the grid.
pub(super) fn cells_touched(settings: &GridSettings, bounds: Bounds) -> Option<[IVec2; 2]> {
    let bounds = bounds.grown(2.0 * CELL_RADIUS * settings.cell_size);
    clipped([settings.cell_at(bounds.low), settings.cell_at(bounds.high)], settings.cells.as_ivec2())
}

pub(super) fn clipped([low, high]: [IVec2; 2], cells: IVec2) -> Option<[IVec2; 2]> {
    Some([low.max(IVec2::ZERO), high.min(cells - 1)]).filter(|[low, high]| low.cmple(*high).all())
}

pub(super) fn cells_in([low, high]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |z| (low.x..=high.x).map(move |x| IVec2::new(x, z)))
}

impl Heightfield {
    pub fn new(settings: &GridSettings) -> CopyOnWrite<Self> {
        let cells = settings.cells.as_ivec2();
        let [columns, tiles] = [cells, (cells + TILE - 1) / TILE].map(|it| it.element_product() as usize);
        CopyOnWrite::new(Self {
            columns: vec![Column::default(); columns],
            cells,
            versions: vec![None; tiles],
        })
    }

    fn index_of(&self, cell: IVec2) -> usize {
        (cell.y * self.cells.x + cell.x) as usize
    }

    #[inline]
    fn index_of_tile(&self, tile: IVec2) -> usize {
        (tile.y * ((self.cells.x + TILE - 1) / TILE) + tile.x) as usize
    }

    fn cells_of(&self, tile: IVec2) -> [IVec2; 2] {
        [tile * TILE, (tile * TILE + TILE - 1).min(self.cells - 1)]
    }

    /// Gives the height under which a line through any part of a cell is blocked.
    #[inline]
    pub fn blocking_height(&self, settings: &GridSettings, cell: IVec2, column: &Column) -> f32 {
        if column.is_plain { column.ground } else { self.filled_height(settings, cell, column.filled) }
    }

    fn filled_height(&self, settings: &GridSettings, cell: IVec2, own: f32) -> f32 {
        let filled =
            |step: IVec2| settings.index_of(cell + step).map_or(-NO_HEIGHT, |it| self.columns[it].filled);
        let [a, b, c, d] = [filled(IVec2::X), filled(IVec2::NEG_X), filled(IVec2::Y), filled(IVec2::NEG_Y)];
        let (least, size) = (a.min(b).min(c.min(d)), settings.cell_size);
        let is_smooth =
            (own - 0.25 * (a + b + c + d)).abs() < SMOOTH_BEND * size && own - least < SMOOTH_RISE * size;
        if is_smooth { own } else { own.min(least) }
    }

    /// Forgets all heights, and keeps the memory.
    pub fn forget(this: &mut CopyOnWrite<Self>) {
        this.make_mut().versions.fill(None);
    }

    /// Samples whatever is missing of the square that reaches `reach` cells from `center`.
    #[inline]
    pub fn require(
        this: &mut CopyOnWrite<Self>,
        settings: &GridSettings,
        solids: &Solids,
        center: IVec2,
        reach: i32,
    ) {
        let area = clipped(
            [center.saturating_sub(IVec2::splat(reach)), center.saturating_add(IVec2::splat(reach))],
            this.cells,
        );
        for tile in area.into_iter().flat_map(|area| cells_in(area.map(|cell| cell / TILE))) {
            if this.versions[this.index_of_tile(tile)].is_none() {
                Self::sample(this, settings, solids, tile, this.cells_of(tile));
            }
        }
    }

    /// Samples an area again where it has been sampled.
    pub fn resample(
        this: &mut CopyOnWrite<Self>,
        settings: &GridSettings,
        solids: &Solids,
        area: [IVec2; 2],
    ) {
        for tile in cells_in(area.map(|cell| cell / TILE)) {
            let [low, high] = this.cells_of(tile);
            if this.versions[this.index_of_tile(tile)].is_some() {
                Self::sample(this, settings, solids, tile, [low.max(area[0]), high.min(area[1])]);
            }
        }
    }

    /// Samples some cells of a tile, which must be all of them the first time.
    fn sample(
        this: &mut CopyOnWrite<Self>,
        settings: &GridSettings,
        solids: &Solids,
        tile: IVec2,
        cells: [IVec2; 2],
    ) {
        let tile = this.index_of_tile(tile);
        let mut is_changed = this.versions[tile].is_none();
        for cell in cells_in(cells) {
            let (index, column) = (this.index_of(cell), Column::sample(settings, solids, cell));
            if this.columns[index] != column {
                (this.make_mut().columns[index], is_changed) = (column, true);
            }
        }
        if is_changed {
            this.make_mut().versions[tile] = Some(new_version());
        }
    }
}
