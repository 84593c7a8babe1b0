//! Keeps a parked body still.

use bevy::prelude::*;
use welter_jolt::Hold;

use super::{JoltLink, JoltWorld};
use crate::game::{ErrorLog, Parked, WelterId, WelterState};

/// On a dynamic body while it is parked. The plugin's systems leave it out.
#[derive(Component)]
pub(super) struct Held(Hold);

/// On one whose body was made when it was parked already, as after a load.
#[derive(Component)]
pub(super) struct Unheld;

pub(super) fn hold(
    parked: On<Add, Parked>,
    (mut commands, mut errors): (Commands, ErrorLog),
    mut world: ResMut<JoltWorld>,
    mut links: Query<&mut JoltLink>,
) {
    if let Ok(mut link) = links.get_mut(parked.entity) {
        stop(parked.entity, &mut link, &mut world, &mut commands, &mut errors);
    }
}

pub(super) fn hold_new(
    (mut commands, mut errors): (Commands, ErrorLog),
    mut world: ResMut<JoltWorld>,
    links: Query<(Entity, &mut JoltLink), With<Unheld>>,
) {
    for (entity, mut link) in links {
        commands.entity(entity).try_remove::<Unheld>();
        stop(entity, &mut link, &mut world, &mut commands, &mut errors);
    }
}

fn stop(
    entity: Entity,
    link: &mut JoltLink,
    world: &mut JoltWorld,
    commands: &mut Commands,
    errors: &mut ErrorLog,
) {
    link.previous = link.current;
    match Hold::new(world, link.body) {
        Ok(Some(hold)) => _ = commands.entity(entity).try_insert(Held(hold)),
        Ok(None) => {}
        Err(error) => errors.log(entity, "parking", &error),
    }
}

pub(super) fn release(
    resumed: On<Remove, Parked>,
    (mut commands, mut errors): (Commands, ErrorLog),
    (mut world, state): (ResMut<JoltWorld>, Res<WelterState>),
    bodies: Query<(&WelterId, &JoltLink, &Held)>,
) {
    commands.entity(resumed.entity).try_remove::<(Held, Unheld)>();
    if let Ok((id, link, Held(hold))) = bodies.get(resumed.entity)
        && let Err(error) = hold.release(&state, id.0, &mut world, link.body)
    {
        errors.log(resumed.entity, "parking", &error);
    }
}
