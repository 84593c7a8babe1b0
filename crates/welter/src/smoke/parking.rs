//! Parks sources of smoke outside the active zone. A parked source's puffs wait with it, except those inside
//! the zone, which run their course.

use glam::Vec3;

use super::{Puff, Smokes};
use crate::base::Id;
use crate::geometry::{BoundingSphere, Parkable, Zone};

impl Parkable for Smokes {
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let spheres = self.sources.active().map(|(id, it)| BoundingSphere {
            id,
            center: it.position,
            radius: it.smoke.radius[1],
        });
        outside.extend(spheres.filter(|sphere| !zone.keeps(sphere)));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, zone: &Zone) {
        self.sources.park(|id, _| is_parked(id));
        let waits = |puff: &mut Puff| {
            is_parked(puff.source)
                && !zone.keeps(&BoundingSphere {
                    id: puff.source,
                    center: puff.position,
                    radius: puff.radius,
                })
        };
        self.parked.extend(self.puffs.extract_if(.., waits));
        // With too many parked puffs, those that have waited longest are dropped.
        self.parked.drain(..self.parked.len().saturating_sub(self.capacity));
    }

    fn resume(&mut self, ids: &[Id]) {
        ids.iter().for_each(|&id| _ = self.sources.resume(id));
        for puff in self.parked.extract_if(.., |puff| ids.binary_search(&puff.source).is_ok()) {
            if self.puffs.len() < self.capacity {
                self.puffs.insert(self.puffs.partition_point(|other| other.number < puff.number), puff);
            } else {
                self.lost += 1;
            }
        }
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.sources.parked_moves
    }
}
