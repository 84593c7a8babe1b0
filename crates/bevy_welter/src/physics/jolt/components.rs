//! What a game says about a Jolt body, and what Welter made of it.

use std::sync::Arc;

use bevy::prelude::*;
use welter::{Pose, Shape};
use welter_jolt::oxijolt::BodyId;

use crate::game::{Placement, WantsId};

/// What moves a Jolt body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub enum JoltMotion {
    /// Forces, contacts and water move the body, and its `Transform` follows. Setting the `Transform`, or moving the parent,
    /// teleports the body.
    Dynamic,
    /// The body follows its `Transform`, and pushes dynamic bodies out of the way.
    Kinematic,
    /// Nothing moves the body, though setting its `Transform` teleports it.
    Static,
}

/// Makes an entity with a [`JoltCollider`] a Jolt body.
///
/// A change to either, or to the entity's scale, makes the body anew, with a new [`JoltLink`] and
/// the velocity that it had.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
#[non_exhaustive]
#[doc(alias = "RigidBody")]
pub struct JoltBody {
    /// What moves the body.
    pub motion: JoltMotion,
    /// The body's starting velocity, in m/s. Read and set the present velocity through
    /// [`JoltWorld`](crate::physics::jolt::JoltWorld).
    pub linear_velocity: Vec3,
    /// The body's starting angular velocity, in rad/s.
    pub angular_velocity: Vec3,
    /// Whether the body may fall asleep at rest.
    pub can_sleep: bool,
}

impl JoltBody {
    /// A body that forces, contacts and water move. See [`JoltMotion::Dynamic`].
    pub const DYNAMIC: Self = Self {
        motion: JoltMotion::Dynamic,
        linear_velocity: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        can_sleep: true,
    };
    /// A body that follows its `Transform`. See [`JoltMotion::Kinematic`].
    pub const KINEMATIC: Self = Self { motion: JoltMotion::Kinematic, ..Self::DYNAMIC };
    /// A body that stays where it is put. See [`JoltMotion::Static`].
    pub const STATIC: Self = Self { motion: JoltMotion::Static, ..Self::DYNAMIC };

    /// Sets the velocities that the body starts with.
    #[must_use]
    pub const fn with_velocity(self, linear_velocity: Vec3, angular_velocity: Vec3) -> Self {
        Self { linear_velocity, angular_velocity, ..self }
    }

    /// Sets [`can_sleep`](Self::can_sleep).
    #[must_use]
    pub const fn with_can_sleep(self, can_sleep: bool) -> Self {
        Self { can_sleep, ..self }
    }
}

/// The shape and material of the [`JoltBody`] on the same entity. For several parts, use a compound.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Collider")]
pub struct JoltCollider {
    /// The entity's scale applies. A mesh or a heightfield keeps its triangles on a static body, and is its hull on others.
    pub shape: Shape,
    /// The density, in kg/m³.
    pub density: f32,
    /// Jolt's coefficient of friction.
    pub friction: f32,
    /// How much of its speed a bounce keeps, from 0 to 1.
    pub restitution: f32,
}

impl JoltCollider {
    /// A collider of wood, at 600 kg/m³, with a friction of 0.5 and no bounce.
    pub const fn new(shape: Shape) -> Self {
        Self { shape, density: 600.0, friction: 0.5, restitution: 0.0 }
    }

    /// Sets [`density`](Self::density).
    #[must_use]
    pub fn with_density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Sets [`friction`](Self::friction).
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`restitution`](Self::restitution).
    #[must_use]
    pub fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }
}

/// The Jolt body that Welter made for this entity, from its first tick on.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Debug)]
#[component(clone_behavior = Ignore)]
#[doc(alias = "BodyHandle")]
pub struct JoltLink {
    pub(super) body: BodyId,
    pub(super) motion: JoltMotion,
    /// The collider's shape, with the entity's scale applied.
    pub(super) shape: Arc<Shape>,
    pub(super) center_of_mass: Vec3,
    /// How far the shape reaches from the body's origin.
    pub(super) radius: f32,
    /// The pose in the world at the last tick.
    pub(super) pose: Pose,
    /// The pose in the parent's frame at the tick before last.
    pub(super) previous: Pose,
    /// The pose in the parent's frame at the last tick.
    pub(super) current: Pose,
    /// The pose that Welter last wrote to the `Transform`. If that holds another, the game has set it.
    pub(super) written: Pose,
    /// The parent's frame at the last tick.
    pub(super) frame: Placement,
}

impl JoltLink {
    /// The body's id in the [`JoltWorld`](crate::physics::jolt::JoltWorld).
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// The body's pose in the world at the last tick, without interpolation.
    pub fn pose(&self) -> Pose {
        self.pose
    }
}
