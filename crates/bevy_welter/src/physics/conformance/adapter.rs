//! What the suite needs of an engine.

use bevy::prelude::*;
use welter::{Pose, Shape};

use crate::physics::backend::BodyKind;

/// Lets the suite build scenes in an engine and question it. Write it with the engine's own components and queries, and not
/// with the backend that is under test.
///
/// The suite spawns the entities, with their `Transform`s and parents. Where a method gives [`Unsupported`], the case is
/// reported as skipped.
pub trait Adapter {
    /// Makes a headless app with the engine, `WelterPlugins` and the backend, and a gravity of 9.81 m/s² along -Y. The suite
    /// finishes it, and runs one tick at 60 Hz in each update.
    fn app(&self) -> App;

    /// Makes an entity a body. A kinematic one is moved by its `Transform`.
    fn insert_body(&self, entity: &mut EntityWorldMut, kind: BodyKind) -> Supported;

    /// Makes an entity a collider. It is a body already, or it is a descendant of one.
    fn insert_collider(&self, entity: &mut EntityWorldMut, collider: &ColliderDesc) -> Supported;

    /// Reads a dynamic body from the engine. The body has been through a tick.
    fn body_state(&self, world: &mut World, body: Entity) -> BodyState;

    /// Casts the engine's own ray, and gives the distance to its first hit within `reach` metres. It should hit triangles
    /// from both sides, and a filled shape at a distance of 0 if it starts inside.
    fn cast_ray(&self, _world: &mut World, _ray: Ray3d, _reach: f32) -> Supported<Option<f32>> {
        Err(Unsupported("the adapter casts no rays"))
    }

    /// Changes a body or a collider as a game would. The entity has been through a tick.
    fn change(&self, _world: &mut World, _entity: Entity, _change: Change) -> Supported {
        Err(Unsupported("the adapter makes no changes"))
    }
}

/// Says what the engine cannot do, in words for the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsupported(pub &'static str);

/// The result of asking an engine for something that it may not have.
pub type Supported<T = ()> = Result<T, Unsupported>;

/// A collider that the suite asks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderDesc {
    /// The shape, before any scale. It is never [`Shape::Scaled`], and a compound's parts are primitives. A mesh of one
    /// triangle stands for the engine's triangle, and only a box is rounded.
    pub shape: Shape,
    /// The density, in kg/m³.
    pub density: f32,
    /// The kind of the collider's body.
    pub body: BodyKind,
    /// Whether the collider is on a descendant of its body, and not on the body's own entity.
    pub is_child: bool,
    /// The product of the scales of the collider's entity and its ancestors. Their `Transform`s hold it already.
    pub scale: Vec3,
}

/// A dynamic body as its engine has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyState {
    /// The pose of the body's origin in the world.
    pub pose: Pose,
    /// The velocity of the centre of mass, in m/s.
    pub linear_velocity: Vec3,
    /// The spin about world axes, in rad/s.
    pub angular_velocity: Vec3,
    /// The mass, in kilograms. It is not read while the body is parked or is not dynamic.
    pub mass: f32,
}

impl BodyState {
    /// A state with these values.
    pub const fn new(pose: Pose, linear_velocity: Vec3, angular_velocity: Vec3, mass: f32) -> Self {
        Self { pose, linear_velocity, angular_velocity, mass }
    }
}

/// Something that a game does through its engine.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// Sets a dynamic body's velocities, and wakes it.
    Velocity {
        /// The velocity of the centre of mass, in m/s.
        linear: Vec3,
        /// The spin about world axes, in rad/s.
        angular: Vec3,
    },
    /// Makes a collider a sensor, or solid again.
    Sensor(bool),
    /// Turns a collider on or off.
    ColliderEnabled(bool),
    /// Turns the simulation of a body on or off.
    BodyEnabled(bool),
    /// Puts a collider on the collision layer of this number alone, which is 0 or 1.
    Layer(u32),
    /// Takes a collider off all collision layers.
    NoLayers,
    /// Locks a dynamic body's motion along and about world axes.
    LockedAxes {
        /// The axes that it may not move along.
        translation: BVec3,
        /// The axes that it may not turn about.
        rotation: BVec3,
    },
    /// Gives a dynamic body this mass in kilograms, in place of its colliders'.
    Mass(f32),
    /// Multiplies the gravity that a dynamic body feels.
    GravityScale(f32),
    /// Makes a body that began as a dynamic one another kind, or dynamic again.
    Kind(BodyKind),
    /// Pauses the engine's clock or lets it run, while Welter's ticks go on. The entity does not matter.
    Paused(bool),
    /// Joins a body to another with a rod between their origins.
    Joint {
        /// The other body.
        other: Entity,
        /// The rod's length in metres, which is how far apart the bodies are now.
        length: f32,
    },
}
