//! The physics engine's shapes, as the `physics` module hands them to the game's systems. Each has its entity's scale applied.

use bevy::prelude::*;
use welter::{Shape, Stops};

/// On a dynamic body: its colliders as one shape, or `None` if it has none.
#[derive(Component, Debug)]
pub(crate) struct DynamicBodyShape(pub Option<Shape>);

/// On a flammable body that is not dynamic: its colliders as one shape.
#[derive(Component, Debug)]
pub(crate) struct FixedBodyShape(pub Option<Shape>);

/// On a static or kinematic collider, which counts as a solid.
#[derive(Component, Debug)]
pub(crate) struct SolidCollider {
    pub shape: Shape,
    /// What the collider's layers and its body's kind let it stop.
    pub stops: Stops,
}
