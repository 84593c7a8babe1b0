//! Outside the active zone a fire keeps its flames and its fuel, and gives no heat. A patch is parked whole.

use glam::{Vec3, Vec3Swizzles};

use super::thing::Thing;
use super::{Fires, Patch};
use crate::base::Id;
use crate::geometry::{Parks, Spot, Zone};

impl Thing {
    fn spot(&self) -> Spot {
        let center = self.layout.pose.position;
        Spot { id: self.id, center, radius: center.distance(self.block.center) + self.block.half.length() }
    }
}

impl Patch {
    /// `None` while it does not burn. It lies at the height of its fire.
    fn spot(&self) -> Option<Spot> {
        let (middle, foot) =
            (self.world_place(0.5 * self.cells().as_vec2()), self.foot(self.front.first()?.cell));
        let radius =
            middle.xz().distance(self.world_place(glam::Vec2::ZERO).xz()) + middle.distance(self.position);
        Some(Spot { id: self.id, center: self.position, radius: radius + (foot.y - self.position.y).abs() })
    }
}

impl Fires {
    pub(crate) fn spot(&self, id: Id) -> Option<Spot> {
        self.things.get(id).map(Thing::spot).or_else(|| self.ground.patches.get(id)?.spot())
    }
}

impl Parks for Fires {
    fn find_outside(&mut self, zone: &Zone, outside: &mut Vec<Spot>) {
        let things = self.burning.iter().map(|&(_, slot)| self.things.at(slot).spot());
        let patches = self.ground.patches.active().filter_map(|(_, patch)| patch.spot());
        outside.extend(things.chain(patches).filter(|spot| !zone.keeps(spot)));
    }

    fn park(&mut self, is_parked: &dyn Fn(Id) -> bool, _: &Zone) {
        self.burning.retain(|&(id, _)| !is_parked(id));
        self.ground.patches.park(|id, _| is_parked(id));
    }

    fn resume(&mut self, ids: &[Id]) {
        for &id in ids {
            self.ground.patches.resume(id);
            if let Some(&slot) =
                self.things.slots().get(id).filter(|&&slot| self.things.at(slot).lit.is_some())
                && let Err(place) = self.burning.binary_search(&(id, slot))
            {
                self.burning.insert(place, (id, slot));
            }
        }
    }

    fn strays(&mut self) -> &mut Vec<(Id, Option<Vec3>)> {
        &mut self.ground.patches.strays
    }
}
