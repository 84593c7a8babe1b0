//! What is under water goes out, and is soaked.

use glam::Vec3;

use super::thing::Thing;
use super::{FirePlume, Fires};
use crate::base::Tick;

/// Water may rise over what neither burns nor moves, so this many things take their turn in each tick.
const PATROL: usize = 4;

/// Says whether a point is under water.
pub(crate) type Wet<'a> = Option<&'a dyn Fn(Vec3) -> bool>;

impl Thing {
    pub(super) fn is_under(&self, wet: Wet) -> bool {
        !self.layout.settings.is_waterproof && wet.is_some_and(|wet| wet(self.block.center))
    }
}

impl Fires {
    /// What water put out in the last step, as it last burnt.
    pub(crate) fn quenched(&self) -> &[FirePlume] {
        &self.quenched
    }

    pub(super) fn quench(&mut self, tick: Tick, wet: Wet) {
        self.quenched.clear();
        let (mut due, count) = (std::mem::take(&mut self.moved), self.thing_count());
        if wet.is_some() {
            let first = (tick * PATROL as u64 % count.max(1) as u64) as usize;
            due.extend((first..first + PATROL.min(count)).map(|row| self.things.slots().id_at(row % count)));
            due.extend(self.burning.iter().map(|&(id, _)| id));
            due.sort_unstable();
            due.dedup();
            for &id in &due {
                if let Some(thing) = self.things.get(id).filter(|it| !self.is_parked(it) && it.is_under(wet))
                {
                    self.quenched.extend(thing.plume());
                    self.douse(id).ok();
                }
            }
        }
        due.clear();
        self.moved = due;
    }
}
