//! Parks fires outside the active zone. A parked fire keeps its flames and its fuel, and gives no heat. A
//! patch is parked as a whole.

use glam::{Vec3, Vec3Swizzles};

use super::combustible::Combustible;
use super::{Fires, Patch};
use crate::base::Id;
use crate::geometry::{BoundingSphere, Parkable, Zone};

impl Combustible {
    fn sphere(&self) -> BoundingSphere {
        let center = self.desc.pose.position;
        BoundingSphere {
            id: self.id,
            center,
            radius: center.distance(self.obb.center) + self.obb.half.length(),
        }
    }
}

impl Patch {
    /// Gives a sphere around the patch that reaches the height of its fire, or `None` while the patch does
    /// not burn.
    fn sphere(&self) -> Option<BoundingSphere> {
        let (middle, ground_point) =
            (self.world_place(0.5 * self.cells().as_vec2()), self.ground_point(self.front.first()?.cell));
        let radius =
            middle.xz().distance(self.world_place(glam::Vec2::ZERO).xz()) + middle.distance(self.position);
        Some(BoundingSphere {
            id: self.id,
            center: self.position,
            radius: radius + (ground_point.y - self.position.y).abs(),
        })
    }
}

impl Fires {
    pub(crate) fn sphere(&self, id: Id) -> Option<BoundingSphere> {
        self.combustibles.get(id).map(Combustible::sphere).or_else(|| self.ground.patches.get(id)?.sphere())
    }
}

impl Parkable for Fires {
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<BoundingSphere>) {
        let combustibles = self.burning.iter().map(|&(_, slot)| self.combustibles.at(slot).sphere());
        let patches = self.ground.patches.active().filter_map(|(_, patch)| patch.sphere());
        outside.extend(combustibles.chain(patches).filter(|sphere| !zone.keeps(sphere)));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        self.burning.retain(|&(id, _)| !is_parked(id));
        self.ground.patches.park(|id, _| is_parked(id));
    }

    fn resume(&mut self, ids: &[Id]) {
        for &id in ids {
            self.ground.patches.resume(id);
            if let Some(&slot) = self.flames.get(id)
                && let Err(place) = self.burning.binary_search(&(id, slot))
            {
                self.burning.insert(place, (id, slot));
            }
        }
    }

    fn parked_moves(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.ground.patches.parked_moves
    }
}
