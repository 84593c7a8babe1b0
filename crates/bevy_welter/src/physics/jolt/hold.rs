//! Keeps a parked body still.

use bevy::prelude::*;
use welter_jolt::Hold;

use super::{JoltLink, JoltWorld};
use crate::game::{Complaints, Parked, WelterId, WelterState};

/// On a dynamic body while it is parked. The plugin's systems leave it out.
#[derive(Component)]
pub(super) struct Held(Hold);

pub(super) fn hold(
    parked: On<Add, Parked>,
    (mut commands, mut complaints): (Commands, Complaints),
    mut world: ResMut<JoltWorld>,
    mut links: Query<&mut JoltLink>,
) {
    let Ok(mut link) = links.get_mut(parked.entity) else { return };
    link.previous = link.current;
    match Hold::new(&mut world, link.body) {
        Ok(Some(hold)) => _ = commands.entity(parked.entity).try_insert(Held(hold)),
        Ok(None) => {}
        Err(error) => complaints.log(parked.entity, "parking", &error),
    }
}

pub(super) fn release(
    resumed: On<Remove, Parked>,
    (mut commands, mut complaints): (Commands, Complaints),
    (mut world, state): (ResMut<JoltWorld>, Res<WelterState>),
    bodies: Query<(&WelterId, &JoltLink, &Held)>,
) {
    commands.entity(resumed.entity).try_remove::<Held>();
    if let Ok((id, link, Held(hold))) = bodies.get(resumed.entity)
        && let Err(error) = hold.release(&state, id.0, &mut world, link.body)
    {
        complaints.log(resumed.entity, "parking", &error);
    }
}
