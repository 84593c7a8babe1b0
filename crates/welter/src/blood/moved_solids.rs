//! The places where solids have changed in this tick, in a tree, so that a droplet meets only those near it.

use crate::geometry::{Bounds, Bvh, Solids};

/// Up to this many changed boxes are tried one by one, which is faster than building a tree.
const FEW_CHANGES: usize = 32;

#[derive(Debug, Default)]
pub(super) struct MovedSolids {
    boxes: Vec<(u32, Bounds)>,
    bvh: Bvh,
}

impl MovedSolids {
    /// Takes in this tick's changes.
    pub fn refill(&mut self, solids: &Solids) {
        self.boxes.clear();
        self.boxes.extend((0..).zip(solids.changes().iter().copied()));
        if self.boxes.len() > FEW_CHANGES {
            self.bvh.refill(&mut self.boxes);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty()
    }

    pub fn touch(&self, area: Bounds) -> bool {
        if self.boxes.len() > FEW_CHANGES {
            self.bvh.any(&area, |_| true)
        } else {
            self.boxes.iter().any(|(_, change)| change.overlaps(area))
        }
    }
}
