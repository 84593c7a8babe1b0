//! Moves the origin, so that positions stay precise in a large world.

use glam::{DVec3, Vec3};

use super::systems::Environment;
use crate::base::{OriginShift, Result, check_point};

impl Environment {
    /// Where the zero of all positions lies in the world at large, in metres.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Moves the origin by `shift`, so that what was at `p` is at `p - shift`, and nothing is
    /// disturbed. Move the physics engine's bodies by `-shift` between the same two ticks.
    /// What would end up beyond [`MAX_DISTANCE`](crate::MAX_DISTANCE) stops there.
    #[doc(alias("floating_origin", "rebase", "large_world"))]
    pub fn shift_origin(&mut self, shift: Vec3) -> Result<()> {
        check_point("shift", shift)
            .map(|()| self.move_origin(self.origin + shift.as_dvec3(), OriginShift(shift)))
    }

    pub(super) fn move_origin(&mut self, origin: DVec3, shift: OriginShift) {
        self.recall_solids();
        self.origin = origin;
        for (_, system) in self.parkable_systems().1 {
            let moves = system.parked_moves().iter_mut();
            moves.filter_map(|(_, position)| position.as_mut()).for_each(|position| *position -= shift);
        }
        self.shift_systems(shift);
        // Marks of blood lie on the solids, so they follow once those have moved.
        self.blood.place_marks(origin, &self.solids);
        self.keep_surroundings();
    }
}
