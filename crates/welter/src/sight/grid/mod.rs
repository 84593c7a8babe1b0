//! What a team sees and has seen of the ground, cell by cell.
//!
//! A cell has a floor wherever one can stand over its centre. Each viewer has a viewshed, which is the set of floors that it
//! sees, and each floor counts the viewsheds that hold it. In a crowd, `tiles` take the place of viewsheds.

mod cells;
mod column;
mod heightfield;
mod scene;
mod settings;
mod smoke;
mod survey;
mod sweep;
mod terrains;
mod tiles;
mod viewpoint;
mod viewshed;

use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub use self::cells::Exploration;
pub use self::settings::GridSettings;

pub(super) use self::scene::GridScene;
pub(super) use self::terrains::Terrains;
pub(super) use self::tiles::Crowd;

use self::cells::{Cells, SavedRun};
use self::heightfield::Heightfield;
use self::sweep::{Sweep, SweepMemory};
use self::tiles::{Tile, Tiles};
use self::viewpoint::Viewpoint;
use self::viewshed::Viewshed;
use super::silhouette::Obstacles;
use super::{Medium, Sight};
use crate::base::clone_in_place;
use crate::base::{Id, OriginShift, Result, Scratch, require};
use crate::geometry::{Bounds, Passes, Solids};
use crate::math::{Checksum, Hashable, Pose};

/// A team's map of what it and its allies see and have seen. It is game state.
///
/// A cell has up to four floors, such as the ground and a bridge over it. One is visible if someone who stood on it at the
/// cell's centre would be. A viewer's part is worked out again when it changes cell or the scenery near it changes, and at
/// least four times a second while it, a body or smoke moves near it. A crowd's part is worked out four times a second.
#[doc(alias("fog of war", "shroud", "minimap"))]
#[derive(Debug)]
pub struct TeamGrid {
    settings: GridSettings,
    cells: Cells,
    /// Each viewer's viewshed, in id order.
    viewsheds: Vec<(Id, Viewshed)>,
    tiles: Tiles,
    /// What the viewer that is being swept saw before.
    previous: Scratch<Viewshed>,
    memory: Scratch<SweepMemory>,
    sweeps: u64,
}

clone_in_place!(TeamGrid { settings, cells, tiles, previous, memory, sweeps; pairs viewsheds });

impl TeamGrid {
    /// A viewer sees at most this many cells far.
    pub const MAX_RADIUS: i32 = viewpoint::MAX_RADIUS;

    /// A point belongs to a floor from this many metres under it.
    pub const FLOOR_TOLERANCE: f32 = cells::FLOOR_TOLERANCE;

