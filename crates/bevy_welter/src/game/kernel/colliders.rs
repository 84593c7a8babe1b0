//! The physics engine's bodies and shapes, as the `physics` module hands them to the game's systems. Each shape has its
//! entity's scale applied.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, Shape, Stops};

use super::collider_box::ColliderBox;

/// On every body of a physics engine.
#[derive(Component, Debug, PartialEq)]
#[component(immutable)]
pub(crate) struct PhysicsBody {
    /// Whether the body is dynamic or kinematic.
    pub is_moving: bool,
    /// A box around each collider, in the body's frame. It is empty for a body whose colliders are not joined into a shape.
    pub boxes: Vec<ColliderBox>,
}

impl PhysicsBody {
    /// A moving body that is narrower than this many metres is no solid. It is a bullet or a pebble.
    const LEAST_SOLID_WIDTH: f32 = 0.095;
    /// A moving body that is narrower than a man's shoulders, in metres, takes blood and stops nothing else.
    const LEAST_COVER_WIDTH: f32 = 0.395;

    /// What the body is large enough to stop.
    pub fn size_stops(&self) -> Stops {
        match (self.is_moving && !self.boxes.is_empty()).then(|| ColliderBox::width(&self.boxes)) {
            Some(..Self::LEAST_SOLID_WIDTH) => Stops::NOTHING,
            Some(..Self::LEAST_COVER_WIDTH) => Stops::BLOOD,
            _ => Stops::ALL,
        }
    }
}

/// On a dynamic body: its colliders as one shape, or `None` if it has none.
#[derive(Component, Debug)]
#[component(immutable)]
pub(crate) struct DynamicBodyShape(pub Option<Shape>);

/// On a body that is not dynamic, if it moves, burns or is an actor: its colliders as one shape.
#[derive(Component, Debug)]
pub(crate) struct FixedBodyShape(pub Option<Shape>);

/// On a collider, which counts as a solid.
#[derive(Component, Debug)]
#[component(immutable)]
pub(crate) struct SolidCollider {
    pub shape: Shape,
    pub role: ColliderRole,
}

/// What a collider is to the solid world, apart from its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColliderRole {
    pub body: Option<Entity>,
    /// The collider's pose in its body's frame, as the engine has it. It is `None` on the body's own entity.
    pub offset: Option<welter::Pose>,
    /// What the collider's layers let it stop.
    pub stops: Stops,
    /// What its body is large enough to stop. That is not asked of a collider that the game has made a `Solid`.
    pub size_stops: Stops,
}

/// The pairs of bodies that the physics engines' joints tie together in this tick. The zone takes them.
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct JoinedBodies(Vec<[Id; 2]>);

/// Finds the body that an entity is on, and that body's shape. A collider that has no body counts as a static one.
#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    entities: Query<
        'w,
        's,
        (Option<&'static PhysicsBody>, Option<&'static SolidCollider>, Option<&'static ChildOf>),
        Allow<Disabled>,
    >,
    shapes: Query<'w, 's, AnyOf<(Ref<'static, DynamicBodyShape>, Ref<'static, FixedBodyShape>)>>,
}

impl Bodies<'_, '_> {
    pub fn is_body(&self, entity: Entity) -> bool {
        self.entities.get(entity).is_ok_and(|(body, collider, _)| {
            body.is_some() || collider.is_some_and(|collider| collider.role.body.is_none())
        })
    }

    pub fn is_moving(&self, body: Entity) -> bool {
        matches!(self.entities.get(body), Ok((Some(PhysicsBody { is_moving: true, .. }), ..)))
    }

    /// An entity and its ancestors, the nearest first.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&entity| Some(self.entities.get(entity).ok()?.2?.parent()))
    }

    /// The body that an entity is a collider of, or else the nearest one at or above it.
    pub fn of(&self, entity: Entity) -> Option<Entity> {
        let attached = self.entities.get(entity).ok()?.1.and_then(|collider| collider.role.body);
        attached.or_else(|| self.lineage(entity).find(|&entity| self.is_body(entity)))
    }

    /// The nearest of the engine's bodies at or above an entity, if that one moves.
    pub fn moving(&self, entity: Entity) -> Option<Entity> {
        let nearest = self.lineage(entity).find(|&it| matches!(self.entities.get(it), Ok((Some(_), ..))));
        nearest.filter(|&body| self.is_moving(body))
    }

    /// A body's colliders as one shape, and whether that has changed since the system last ran.
    pub fn shape(&self, body: Entity) -> Option<(&Shape, bool)> {
        let (is_changed, shape) = match self.shapes.get(body).ok()? {
            (Some(dynamic), _) => (dynamic.is_changed(), &dynamic.into_inner().0),
            (_, Some(fixed)) => (fixed.is_changed(), &fixed.into_inner().0),
            _ => return None,
        };
        Some((shape.as_ref()?, is_changed))
    }

    /// Calls `measure` with the boxes around a body's colliders. For another entity, or a plain static body, that is the box
    /// of its own collider if it is convex. It gives `None` if there is no box.
    pub fn measure<T>(&self, entity: Entity, measure: impl FnOnce(&[ColliderBox]) -> T) -> Option<T> {
        match self.entities.get(entity).ok()? {
            (Some(body), ..) if !body.boxes.is_empty() => Some(measure(&body.boxes)),
            (_, Some(collider), _) => Some(measure(&[ColliderBox::around_convex(&collider.shape)?])),
            _ => None,
        }
    }
}
