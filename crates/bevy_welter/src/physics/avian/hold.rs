//! Holds a parked body by making it static, and tells that from the game's own wish for a static body.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::islands;
use crate::game::StateReplaced;

/// On a dynamic body that is static while it is parked. Avian keeps its velocities meanwhile.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
#[type_path = "bevy_welter::physics::avian::hold"]
pub(super) struct Held;

/// On a held body once its `RigidBody::Static` is in place, so that any later insert is the game's. A scene that is being
/// written inserts Welter's own once more, so a body from a scene gets this only in the next tick.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Settled;

/// On a held body that the game has made static or kinematic since the last tick.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Overruled;

pub(super) fn hold(commands: &mut EntityCommands) {
    commands
        .try_remove::<(Settled, Overruled)>()
        .queue_silenced(|body: EntityWorldMut| islands::set_kind(body, RigidBody::Static))
        .try_insert(Settled);
}

/// Makes a held body dynamic again, unless the game has made it something else meanwhile.
pub(super) fn release(commands: &mut EntityCommands) {
    commands.queue_silenced(|mut body: EntityWorldMut| {
        let is_own = !body.contains::<Overruled>() && body.get().is_some_and(RigidBody::is_static);
        body.remove::<(Settled, Overruled)>();
        if is_own {
            islands::set_kind(body, RigidBody::Dynamic);
        }
    });
}

pub(super) fn note_overruled(
    inserted: On<Insert, RigidBody>,
    mut commands: Commands,
    settled: Query<&RigidBody, With<Settled>>,
) {
    if settled.get(inserted.entity).is_ok_and(|kind| !kind.is_dynamic()) {
        commands.entity(inserted.entity).try_insert(Overruled);
    }
}

/// What a rewind or a load has put back is not the game's wish. A load's scene may be written before it or after it.
pub(super) fn forget_restored(
    replaced: On<StateReplaced>,
    mut commands: Commands,
    overruled: Query<Entity, With<Overruled>>,
    settled: Query<Entity, With<Settled>>,
) {
    overruled.iter().for_each(|body| _ = commands.entity(body).try_remove::<Overruled>());
    if *replaced == StateReplaced::Load {
        settled.iter().for_each(|body| _ = commands.entity(body).try_remove::<Settled>());
    }
}

/// Lets go of the bodies that are no longer dynamic, so that a scene which is saved from now on has them as the game wants.
pub(super) fn settle(
    mut commands: Commands,
    bodies: Query<(Entity, Has<Overruled>), (With<Held>, Or<(With<Overruled>, Without<Settled>)>)>,
) {
    for (body, is_overruled) in &bodies {
        if is_overruled {
            commands.entity(body).try_remove::<(Held, Settled, Overruled)>();
        } else {
            commands.entity(body).try_insert(Settled);
        }
    }
}
