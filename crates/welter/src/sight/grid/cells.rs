//! What a team knows of each cell of its grid.

use crate::base::{TrackedVec, clone_in_place};

/// What a team knows of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exploration {
    /// The place has never been in view.
    Unexplored,
    /// The place has been in view, and is not now.
    Explored,
    /// The place is in view.
    Visible,
}

#[derive(Debug)]
pub(super) struct Cells {
    /// How many viewers see each cell.
    pub viewer_counts: TrackedVec<u32>,
    /// One bit for each cell, which is set once the cell has been seen.
    pub explored: TrackedVec<u64>,
}

clone_in_place!(Cells { viewer_counts, explored });

impl Cells {
    pub fn get(&self, index: usize) -> Exploration {
        if self.viewer_counts[index] > 0 {
            Exploration::Visible
        } else if self.explored[index / 64] >> (index % 64) & 1 == 1 {
            Exploration::Explored
        } else {
            Exploration::Unexplored
        }
    }
}
