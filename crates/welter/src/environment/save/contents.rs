//! Version 1 of a save's contents. Every field that these types reach is a part of the format, in its order.

use glam::DVec3;
use postcard::de_flavors::{Flavor, Slice};
use serde::{Deserialize, Serialize};

use super::{LoadError, Save};
use crate::base::{Clock, Result, check_vector, require};
use crate::blood::SavedBlood;
use crate::environment::{Couplings, Environment, Settings, Subsystem};
use crate::fire::SavedFires;
use crate::geometry::{SavedSolids, SavedZone};
use crate::sight::SavedPerception;
use crate::smoke::SavedSmokes;
use crate::water::{SavedBuoyancy, SavedWaters};
use crate::wind::SavedWinds;

#[derive(Serialize, Deserialize)]
struct Contents {
    clock: Clock,
    ids_given: u64,
    origin: DVec3,
    couplings: Couplings,
    waters: Option<SavedWaters>,
    buoyancy: Option<SavedBuoyancy>,
    solids: Option<SavedSolids>,
    winds: Option<SavedWinds>,
    fires: Option<SavedFires>,
    smokes: Option<SavedSmokes>,
    blood: Option<SavedBlood>,
    perception: Option<SavedPerception>,
    zone: Option<SavedZone>,
}

pub(super) fn encode(save: &Save) -> Vec<u8> {
    let env = &save.state;
    let contents = Contents {
        clock: env.clock,
        ids_given: env.ids_given,
        origin: env.origin,
        couplings: env.couplings,
        waters: save.holds(Subsystem::Water).then(|| env.waters.saved()),
        buoyancy: save.holds(Subsystem::Buoyancy).then(|| env.buoyancy.saved()),
        solids: save.holds(Subsystem::Solids).then(|| env.solids.saved()),
        winds: save.holds(Subsystem::Wind).then(|| env.winds.saved()),
        fires: save.holds(Subsystem::Fire).then(|| env.fires.saved()),
        smokes: save.holds(Subsystem::Smoke).then(|| env.smokes.saved()),
        blood: save.holds(Subsystem::Blood).then(|| env.blood.saved()),
        perception: save.holds(Subsystem::Sight).then(|| env.perception.saved()),
        zone: save.holds(Subsystem::Zone).then(|| env.zone.saved()),
    };
    postcard::to_allocvec(&contents).expect("every list has a length, and a vector takes any number of bytes")
}

pub(super) fn decode(bytes: &[u8]) -> Result<Save, LoadError> {
    let mut reader = postcard::Deserializer::from_flavor(NoNan(Slice::new(bytes)));
    match (Contents::deserialize(&mut reader), reader.finalize()) {
        (Ok(contents), Ok([])) => Ok(contents.into_live()?),
        _ => Err(LoadError::Corrupt("its contents cannot be decoded")),
    }
}

impl Contents {
    fn into_live(self) -> Result<Save> {
        let Self { clock, ids_given, origin, couplings, .. } = self;
        clock.check().and(couplings.check()).and(check_vector("origin", origin.as_vec3(), 1.0e15))?;
        require("ids", ids_given < 1 << 62)?;
        let mut state = Environment {
            ids_given,
            origin,
            couplings,
            ..Environment::starting_at(clock, Settings::default())
        };
        let (now, mut systems) = (clock.seconds(), vec![Subsystem::Clock]);
        macro_rules! revive {
            ($($system:ident: $field:ident($($argument:expr),*);)*) => {$(
                if let Some(saved) = self.$field {
                    state.$field = saved.into_live($($argument),*)?;
                    systems.push(Subsystem::$system);
                }
            )*};
        }
        revive! {
            Water: waters(now, origin);
            Buoyancy: buoyancy();
            Solids: solids();
            Wind: winds();
            Fire: fires(clock);
            Smoke: smokes();
            Blood: blood(now, origin);
            Sight: perception(now);
            Zone: zone();
        }
        Ok(Save { state, systems, extra: Vec::new() })
    }
}

/// Keeps every NaN out of game state. The contents have no strings, so only floats are read several bytes at a time.
struct NoNan<'de>(Slice<'de>);

impl<'de> Flavor<'de> for NoNan<'de> {
    type Remainder = &'de [u8];
    type Source = &'de [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        self.0.pop()
    }

    /// Lists then grow as their items arrive, so a forged length reserves nothing.
    fn size_hint(&self) -> Option<usize> {
        Some(0)
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'de [u8]> {
        let bytes = self.0.try_take_n(count)?;
        let is_nan = bytes.try_into().is_ok_and(|bytes| f32::from_le_bytes(bytes).is_nan())
            || bytes.try_into().is_ok_and(|bytes| !f64::from_le_bytes(bytes).is_finite());
        if is_nan { Err(postcard::Error::DeserializeBadEncoding) } else { Ok(bytes) }
    }

    fn finalize(self) -> postcard::Result<&'de [u8]> {
        self.0.finalize()
    }
}
