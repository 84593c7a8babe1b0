//! Samples the solids into two heights for each cell of a team's grid.

use glam::IVec2;

use super::GridSettings;
use crate::base::CopyOnWrite;
use crate::base::clone_in_place;
use crate::geometry::{Bounds, Solids, Stops};

/// A solid stands in a cell if it comes within this many cells of its centre. It is half a diagonal,
/// so that even a thin, slanting wall leaves no gap for a ray to step through.
const CELL_RADIUS: f32 = 0.71;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Column {
    /// The world Y that one stands on at the cell's centre.
    pub ground: f32,
    /// The world Y of the highest solid anywhere in the cell.
    pub top: f32,
}

#[derive(Debug)]
pub(super) struct Heightfield {
    pub columns: Vec<Column>,
}

clone_in_place!(Heightfield { columns });

/// The first and last cell that a solid inside `bounds` can stand in.
pub(super) fn cells_touched(settings: &GridSettings, bounds: Bounds) -> [IVec2; 2] {
    let bounds = bounds.grown(2.0 * CELL_RADIUS * settings.cell_size);
    [
        settings.cell_at(bounds.low).max(IVec2::ZERO),
        settings.cell_at(bounds.high).min(settings.cells.as_ivec2() - 1),
    ]
}

impl Heightfield {
    pub fn new(settings: &GridSettings, solids: &Solids) -> CopyOnWrite<Self> {
        let mut heightfield = CopyOnWrite::new(Self {
            columns: vec![Column::default(); settings.cells.element_product() as usize],
        });
        Self::resample(&mut heightfield, settings, solids, [IVec2::ZERO, settings.cells.as_ivec2() - 1]);
        heightfield
    }

    /// Samples the cells from `low` to `high` again, and says whether any height changed.
    pub fn resample(
        this: &mut CopyOnWrite<Self>,
        settings: &GridSettings,
        solids: &Solids,
        [low, high]: [IVec2; 2],
    ) -> bool {
        let heights = [settings.corner.y, settings.corner.y + settings.height];
        let mut changed = false;
        for cell in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| IVec2::new(x, z))) {
            let top_height =
                |radius| solids.top_height(settings.center_of(cell), heights, radius, Stops::SIGHT);
            let column =
                Column { ground: top_height(0.0), top: top_height(CELL_RADIUS * settings.cell_size) };
            if let Some(index) = settings.index_of(cell).filter(|&index| this.columns[index] != column) {
                this.make_mut().columns[index] = column;
                changed = true;
            }
        }
        changed
    }
}
