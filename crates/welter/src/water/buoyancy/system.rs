//! How the environment counts, shifts and parks buoyancy.

use glam::{DVec3, Vec3Swizzles};

use super::{Buoyancy, Resting};
use crate::base::{OriginShift, PoolUse};
use crate::geometry::Parkable;
use crate::system::System;

impl System for Buoyancy {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.floaters.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.resting = Resting::new(self.floaters.active().map(|(id, _)| id));
        for floater in self.floaters.rows_mut() {
            if let Some(motion) = &mut floater.motion {
                motion.pose.position -= shift;
            }
            floater.contact.shift_origin(shift);
            floater.anchorage.iter_mut().for_each(|anchorage| *anchorage -= shift.0.xz());
            floater.parked_pose.iter_mut().for_each(|parked_pose| parked_pose.center -= shift);
        }
        self.events.iter_mut().for_each(|event| event.position -= shift);
    }

    fn as_parkable(&mut self) -> Option<&mut dyn Parkable> {
        Some(self)
    }
}
