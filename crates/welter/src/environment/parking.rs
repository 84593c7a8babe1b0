//! The active zone parks and resumes an id in every system at once.

use super::systems::{Environment, Subsystem};
use crate::base::{Id, Result};
use crate::geometry::{BodyMotion, BoundingSphere, Parkable};

impl Environment {
    /// Resumes what the [`Zone`](crate::Zone) has reached. A step begins with this. Call it earlier to learn of the bodies
    /// that are [`resumed`](crate::Zone::resumed) before you report them.
    #[doc(alias("wake", "activate"))]
    pub fn resume_parked(&mut self) {
        let mut ids = std::mem::take(&mut *self.resuming);
        let (zone, systems) = self.parkable_systems();
        for (_, system) in systems {
            for (id, position) in system.parked_moves().drain(..) {
                match position {
                    Some(position) => _ = zone.follow(id, position),
                    None => zone.release(id),
                }
            }
        }
        zone.resume(&mut ids);
        if !ids.is_empty() {
            self.parkable_systems().1.for_each(|(_, system)| system.resume(&ids));
        }
        *self.resuming = ids;
    }

    /// The waves have moved on while a body was parked. Given its motion as it was then, this gives the one with which
    /// it lies on them as it did. A body that was not afloat, nor riding one that was, is left as it is.
    pub fn refloated(&self, id: Id, motion: &BodyMotion) -> Result<BodyMotion> {
        motion.check().map(|()| self.buoyancy.refloated(id, motion, &self.waters))
    }

    /// Parks what has left the zone, and what the game has placed outside it.
    pub(super) fn park_outside(&mut self) {
        let mut outside = std::mem::take(&mut *self.outside);
        outside.clear();
        outside.extend(self.zone.take_placed());
        if self.zone.anchor_count() == 0 {
            outside.clear();
        } else {
            self.find_outside(&mut outside);
        }
        // Several systems may have found one id. Sorting by position too makes the sphere that is kept the same everywhere.
        outside.sort_unstable_by_key(|sphere| {
            (sphere.id, sphere.center.to_array().map(|part| (part + 0.0).to_bits()))
        });
        outside.dedup_by_key(|sphere| sphere.id);
        // A barge that is kept by its tow keeps its cargo, and that keeps whatever it is joined to in turn.
        while self.zone.keep_joined(&mut outside) {
            self.buoyancy.keep_cargo(&mut outside);
        }
        if !outside.is_empty() {
            let is_parked = |id| outside.binary_search_by_key(&id, |sphere| sphere.id).is_ok();
            self.buoyancy.record_parked_poses(is_parked, &self.waters);
            let (zone, systems) = self.parkable_systems();
            systems.for_each(|(_, system)| system.park(&is_parked, zone));
        }
        self.zone.park(&outside);
        *self.outside = outside;
    }

    /// Adds the active things that the zone does not keep. An id that is also a body or a flammable thing is judged by
    /// the size of that, and not by the point of its eye or its wound.
    fn find_outside(&mut self, outside: &mut Vec<BoundingSphere>) {
        let (zone, systems) = self.parkable_systems();
        let others = systems.filter(|&(name, _)| name != Subsystem::Buoyancy);
        others.for_each(|(_, system)| system.find_outside(zone, outside));
        outside.retain_mut(|sphere| {
            *sphere = self.fires.sphere(sphere.id).unwrap_or(*sphere);
            !self.buoyancy.is_active(sphere.id) && !self.zone.keeps(sphere)
        });
        self.buoyancy.find_outside(&self.zone, outside);
    }
}
