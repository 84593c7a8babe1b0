//! A checksum for each system, so that a desync names its source.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::systems::{Environment, Subsystem};
use crate::math::Checksum;

/// A [`Checksum`] for each [`Subsystem`]. Send it to a peer, or print it.
///
/// ```
/// # use welter::{Environment, Fire, Subsystem, glam::Vec3};
/// let (ours, mut theirs) = (Environment::default(), Environment::default());
/// theirs.fires_mut().set_source(welter::Id::from_key(1), &Fire::torch(), Vec3::ZERO)?;
/// assert!(ours.checksums().differences(&theirs.checksums()).eq([Subsystem::Fire]));
/// # Ok::<(), welter::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "desync")]
pub struct Checksums([Checksum; Subsystem::ALL.len()]);

impl Checksums {
    /// The checksum of one system.
    pub fn of(&self, system: Subsystem) -> Checksum {
        self.0[system as usize]
    }

    /// The systems in which two differ. A difference spreads, so compare those of the first tick that has one.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = Subsystem> + use<> {
        let (ours, theirs) = (*self, *other);
        Subsystem::ALL.iter().copied().filter(move |&system| ours.of(system) != theirs.of(system))
    }

    /// All of them as one, which is [`Environment::checksum`].
    pub fn total(&self) -> Checksum {
        Checksum::of(self.0)
    }
}

impl fmt::Display for Checksums {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Subsystem::ALL.iter().try_for_each(|&system| {
            write!(f, "{}{system:?} {}", if system == Subsystem::Clock { "" } else { ", " }, self.of(system))
        })
    }
}

impl Environment {
    /// A digest of all game state.
    #[doc(alias("hash", "digest"))]
    pub fn checksum(&self) -> Checksum {
        self.checksums().total()
    }

    /// A digest of each system's state.
    pub fn checksums(&self) -> Checksums {
        let clock = (self.clock.tick(), (self.clock.rate(), self.clock.seconds()));
        let own = Checksum::of(((clock, self.couplings), (self.ids_given, self.origin)));
        Checksums(self.system_checksums(own))
    }
}
