//! Decides what each body and collider is to Welter, and converts the shapes that have changed.
//!
//! | The engine has | Welter makes |
//! |---|---|
//! | A dynamic body | A [`DynamicBodyShape`] of its colliders, which floats and burns |
//! | Another body that is flammable | A [`FixedBodyShape`] of its colliders, which burns |
//! | A collider that is not on a dynamic body | A [`SolidCollider`] |
//!
//! A held body is left as it was described when it was parked.

use bevy::prelude::*;
use welter::{Pose, Shape, Stops};

use super::backend::{BodyKind, EngineParam, PhysicsBackend, ReadBody};
use super::layers::LayerStops;
use crate::game::{DynamicBodyShape, ErrorLog, FixedBodyShape, Flammable, SolidCollider};

/// On a body: what its [`DynamicBodyShape`] or [`FixedBodyShape`] was made from.
#[derive(Component)]
pub(super) struct BodySource<B: PhysicsBackend> {
    /// The colliders' shapes, and their poses in the body's frame.
    parts: Vec<(B::Shape, Pose)>,
    is_dynamic: bool,
}

/// On a collider: what its [`SolidCollider`] was made from.
#[derive(Component)]
pub(super) struct SolidSource<B: PhysicsBackend> {
    shape: B::Shape,
    stops: Stops,
}

/// What [`describe_bodies`] puts on an entity.
pub(super) type BodyDescription<B> = (BodySource<B>, DynamicBodyShape, FixedBodyShape);

/// What [`describe_solids`] puts on an entity.
pub(super) type SolidDescription<B> = (SolidSource<B>, SolidCollider);

/// A run condition: something reads the bodies' shapes, or a former body still has to lose its own.
pub(super) fn body_shapes_are_needed<B: PhysicsBackend>(
    users: Query<()>,
    former: Query<(), (With<BodySource<B>>, Without<B::RigidBody>)>,
) -> bool {
    !users.is_empty() || !former.is_empty()
}

impl<B: PhysicsBackend> BodySource<B> {
    fn is_made_of<'a>(&self, mut parts: impl Iterator<Item = (&'a B::Shape, Pose)>) -> bool {
        let is_next = |(shape, pose): &(B::Shape, Pose)| {
            parts.next().is_some_and(|now| B::is_same_shape(now.0, shape) && now.1 == *pose)
        };
        self.parts.iter().all(is_next) && parts.next().is_none()
    }

    /// Joins the parts into one shape. It is `None` if none of them can be used.
    fn join(&self, body: Entity, errors: &mut ErrorLog) -> Option<Shape> {
        let converted = self
            .parts
            .iter()
            .filter_map(|(shape, pose)| Some((*pose, errors.check_part(body, B::convert(shape))?)));
        let mut parts: Vec<_> = converted.collect();
        match parts[..] {
            [] => None,
            [(pose, _)] if pose == Pose::IDENTITY => parts.pop().map(|(_, only)| only),
            _ => Some(Shape::compound(parts)),
        }
    }

    fn describe(self, mut body: EntityCommands, errors: &mut ErrorLog) {
        let whole = self.join(body.id(), errors);
        if self.is_dynamic {
            body.try_insert((self, DynamicBodyShape(whole))).try_remove::<FixedBodyShape>();
        } else {
            body.try_insert((self, FixedBodyShape(whole))).try_remove::<DynamicBodyShape>();
        }
    }
}

