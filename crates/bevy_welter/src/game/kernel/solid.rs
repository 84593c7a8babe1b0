//! The component that makes an entity a part of the solid world, which all systems share.

use bevy::prelude::*;
use welter::{Shape, Stops};

use super::colliders::SolidCollider;
use super::ids::WantsId;
use super::members::Members;

/// Makes an entity a solid, or changes the solid that its collider is already. With this, a moving body counts however
/// small it is.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// # fn level(mut commands: Commands) {
/// commands.spawn((Solid::new(Shape::cuboid(8.0, 3.0, 0.4)), Transform::from_xyz(0.0, 1.5, -5.0)));
/// // On an entity with a collider:
/// commands.spawn(Solid::default().with_stops(Stops::GLASS));
/// # }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::solids"]
#[doc(alias("Occluder", "Obstacle", "Wall"))]
pub struct Solid {
    /// The solid's shape, in the entity's frame. The entity's scale applies. With `None`, the collider's shape is used.
    pub shape: Option<Shape>,
    /// What the solid stops.
    pub stops: Stops,
    /// While this is off, the solid stops nothing, like an open gate. The physics engine is not told.
    pub enabled: bool,
    /// The share of the light that gets through, from 0 to 1. It is 0 for a wall, and more for foliage or frosted glass.
    #[reflect(default)]
    #[doc(alias("opacity", "foliage", "concealment"))]
    pub transmittance: f32,
}

impl Solid {
    /// A solid of this shape that stops everything.
    pub fn new(shape: Shape) -> Self {
        Self { shape: Some(shape), ..default() }
    }

    /// Sets [`stops`](Self::stops).
    #[must_use]
    pub fn with_stops(self, stops: Stops) -> Self {
        Self { stops, ..self }
    }

    /// Sets [`transmittance`](Self::transmittance).
    #[must_use]
    pub fn with_transmittance(self, transmittance: f32) -> Self {
        Self { transmittance, ..self }
    }
}

impl Default for Solid {
    fn default() -> Self {
        Self { shape: None, stops: Stops::ALL, enabled: true, transmittance: 0.0 }
    }
}

/// Matches what is a solid, or will be one once it has a shape.
pub(crate) type IsSolid = Or<(With<Solid>, With<SolidCollider>)>;

/// The entity of each solid.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct SolidEntities(Members);
