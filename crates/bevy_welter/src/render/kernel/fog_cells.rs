//! A copy of the grid that a camera's fog of war reads, in the form that its shader takes.

use bevy::prelude::*;
use welter::{GridSettings, TeamGrid};

#[derive(Clone, Debug)]
pub struct FogCells {
    pub settings: GridSettings,
    /// See [`TeamGrid::write_floors`].
    pub texels: Vec<u32>,
    /// How many times they have been written.
    pub version: u64,
}

impl FogCells {
    /// Makes `this` a copy of a grid, and keeps its memory.
    pub fn copy(this: &mut Option<Self>, grid: &TeamGrid) {
        let cells =
            this.get_or_insert_with(|| Self { settings: *grid.settings(), texels: Vec::new(), version: 0 });
        (cells.settings, cells.version) = (*grid.settings(), cells.version + 1);
        grid.write_floors(&mut cells.texels);
    }

    /// Whether the floor under a point is explored, and whether it is visible.
    pub fn at(&self, point: Vec3) -> [bool; 2] {
        let GridSettings { corner, height, cell_size, cells, .. } = self.settings;
        let cell = ((point - corner).xz() / cell_size).floor();
        if !(cell.cmpge(Vec2::ZERO).all() && cell.cmplt(cells.as_vec2()).all()) {
            return [false; 2];
        }
        let [bits, upper @ ..] =
            self.texels[cell.y as usize * cells.x as usize + cell.x as usize].to_le_bytes();
        let level = ((point.y + TeamGrid::FLOOR_TOLERANCE - corner.y) / height * 254.0).min(254.0);
        let floor = upper.iter().filter(|&&floor| f32::from(floor) <= level).count();
        [0, 1].map(|bit| bits >> (2 * floor + bit) & 1 == 1)
    }
}
