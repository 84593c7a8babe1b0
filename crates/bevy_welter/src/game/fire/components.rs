//! What a game says about fire.

use bevy::prelude::*;
use welter::{Region, Shape};

use crate::game::ids::WantsId;

/// A fire that burns from its first tick, with its bed on the entity's position. Scale and tilt do not apply.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct Fire(pub welter::Fire);

impl Fire {
    /// See [`welter::Fire::torch`].
    pub const fn torch() -> Self {
        Self(welter::Fire::torch())
    }

    /// See [`welter::Fire::campfire`].
    pub const fn campfire() -> Self {
        Self(welter::Fire::campfire())
    }

    /// See [`welter::Fire::bonfire`].
    pub const fn bonfire() -> Self {
        Self(welter::Fire::bonfire())
    }
}

/// Lets an entity catch fire. It burns in the shape of its [`FlammableShape`], or else of its
/// [`Solid`](crate::game::Solid) or its colliders, or else as a one-metre cube. The entity's scale applies.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct Flammable(pub welter::Flammable);

impl Flammable {
    /// See [`welter::Flammable::WOOD`].
    pub const WOOD: Self = Self(welter::Flammable::WOOD);
    /// See [`welter::Flammable::CLOTH`].
    pub const CLOTH: Self = Self(welter::Flammable::CLOTH);
    /// See [`welter::Flammable::OIL`].
    pub const OIL: Self = Self(welter::Flammable::OIL);

    /// See [`welter::Flammable::with_fuel`].
    #[must_use]
    pub const fn with_fuel(self, seconds: f32) -> Self {
        Self(self.0.with_fuel(seconds))
    }

    /// See [`welter::Flammable::with_wetness`].
    #[must_use]
    pub const fn with_wetness(self, wetness: f32) -> Self {
        Self(self.0.with_wetness(wetness))
    }
}

/// The shape in which a [`Flammable`] burns, in the entity's frame.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct FlammableShape(pub Shape);

/// Grass or spilled oil. The entity's position and heading carry it; tilt and scale do not.
#[derive(Component, Clone, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
pub struct GroundFuel(pub welter::GroundFuel);

impl GroundFuel {
    /// See [`welter::GroundFuel::grass`].
    pub fn grass(outline: Region) -> Self {
        Self(welter::GroundFuel::grass(outline))
    }

    /// See [`welter::GroundFuel::oil`].
    pub fn oil(outline: Region) -> Self {
        Self(welter::GroundFuel::oil(outline))
    }

    /// See [`welter::GroundFuel::with_bare`].
    #[must_use]
    pub fn with_bare(self, bare: impl IntoIterator<Item = Region>) -> Self {
        Self(self.0.with_bare(bare))
    }
}
