//! Puts out and soaks the fires and things whose middles are under water.

use glam::Vec3;

use super::combustible::Combustible;
use super::underwater::UnderwaterTest;
use super::{FirePlume, Fires};
use crate::base::give_back;
use crate::geometry::Bounds;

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

    /// Has the next step look at the things in a box, since water may have come over them.
    pub(crate) fn note_flooded(&mut self, area: Bounds) {
        self.combustibles.any(&area, |_, combustible| {
            let is_inside = area.contains(Bounds::around(combustible.obb.center, Vec3::ZERO));
            self.moved
                .extend((is_inside && !combustible.desc.settings.is_waterproof).then_some(combustible.id));
            false
        });
    }

    pub(super) fn quench(&mut self, underwater: UnderwaterTest) {
        self.quenched.clear();
        let mut due = std::mem::take(&mut self.moved);
        if underwater.is_some() {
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
        give_back(&mut due);
        self.moved = due;
    }
}
