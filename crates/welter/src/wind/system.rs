//! How the environment counts and shifts the wind.

use glam::DVec3;

use super::Winds;
use crate::base::{OriginShift, PoolUse};
use crate::system::System;

impl System for Winds {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.volumes.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.air_offset += shift.0.as_dvec3();
        let blasts = self.blasts.iter_mut().map(|(blast, _)| blast);
        self.volumes.rows_mut().iter_mut().chain(blasts).for_each(|volume| volume.position -= shift);
        self.place_gusts();
    }
}