    pub(super) fn new(settings: &GridSettings) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            settings: *settings,
            cells: Cells::new(settings.cells.element_product() as usize),
            memory: Scratch::default(),
            viewsheds: Vec::new(),
            tiles: Tiles::default(),
            previous: Scratch::default(),
            sweeps: 0,
        })
    }

    /// Where the grid lies, and how fine it is.
    pub fn settings(&self) -> &GridSettings {
        &self.settings
    }

    /// What is known of the floor under a point, or of the lowest one over it. Outside the grid nothing is.
    pub fn at(&self, point: Vec3) -> Exploration {
        let index = self.settings.index_of(self.settings.cell_at(point)).filter(|_| point.is_finite());
        index.map_or(Exploration::Unexplored, |index| self.cells.at(index, point.y))
    }

    /// Every cell, along X and then along Z, as for a minimap. Each has the most that is known of any of its floors.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Exploration> {
        (0..self.cells.len()).map(|index| self.cells.best(index))
    }

    /// Writes a number for each cell, in the order of [`cells`](Self::cells), as for a texture. Its low byte has two bits for each
    /// floor from the lowest up: the first is set if that is explored, and the second if it is visible. Each higher byte has the height of
    /// an upper floor over the corner, in 254ths of the grid's height, or 255 if there is none.
    pub fn write_floors(&self, texels: &mut Vec<u32>) {
        self.cells.write_floors([self.settings.corner.y, self.settings.height], texels);
    }

    /// How many times a viewer has been swept, which measures the grid's cost.
    #[cfg(feature = "test-support")]
    #[doc(hidden)]
    pub fn sweeps(&self) -> u64 {
        self.sweeps
    }

    /// Updates the grid from the team's viewers, which must come in id order.
    pub(super) fn step(
        &mut self,
        &GridScene { solids, changes, filter, medium, clock }: &GridScene<impl Medium>,
        terrains: &mut Terrains,
        viewers: impl Iterator<Item = (Id, Sight, Pose)>,
    ) {
        self.follow_solids(solids, changes);
        let Self { settings, cells, viewsheds, previous, memory, sweeps, .. } = self;
        let mut row = 0;
        for (id, sight, pose) in viewers {
            while viewsheds.get(row).is_some_and(|&(other, _)| other < id) {
                viewsheds.remove(row).1.remove_from(settings, cells);
            }
            if viewsheds.get(row).is_none_or(|&(other, _)| other != id) {
                viewsheds.insert(row, (id, Viewshed::default()));
            }
            let viewshed = &mut viewsheds[row].1;
            match Viewpoint::new(settings, (id, &sight, pose), medium, clock) {
                None => viewshed.remove_from(settings, cells),
                Some(from) if viewshed.is_due(&from, settings, clock.seconds()) => {
                    let heightfield = terrains.of(settings);
                    Heightfield::require(heightfield, settings, solids, from.cell, from.reach() + 1);
                    let obstacles = Obstacles::new(
                        solids,
                        filter.with_ignore([Some(id), None]).passing(Passes::CarriersAndActors),
                    );
                    let sweep = &mut Sweep { settings, heightfield, obstacles, medium, memory };
                    viewshed.sweep((from, clock.seconds()), sweep, cells, previous);
                    *sweeps += 1;
                }
                Some(_) => {}
            }
            row += 1;
        }
        viewsheds.drain(row..).for_each(|(_, mut viewshed)| viewshed.remove_from(settings, cells));
    }

    /// Updates the grid from the team's crowds, whose viewers can see the rectangles in `views`, and from its scans.
    pub(super) fn step_tiles(
        &mut self,
        scene: &GridScene<impl Medium>,
        terrains: &mut Terrains,
        crowd: (&Crowd, impl Iterator<Item = [Vec2; 2]>),
    ) {
        self.tiles.step((&self.settings, &mut self.cells), (scene, terrains), crowd);
    }

    /// Tells the viewsheds of the solids that changed in this tick.
    fn follow_solids(&mut self, solids: &Solids, changes: &[Bounds]) {
        for &change in changes {
            if let Some(area) = heightfield::cells_touched(&self.settings, change) {
                let is_by_body = solids.has_body_in(change);
                self.viewsheds.iter_mut().for_each(|(_, viewshed)| viewshed.disturb(area, is_by_body));
            }
        }
    }

    pub(super) fn saved(&self) -> SavedGrid {
        SavedGrid {
            settings: self.settings,
            explored: self.cells.explored.to_vec(),
            upper: self.cells.saved_runs(),
            viewsheds: self.viewsheds.clone(),
            tiles: self.tiles.all.clone(),
        }
    }

    pub(super) fn shift_origin(&mut self, shift: OriginShift) {
        self.settings.corner -= shift;
        self.cells.shift_heights(shift.0.y);
        self.viewsheds.iter_mut().for_each(|(_, viewshed)| viewshed.shift_origin(shift));
    }

    /// Has the next step sweep every viewer.
    pub(super) fn invalidate(&mut self) {
        self.viewsheds.iter_mut().for_each(|(_, viewshed)| viewshed.disturb([IVec2::MIN, IVec2::MAX], false));
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedGrid {
    pub settings: GridSettings,
    explored: Vec<u64>,
    #[serde(default)]
    upper: Vec<SavedRun>,
    viewsheds: Vec<(Id, Viewshed)>,
    #[serde(default)]
    tiles: Vec<Tile>,
}

impl SavedGrid {
    pub fn into_live(self) -> Result<TeamGrid> {
        let Self { settings, explored, upper, viewsheds, tiles } = self;
        settings.check()?;
        require("explored", explored.len() == (settings.cells.element_product() as usize).div_ceil(64))?;
        require("viewers", viewsheds.is_sorted_by(|a, b| a.0 < b.0))?;
        let mut grid = TeamGrid::new(&settings)?;
        upper.into_iter().try_for_each(|run| grid.cells.load_run(run))?;
        viewsheds.iter().try_for_each(|(_, viewshed)| viewshed.add_saved_to(&settings, &mut grid.cells))?;
        grid.tiles = Tiles::from_saved(tiles, &settings, &mut grid.cells)?;
        (grid.cells.explored, grid.viewsheds) = (explored.into(), viewsheds);
        Ok(grid)
    }
}

impl Hashable for TeamGrid {
    fn add_to(&self, sum: &mut Checksum) {
        let GridSettings { corner, height, cell_size, cells } = self.settings;
        sum.add(((corner, [height, cell_size]), (cells.to_array(), self.cells.digest())));
        sum.add((self.viewsheds.as_slice(), &self.tiles));
    }
}
