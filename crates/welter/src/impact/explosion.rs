//! An explosion, what it reaches, and what it leaves.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, Result, check_point, check_range};
use crate::math::{Checksum, Hashable};

/// One explosion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[doc(alias("bomb", "grenade", "blast", "area damage"))]
pub struct Explosion {
    /// Where it goes off, in metres.
    pub position: Vec3,
    /// How far it does harm, in metres, from 0.1 to 200. A grenade's is about 5, and a barrel's 8.
    pub radius: f32,
    /// Whether it lights what its fireball touches. It does by default.
    pub ignites: bool,
    /// What explodes. Its own solids shield nothing, and it is not among the hits.
    pub source: Option<Id>,
}

impl Explosion {
    /// An explosion that does harm out to `radius`.
    pub const fn new(position: Vec3, radius: f32) -> Self {
        Self { position, radius, ignites: true, source: None }
    }

    /// Sets [`ignites`](Self::ignites).
    #[must_use]
    pub const fn with_ignites(self, ignites: bool) -> Self {
        Self { ignites, ..self }
    }

    /// Sets [`source`](Self::source).
    #[must_use]
    pub const fn with_source(self, source: Id) -> Self {
        Self { source: Some(source), ..self }
    }

    /// The radius of its fireball, in metres.
    pub fn fireball_radius(&self) -> f32 {
        0.35 * self.radius
    }

    /// How hard it hits at a distance, from 1 down to 0 at its radius.
    pub fn strength_at(&self, distance: f32) -> f32 {
        let near = (1.0 - distance / self.radius).max(0.0);
        near * near
    }

    pub(super) fn check(&self) -> Result<()> {
        check_point("position", self.position).and(check_range("radius", self.radius, 0.1..=200.0))
    }
}

/// An explosion that has gone off in the air. Its fireball lasts a moment, and its scorch two minutes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fireball {
    /// The explosion.
    pub explosion: Explosion,
    /// The seconds since it went off.
    pub age: f32,
}

impl Fireball {
    /// How many seconds the flames last.
    pub const SECONDS: f32 = 0.8;
    /// How many seconds the scorch lasts.
    pub const SCORCH_SECONDS: f32 = 120.0;

    /// How fiercely it burns, from 1 down to 0.
    pub fn intensity(&self) -> f32 {
        (1.0 - self.age / Self::SECONDS).max(0.0)
    }
}

/// An explosion reached something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct ExplosionHit {
    /// The explosion.
    pub explosion: Explosion,
    /// Which of this step's [`explosions`](super::Impacts::explosions) that is.
    pub index: usize,
    /// The actor, character, body, solid or flammable thing that it reached.
    pub target: Id,
    /// The nearest point of that which no wall shields, in metres.
    pub point: Vec3,
    /// How hard it was hit: `(1 - distance / radius)²`, from 0 to 1.
    #[doc(alias = "damage")]
    pub strength: f32,
}

impl ExplosionHit {
    /// The unit direction in which the target is pushed.
    pub fn direction(&self) -> Vec3 {
        (self.point - self.explosion.position).normalize_or(Vec3::Y)
    }
}

impl Hashable for Explosion {
    fn add_to(&self, sum: &mut Checksum) {
        sum.add(((self.position, self.radius), (self.ignites, self.source)));
    }
}
