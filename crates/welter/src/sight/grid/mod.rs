//! What a team sees and has seen of the ground, cell by cell.

mod heightfield;
mod viewshed;

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use self::heightfield::Heightfield;
use self::viewshed::{Viewpoint, Viewshed};
use super::{Medium, Sight};
use crate::base::clone_in_place;
use crate::base::{
    Clock, CopyOnWrite, Id, MAX_DISTANCE, OriginShift, Result, check_count, check_point, check_range, require,
};
use crate::geometry::Solids;
use crate::math::{Checksum, Hashable, Pose};

/// Where a team's grid lies, and how fine it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct GridSettings {
    /// The corner with the least X and Z, in metres. Its Y is the ground's height where there is no solid.
    pub corner: Vec3,
    /// How far above the corner solids count, in metres. Indoors, keep it under lintels and ceilings.
    pub height: f32,
    /// The side of a cell, in metres. A gap narrower than two and a half cells may count as closed.
    pub cell_size: f32,
    /// Cells along X and Z, up to [`GridSettings::MAX_CELLS`] each.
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

    fn check(&self) -> Result<()> {
        check_point("corner", self.corner)?;
        check_range("height", self.height, 1.0e-3..=MAX_DISTANCE)?;
        check_range("cell_size", self.cell_size, 1.0e-2..=100.0)?;
        self.cells
            .to_array()
            .into_iter()
            .try_for_each(|side| check_count("cells", side as usize, 1..=Self::MAX_CELLS))
    }

    pub(super) fn check_together<'a>(mut all: impl Iterator<Item = &'a Self>) -> Result<()> {
        let total =
            all.try_fold(0, |sum, grid| grid.check().map(|()| sum + grid.cells.element_product() as usize))?;
        check_count("cells", total, 0..=Self::MAX_TOTAL_CELLS)
    }

    fn cell_at(&self, point: Vec3) -> IVec2 {
        ((point - self.corner).xz() / self.cell_size).map(libm::floorf).as_ivec2()
    }

    fn center_of(&self, cell: IVec2) -> Vec2 {
        self.corner.xz() + (cell.as_vec2() + 0.5) * self.cell_size
    }

    #[inline]
    fn index_of(&self, cell: IVec2) -> Option<usize> {
        let cell = cell.as_uvec2();
        cell.cmplt(self.cells).all().then(|| (cell.y * self.cells.x + cell.x) as usize)
    }
}

/// What a team knows of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exploration {
    /// It has never been in view.
    Unexplored,
    /// It has been in view, and is not now.
    Explored,
    /// It is in view.
    Visible,
}

/// A team's map of what it and its allies see and have seen. It is game state.
///
/// Solids are sampled into a height for each cell, so the grid knows walls and hills, and not bridges.
/// A cell is visible if someone of eye height standing in it would be. A viewer is swept again only when
/// it changes cell or a solid near it changes, and four times a second while smoke is near.
#[derive(Debug)]
pub struct TeamGrid {
    settings: GridSettings,
    /// `None` until it is first needed.
    heightfield: Option<CopyOnWrite<Heightfield>>,
    cells: Cells,
    /// In id order.
    viewsheds: Vec<(Id, Viewshed)>,
    sweeps: u64,
}

clone_in_place!(TeamGrid { settings, heightfield, cells, sweeps; pairs viewsheds });

#[derive(Debug)]
struct Cells {
    /// How many viewers see each cell.
    viewer_counts: Vec<u32>,
    /// One bit each.
    explored: Vec<u64>,
    /// Working memory: what the viewer that is being swept saw before.
    former: Viewshed,
}

clone_in_place!(Cells { viewer_counts, explored, former });

impl TeamGrid {
    /// A viewer sees at most this many cells far.
    pub const MAX_RADIUS: i32 = 255;

    pub(super) fn new(settings: &GridSettings) -> Result<Self> {
        settings.check()?;
        let count = settings.cells.element_product() as usize;
        let cells = Cells {
            former: Viewshed::default(),
            viewer_counts: vec![0; count],
            explored: vec![0; count.div_ceil(64)],
        };
        Ok(Self { settings: *settings, heightfield: None, cells, viewsheds: Vec::new(), sweeps: 0 })
    }

    /// Where it lies.
    pub fn settings(&self) -> &GridSettings {
        &self.settings
    }

    /// What is known of the cell over or under a point. Outside the grid nothing is.
    pub fn at(&self, point: Vec3) -> Exploration {
        let index = self.settings.index_of(self.settings.cell_at(point)).filter(|_| point.is_finite());
        index.map_or(Exploration::Unexplored, |index| self.cells.get(index))
    }

