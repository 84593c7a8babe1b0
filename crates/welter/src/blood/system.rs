//! How the environment counts, shifts and parks blood.

use glam::DVec3;

use super::Blood;
use super::droplet::LONGEST_FLIGHT;
use crate::base::{Clock, OriginShift, PoolUse};
use crate::geometry::{Parkable, Solids};
use crate::system::System;

impl System for Blood {
    type Pools = [PoolUse; 3];

    fn pools(&self) -> Self::Pools {
        let pool = |setting, used, capacity, refused| PoolUse { setting, used, capacity, refused };
        [
            self.wounds.usage(),
            pool("max_droplets", self.droplets.len(), self.capacity.max_droplets, self.capacity.refused),
            pool(
                "max_marks",
                self.marks.list.len(),
                self.marks.capacity,
                self.marks.dropped + self.marks.evicted,
            ),
        ]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        for state in self.wounds.rows_mut() {
            (state.wound.point, state.last_point) = (state.wound.point - shift, state.last_point - shift);
        }
        self.droplets.iter_mut().for_each(|droplet| droplet.shift_origin(shift));
        self.rivulets.iter_mut().for_each(|rivulet| rivulet.position -= shift);
        self.throws.iter_mut().for_each(|throw| throw.shift_origin(shift));
        self.pours.iter_mut().for_each(|(point, _)| *point -= shift);
        self.stains.iter_mut().for_each(|stain| stain.position -= shift);
        self.plumes.list.iter_mut().for_each(|plume| plume.position -= shift);
        self.plumes.index();
    }

    fn advance_to(&mut self, clock: &Clock) {
        let seconds = clock.seconds();
        if seconds < self.now - LONGEST_FLIGHT {
            // The clock has gone far back. Blood that was shed later would hang in the air until it caught up.
            self.droplets.retain(|droplet| droplet.launched <= seconds);
            self.rivulets.retain(|rivulet| rivulet.due() <= seconds);
        }
        self.now = seconds;
    }

    fn as_parkable(&mut self) -> Option<&mut dyn Parkable> {
        Some(self)
    }
}

impl Blood {
    /// Finishes an origin shift, by putting the marks where their solids now are. `origin` is the new origin.
    pub(crate) fn place_marks(&mut self, origin: DVec3, solids: &Solids) {
        self.marks.shift_origin(origin, solids);
    }
}
