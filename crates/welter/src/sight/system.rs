//! How the environment counts, shifts and parks sight.

use glam::DVec3;

use super::Perception;
use super::actor_state::ActorState;
use crate::base::{Clock, OriginShift, PoolUse};
use crate::geometry::Parkable;
use crate::system::System;

impl System for Perception {
    type Pools = [PoolUse; 1];

    fn pools(&self) -> Self::Pools {
        [self.actors.usage()]
    }

    fn shift_origin(&mut self, shift: OriginShift, _: DVec3) {
        for ActorState { actor, last_position, lost_at, .. } in self.actors.rows_mut() {
            lost_at
                .iter_mut()
                .chain([last_position, &mut actor.pose.position])
                .for_each(|position| *position -= shift);
        }
        self.events.iter_mut().for_each(|event| event.position -= shift);
        self.scans.iter_mut().for_each(|scan| scan.center -= shift);
        self.memories.shift_origin(shift);
        self.seen_enemies.invalidate();
        self.terrains.shift_origin(shift);
        self.grids.iter_mut().for_each(|(_, grid)| grid.shift_origin(shift));
    }

    fn advance_to(&mut self, clock: &Clock) {
        self.seconds = clock.seconds();
    }

    fn as_parkable(&mut self) -> Option<&mut dyn Parkable> {
        Some(self)
    }
}
