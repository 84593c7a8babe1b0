//! Puts out and soaks the fires and things whose middles are under water.

use super::combustible::Combustible;
use super::underwater::UnderwaterTest;
use super::{FirePlume, Fires};
use crate::base::Tick;

/// Water may rise over a thing that neither burns nor moves. This many things are checked in each tick, in
/// turn, to find those.
const IDLE_CHECKS_PER_TICK: usize = 4;

impl Combustible {
    pub(super) fn is_under(&self, underwater: UnderwaterTest) -> bool {
        !self.desc.settings.is_waterproof && underwater.is_some_and(|underwater| underwater(self.obb.center))
    }
}

impl Fires {
    /// The flames that water put out in the last step, as they were just before.
    pub(crate) fn quenched(&self) -> &[FirePlume] {
        &self.quenched
    }

    pub(super) fn quench(&mut self, tick: Tick, underwater: UnderwaterTest) {
        self.quenched.clear();
        let (mut due, count) = (std::mem::take(&mut self.moved), self.thing_count());
        if underwater.is_some() {
            let first = (tick * IDLE_CHECKS_PER_TICK as u64 % count.max(1) as u64) as usize;
            due.extend(
                (first..first + IDLE_CHECKS_PER_TICK.min(count))
                    .map(|row| self.combustibles.slots().id_at(row % count)),
            );
            due.extend(self.burning.iter().map(|&(id, _)| id));
            due.sort_unstable();
            due.dedup();
            for &id in &due {
                if let Some(combustible) =
                    self.combustibles.get(id).filter(|it| !self.is_parked(it) && it.is_under(underwater))
                {
                    self.quenched.extend(combustible.plume());
                    self.douse(id).ok();
                }
            }
        }
        due.clear();
        self.moved = due;
    }
}
