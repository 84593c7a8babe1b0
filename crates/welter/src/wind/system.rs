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
        self.blasts.iter_mut().for_each(|(blast, _)| blast.position -= shift);
        self.volumes.move_all(|volume| {
            volume.position -= shift;
            volume.bounds()
        });
        self.place_gusts();
    }
}
