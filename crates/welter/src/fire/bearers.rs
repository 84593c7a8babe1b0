//! What a character carries does not light him.

use super::combustible::{Combustible, CombustibleDesc};
use super::{Fires, unknown};
use crate::base::{Id, Result};

/// What is longer than this many metres, such as a ship, is not spared.
const LARGEST_BEARER: f32 = 3.0;

impl CombustibleDesc {
    /// Whether the heat of the thing that this describes passes another by.
    #[inline]
    pub fn spares(&self, other: &Combustible) -> bool {
        self.bearer
            .is_some_and(|bearer| other.id == bearer || (self.is_source && other.desc.bearer == Some(bearer)))
            && 2.0 * other.obb.half.max_element() <= LARGEST_BEARER
    }
}

impl Fires {
    /// Says who carries a fire or a small flammable thing, if anyone does. It then does not heat the thing or the
    /// [character](crate::Exposures) with that id, and a fire does not heat what else he carries or wears. A bearer that is over 3 m
    /// long, such as a ship, is not spared.
    #[doc(alias("holder", "carry", "owner"))]
    pub fn set_bearer(&mut self, id: Id, bearer: Option<Id>) -> Result<()> {
        let thing = self.combustibles.get(id).ok_or(unknown(id))?;
        self.set(id, CombustibleDesc { bearer, ..thing.desc }, thing.parts.clone().as_ref())
    }

    pub(super) fn bearer_of(&self, id: Id) -> Option<Id> {
        self.combustibles.get(id)?.desc.bearer
    }

    /// Whether a character carries a fire. His own burning clothes do heat him.
    pub(crate) fn spares(&self, fire: Id, character: Id) -> bool {
        let Some(CombustibleDesc { is_source: true, bearer: Some(bearer), .. }) =
            self.combustibles.get(fire).map(|it| it.desc)
        else {
            return false;
        };
        bearer == character || self.bearer_of(character) == Some(bearer)
    }
}
