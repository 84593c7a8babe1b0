//! What makes a dynamic body a vessel.

use bevy::prelude::*;
use welter::Shape;

use crate::game::kernel::forward;

/// Drives and steers a floating body. Its bow is its -Z, unless [`with_bow`](Self::with_bow) says otherwise. Without a [`Buoyancy`](crate::game::Buoyancy) it has
/// [`WaterDrag::HULL`](welter::WaterDrag::HULL). The entity's scale applies to its propeller.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn steer(keys: Res<ButtonInput<KeyCode>>, mut boat: Single<&mut Boat>) {
///     boat.throttle = f32::from(keys.pressed(KeyCode::KeyW));
///     boat.rudder = f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_welter::game::boats"]
#[doc(alias("Ship", "Propeller", "Rudder"))]
pub struct Boat(pub welter::Boat);

impl Boat {
    forward! { Boat:
        fn new(propeller: Vec3);
        const fn with_helm(self, throttle: f32, rudder: f32);
        const fn with_acceleration(self, acceleration: f32);
        const fn with_turning_radius(self, turning_radius: f32);
        const fn with_keel(self, keel: f32);
        const fn with_bow(self, bow: Vec3);
        const fn with_top_speed(self, top_speed: f32);
        const fn with_anchor(self, cable: f32);
    }

    /// See [`welter::Boat::unsinkable`].
    #[must_use]
    pub const fn unsinkable(self) -> Self {
        Self(self.0.unsinkable())
    }
}

/// Floats a body upright at a waterline. What it displaces, its mass and its centre of mass then follow
/// from its colliders, or from its [`Buoyancy`](crate::game::Buoyancy)'s shape. See [`welter::Hull`]. A kinematic body
/// with a `Hull` stays where the game puts it, but leaves a wake and carries what is aboard.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[type_path = "bevy_welter::game::boats"]
#[doc(alias("Waterline", "Draft", "Ballast"))]
pub struct Hull {
    /// The height in the entity's frame that the water comes up to, in metres. The entity's scale applies.
    pub waterline: f32,
    /// The height over which nothing displaces water, in metres.
    pub deck: f32,
    /// The density of the water that it is built for, in kg/m³.
    pub density: f32,
}

impl Hull {
    /// A hull for water of 1,000 kg/m³.
    pub const fn new(waterline: f32, deck: f32) -> Self {
        Self { waterline, deck, density: 1000.0 }
    }

    /// Fits the hull to a model that has had `scale` applied already. That is quick if one of the `earlier` hulls is alike.
    pub(crate) fn measure(
        &self,
        earlier: &[&welter::Hull],
        model: &Shape,
        scale: Vec3,
    ) -> welter::Result<welter::Hull> {
        welter::Hull::reusing(earlier, model, self.waterline * scale.y, self.deck * scale.y, self.density)
    }
}
