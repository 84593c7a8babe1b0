//! Takes some or all of the systems from another environment, as a load does.

use super::systems::{Environment, Subsystem};
use crate::base::OriginShift;

impl Environment {
    /// Takes the clock, the origin, the couplings and the listed systems of `from`. The other systems go on from there.
    pub(crate) fn copy_systems(&mut self, from: &Self, systems: &[Subsystem], is_whole: bool) {
        self.recall_solids();
        if from.origin != self.origin {
            self.move_origin(from.origin, OriginShift((from.origin - self.origin).as_vec3()));
        }
        // The systems that stay may hold ids that `from` has not given yet.
        self.ids_given = if is_whole { from.ids_given } else { from.ids_given.max(self.ids_given) };
        (self.clock, self.couplings) = (from.clock, from.couplings);
        self.advance_systems();

        self.copy_sight(from, systems);
        for &system in systems.iter().filter(|&&system| system != Subsystem::Sight) {
            self.copy_system(system, from);
        }
        if systems.contains(&Subsystem::Water) != systems.contains(&Subsystem::Fire) {
            self.fires.was_doused = None;
        }
        self.waters.set_simd(self.simd);
        self.keep_surroundings();
    }

    /// The teams' grids hold heightfields of the solids, which are slow to sample. They are kept unless the solids are
    /// about to change, so this comes before the solids are copied.
    fn copy_sight(&mut self, from: &Self, systems: &[Subsystem]) {
        let are_sampled = self.solids.changes().is_empty() && from.solids.changes().is_empty();
        let keeps_solids = !systems.contains(&Subsystem::Solids)
            || (self.solids.checksum() == from.solids.checksum() && are_sampled);
        if systems.contains(&Subsystem::Sight) {
            let old = std::mem::replace(&mut self.perception, from.perception.clone());
            self.perception.share_heightfields(Some(&old).filter(|_| keeps_solids));
        } else if !keeps_solids {
            self.perception.invalidate_heightfields();
        }
    }
}
