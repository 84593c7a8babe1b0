//! What a game says about blood, and what it is told.

use bevy::prelude::*;
use welter::Stain;

use crate::game::kernel::{WantsId, forward};

/// The numbers that all blood goes by.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_welter::game::blood"]
pub struct BloodSettings(pub welter::BloodSettings);

/// Bleeds from its first tick, at a point and in a direction of the entity's frame. That may be a bone's. Its blood
/// passes through the actor that it is a part of, or its own solid. Welter removes it once it has clotted; until
/// then a new one only moves it, so use [`wound`](crate::game::WelterEntityCommands::wound) for a second hit.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::game::blood"]
#[doc(alias("Bleeding", "Gore"))]
pub struct Wound(pub welter::Wound);

impl Wound {
    forward! { Wound:
        const fn cut(point: Vec3, direction: Vec3);
        const fn shot(point: Vec3, direction: Vec3);
        const fn severance(point: Vec3, direction: Vec3);
        const fn with_area(self, area: f32);
        const fn with_severity(self, severity: f32);
    }
}

/// On a child that [`wound`](crate::game::WelterEntityCommands::wound) made, which is despawned once its [`Wound`] has clotted
/// or been refused, or the body is disabled.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_welter::game::blood"]
pub struct WoundCarrier;

/// A droplet landed, or blood that ran came to rest.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::blood"]
#[doc(alias("BloodDecal", "Splatter"))]
pub struct Stained {
    /// The solid's, or `None` for the ground plane.
    pub entity: Option<Entity>,
    /// Where, and in what shape.
    #[deref]
    pub stain: Stain,
}
