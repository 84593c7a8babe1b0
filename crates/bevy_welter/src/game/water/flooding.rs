//! What a game says about dry spaces, and about the ways into them.

use bevy::prelude::*;
use welter::Shape;

use crate::game::kernel::{WantsId, forward};

/// A space that is always dry, such as the inside of a hull or a tunnel on the sea bed. It moves with its entity. No water is drawn
/// there, nothing floats there, and a fire burns there.
///
/// Each part of the shape counts as its convex hull. For a space that can flood, use a [`Compartment`], which may lie inside this.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::render::water::exclusion"]
#[doc(alias("water mask", "clip", "dry hull"))]
pub struct WaterExclusion(pub Shape);

/// A space that keeps the waters around it out, and holds a water of its own, which [`Flooding`] tells of. It moves and scales with its
/// entity, and weighs on the floating body that this is on.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn fit_out(mut commands: Commands, ship: Single<Entity, With<Hull>>) {
///     commands.entity(*ship).with_child(Compartment::new(Shape::cuboid(4.0, 2.5, 10.0)));
///     commands.entity(*ship).with_child((Opening::hole(0.01), Transform::from_xyz(2.0, -1.0, 3.0)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::game::flooding"]
#[doc(alias("Hold", "Tank", "Bilge", "Cellar"))]
pub struct Compartment(pub welter::Compartment);

impl Compartment {
    forward! { Compartment:
        const fn new(shape: Shape);
        fn open(shape: Shape);
        fn with_fill(self, fill: f32);
    }
}

/// A hole, a door or a hatch at this entity, which joins the nearest [`Compartment`]s on the same body. Scale does not apply to its size.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::game::flooding"]
#[doc(alias("Leak", "Breach", "Door", "Hatch", "Drain"))]
pub struct Opening(pub welter::Opening);

impl Opening {
    forward! { Opening:
        fn hole(area: f32);
        const fn door(width: f32, height: f32);
        const fn hatch(width: f32, length: f32);
        const fn with_open(self, open: f32);
    }
}

/// A pump or a tap at this entity, which serves the nearest [`Compartment`] on the same body.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[type_path = "bevy_welter::game::flooding"]
#[doc(alias("Tap", "Ballast", "Submarine"))]
pub struct Pump(pub welter::Pump);

impl Pump {
    forward! { Pump:
        const fn new(rate: f32);
        const fn tap(rate: f32);
        const fn ballast(rate: f32, depth: f32);
        const fn with_outlet(self, outlet: Vec3);
    }
}

/// On a [`Compartment`], and on a body that is built like a tub: the water in it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_welter::game::flooding"]
pub struct Flooding(pub(super) welter::Flooding);
