//! How the environment counts, shifts and parks smoke.

use glam::DVec3;

use super::Smokes;
use crate::base::{OriginShift, PoolUse};
use crate::geometry::Parkable;
use crate::system::System;

impl System for Smokes {
    type Pools = [PoolUse; 3];

    fn pools(&self) -> Self::Pools {
        let (used, capacity, refused) = (self.puffs.len(), self.capacity, self.lost);
        [self.sources.usage(), PoolUse { setting: "max_puffs", used, capacity, refused }, self.layers.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.sources.rows_mut().iter_mut().for_each(|source| source.position -= shift);
        self.puffs.iter_mut().chain(&mut self.parked).for_each(|puff| puff.shift_origin(shift));
        self.index.follow(&self.puffs, self.capacity);
        self.layers.shift_origin(shift);
        self.bursts.iter_mut().for_each(|burst| burst.position -= shift);
        self.holes.iter_mut().for_each(|hole| hole.position -= shift);
    }

    fn as_parkable(&mut self) -> Option<&mut dyn Parkable> {
        Some(self)
    }
}
