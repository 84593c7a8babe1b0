//! Puts out and soaks the fires and things that are under water. The parts of a large one are put out as they creep.

use glam::Vec3;

use super::combustible::Combustible;
use super::surroundings::UnderwaterTest;
use super::{FirePlume, Fires, Surroundings};
use crate::base::give_back;
use crate::geometry::Bounds;

impl Combustible {
    pub(super) fn is_under(&self, underwater: UnderwaterTest) -> bool {
        self.is_point_under(self.dousing_point(), underwater)
    }
}

impl Fires {
    /// The flames that water put out in the last step, as they were just before.
    pub(crate) fn quenched(&self) -> &[FirePlume] {
        &self.quenched
    }

    /// Has the next step look at the things in a box, since water may have come over them or left them.
    pub(crate) fn note_flooded(&mut self, area: Bounds) {
        // What burns is looked at in every step, unless it is parked.
        self.note_within(area, |combustible| {
            combustible.lit.is_none() && !combustible.desc.settings.is_waterproof
        });
    }

    /// Has the next step look at the submerged things under or over a ground plan, since their water may have gone.
    pub(crate) fn note_drained(&mut self, plan: Bounds) {
        let area = Bounds { low: plan.low.with_y(f32::MIN), high: plan.high.with_y(self.highest_submerged) };
        self.note_within(area, |combustible| combustible.is_submerged);
    }

    fn note_within(&mut self, area: Bounds, picks: impl Fn(&Combustible) -> bool) {
        self.combustibles.any(&area, |_, combustible| {
            let is_inside = area.contains(Bounds::around(combustible.dousing_point(), Vec3::ZERO));
            self.moved.extend((is_inside && picks(combustible)).then_some(combustible.id));
            false
        });
    }

    /// Soaks the things that may have come into water.
    pub(super) fn quench(&mut self, world: &Surroundings) {
        let (underwater, stays_under) = (world.underwater, world.stays_under);
        self.quenched.clear();
        let mut due = std::mem::take(&mut self.moved);
        due.extend(self.burning.iter().map(|&(id, _)| id).filter(|_| underwater.is_some()));
        due.sort_unstable();
        due.dedup();
        for id in due.drain(..) {
            let Some(slot) = self.combustibles.slot_of(id) else { continue };
            let combustible = self.combustibles.at(slot);
            let is_under = !self.is_parked(combustible) && combustible.is_under(underwater);
            let (center, was_submerged) = (combustible.dousing_point(), combustible.is_submerged);
            let is_submerged = is_under && stays_under(center);
            if is_submerged {
                self.highest_submerged = self.highest_submerged.max(center.y);
            }
            if (is_under || was_submerged) && !(is_submerged && was_submerged) {
                self.quenched.extend(self.creeps.plumes(combustible));
                self.douse(id).ok();
                self.combustibles.at_mut(slot).is_submerged = is_submerged;
            }
        }
        give_back(&mut due);
        self.moved = due;
    }

    /// Finds [`highest_submerged`](Self::highest_submerged) anew.
    pub(super) fn measure_submerged(&mut self) {
        let submerged = self.combustibles.iter().filter(|(_, it)| it.is_submerged);
        self.highest_submerged = submerged.map(|(_, it)| it.dousing_point().y).fold(f32::MIN, f32::max);
    }
}
