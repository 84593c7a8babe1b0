//! The heat of flames, fireballs and hot rooms, and the water that shields from it.

use glam::Vec3;

use super::blast_cover::is_open_to;
use super::systems::Environment;
use crate::base::{Id, Result, check_point};
use crate::exposure::Body;
use crate::fire::FirePlume;
use crate::impact::Fireball;

/// The heat in the middle of a fresh fireball, in kW/m².
const FIREBALL_HEAT: f32 = 200.0;

impl Environment {
    /// The heat at a point among the solids, from flames, fireballs and the hot gas of a room, in kW/m². About 2.5 hurts, and a
    /// flame has 35 or more. None crosses a water's surface.
    #[doc(alias("temperature", "damage"))]
    pub fn heat(&self, point: Vec3) -> Result<f32> {
        check_point("point", point).map(|()| self.heat_on(point, None))
    }

    /// The same, without the heat of what a character bears.
    pub(super) fn heat_on(&self, point: Vec3, character: Option<(Id, &Body)>) -> f32 {
        let is_under = |point| self.couplings.water_shields && self.waters.covers(point);
        let (is_wet, spared) = (is_under(point), character.filter(|_| self.couplings.bearers_are_spared));
        let counts = |plume: &FirePlume| {
            is_wet == (plume.may_be_submerged() && is_under(plume.center()))
                && spared.is_none_or(|(id, body)| !self.fires.spares(plume.id, id, [body.feet, body.head]))
        };
        let flames = self.fires.heat_from(point, &self.solids, counts);
        if is_wet {
            return flames;
        }
        let of_fireball = |fireball @ Fireball { explosion, .. }: &Fireball| {
            let heat = FIREBALL_HEAT
                * fireball.intensity()
                * explosion.strength_at(explosion.position.distance(point));
            if heat > 0.0 && is_open_to(explosion, point, None, &self.solids) { heat } else { 0.0 }
        };
        let gathered = if self.couplings.heat_gathers { self.smokes.layers_heat(point) } else { 0.0 };
        self.impacts.burning().map(of_fireball).fold(flames + gathered, |sum, heat| sum + heat)
    }
}
