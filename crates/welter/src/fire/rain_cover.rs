//! Keeps track of which things the rain reaches.
//!
//! A thing is looked at when it moves, and when a solid changes between it and the cloud. All are looked at when the rain starts or its
//! slant turns. So a thing that lies still in steady rain costs nothing.

use super::combustible::Combustible;
use super::cover_sweep::{CoverSweep, TURNS};
use super::creep::is_part_rained_on;
use super::soaking::Soaking;
use super::{Fires, Surroundings};
use crate::base::Id;
use crate::geometry::{Bounds, Rainfall, Solids};
use crate::math::Checksum;

/// All are looked at again once the cosine of the angle by which the slant has turned is under this, which is 3°.
const SAME_SLANT: f32 = 0.9986;
/// A large thing is open to the rain if any of about this many of its parts is.
const SAMPLED_PARTS: usize = 8;

impl Combustible {
    pub(super) fn is_rained_on(&self, rain: &Rainfall, solids: &Solids) -> bool {
        let is_any_part_open = || {
            let list = self.parts.as_deref().map_or(&[][..], |shape| &shape.list);
            let mut sampled = list.iter().step_by(list.len().div_ceil(SAMPLED_PARTS).max(1));
            sampled.any(|part| is_part_rained_on(self, part, rain, solids))
        };
        self.rain_point().is_some_and(|top| rain.reaches(top, Some(self.id), solids) || is_any_part_open())
    }

    /// Its soaking under the cover that it has now.
    pub(super) fn soaking_among(&self, rain: &Rainfall, solids: &Solids) -> Soaking {
        let is_open = self.is_rained_on(rain, solids);
        match self.soaking_in(rain) {
            Some(kept) if kept.is_open == is_open => kept,
            Some(kept) => Soaking::new(kept.wetness(rain), is_open, rain),
            None => Soaking::settled(is_open, rain),
        }
    }

    /// Whether a solid in this box could keep the rain from it.
    fn may_be_covered_by(&self, area: Bounds, rain: &Rainfall) -> bool {
        self.rain_point().is_some_and(|top| match self.parts {
            Some(_) => rain.may_shade(area, self.obb.bounds().grown(Rainfall::SPRAY)),
            None => rain.may_shade(area, Bounds::of(&[top])),
        })
    }
}

impl Fires {
    /// Notes the cover of each thing for which it may have changed. Call it before the list of moved things is emptied.
    pub(super) fn follow_cover(&mut self, world: &Surroundings) {
        let Some(rain) = world.rain else { return self.cover_sweep = None };
        let mut due = std::mem::take(&mut *self.touched);
        self.list_turn(&rain, &mut due);
        // Once the rain has stopped, things dry alike with and without cover.
        if rain.rate > 0.0 && self.thing_count() > 0 {
            due.extend(&self.moved);
            for &area in world.air.solids.changes() {
                self.combustibles.any(&rain.shade_of(area), |_, thing| {
                    due.extend(thing.may_be_covered_by(area, &rain).then_some(thing.id));
                    false
                });
            }
            due.sort_unstable();
            due.dedup();
        }
        for id in due.drain(..) {
            let Some(slot) = self.combustibles.slot_of(id) else { continue };
            let thing = self.combustibles.at(slot);
            let new = thing.soaking_among(&rain, world.air.solids);
            // A write would make the next snapshot copy the thing.
            if thing.rain_point().is_some()
                && thing.soaking_in(&rain).is_none_or(|it| it.is_open != new.is_open)
            {
                self.combustibles.at_mut(slot).soaking = Some(new);
            }
        }
        *self.touched = due;
    }

    /// Starts a look at all things if one is needed, and lists those whose turn it is.
    fn list_turn(&mut self, rain: &Rainfall, due: &mut Vec<Id>) {
        let is_raining = rain.rate > 0.0;
        let holds =
            |it: &CoverSweep| it.turns_left > 0 || (is_raining && it.upwind.dot(rain.upwind) >= SAME_SLANT);
        let fresh = is_raining.then_some(CoverSweep { upwind: rain.upwind, turns_left: TURNS });
        self.cover_sweep = self.cover_sweep.filter(holds).or(fresh);
        if let Some(sweep) = self.cover_sweep.as_mut().filter(|it| it.turns_left > 0) {
            sweep.turns_left -= 1;
            let has_turn = |&id: &Id| Checksum::of(id).to_bits() as u32 % TURNS == sweep.turns_left;
            due.extend(self.combustibles.iter().map(|(id, _)| id).filter(has_turn));
        }
    }
}
