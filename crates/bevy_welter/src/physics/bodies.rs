//! Tells the game's systems what each body is, and joins its colliders into one shape.
//!
//! | The engine has | Welter makes |
//! |---|---|
//! | Any body | A [`PhysicsBody`] |
//! | A dynamic body | A [`DynamicBodyShape`] too, which floats and burns |
//! | Another body that moves, burns or is an actor | A [`FixedBodyShape`] too |
//!
//! A held body is left as it was described when it was parked.

use std::marker::PhantomData;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Pose, Shape};

use super::backend::{BodyKind, EngineParam, PhysicsBackend, ReadBody};
use super::watch::{OfBodies, OfColliders};
use crate::game::{
    Changes, ColliderBox, DynamicBodyShape, ErrorLog, FixedBodyShape, Flammable, IsActor, PhysicsBody,
};

/// On a body that became dynamic, or that the engine made, when its entity was parked already, as after a load.
/// The next tick holds it.
#[derive(Component)]
pub(super) struct AwaitingHold<B: PhysicsBackend>(PhantomData<B>);

impl<B: PhysicsBackend> AwaitingHold<B> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

/// On a body: what its description was made from.
#[derive(Component)]
pub(super) struct BodySource<B: PhysicsBackend> {
    parts: Vec<Part<B>>,
    role: Role,
}

/// One of a body's colliders.
struct Part<B: PhysicsBackend> {
    shape: B::Shape,
    /// The collider's pose in the body's frame.
    pose: Pose,
    /// The shape in Welter's terms and the box around it, unless it was refused.
    converted: Option<(Shape, Option<ColliderBox>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Water and wind push the body.
    Dynamic,
    /// The game moves the body, or the engine has it turned off.
    Moved,
    /// The body is static, and something needs its shape.
    Measured,
    /// The body is static, and only its colliders count, one by one.
    Scenery,
}

/// What [`describe_bodies`] puts on an entity.
pub(super) type BodyDescription<B> = (BodySource<B>, PhysicsBody, DynamicBodyShape, FixedBodyShape);

/// A run condition: something reads the bodies' shapes, or a former body still has to lose its own.
pub(super) fn body_shapes_are_needed<B: PhysicsBackend>(
    users: Query<()>,
    former: Query<(), (With<BodySource<B>>, Without<B::RigidBody>)>,
) -> bool {
    !users.is_empty() || !former.is_empty()
}

impl<B: PhysicsBackend> Part<B> {
    /// Converts a collider's shape. It starts from the part that had its place in the list, where it can.
    fn new(
        (shape, pose): (&B::Shape, Pose),
        old: Option<&Self>,
        body: Entity,
        errors: &mut ErrorLog,
    ) -> Self {
        let converted = match old {
            Some(old) if B::is_same_shape(shape, &old.shape) => old.converted.clone(),
            _ => {
                let edited =
                    old.and_then(|old| B::convert_edit(shape, &old.shape, &old.converted.as_ref()?.0));
                edited.or_else(|| errors.check_part(body, B::convert_weighed(shape))).map(|shape| {
                    let around = ColliderBox::around(&shape);
                    (shape, around)
                })
            }
        };
        Self { shape: shape.clone(), pose, converted }
    }
}

impl<B: PhysicsBackend> BodySource<B> {
    fn is_made_of<'a>(&self, mut parts: impl Iterator<Item = (&'a B::Shape, Pose)>) -> bool {
        let is_next = |part: &Part<B>| {
            parts
                .next()
                .is_some_and(|(shape, pose)| B::is_same_shape(shape, &part.shape) && pose == part.pose)
        };
        self.parts.iter().all(is_next) && parts.next().is_none()
    }

    /// Joins the parts into one shape. It is `None` if none of them can be used.
    fn join(&self) -> Option<Shape> {
        let converted =
            self.parts.iter().filter_map(|part| Some((part.pose, part.converted.as_ref()?.0.clone())));
        let mut parts: Vec<_> = converted.collect();
        match parts[..] {
            [] => None,
            [(pose, _)] if pose == Pose::IDENTITY => parts.pop().map(|(_, only)| only),
            _ => Some(Shape::compound(parts)),
        }
    }

    fn describe(self, mut entity: EntityCommands) {
        let boxes = self.parts.iter().filter_map(|part| Some(part.converted.as_ref()?.1?.placed(part.pose)));
        let body = PhysicsBody {
            is_moving: matches!(self.role, Role::Dynamic | Role::Moved),
            boxes: boxes.collect(),
        };
        let whole = self.join();
        match self.role {
            Role::Dynamic => {
                entity.try_insert((self, body, DynamicBodyShape(whole))).try_remove::<FixedBodyShape>()
            }
            Role::Scenery => {
                entity.try_insert((self, body)).try_remove::<(DynamicBodyShape, FixedBodyShape)>()
            }
            _ => entity.try_insert((self, body, FixedBodyShape(whole))).try_remove::<DynamicBodyShape>(),
        };
    }
}

