//! The trait that a physics engine implements.

use std::fmt::Display;

use bevy::ecs::query::{IterQueryData, QueryData, QueryItem, ROQueryItem, ReadOnlyQueryData};
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy::prelude::*;
use welter::{BodyMotion, Environment, Id, Pose, Push, Shape, WindLoad};

use super::watch::Watch;

/// A physics engine, as Welter sees it. Implement it on a type of your own, and add a
/// [`PhysicsBackendPlugin`](super::PhysicsBackendPlugin) for that type.
///
/// Welter decides what floats and what is a solid, and when a body is read, woken, pushed or parked. The methods only read
/// and write one body or collider.
///
/// # A tick
///
/// Step the engine once for each tick, in the same schedule, after [`WelterSystems::Publish`](crate::game::WelterSystems). Its
/// poses and masses must be up to date before `WelterSystems::Identify`. [`build`](Self::build) is the place to say so.
///
/// | Part of the tick | Welter calls |
/// |---|---|
/// | `Identify` | [`joints`](Self::joints), [`release`](Self::release), for the bodies that the [zone](crate::game::ZoneAnchor) resumes, and [`hold`](Self::hold), for those that were added to a parked entity |
/// | `Describe` | The methods that describe colliders, and [`convert`](Self::convert) for the shapes that have changed |
/// | `Report` | [`motion`](Self::motion), and [`wake`](Self::wake) and [`apply_wind`](Self::apply_wind) for the bodies that the wind pushes |
/// | `Publish` | [`wake`](Self::wake) and [`push`](Self::push), and [`hold`](Self::hold) for the bodies that the zone parks |
///
/// `hold` and `release` also run outside a tick, whenever [`Parked`](crate::game::Parked) comes or goes: on a load, on a
/// rewind, when the game removes it, and when a parked entity is despawned. So the entity may be gone when their commands
/// run. Use `try_insert` and `try_remove` there. Joints must survive both, and so must one that is added to held bodies.
///
/// Units are SI, Y is up, and vectors are along the world's axes. A method whose argument is a `QueryItem` or a
/// `SystemParamItem` may name the type that it stands for, such as `&Velocity` or `Mut<Velocity>`.
///
/// # What is left to the engine's own systems
///
/// A body with a [`Hull`](crate::game::Hull) floats at its waterline only if it has the hull's mass. Copy that from
/// [`ComputedDisplacement::hull`](crate::game::ComputedDisplacement::hull) whenever the component changes, after
/// `WelterSystems::Reconcile` and before `WelterSystems::Report`.
///
/// # Example
///
/// ```
#[doc = include_str!("../../examples/custom_engine/engine.rs")]
/// # fn main() {}
/// ```
#[doc(alias("PhysicsEngine", "PhysicsAdapter", "Rapier"))]
pub trait PhysicsBackend: Sized + Send + Sync + 'static {
    /// The engine's name. An app with several backends runs them in the order of their names.
    const NAME: &'static str;

    /// The component that makes an entity a body. Insert it anew when its [`kind`](Self::kind) changes, so that Welter notices
    /// a parked body that becomes dynamic.
    type RigidBody: Component;

    /// The component that makes an entity a collider. It may be the same type as [`RigidBody`](Self::RigidBody). A collider
    /// that is a solid is placed by its body's `Transform` and its [`ColliderInfo::pose`], or with no body by its own `Transform`.
    type Collider: Component;

    /// The components that the methods read and write on a body's entity. Every body must match it. It must not write
    /// [`Held`](Self::Held) or Welter's own components.
    type BodyData: IterQueryData + 'static;

    /// The components that [`collider_info`](Self::collider_info) reads on a collider's entity. Every collider must match it.
    type ColliderData: ReadOnlyQueryData + 'static;

    /// The engine's resources, such as its gravity or its world, or `()` if it has none. Like any two parameters of one system,
    /// it must not conflict with [`BodyData`](Self::BodyData) or [`ColliderData`](Self::ColliderData). Nor may it include
    /// [`WelterState`](crate::game::WelterState), or write [`RigidBody`](Self::RigidBody), [`Collider`](Self::Collider) or
    /// [`Held`](Self::Held).
    type Engine: SystemParam + 'static;

    /// The engine's shape. Welter keeps a clone of each to notice when it changes, so a shared pointer suits it best.
    type Shape: Clone + Send + Sync + 'static;

    /// What a parked body needs to go on again, such as its velocities. It is on the body's entity meanwhile.
    type Held: Component;

    /// Why the engine refused a call. It is logged once for each entity. Use `Infallible` if no call can fail.
    type Error: Display;

    /// Runs once, when the plugin is built. Order the engine's systems here against
    /// [`WelterSystems`](crate::game::WelterSystems), which run in `schedule`.
    fn build(_app: &mut App, _schedule: InternedScheduleLabel) {}

    /// Names every component that [`kind`](Self::kind), [`is_enabled`](Self::is_enabled), [`colliders`](Self::colliders),
    /// [`collider_info`](Self::collider_info) and [`shape`](Self::shape) depend on, the body's and the collider's own
    /// included. Welter then asks those only where one has changed. If none is named, it asks about everything in every tick.
    fn watch(_watch: &mut Watch<Self>) {}

    /// Whether the engine will step after this tick. While it will not, no body is read, blown or pushed.
    fn is_running(_world: &World) -> bool {
        true
    }

    /// What moves a body. A held body may have any kind.
    fn kind(body: &Self::RigidBody) -> BodyKind;

    /// Whether the engine simulates a dynamic body. One that is turned off does not float or catch the wind.
    fn is_enabled(_body: &ROQueryItem<Self::BodyData>) -> bool {
        true
    }

    /// Appends the entities of a body's colliders to `found`, in an order that is the same on every machine. By default a
    /// body's only collider is on its own `entity`.
    fn colliders(
        _engine: &SystemParamItem<Self::Engine>,
        entity: Entity,
        _body: &ROQueryItem<Self::BodyData>,
        found: &mut Vec<Entity>,
    ) {
        found.push(entity);
    }

    /// Says which body a collider belongs to. `None` leaves out one that nothing collides with, such as a sensor.
    fn collider_info(
        engine: &SystemParamItem<Self::Engine>,
        entity: Entity,
        collider: ROQueryItem<Self::ColliderData>,
    ) -> Option<ColliderInfo>;

    /// A collider's shape in its entity's frame, with the entity's scale applied.
    fn shape(collider: &Self::Collider) -> &Self::Shape;

    /// Whether a shape is still the one that Welter cloned. It is asked often, so keep it cheap.
    fn is_same_shape(shape: &Self::Shape, earlier: &Self::Shape) -> bool;

    /// Gives a shape in Welter's terms. An error is logged once, and the body's other colliders still count. Welter checks the
    /// result, and leaves out the parts that make no sense.
    fn convert(shape: &Self::Shape) -> welter::Result<Shape>;

    /// Gives the shape that the engine weighs, which a body displaces and burns as. Write it only if that is not the shape that
    /// the engine collides with, as when it gives a sail some thickness and no mass. Leave
    /// [`convert_edit`](Self::convert_edit) out for the shapes in which the two differ.
    fn convert_weighed(shape: &Self::Shape) -> welter::Result<Shape> {
        Self::convert(shape)
    }

    /// Gives the same as [`convert`](Self::convert) more cheaply, for a solid whose terrain or voxels have been edited. `old`
    /// is the collider's last shape, and `converted` is what that became: edit a clone of it. `None` says to convert it whole.
    fn convert_edit(_shape: &Self::Shape, _old: &Self::Shape, _converted: &Shape) -> Option<Shape> {
        None
    }

    /// A dynamic body's pose, velocities and mass at the start of this tick. `None` skips one that the engine does not have yet.
    /// Give its locked axes with its mass, and the [speed of the engine's clock](BodyMotion::time_scale) if that can be slowed.
    fn motion(
        engine: &SystemParamItem<Self::Engine>,
        body: &ROQueryItem<Self::BodyData>,
    ) -> Option<BodyMotion>;

    /// Whether a body sleeps. A sleeper costs Welter next to nothing until the water moves it.
    fn is_sleeping(engine: &SystemParamItem<Self::Engine>, body: &ROQueryItem<Self::BodyData>) -> bool;

    /// Whether a body's mass or centre of mass has changed since the last tick. An engine that wakes such a body by itself can
    /// leave this out.
    fn has_mass_changed(_body: &ROQueryItem<Self::BodyData>) -> bool {
        false
    }

    /// Appends each dynamic body that is awake, or whose [mass has changed](Self::has_mass_changed), and gives true. It may append
    /// others too. With this, a tick does not even ask a sleeper whether it sleeps.
    fn list_awake(_engine: &SystemParamItem<Self::Engine>, _found: &mut Vec<Entity>) -> bool {
        false
    }

    /// For an engine that may step a new body before any tick has read it: the pose and the velocity that it was spawned with.
    /// It is asked just before the body's first [`motion`](Self::motion).
    fn spawned_at(
        _engine: &SystemParamItem<Self::Engine>,
        _body: &ROQueryItem<Self::BodyData>,
    ) -> Option<(Pose, Vec3)> {
        None
    }

    /// Wakes a body. It may be awake already, and of any kind. `commands` are those of its entity.
    fn wake(
        engine: &mut SystemParamItem<Self::Engine>,
        body: QueryItem<Self::BodyData>,
        commands: &mut EntityCommands,
    );

    /// Applies the water's push to a body that is awake: set both velocities, apply both accelerations through the next step
    /// as gravity is applied, and restart its time to fall asleep if [`keep_awake`](Push::keep_awake) is set. The velocities
    /// are the body's own, less the water's drag, so they take the place of those that it has.
    ///
    /// Nothing floats without this. Leave it out only if the engine's step reads
    /// [`pushes`](welter::Buoyancy::pushes) from [`WelterState`](crate::game::WelterState) by itself.
    fn push(_engine: &mut SystemParamItem<Self::Engine>, _body: QueryItem<Self::BodyData>, _push: &Push) {}

    /// Applies the wind's force at the centre of mass, and its torque, through the next step only. `motion` is what
    /// [`motion`](Self::motion) has just given.
    fn apply_wind(
        engine: &mut SystemParamItem<Self::Engine>,
        body: QueryItem<Self::BodyData>,
        motion: &BodyMotion,
        load: &WindLoad,
    ) -> Result<(), Self::Error>;

    /// Appends the two bodies of each joint that is in force, in any order. What is joined is parked and resumed as one. It is
    /// asked in every tick while there is a [`ZoneAnchor`](crate::game::ZoneAnchor).
    fn joints(_engine: &SystemParamItem<Self::Engine>, _found: &mut Vec<[Entity; 2]>) {}

    /// Stops a dynamic body that has been [parked](crate::game::Parked). Others should still collide with it, so make it static
    /// if the engine can. Welter puts the result on its entity. After a load the engine may not have made the body yet: return
    /// `None`, and Welter asks again in the next tick.
    fn hold(
        engine: &mut SystemParamItem<Self::Engine>,
        body: QueryItem<Self::BodyData>,
        commands: &mut EntityCommands,
    ) -> Result<Option<Self::Held>, Self::Error>;

    /// Undoes [`hold`](Self::hold). The waves have moved on meanwhile, so pass the body's old pose and velocities through
    /// `refloat`, and give it the result.
    fn release(
        engine: &mut SystemParamItem<Self::Engine>,
        body: QueryItem<Self::BodyData>,
        held: &Self::Held,
        refloat: Refloat,
        commands: &mut EntityCommands,
    ) -> Result<(), Self::Error>;
}

