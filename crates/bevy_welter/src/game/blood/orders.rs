//! The hits that a game deals through commands.

use bevy::prelude::*;

use super::bodies::WoundedBodies;
use super::components::{BloodSettings, Wound, WoundCarrier};
use crate::game::kernel::{Placements, WelterState, change_state};

pub(crate) fn spatter(commands: &mut Commands, wound: Wound) {
    // The game may have changed the settings since the last tick.
    commands.queue(|world: &mut World| {
        if let Some(&settings) = world.get_resource::<BloodSettings>() {
            world.resource_mut::<WelterState>().blood_mut().set_settings(&settings).ok();
        }
    });
    change_state(commands, "spatter", move |env| env.blood_mut().spatter(&wound));
}

pub(crate) fn spatter_from(
    In((body, wound)): In<(Entity, Wound)>,
    mut commands: Commands,
    bodies: WoundedBodies,
) {
    spatter(&mut commands, Wound(bodies.attach(body, &wound)));
}

/// Takes a wound from the world's frame to a body's, and gives it to the body as a child.
pub(crate) fn attach_wound(
    In((body, wound)): In<(Entity, Wound)>,
    mut commands: Commands,
    placements: Placements,
) {
    let placement = placements.of(body);
    let mut inside = wound.carried(placement.pose.inverse());
    // A bone that is scaled to nothing has all its points in one place.
    inside.point =
        Vec3::select(placement.scale.cmpeq(Vec3::ZERO), Vec3::ZERO, inside.point / placement.scale);
    inside.direction = placement.mirror(inside.direction);
    if let Ok(mut body) = commands.get_entity(body) {
        body.with_child((Wound(inside), WoundCarrier));
    }
}