    /// Every cell, along X and then along Z, as for a minimap.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Exploration> {
        (0..self.cells.viewer_counts.len()).map(|index| self.cells.get(index))
    }

    /// How many times a viewer has been swept: the measure of its cost.
    #[doc(hidden)]
    pub fn sweeps(&self) -> u64 {
        self.sweeps
    }

    /// Takes the team's viewers in id order.
    pub(super) fn step(
        &mut self,
        (solids, medium): (&Solids, &impl Medium),
        clock: &Clock,
        viewers: impl Iterator<Item = (Id, Sight, Pose)>,
    ) {
        let settings = &self.settings;
        for area in solids.changes().iter().map(|&change| heightfield::cells_touched(settings, change)) {
            let is_changed = self
                .heightfield
                .as_mut()
                .is_none_or(|heightfield| Heightfield::resample(heightfield, settings, solids, area));
            // A loaded game has no heights to compare with. One that runs on must sweep its smoke when that one does.
            let viewsheds =
                self.viewsheds.iter_mut().filter(|(_, viewshed)| is_changed || viewshed.is_hazy());
            viewsheds.for_each(|(_, viewshed)| viewshed.invalidate_if_near(area));
        }
        let heightfield = &**self.heightfield.get_or_insert_with(|| Heightfield::new(settings, solids));

        let mut row = 0;
        for (id, sight, pose) in viewers {
            while self.viewsheds.get(row).is_some_and(|&(other, _)| other < id) {
                self.viewsheds.remove(row).1.remove_from(settings, &mut self.cells);
            }
            if self.viewsheds.get(row).is_none_or(|&(other, _)| other != id) {
                self.viewsheds.insert(row, (id, Viewshed::default()));
            }
            let viewpoint = Viewpoint::new(settings, heightfield, solids, (id, &sight, pose));
            let viewpoint = viewpoint.map(|it| it.in_medium(settings, medium, id, clock));
            self.sweeps += u64::from(self.viewsheds[row].1.move_to(
                viewpoint,
                settings,
                (heightfield, medium),
                &mut self.cells,
            ));
            row += 1;
        }
        self.viewsheds
            .drain(row..)
            .for_each(|(_, mut viewshed)| viewshed.remove_from(settings, &mut self.cells));
    }

    pub(super) fn saved(&self) -> SavedGrid {
        SavedGrid {
            settings: self.settings,
            explored: self.cells.explored.clone(),
            viewsheds: self.viewsheds.clone(),
        }
    }

    pub(super) fn share_heightfield(&mut self, other: Option<&Self>) {
        self.heightfield =
            other.filter(|other| other.settings == self.settings).and_then(|other| other.heightfield.clone());
    }

    pub(super) fn shift_origin(&mut self, shift: OriginShift) {
        self.settings.corner -= shift;
        // Rounding has moved the solids a little, and the heights must be those of the solids.
        self.invalidate_heightfield();
    }

    pub(super) fn invalidate_heightfield(&mut self) {
        self.heightfield = None;
        self.viewsheds
            .iter_mut()
            .for_each(|(_, viewshed)| viewshed.invalidate_if_near([IVec2::MIN, IVec2::MAX]));
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedGrid {
    pub settings: GridSettings,
    explored: Vec<u64>,
    viewsheds: Vec<(Id, Viewshed)>,
}

impl SavedGrid {
    pub fn into_live(self) -> Result<TeamGrid> {
        let Self { settings, explored, viewsheds } = self;
        settings.check()?;
        require("explored", explored.len() == (settings.cells.element_product() as usize).div_ceil(64))?;
        require("viewers", viewsheds.is_sorted_by(|a, b| a.0 < b.0))?;
        let mut grid = TeamGrid::new(&settings)?;
        viewsheds.iter().try_for_each(|(_, viewshed)| viewshed.add_saved_to(&settings, &mut grid.cells))?;
        (grid.cells.explored, grid.viewsheds) = (explored, viewsheds);
        Ok(grid)
    }
}

impl Cells {
    fn get(&self, index: usize) -> Exploration {
        if self.viewer_counts[index] > 0 {
            Exploration::Visible
        } else if self.explored[index / 64] >> (index % 64) & 1 == 1 {
            Exploration::Explored
        } else {
            Exploration::Unexplored
        }
    }
}

impl Hashable for TeamGrid {
    fn add_to(&self, sum: &mut Checksum) {
        let GridSettings { corner, height, cell_size, cells } = self.settings;
        sum.add(((corner, [height, cell_size]), (cells.to_array(), self.cells.explored.as_slice())));
        sum.add(self.viewsheds.as_slice());
    }
}