/// A backend's resources, as a parameter of a generic system.
pub(super) type EngineParam<'w, 's, B> = StaticSystemParam<'w, 's, <B as PhysicsBackend>::Engine>;

/// A backend's components on a body, for a system that only reads them.
pub(super) type ReadBody<B> = <<B as PhysicsBackend>::BodyData as QueryData>::ReadOnly;

/// What moves a body. That decides what Welter makes of its colliders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("RigidBodyType", "MotionType"))]
pub enum BodyKind {
    /// Forces move the body. Its colliders displace water, and are solids that waves pass through.
    Dynamic,
    /// The game moves the body. Its colliders are solids that waves pass through.
    Kinematic,
    /// Nothing moves the body. Its colliders are solids.
    Static,
}

/// Where a collider belongs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColliderInfo {
    /// The entity of the collider's body. A collider with no body counts as static.
    pub body: Option<Entity>,
    /// The collider's pose in its body's frame. It is not read for a collider that is on the body's own entity.
    pub pose: Pose,
    /// The collision layers that the collider is on, one bit each. See [`LayerStops`](super::LayerStops).
    pub memberships: u32,
    /// The collision layers that it collides with.
    pub filters: u32,
}

impl ColliderInfo {
    /// A collider at the origin of this body, which is on every layer and collides with all.
    pub const fn new(body: Option<Entity>) -> Self {
        Self { body, pose: Pose::IDENTITY, memberships: u32::MAX, filters: u32::MAX }
    }

    /// Sets [`pose`](Self::pose).
    #[must_use]
    pub const fn with_pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Sets [`memberships`](Self::memberships) and [`filters`](Self::filters).
    #[must_use]
    pub const fn with_layers(self, memberships: u32, filters: u32) -> Self {
        Self { memberships, filters, ..self }
    }
}

/// Puts a body that was parked back on the waves as they are now. See [`PhysicsBackend::release`].
#[derive(Clone, Copy, Debug)]
pub struct Refloat<'a> {
    pub(super) env: &'a Environment,
    pub(super) id: Id,
    /// Whether game state parked the body. This is false for a copy of a held body, which game state has never parked.
    pub(super) was_parked: bool,
}

impl Refloat<'_> {
    /// Takes the pose and the linear and angular velocity that a body had when it was held, and gives those with which it lies
    /// on the waves as it did then. `None` says to leave it as it was.
    pub fn apply(self, pose: Pose, linear_velocity: Vec3, angular_velocity: Vec3) -> Option<BodyMotion> {
        let mut motion = BodyMotion::sensor(pose);
        (motion.linear_velocity, motion.angular_velocity) = (linear_velocity, angular_velocity);
        self.env.refloated(self.id, &motion).ok().filter(|_| self.was_parked)
    }
}
