//! How the environment counts, shifts and times the waters.

use glam::{DVec3, Vec3Swizzles};

use super::Waters;
use super::nearby::has_turn;
use crate::base::{Clock, OriginShift, PoolUse};
use crate::geometry::Bounds;
use crate::system::System;

impl System for Waters {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.entries.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, origin: DVec3) {
        self.origin = origin;
        for entry in self.entries.rows_mut() {
            entry.settings.position -= shift;
            entry.surface.shift_wakes(shift.0.xz());
            entry.surface.instance.move_to(&entry.settings);
            entry.footprint = entry.surface.instance.footprint();
            entry.place_waves(self.seconds, origin);
        }
        self.index_places();
        self.compartments.iter_mut().for_each(|all| all.shift_origin(shift));
        for change in &mut self.changes {
            *change = Bounds { low: change.low - shift.0, high: change.high - shift.0 }.flattened();
        }
    }

    fn advance_to(&mut self, clock: &Clock) {
        let seconds = clock.seconds();
        self.seconds = seconds;
        self.changes.clear();
        self.compartments.iter_mut().for_each(|all| all.set_time(seconds));
        for row in 0..self.entries.len() {
            let (id, entry) = self.entries.at_mut(row);
            // What lies under a wake is looked at a few times a second.
            for footprint in
                entry.surface.wake_footprints().filter(|_| entry.settings.animate && has_turn(id, clock))
            {
                Self::record_change(&mut self.changes, footprint);
            }
            if !entry.settings.animate {
                entry.paused_seconds = seconds - entry.surface.seconds;
            } else if entry.is_still && entry.surface.wakes.is_empty() {
                entry.surface.seconds = seconds - entry.paused_seconds;
            } else {
                let had_waves = entry.surface.reach() > 0.0;
                entry.blend.advance(seconds - entry.paused_seconds);
                entry.place_waves(seconds, self.origin);
                // What lies in a water whose waves have died is looked at once more, since it is not looked at from then on.
                if had_waves && entry.surface.reach() == 0.0 {
                    Self::record_change(&mut self.changes, entry.footprint);
                }
            }
        }
        self.lively.retain(|&id| self.entries.get(id).is_some_and(|entry| !entry.is_still));
    }
}