/// Gives each dynamic or flammable body its colliders as one shape.
pub(super) fn describe_bodies<B: PhysicsBackend>(
    mut commands: Commands,
    engine: EngineParam<B>,
    bodies: Query<
        (Entity, Option<(&B::RigidBody, ReadBody<B>)>, Has<Flammable>, Option<&BodySource<B>>),
        (Or<(With<B::RigidBody>, With<BodySource<B>>)>, Without<B::Held>),
    >,
    colliders: Query<(Entity, &B::Collider, B::ColliderData)>,
    mut errors: ErrorLog,
    mut attached: Local<Vec<Entity>>,
) {
    for (entity, body, is_flammable, known) in &bodies {
        let is_dynamic = body
            .as_ref()
            .is_some_and(|(kind, body)| B::kind(kind) == BodyKind::Dynamic && B::is_enabled(body));
        let Some((_, body)) = body.filter(|_| is_dynamic || is_flammable) else {
            if known.is_some() {
                commands.entity(entity).try_remove::<BodyDescription<B>>();
            }
            continue;
        };
        attached.clear();
        B::colliders(&engine, entity, &body, &mut attached);
        let parts = || {
            colliders.iter_many(attached.iter()).filter_map(|(part, collider, data)| {
                let info = B::collider_info(&engine, part, data)?;
                Some((B::shape(collider), if part == entity { Pose::IDENTITY } else { info.pose }))
            })
        };
        if !known.is_some_and(|known| known.is_dynamic == is_dynamic && known.is_made_of(parts())) {
            let parts = parts().map(|(shape, pose)| (shape.clone(), pose)).collect();
            BodySource::<B> { parts, is_dynamic }.describe(commands.entity(entity), &mut errors);
        }
    }
}

impl<B: PhysicsBackend> SolidSource<B> {
    /// Converts a collider's new shape. It starts from `old`, which is what this source became, where it can.
    fn update(&self, shape: &B::Shape, old: &Shape) -> Option<Shape> {
        if B::is_same_shape(shape, &self.shape) {
            Some(old.clone())
        } else {
            B::convert_edit(shape, &self.shape, old)
        }
    }
}

/// Offers the static and kinematic colliders as solids.
pub(super) fn describe_solids<B: PhysicsBackend>(
    mut commands: Commands,
    (engine, layers): (EngineParam<B>, Res<LayerStops>),
    colliders: Query<
        (Entity, Option<(&B::Collider, B::ColliderData)>, Option<&SolidSource<B>>),
        (Or<(With<B::Collider>, With<SolidSource<B>>)>, Without<B::Held>),
    >,
    (bodies, solids): (Query<(&B::RigidBody, Has<B::Held>)>, Query<&SolidCollider>),
    mut errors: ErrorLog,
) {
    // A held body is dynamic to Welter, whatever the engine has made it for the time being.
    let kind_of = |body: Option<Entity>| match body.and_then(|body| bodies.get(body).ok()) {
        Some((_, true)) => BodyKind::Dynamic,
        Some((body, false)) => B::kind(body),
        None => BodyKind::Static,
    };
    for (entity, collider, known) in &colliders {
        let solid = collider.and_then(|(collider, data)| {
            let info = B::collider_info(&engine, entity, data)?;
            let stops = match kind_of(info.body) {
                BodyKind::Dynamic => return None,
                // What moves is no shore, or the depth map would be baked again in every tick.
                BodyKind::Kinematic => layers.of(&info).without(Stops::WAVES),
                BodyKind::Static => layers.of(&info),
            };
            Some((B::shape(collider), stops))
        });
        match (solid, known) {
            (None, None) => {}
            (None, Some(_)) => _ = commands.entity(entity).try_remove::<SolidDescription<B>>(),
            (Some((shape, stops)), Some(known))
                if known.stops == stops && B::is_same_shape(shape, &known.shape) => {}
            (Some((shape, stops)), _) => {
                let updated = known
                    .zip(solids.get(entity).ok())
                    .and_then(|(known, old)| known.update(shape, &old.shape));
                let mut collider = commands.entity(entity);
                collider.try_insert(SolidSource::<B> { shape: shape.clone(), stops });
                match updated.or_else(|| errors.check(entity, B::convert(shape))) {
                    Some(shape) => collider.try_insert(SolidCollider { shape, stops }),
                    None => collider.try_remove::<SolidCollider>(),
                };
            }
        }
    }
}
