//! How the environment counts, shifts and parks fire.

use glam::DVec3;

use super::Fires;
use super::combustible::{Combustible, CombustibleDesc};
use super::ground::Ground;
use crate::base::{Clock, OriginShift, PoolUse};
use crate::geometry::Parkable;
use crate::math::Pose;
use crate::system::System;

impl System for Fires {
    type Pools = [PoolUse; 3];

    fn pools(&self) -> Self::Pools {
        let Ground { patches, capacity, refused, .. } = &self.ground;
        let (setting, used) = ("max_burning_cells", self.ground.burning_cells());
        [
            self.combustibles.usage(),
            patches.usage(),
            PoolUse { setting, used, capacity: *capacity, refused: *refused },
        ]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        self.descs_digest = 0;
        self.combustibles.move_all(|combustible| {
            let pose = Pose::new(combustible.desc.pose.position - shift, combustible.desc.pose.rotation);
            *combustible = Combustible::new(
                combustible.id,
                (CombustibleDesc { pose, ..combustible.desc }, combustible.parts.clone()),
                Some(combustible),
                self.clock.seconds(),
            );
            self.descs_digest = self.descs_digest.wrapping_add(combustible.desc_digest());
            combustible.obb.bounds()
        });
        self.follow_all_flames();
        self.measure_submerged();
        self.ground.shift_origin(shift);
        self.spills.shift_origin(shift);
        self.pending_orders.iter_mut().for_each(|order| order.shift_origin(shift));
        self.events.iter_mut().chain(&mut self.order_events).for_each(|event| event.position -= shift);
    }

    fn advance_to(&mut self, clock: &Clock) {
        self.clock = *clock;
    }

    fn as_parkable(&mut self) -> Option<&mut dyn Parkable> {
        Some(self)
    }
}
