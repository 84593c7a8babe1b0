//! What a team sees and has seen of the ground, cell by cell.
//!
//! The solids are sampled into a heightfield. Each viewer has a viewshed, which is the set of cells that it
//! sees, and each cell counts the viewsheds that hold it. A heightfield has no overhangs, so bridges, windows
//! and upper storeys are not modelled.

mod cells;
mod heightfield;
mod settings;
mod viewshed;

use glam::{IVec2, Vec3};
use serde::{Deserialize, Serialize};

pub use self::cells::Exploration;
pub use self::settings::GridSettings;

use self::cells::Cells;
use self::heightfield::Heightfield;
use self::viewshed::{Viewpoint, Viewshed};
use super::{Medium, Sight};
use crate::base::clone_in_place;
use crate::base::{Clock, CopyOnWrite, Id, OriginShift, Result, Scratch, require};
use crate::geometry::Solids;
use crate::math::{Checksum, Hashable, Pose};

/// A team's map of what it and its allies see and have seen. It is game state.
///
/// Solids are sampled into a height for each cell, so the grid knows walls and hills, and not bridges.
/// A cell is visible if someone of eye height standing in it would be. A viewer is swept again only when
/// it changes cell or a solid near it changes, and four times a second while smoke is near.
#[doc(alias("fog of war", "shroud", "minimap"))]
#[derive(Debug)]
pub struct TeamGrid {
    settings: GridSettings,
    /// The heights of the solids. They are `None` until a step needs them.
    heightfield: Option<CopyOnWrite<Heightfield>>,
    cells: Cells,
    /// Each viewer's viewshed, in id order.
    viewsheds: Vec<(Id, Viewshed)>,
    /// What the viewer that is being swept saw before.
    previous: Scratch<Viewshed>,
    sweeps: u64,
}

clone_in_place!(TeamGrid { settings, heightfield, cells, previous, sweeps; pairs viewsheds });

impl TeamGrid {
    /// A viewer sees at most this many cells far.
    pub const MAX_RADIUS: i32 = viewshed::MAX_RADIUS;

    pub(super) fn new(settings: &GridSettings) -> Result<Self> {
        settings.check()?;
        let count = settings.cells.element_product() as usize;
        let cells =
            Cells { viewer_counts: vec![0; count].into(), explored: vec![0; count.div_ceil(64)].into() };
        Ok(Self {
            settings: *settings,
            heightfield: None,
            cells,
            viewsheds: Vec::new(),
            previous: Scratch::default(),
            sweeps: 0,
        })
    }

    /// Where the grid lies, and how fine it is.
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

    /// How many times a viewer has been swept, which measures the grid's cost.
    #[cfg(feature = "test-support")]
    #[doc(hidden)]
    pub fn sweeps(&self) -> u64 {
        self.sweeps
    }

    /// Updates the grid from the team's viewers, which must come in id order.
    pub(super) fn step(
        &mut self,
        (solids, medium): (&Solids, &impl Medium),
        clock: &Clock,
        viewers: impl Iterator<Item = (Id, Sight, Pose)>,
    ) {
        self.follow_solids(solids);
        let settings = &self.settings;
        let heightfield = self.heightfield.get_or_insert_with(|| Heightfield::new(settings));

        let mut row = 0;
        for (id, sight, pose) in viewers {
            while self.viewsheds.get(row).is_some_and(|&(other, _)| other < id) {
                self.viewsheds.remove(row).1.remove_from(settings, &mut self.cells);
            }
            if self.viewsheds.get(row).is_none_or(|&(other, _)| other != id) {
                self.viewsheds.insert(row, (id, Viewshed::default()));
            }
            Heightfield::require(
                heightfield,
                settings,
                solids,
                settings.cell_at(sight.eye(pose.position)),
                Viewpoint::SIDESTEP,
            );
            let viewpoint = Viewpoint::new(settings, heightfield, solids, (id, &sight, pose));
            let viewpoint = viewpoint.map(|it| it.in_medium(settings, medium, id, clock));
            if let Some((center, reach)) = self.viewsheds[row].1.square_to_sweep(viewpoint) {
                Heightfield::require(heightfield, settings, solids, center, reach);
            }
            self.sweeps += u64::from(self.viewsheds[row].1.move_to(
                viewpoint,
                settings,
                (&**heightfield, medium),
                &mut self.cells,
                &mut self.previous,
            ));
            row += 1;
        }
        self.viewsheds
            .drain(row..)
            .for_each(|(_, mut viewshed)| viewshed.remove_from(settings, &mut self.cells));
    }

    /// Samples the heights again where solids changed in this tick, and invalidates the viewsheds that reach
    /// there.
    fn follow_solids(&mut self, solids: &Solids) {
        let settings = &self.settings;
        for area in solids.changes().iter().filter_map(|&change| heightfield::cells_touched(settings, change))
        {
            let is_changed = self
                .heightfield
                .as_mut()
                .is_none_or(|heightfield| Heightfield::resample(heightfield, settings, solids, area));
            // A game that was just loaded has no old heights, so it counts every change as real. A viewshed that another
            // sweep might change all the same is always swept again, so that a game that ran on does as a loaded one.
            let viewsheds =
                self.viewsheds.iter_mut().filter(|(_, viewshed)| is_changed || viewshed.may_be_outdated());
            viewsheds.for_each(|(_, viewshed)| viewshed.invalidate_if_near(area));
        }
    }

    pub(super) fn saved(&self) -> SavedGrid {
        SavedGrid {
            settings: self.settings,
            explored: self.cells.explored.to_vec(),
            viewsheds: self.viewsheds.clone(),
        }
    }

    pub(super) fn share_heightfield(&mut self, other: Option<&Self>) {
        self.heightfield =
            other.filter(|other| other.settings == self.settings).and_then(|other| other.heightfield.clone());
    }

    pub(super) fn shift_origin(&mut self, shift: OriginShift) {
        self.settings.corner -= shift;
        // Rounding in the shift has moved the solids a little, so the heights are sampled afresh when a sweep next needs them.
        self.heightfield.iter_mut().for_each(Heightfield::forget);
        self.viewsheds.iter_mut().for_each(|(_, viewshed)| viewshed.shift_origin(shift));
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
        (grid.cells.explored, grid.viewsheds) = (explored.into(), viewsheds);
        Ok(grid)
    }
}

impl Hashable for TeamGrid {
    fn add_to(&self, sum: &mut Checksum) {
        let GridSettings { corner, height, cell_size, cells } = self.settings;
        let explored = self.cells.explored.digest(|index, word| Checksum::of((index, word)).to_bits());
        sum.add(((corner, [height, cell_size]), (cells.to_array(), explored)));
        sum.add(self.viewsheds.as_slice());
    }
}
