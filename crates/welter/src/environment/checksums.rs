//! A checksum for each system, so that a desync names its source.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Environment;
use crate::math::Checksum;

/// A part of game state that can be checked, sent and loaded by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Subsystem {
    /// The tick and its rate, the origin, the count of ids and the couplings. Every save has it.
    Clock,
    /// The waters and their waves.
    Water,
    /// The floating bodies and sensors.
    Buoyancy,
    /// The solid world.
    Solids,
    /// The wind and its volumes.
    Wind,
    /// Fires, flammable things and ground fuel.
    Fire,
    /// Smoke and its sources.
    Smoke,
    /// Wounds and their blood.
    Blood,
    /// Actors, and the teams' grids.
    Sight,
    /// The active zone.
    Zone,
}

const COUNT: usize = 10;

impl Subsystem {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::Clock,
        Self::Water,
        Self::Buoyancy,
        Self::Solids,
        Self::Wind,
        Self::Fire,
        Self::Smoke,
        Self::Blood,
        Self::Sight,
        Self::Zone,
    ];
}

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
pub struct Checksums([Checksum; COUNT]);

impl Checksums {
    /// That of one system.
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
    pub fn checksum(&self) -> Checksum {
        self.checksums().total()
    }

    /// A digest of each system's state.
    pub fn checksums(&self) -> Checksums {
        let clock = (self.clock.tick(), (self.clock.rate(), self.clock.seconds()));
        Checksums([
            Checksum::of(((clock, self.couplings), (self.ids_given, self.origin))),
            Checksum::of(&self.waters),
            Checksum::of(&self.buoyancy),
            Checksum::of(&self.solids),
            Checksum::of(&self.winds),
            Checksum::of(&self.fires),
            Checksum::of(&self.smokes),
            Checksum::of(&self.blood),
            Checksum::of(&self.perception),
            Checksum::of(&self.zone),
        ])
    }
}
