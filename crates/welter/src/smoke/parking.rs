//! Parks sources of smoke outside the active zone. A parked source's puffs wait with it, except those inside
//! the zone, which run their course.

use glam::Vec3;

use super::{Puff, Smokes};
use crate::base::Id;
use crate::geometry::{BoundingSphere, Parkable, Solids, Zone};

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
        self.returning.retain(|&id| !is_parked(id));
    }

    fn resume(&mut self, ids: &[Id]) {
        ids.iter().for_each(|&id| _ = self.sources.resume(id));
        if !self.parked.is_empty() {
            self.returning.extend_from_slice(ids);
            self.returning.sort_unstable();
        }
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.sources.parked_moves
    }
}

impl Smokes {
    /// Brings back the puffs of the sources that have been resumed, and makes room where parking or that has overfilled a list.
    pub(crate) fn finish_parking(&mut self, solids: &Solids, wind: impl Fn(Vec3) -> Vec3) {
        if !self.returning.is_empty() {
            self.puffs.extend(
                self.parked.extract_if(.., |puff| self.returning.binary_search(&puff.source).is_ok()),
            );
            self.puffs.sort_unstable_by_key(|puff| puff.number);
            self.returning.clear();
        }
        for list in [&mut self.puffs, &mut self.parked].into_iter().filter(|list| list.len() > self.capacity)
        {
            self.lost += self.merger.make_room(list, self.capacity, solids, &wind);
        }
    }
}
