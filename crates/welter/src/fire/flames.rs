//! Keeps the things that are in flames in an index of their own, so that a query for heat meets neither far fires nor cold things.

use glam::Vec3;

use super::{FirePlume, Fires};
use crate::base::Id;
use crate::geometry::{Bounds, visit_sorted};

impl Fires {
    /// Lists a thing that has just been lit as burning.
    pub(super) fn add_flame(&mut self, id: Id, slot: usize) {
        self.burning.insert(self.burning.partition_point(|&(other, _)| other < id), (id, slot));
        self.follow_flame(id);
    }

    /// Puts a thing in the index where it is now, if it is lit.
    pub(super) fn follow_flame(&mut self, id: Id) {
        if let Some(slot) = self.combustibles.slot_of(id)
            && let Some(range) = self.combustibles.at(slot).widest_range()
        {
            self.flames.set(id, slot, range).ok();
        }
    }

    /// Takes a thing that has gone out off both lists.
    pub(super) fn forget_flame(&mut self, id: Id) {
        if self.flames.remove(id).is_some()
            && let Ok(place) = self.burning.binary_search_by_key(&id, |&(id, _)| id)
        {
            self.burning.remove(place);
        }
    }

    /// Puts every lit thing in the index, as after a load.
    pub(super) fn follow_all_flames(&mut self) {
        let lit = self.combustibles.iter().filter(|(_, combustible)| combustible.lit.is_some());
        lit.map(|(id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.follow_flame(id));
    }

    /// Visits, in no stated order, the flames of things and of the ground that may be within `reach` metres of a point.
    pub(crate) fn visit_plumes_within(&self, point: Vec3, reach: f32, mut visit: impl FnMut(FirePlume)) {
        let area = Bounds::around(point, Vec3::splat(reach));
        self.visit_flames(area, &mut visit);
        self.ground
            .visit_active_patches(area, |_, patch| patch.plumes_within(point, reach).for_each(&mut visit));
    }

    /// Visits the flames of the puddles that heat a point, the hottest first. Only the first that no solid shields counts, so this order
    /// casts the fewest rays, and as many whatever shape the index has.
    pub(super) fn visit_puddle_flames(&self, point: Vec3, mut visit: impl FnMut(FirePlume)) {
        visit_sorted::<_, 32>(
            |found| {
                self.visit_flames(Bounds::around(point, Vec3::ZERO), |plume| {
                    let heat = if plume.id.is_puddle() { plume.heat(point) } else { 0.0 };
                    if heat > 0.0 {
                        found.add((!heat.to_bits(), plume.id));
                    }
                });
            },
            |(_, id)| {
                self.combustibles.get(id).and_then(|puddle| puddle.plume()).into_iter().for_each(&mut visit)
            },
        );
    }

    /// Visits, in no stated order, the flames of things that are not parked and whose heat may reach a box. Those of one thing come together.
    pub(super) fn visit_flames(&self, area: Bounds, mut visit: impl FnMut(FirePlume)) {
        self.flames.any(&area, |_, &slot| {
            let thing = self.combustibles.at(slot);
            if self.is_burning(thing.id) {
                self.creeps.plumes(thing).for_each(&mut visit);
            }
            false
        });
    }
}
