//! Offers each collider as a solid, and converts the shapes that have changed.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Shape, Stops};

use super::backend::{ColliderInfo, EngineParam, PhysicsBackend, ReadBody};
use super::layers::LayerStops;
use super::watch::OfColliders;
use crate::game::{Changes, ColliderRole, ErrorLog, PhysicsBody, SolidCollider};

/// On a collider: what its [`SolidCollider`] was made from.
#[derive(Component)]
pub(super) struct SolidSource<B: PhysicsBackend> {
    shape: B::Shape,
    role: ColliderRole,
}

/// What [`describe_solids`] puts on an entity.
pub(super) type SolidDescription<B> = (SolidSource<B>, SolidCollider);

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

/// Decides what colliders stop.
#[derive(SystemParam)]
pub(super) struct Roles<'w, 's> {
    layers: Res<'w, LayerStops>,
    last_layers: Local<'s, LayerStops>,
    bodies: Query<'w, 's, &'static PhysicsBody>,
}

impl Roles<'_, '_> {
    fn have_layers_changed(&mut self) -> bool {
        self.layers.is_changed()
            && std::mem::replace(&mut *self.last_layers, self.layers.clone()) != *self.layers
    }

    fn of(&self, entity: Entity, info: &ColliderInfo) -> ColliderRole {
        let mapped = self.layers.mapped(info);
        let collides = info.memberships != 0 && info.filters != 0;
        // The game's word for a layer holds for a body of any size, so that a wall of loose bricks can hide.
        let body = info.body.and_then(|body| self.bodies.get(body).ok());
        let size_stops = body.filter(|_| mapped.is_none()).map_or(Stops::ALL, PhysicsBody::size_stops);
        let stops = mapped.unwrap_or(if collides { Stops::ALL } else { Stops::NOTHING });
        let offset = info.body.is_some_and(|body| body != entity).then_some(info.pose);
        ColliderRole { body: info.body, offset, stops, size_stops }
    }
}

/// Describes the colliders that have changed, or whose bodies have.
pub(super) fn describe_solids<B: PhysicsBackend>(
    (mut commands, mut errors): (Commands, ErrorLog),
    (engine, mut roles): (EngineParam<B>, Roles),
    mut changes: ResMut<Changes<OfColliders<B>>>,
    colliders: Query<
        (Entity, Option<(&B::Collider, B::ColliderData)>, Option<&SolidSource<B>>, Option<&SolidCollider>),
        Or<(With<B::Collider>, With<SolidSource<B>>)>,
    >,
    bodies: Query<ReadBody<B>, With<B::RigidBody>>,
    mut due: Local<Vec<Entity>>,
) {
    if changes.take(&mut due) | roles.have_layers_changed() {
        due.extend(colliders.iter().map(|(entity, ..)| entity));
    } else {
        for index in 0..due.len() {
            if let Ok(body) = bodies.get(due[index]) {
                B::colliders(&engine, due[index], &body, &mut due);
            }
        }
    }
    due.sort_unstable();
    due.dedup();
    for (entity, collider, known, solid) in colliders.iter_many(&*due) {
        let now = collider.and_then(|(collider, data)| {
            Some((B::shape(collider), roles.of(entity, &B::collider_info(&engine, entity, data)?)))
        });
        match (now, known) {
            (None, None) => {}
            (None, Some(_)) => _ = commands.entity(entity).try_remove::<SolidDescription<B>>(),
            (Some((shape, role)), Some(known))
                if known.role == role && B::is_same_shape(shape, &known.shape) => {}
            (Some((shape, role)), _) => {
                let updated = known.zip(solid).and_then(|(known, old)| known.update(shape, &old.shape));
                let source = SolidSource::<B> { shape: shape.clone(), role };
                match updated.or_else(|| errors.check(entity, B::convert(shape))) {
                    Some(shape) => {
                        commands.entity(entity).try_insert((source, SolidCollider { shape, role }))
                    }
                    None => commands.entity(entity).try_insert(source).try_remove::<SolidCollider>(),
                };
            }
        }
    }
}
