//! What a character carries does not light him.

use glam::Vec3;

use super::combustible::{Combustible, CombustibleDesc};
use super::{Fires, unknown};
use crate::base::{Id, Result};
use crate::geometry::segment_touches;

/// What is longer than this many metres, such as a ship, is not spared.
const LARGEST_BEARER: f32 = 3.0;

impl CombustibleDesc {
    /// Whether the heat of the thing that this describes passes another by.
    #[inline]
    pub fn spares(&self, other: &Combustible) -> bool {
        // He can still light his lantern from his torch.
        let is_gear = |bearer| self.is_source && !other.desc.is_source && other.desc.bearer == Some(bearer);
        self.bearer.is_some_and(|bearer| other.id == bearer || is_gear(bearer))
            && 2.0 * other.obb.half.max_element() <= LARGEST_BEARER
    }
}

impl Fires {
    /// Says who carries a fire or a small flammable thing, if anyone does. It then does not heat the thing or the
    /// [character](crate::Exposures) with that id, and a fire does not heat the flammable things that he carries or wears. A bearer that is over 3 m
    /// long, such as a ship, is not spared.
    #[doc(alias("holder", "carry", "owner"))]
    pub fn set_bearer(&mut self, id: Id, bearer: Option<Id>) -> Result<()> {
        let thing = self.combustibles.get(id).ok_or(unknown(id))?;
        self.set(id, CombustibleDesc { bearer, ..thing.desc }, thing.parts.clone().as_ref())
    }

    pub(super) fn bearer_of(&self, id: Id) -> Option<Id> {
        self.combustibles.get(id)?.desc.bearer
    }

    /// Whether a character, who reaches from his feet to his head, carries what burns. A flammable thing that is around his body is
    /// worn instead, and his burning clothes do heat him.
    pub(crate) fn spares(&self, fire: Id, character: Id, [feet, head]: [Vec3; 2]) -> bool {
        self.combustibles.get(fire).is_some_and(|thing| {
            let is_his = |bearer| bearer == character || self.bearer_of(character) == Some(bearer);
            let is_worn = || {
                !thing.desc.is_source
                    && segment_touches(thing.local(feet), thing.local(head), thing.desc.bounds)
            };
            fire != character && thing.desc.bearer.is_some_and(is_his) && !is_worn()
        })
    }
}
