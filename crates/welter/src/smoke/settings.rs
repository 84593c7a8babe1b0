//! What a game says about smoke.

use serde::{Deserialize, Serialize};

use crate::base::{Result, check_count, check_range};
use crate::math::{Checksum, Hashable};

/// A source of puffs of smoke.
#[doc(alias = "smoke emitter")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(default = "Smoke::chimney", deny_unknown_fields)]
pub struct Smoke {
    /// How many puffs the source makes at once when it starts: up to 256.
    pub burst: u32,
    /// How many puffs follow in each second: up to 100.
    pub rate: f32,
    /// How long the source goes on making puffs, in seconds. It may be infinite.
    pub seconds: f32,
    /// The smoke in one puff, as the m² of view that it would block if spread thin.
    pub amount: f32,
    /// The seconds until a puff has thinned to nothing.
    pub life: f32,
    /// A puff's radius at birth and at its end, in metres.
    pub radius: [f32; 2],
    /// The greatest speed at which puffs are thrown sideways, in m/s.
    pub scatter: f32,
    /// How fast a fresh puff rises, in m/s. A negative speed sinks it.
    pub rise: f32,
    /// The share of the wind's speed that puffs take up: 0 to 1. Smoke that hugs the ground has less.
    pub drift: f32,
    /// The greatest speed at which puffs are shot, in m/s: upward from a source, and where a [burst](super::Smokes::burst) is aimed.
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub jet: f32,
}

impl Smoke {
    /// A steady plume.
    pub const fn chimney() -> Self {
        Self {
            burst: 1,
            rate: 4.0,
            seconds: f32::INFINITY,
            amount: 0.9,
            life: 8.0,
            radius: [0.3, 2.0],
            scatter: 0.15,
            rise: 1.5,
            drift: 0.8,
            jet: 0.0,
        }
    }

    /// A screen about 8 m wide that stands within two seconds, and hides what is behind it for about twenty.
    pub const fn grenade() -> Self {
        Self {
            burst: 14,
            rate: 3.0,
            seconds: 15.0,
            amount: 16.0,
            life: 8.0,
            radius: [0.7, 2.9],
            scatter: 3.2,
            rise: 0.35,
            drift: 0.08,
            jet: 0.0,
        }
    }

    /// The smoke of a cannon, which reaches about 8 m ahead and hides the gun for a few seconds.
    pub const fn cannon() -> Self {
        Self {
            burst: 10,
            rate: 0.0,
            seconds: 0.0,
            amount: 5.0,
            life: 7.0,
            radius: [0.4, 2.4],
            scatter: 0.5,
            rise: 0.25,
            drift: 0.7,
            jet: 9.0,
        }
    }

    /// The smoke of a musket's muzzle.
    pub const fn muzzle() -> Self {
        Self {
            burst: 4,
            amount: 0.25,
            life: 2.5,
            radius: [0.08, 0.7],
            scatter: 0.15,
            rise: 0.15,
            jet: 2.5,
            ..Self::cannon()
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        check_count("burst", self.burst as usize, 0..=256)?;
        check_range("rate", self.rate, 0.0..=100.0)?;
        check_range("seconds", self.seconds, 0.0..=f32::INFINITY)?;
        check_range("amount", self.amount, 0.0..=1.0e5)?;
        check_range("life", self.life, 0.1..=3600.0)?;
        self.radius.into_iter().try_for_each(|radius| check_range("radius", radius, 0.01..=100.0))?;
        check_range("scatter", self.scatter, 0.0..=100.0)?;
        check_range("rise", self.rise, -100.0..=100.0)?;
        check_range("jet", self.jet, 0.0..=100.0)?;
        check_range("drift", self.drift, 0.0..=1.0)
    }
}

impl Hashable for Smoke {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.burst, self.radius), [self.rate, self.seconds, self.amount]));
        sum.add([self.life, self.scatter, self.rise, self.drift, self.jet]);
    }
}