#[derive(QueryData)]
pub(super) struct BodyInputs<B: PhysicsBackend> {
    entity: Entity,
    body: Option<(&'static <B as PhysicsBackend>::RigidBody, ReadBody<B>)>,
    /// Whether it is held, or is about to be.
    hold: (Has<<B as PhysicsBackend>::Held>, Has<AwaitingHold<B>>),
    known: Option<&'static BodySource<B>>,
}

/// Reads bodies and their colliders.
#[derive(SystemParam)]
pub(super) struct BodyReader<'w, 's, B: PhysicsBackend> {
    engine: EngineParam<'w, 's, B>,
    colliders: Query<
        'w,
        's,
        (Entity, &'static <B as PhysicsBackend>::Collider, <B as PhysicsBackend>::ColliderData),
    >,
    measured: Query<'w, 's, (), Or<(With<Flammable>, IsActor)>>,
    /// The body of each collider that is on another entity, as it was last described. It is needed once the collider is gone.
    last_bodies: Local<'s, EntityHashMap<Entity>>,
    attached: Local<'s, Vec<Entity>>,
    seen: Local<'s, EntityHashSet>,
}

impl<B: PhysicsBackend> BodyReader<'_, '_, B> {
    /// Adds the bodies that the changed entities are colliders of, or were.
    fn add_bodies(&mut self, changed: &mut Vec<Entity>) {
        for index in 0..changed.len() {
            let entity = changed[index];
            let info = self
                .colliders
                .get(entity)
                .ok()
                .and_then(|(.., data)| B::collider_info(&self.engine, entity, data));
            changed
                .extend(info.and_then(|info| info.body).into_iter().chain(self.last_bodies.remove(&entity)));
        }
        changed.sort_unstable();
        changed.dedup();
    }

    fn describe(&mut self, inputs: BodyInputsItem<B>, commands: &mut Commands, errors: &mut ErrorLog) {
        let BodyInputsItem { entity, body, hold, known } = inputs;
        let is_held = hold.0 || hold.1;
        let Some((kind, body)) = body else {
            commands.entity(entity).try_remove::<BodyDescription<B>>();
            return;
        };
        // A held body is dynamic to Welter, whatever the engine has made it for the time being.
        let role = match if is_held { BodyKind::Dynamic } else { B::kind(kind) } {
            BodyKind::Dynamic if B::is_enabled(&body) => Role::Dynamic,
            BodyKind::Dynamic | BodyKind::Kinematic => Role::Moved,
            BodyKind::Static if self.measured.contains(entity) => Role::Measured,
            BodyKind::Static => Role::Scenery,
        };
        self.attached.clear();
        if role != Role::Scenery {
            B::colliders(&self.engine, entity, &body, &mut self.attached);
        }
        // A list that has come from a scene file may name a collider twice.
        self.attached.retain(|&part| self.seen.insert(part));
        self.attached.iter().for_each(|part| _ = self.seen.remove(part));
        self.last_bodies
            .extend(self.attached.iter().filter(|&&part| part != entity).map(|&part| (part, entity)));
        let parts = || {
            self.colliders.iter_many(self.attached.iter()).filter_map(|(part, collider, data)| {
                let info = B::collider_info(&self.engine, part, data)?;
                Some((B::shape(collider), if part == entity { Pose::IDENTITY } else { info.pose }))
            })
        };
        if !known.is_some_and(|known| known.role == role && (is_held || known.is_made_of(parts()))) {
            let old = |index: usize| known.and_then(|known| known.parts.get(index));
            let parts = parts().enumerate().map(|(index, part)| Part::new(part, old(index), entity, errors));
            BodySource::<B> { parts: parts.collect(), role }.describe(commands.entity(entity));
        }
    }
}

/// Describes the bodies that have changed, or whose colliders have.
pub(super) fn describe_bodies<B: PhysicsBackend>(
    (mut commands, mut errors): (Commands, ErrorLog),
    (mut changes, mut of_colliders): (ResMut<Changes<OfBodies<B>>>, ResMut<Changes<OfColliders<B>>>),
    bodies: Query<BodyInputs<B>, Or<(With<B::RigidBody>, With<BodySource<B>>)>>,
    mut reader: BodyReader<B>,
    mut due: Local<Vec<Entity>>,
) {
    if changes.take(&mut due) {
        of_colliders.flag_all();
        reader.last_bodies.clear();
        due.extend(bodies.iter().map(|inputs| inputs.entity));
    } else {
        due.iter().for_each(|&entity| of_colliders.flag(entity));
        reader.add_bodies(&mut due);
    }
    bodies.iter_many(&*due).for_each(|inputs| reader.describe(inputs, &mut commands, &mut errors));
}
