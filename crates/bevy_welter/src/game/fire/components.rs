//! What a game says about fire.

use bevy::prelude::*;
use welter::{Flame, FuelMask, Region, Shape};

use crate::game::kernel::{WantsId, forward};

/// A fire that burns from its first tick unless it is [`unlit`](Self::unlit), with its bed on the entity's position. Scale and tilt
/// do not apply. It does not heat the character or the small flammable thing that it is a descendant of.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("Torch", "Campfire"))]
pub struct Fire(pub welter::Fire);

impl Fire {
    forward! { Fire:
        const fn new(radius: f32, flame: Flame);
        const fn candle();
        const fn lantern();
        const fn torch();
        const fn campfire();
        const fn bonfire();
        const fn with_fuel(self, fuel: f32);
        const fn unlit(self,);
    }
}

/// Lets an entity catch fire. It burns in the shape of its [`FlammableShape`], or else of its
/// [`Solid`](crate::game::Solid) or its colliders, or else of the character's body that it is on, or else as a one-metre
/// cube. The entity's scale applies. Fire creeps over one that is [large](welter::FireShape), from where it was lit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("Burnable", "Combustible"))]
pub struct Flammable(pub welter::Flammable);

impl Flammable {
    /// Wood is slow to catch, and slow to burn. See [`welter::Flammable::WOOD`].
    pub const WOOD: Self = Self(welter::Flammable::WOOD);
    /// Cloth catches quickly, and soon burns out. See [`welter::Flammable::CLOTH`].
    pub const CLOTH: Self = Self(welter::Flammable::CLOTH);
    /// Oil catches at once, and burns hot with black smoke. See [`welter::Flammable::OIL`].
    pub const OIL: Self = Self(welter::Flammable::OIL);

    forward! { Flammable:
        const fn new(ignition: f32, warm_seconds: f32, fuel: f32, flame: Flame);
        const fn with_fuel(self, fuel: f32);
        const fn with_wetness(self, wetness: f32);
    }
}

/// The shape in which a [`Flammable`] burns, in the entity's frame.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct FlammableShape(pub Shape);

/// Grass or spilled oil. The entity's position and heading carry it; tilt, scale and mirroring do not.
#[derive(Component, Clone, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[doc(alias("Wildfire", "Grass", "Oil"))]
pub struct GroundFuel(pub welter::GroundFuel);

impl GroundFuel {
    forward! { GroundFuel:
        fn grass(outline: Region);
        fn oil(outline: Region);
        fn with_bare(self, bare: impl IntoIterator<Item = Region>);
        fn with_mask(self, mask: FuelMask);
        fn with_regrow_seconds(self, regrow_seconds: f32);
        fn with_allowance(self, allowance: f32);
        fn with_wetness(self, wetness: f32);
    }
}

/// Matches the things: what burns in a shape, unlike a patch of ground fuel.
pub(super) type IsThing = Or<(With<Fire>, With<Flammable>)>;

/// Matches what burns or can burn.
pub(super) type CanBurn = Or<(With<Fire>, With<Flammable>, With<GroundFuel>)>;

pub(super) type CannotBurn = (Without<Fire>, Without<Flammable>, Without<GroundFuel>);
