//! Offers Avian's static and kinematic colliders as solids.

use std::sync::Arc;

use avian3d::parry::shape::SharedShape;
use avian3d::prelude::*;
use bevy::prelude::*;

use super::colliders::{Surfaces, convert};
use super::hold::Held;
use crate::game::Obstacle;

/// The shape that a collider's [`Obstacle`] was made from, and whether its body was kinematic.
#[derive(Component)]
pub(super) struct ObstacleSource(SharedShape, bool);

pub(super) fn describe_obstacles(
    mut commands: Commands,
    colliders: Query<
        (
            Entity,
            Option<&Collider>,
            Option<&ColliderOf>,
            Has<Sensor>,
            Has<ColliderDisabled>,
            Option<&ObstacleSource>,
        ),
        (Or<(With<Collider>, With<ObstacleSource>)>, Without<Held>),
    >,
    bodies: Query<(&RigidBody, Has<Held>)>,
) {
    for (entity, collider, attached, sensor, disabled, known) in &colliders {
        let body = attached.and_then(|attached| bodies.get(attached.body).ok());
        let (dynamic, is_kinematic) = body
            .map_or((false, false), |(kind, is_held)| (kind.is_dynamic() || is_held, kind.is_kinematic()));
        match (collider.filter(|_| !(dynamic || sensor || disabled)).map(Collider::shape_scaled), known) {
            (Some(shape), Some(known)) if Arc::ptr_eq(&shape.0, &known.0.0) && known.1 == is_kinematic => {}
            (Some(shape), _) => {
                let mut commands = commands.entity(entity);
                commands.try_insert(ObstacleSource(shape.clone(), is_kinematic));
                match convert(&**shape, Surfaces::Keep) {
                    Some(shape) => commands.try_insert(Obstacle { shape, is_kinematic }),
                    None => commands.try_remove::<Obstacle>(),
                };
            }
            (None, Some(_)) => _ = commands.entity(entity).try_remove::<(Obstacle, ObstacleSource)>(),
            (None, None) => {}
        }
    }
}
