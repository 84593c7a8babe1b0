//! Parks actors outside the active zone. A parked actor sees nothing, and is seen only by its allies and
//! while it is revealed.

use glam::Vec3;

use super::Perception;
use crate::base::Id;
use crate::geometry::{BoundingSphere, Parkable, Zone};

impl Parkable for Perception {
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let spheres =
            self.actors.active().map(|(id, entry)| BoundingSphere::point(id, entry.actor.pose.position));
        outside.extend(spheres.filter(|sphere| !zone.keeps(sphere)));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        for place in 0..self.actors.active_count() {
            let (id, entry) = self.actors.active_mut(place);
            entry.is_parked = is_parked(id);
        }
    }

    fn resume(&mut self, ids: &[Id]) {
        for &id in ids {
            self.actors.resume(id).into_iter().for_each(|entry| entry.is_parked = false);
        }
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.actors.parked_moves
    }
}
