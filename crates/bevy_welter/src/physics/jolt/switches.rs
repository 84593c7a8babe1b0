//! Follows what the game changes in Jolt itself, through [`JoltWorld`].

use bevy::prelude::*;
use welter_jolt::oxijolt::{Activation, BodyError, BodyId};

use super::changes::Changes;
use super::components::{Held, JoltLink, JoltMotion};
use super::parts::{Filter, JoltPart};
use super::world::JoltWorld;

/// Reads the motion type, the mass, the layer and the sensor flag of the bodies that the game has had in hand.
pub(super) fn follow_switches(
    mut commands: Commands,
    (mut jolt, mut changes): (ResMut<JoltWorld>, ResMut<Changes>),
    mut links: Query<(&mut JoltLink, Has<Held>)>,
    parts: Query<(Entity, &JoltPart)>,
    mut lent: Local<Vec<Entity>>,
) {
    jolt.take_lent(&mut lent);
    for entity in lent.drain(..) {
        let Ok((mut link, is_held)) = links.get_mut(entity) else { continue };
        let Ok(body) = jolt.body(link.body) else { continue };
        let (filter, motion, mass) = (Filter::of(&body), JoltMotion::of(body.motion_type()), body.mass());
        // The hold has set a parked body's motion type.
        let is_switched = !is_held && (link.motion, link.mass) != (motion, mass);
        for (part, old) in parts.iter_many(&link.parts).filter(|(_, old)| is_switched || old.filter != filter)
        {
            commands.entity(part).try_insert(JoltPart { filter, ..old.clone() });
        }
        if is_switched {
            (link.motion, link.mass, link.previous) = (motion, mass, link.current);
            // Inserting the link anew is how a backend says that a body's kind has changed.
            commands.entity(entity).try_insert(link.clone());
            jolt.wake(link.body);
        }
        copy_to_outskirts(&mut jolt, link.body)
            .unwrap_or_else(|error| warn_once!("A part of {entity} keeps its layer: {error}"));
        // The game may have moved the body in its sleep.
        changes.moved.push(entity);
    }
}

/// Gives a body's outskirts its layer and its sensor flag.
fn copy_to_outskirts(jolt: &mut JoltWorld, main: BodyId) -> Result<(), BodyError> {
    for outskirt in jolt.outskirts.iter().filter(|it| it.main == main) {
        let (layer, is_sensor) = jolt.world.body(main).map(|it| (it.object_layer(), it.is_sensor()))?;
        let mut body = jolt.world.body_mut(outskirt.body)?;
        body.set_object_layer(layer, Activation::DontActivate)?;
        body.set_is_sensor(is_sensor, Activation::DontActivate)?;
    }
    Ok(())
}
