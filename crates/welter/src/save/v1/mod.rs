//! Version 1 of the format, as release 0.1.0 wrote it. **Nothing in this folder may change.**
//!
//! The contents are positional postcard, so the order and the types of the records' fields are the format. The names of
//! the fields and variants are those of version 2, so that writing a record out again migrates it.
//!
//! The folder imports nothing from the rest of the crate. The tests compile it by itself, which holds it to that.

mod basics;
mod blood;
mod buoyancy;
mod clock;
mod fire;
mod sight;
mod smoke;
mod solids;
mod water;
mod wind;
mod zone;

use postcard::de_flavors::{Flavor, Slice};
use serde::{Deserialize, Serialize};

/// Everything between a file's header and the game's own bytes. A system that the save does not hold is `None`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    pub clock: clock::ClockSection,
    pub water: Option<water::Waters>,
    pub buoyancy: Option<buoyancy::Buoyancy>,
    pub solids: Option<solids::Solids>,
    pub wind: Option<wind::Winds>,
    pub fire: Option<fire::Fires>,
    pub smoke: Option<smoke::Smokes>,
    pub blood: Option<blood::Blood>,
    pub sight: Option<sight::Perception>,
    pub zone: Option<zone::Zone>,
}

impl Contents {
    /// Gives `None` unless the bytes are exactly one set of contents. The values in it are not checked.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mut reader = postcard::Deserializer::from_flavor(NoReserve(Slice::new(bytes)));
        let contents = Self::deserialize(&mut reader).ok()?;
        reader.finalize().ok()?.is_empty().then_some(contents)
    }
}

/// Input that hides how much of it is left. Lists then grow as their items arrive, so a forged length reserves nothing.
struct NoReserve<'de>(Slice<'de>);

impl<'de> Flavor<'de> for NoReserve<'de> {
    type Remainder = &'de [u8];
    type Source = &'de [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        self.0.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(0)
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'de [u8]> {
        self.0.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<&'de [u8]> {
        self.0.finalize()
    }
}
