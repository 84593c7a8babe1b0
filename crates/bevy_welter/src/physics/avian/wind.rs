//! Lets the wind push Avian's bodies.

use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::prelude::*;
use bevy::prelude::*;

use super::Body;
use crate::game::{Complaints, Rigging, WelterState};

pub(super) fn blow_bodies(
    mut commands: Commands,
    (state, gravity): (Res<WelterState>, Res<Gravity>),
    bodies: Query<
        (Entity, &RigidBody, Body, Rigging, &mut VelocityIntegrationData, Has<Sleeping>),
        (Without<RigidBodyDisabled>, Without<super::hold::Held>),
    >,
    mut complaints: Complaints,
) {
    for (entity, kind, body, mut rigging, mut integration, sleeping) in bodies {
        let motion = body.motion(gravity.0);
        if let (true, Some(mass)) = (kind.is_dynamic(), motion.mass)
            && let Some(load) = rigging.load(&state, &motion, &mut complaints)
        {
            if sleeping {
                commands.queue_silenced(WakeBody(entity));
            }
            integration.apply_linear_acceleration(load.force / mass.mass);
            integration.apply_angular_acceleration(mass.inverse_inertia * load.torque);
        }
    }
}
