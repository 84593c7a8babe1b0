//! Where a team's grid lies, and how its cells map to the world.

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::base::{MAX_DISTANCE, Result, check_count, check_point, check_range};

/// Where a team's grid lies, and how fine it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::sight::grid")]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct GridSettings {
    /// The corner with the least X and Z, in metres. Its Y is the ground's height where there is no solid.
    pub corner: Vec3,
    /// How far above the corner upper floors count, in metres. Keep it under roofs that nobody walks on, which saves time.
    pub height: f32,
    /// The side of a cell, in metres.
    pub cell_size: f32,
    /// The number of cells along X and Z, up to [`GridSettings::MAX_CELLS`] each.
    pub cells: UVec2,
}

impl GridSettings {
    /// The most cells along a side.
    pub const MAX_CELLS: usize = 4096;

    /// The most cells of all teams' grids together.
    pub const MAX_TOTAL_CELLS: usize = 2 * Self::MAX_CELLS * Self::MAX_CELLS;

    /// A grid over the box from `corner` to `corner + size`.
    pub fn new(corner: Vec3, size: Vec3, cell_size: f32) -> Self {
        Self { corner, height: size.y, cell_size, cells: (size.xz() / cell_size).map(libm::ceilf).as_uvec2() }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_point("corner", self.corner)?;
        check_range("height", self.height, 1.0e-3..=MAX_DISTANCE)?;
        check_range("cell_size", self.cell_size, 1.0e-2..=100.0)?;
        self.cells
            .to_array()
            .into_iter()
            .try_for_each(|side| check_count("cells", side as usize, 1..=Self::MAX_CELLS))
    }

    pub(in crate::sight) fn check_together<'a>(mut all: impl Iterator<Item = &'a Self>) -> Result<()> {
        let total =
            all.try_fold(0, |sum, grid| grid.check().map(|()| sum + grid.cells.element_product() as usize))?;
        check_count("cells", total, 0..=Self::MAX_TOTAL_CELLS)
    }

    pub(super) fn cell_at(&self, point: Vec3) -> IVec2 {
        ((point - self.corner).xz() / self.cell_size).map(libm::floorf).as_ivec2()
    }

    pub(super) fn center_of(&self, cell: IVec2) -> Vec2 {
        self.corner.xz() + (cell.as_vec2() + 0.5) * self.cell_size
    }

    #[inline]
    pub(super) fn index_of(&self, cell: IVec2) -> Option<usize> {
        let cell = cell.as_uvec2();
        cell.cmplt(self.cells).all().then(|| (cell.y * self.cells.x + cell.x) as usize)
    }
}
