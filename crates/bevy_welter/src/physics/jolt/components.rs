//! What a game says about a Jolt body, and what Welter made of it.

use bevy::prelude::*;
use welter::{Pose, Shape};
use welter_jolt::Hold;
use welter_jolt::oxijolt::{BodyId, MotionType};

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

impl JoltMotion {
    pub(super) fn of(motion: MotionType) -> Self {
        match motion {
            MotionType::Dynamic => Self::Dynamic,
            MotionType::Kinematic => Self::Kinematic,
            MotionType::Static => Self::Static,
        }
    }
}

/// Makes an entity a Jolt body, once it or one of its descendants has a [`JoltCollider`].
///
/// A change to this, to a collider or to a scale makes the body anew, with a new [`JoltLink`] and the velocity that it had.
/// Jolt cannot do that to a body that has a constraint. The change is then logged, and waits until the constraints are gone.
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
    /// The world axes that a dynamic body may not move along. Jolt needs one to be free, and gives no constraint to a body that
    /// has a locked axis.
    #[reflect(default)]
    pub locked_translation: BVec3,
    /// The world axes that a dynamic body may not turn about.
    #[reflect(default)]
    pub locked_rotation: BVec3,
}

impl JoltBody {
    /// A body that forces, contacts and water move. See [`JoltMotion::Dynamic`].
    pub const DYNAMIC: Self = Self {
        motion: JoltMotion::Dynamic,
        linear_velocity: Vec3::ZERO,
        angular_velocity: Vec3::ZERO,
        can_sleep: true,
        locked_translation: BVec3::FALSE,
        locked_rotation: BVec3::FALSE,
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

    /// Sets [`locked_translation`](Self::locked_translation) and [`locked_rotation`](Self::locked_rotation).
    #[must_use]
    #[doc(alias("LockedAxes", "AllowedDofs"))]
    pub const fn with_locked_axes(self, locked_translation: BVec3, locked_rotation: BVec3) -> Self {
        Self { locked_translation, locked_rotation, ..self }
    }
}

/// A part of the nearest [`JoltBody`] at or above this entity. Each is a solid of its own entity, and Bevy's `Disabled` turns
/// one off.
///
/// Jolt has one friction and one restitution for a body. They are those of its own collider, or else of its oldest.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, WantsId)]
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
    /// What moves the body in Jolt, which the game may have changed there.
    pub(super) motion: JoltMotion,
    /// The entities of the colliders that the body was made of.
    pub(super) parts: Vec<Entity>,
    /// The mass that Jolt last gave for the body, if it is dynamic.
    pub(super) mass: Option<f32>,
    pub(super) locked_translation: BVec3,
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

/// On a dynamic body while it is parked. The plugin's systems leave it out.
#[derive(Component)]
pub(super) struct Held(pub Hold);
