//! Stable identity, which gives everything in game state its order.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Names one thing in game state for as long as it exists. Work is done in id order.
///
/// Take ids from [`Environment::new_id`](crate::Environment::new_id) for things that every machine
/// creates in the same order, and from [`Id::from_key`] for the rest, such as assets that load late.
#[doc(alias("handle", "entity"))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Id(u64);

impl Id {
    const KEYED: u64 = 1 << 63;

    /// The id for a key of the game's own. It never equals a counted id. The key's top bit is ignored.
    pub const fn from_key(key: u64) -> Self {
        Self(key | Self::KEYED)
    }

    /// Welter names its own things from here up, which the counter never reaches.
    const OWN: u64 = 1 << 62;
    /// Stands for the maker of what has none, such as an explosion's smoke.
    pub(crate) const NOBODY: Self = Self(Self::OWN);

    /// The id of a puddle of fuel that is made in a tick. Those of a later tick come later, and `hash` tells those of one tick apart.
    pub(crate) const fn of_puddle(tick: u64, hash: u64) -> Self {
        Self(Self::OWN + 1 + ((tick % (1 << 37)) << 24) + hash % (1 << 24))
    }

    #[inline]
    pub(crate) const fn is_puddle(self) -> bool {
        self.0 > Self::OWN && self.0 < Self::KEYED
    }

    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(crate) const fn counted(count: u64) -> Self {
        Self(count)
    }

    /// The key that this id was made from, or `None` for a counted id.
    pub const fn key(self) -> Option<u64> {
        if self.0 & Self::KEYED == 0 { None } else { Some(self.0 & !Self::KEYED) }
    }

    /// The id as a number, for logs and checksums.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key() {
            Some(key) => write!(f, "key {key}"),
            None => write!(f, "#{}", self.0),
        }
    }
}
