//! The active zone parks and resumes an id in every system at once.

use super::Environment;
use crate::base::{Id, Result};
use crate::geometry::{BodyMotion, BoundingSphere, Parkable, Zone};

/// Working memory for one step.
#[derive(Debug, Default)]
pub(super) struct Lists {
    ids: Vec<Id>,
    outside: Vec<BoundingSphere>,
}

impl Environment {
    /// Resumes what the [`Zone`] has reached. A step begins with this. Call it earlier to learn of the bodies that are
    /// [`resumed`](Zone::resumed) before you report them.
    pub fn resume_parked(&mut self) {
        let mut ids = std::mem::take(&mut self.parking.ids);
        let (zone, mut systems) = self.parking_systems();
        for (id, position) in systems.iter_mut().flat_map(|system| system.parked_moves().drain(..)) {
            match position {
                Some(position) => _ = zone.follow(id, position),
                None => zone.release(id),
            }
        }
        zone.resume(&mut ids);
        if !ids.is_empty() {
            systems.iter_mut().for_each(|system| system.resume(&ids));
        }
        self.parking.ids = ids;
    }

    /// The waves have moved on while a body was parked. Given its motion as it was then, this gives the one with which
    /// it lies on them as it did. A body that was not afloat, nor riding one that was, is left as it is.
    pub fn refloated(&self, id: Id, motion: &BodyMotion) -> Result<BodyMotion> {
        motion.check().map(|()| self.buoyancy.refloated(id, motion, &self.waters))
    }

    pub(super) fn park_outside(&mut self) {
        let mut outside = std::mem::take(&mut self.parking.outside);
        outside.clear();
        outside.extend(self.zone.take_placed());
        if self.zone.anchor_count() == 0 {
            outside.clear();
        } else {
            let (zone, [_, others @ ..]) = self.parking_systems();
            others.into_iter().for_each(|system| system.find_outside(zone, &mut outside));
            // What has a size is judged by that, and not by its eye or its wound.
            outside.retain_mut(|sphere| {
                *sphere = self.fires.sphere(sphere.id).unwrap_or(*sphere);
                !self.buoyancy.is_active(sphere.id) && !self.zone.keeps(sphere)
            });
            self.buoyancy.find_outside(&self.zone, &mut outside);
        }
        outside.sort_unstable_by(|a, b| {
            let place = |sphere: &BoundingSphere| sphere.center.to_array().map(|part| (part + 0.0).to_bits());
            (a.id, place(a)).cmp(&(b.id, place(b)))
        });
        outside.dedup_by_key(|sphere| sphere.id);
        if !outside.is_empty() {
            let is_parked = |id| outside.binary_search_by_key(&id, |sphere| sphere.id).is_ok();
            self.buoyancy.record_parked_poses(is_parked, &self.waters);
            let (zone, systems) = self.parking_systems();
            systems.into_iter().for_each(|system| system.park(&is_parked, zone));
        }
        self.zone.park(&outside);
        self.parking.outside = outside;
    }

    pub(super) fn parking_systems(&mut self) -> (&mut Zone, [&mut dyn Parkable; 5]) {
        let Self { zone, buoyancy, fires, smokes, blood, perception, .. } = self;
        (zone, [buoyancy, fires, smokes, blood, perception])
    }
}
