//! Lets the wind push Avian's bodies.

use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::prelude::*;
use bevy::prelude::*;

use super::Body;
use crate::game::{ErrorLog, Rigging, WelterState};

pub(super) fn blow_bodies(
    mut commands: Commands,
    (state, gravity): (Res<WelterState>, Res<Gravity>),
    bodies: Query<
        (
            Entity,
            Option<&RigidBody>,
            Body,
            Rigging,
            Option<&mut VelocityIntegrationData>,
            Has<Sleeping>,
            Has<RigidBodyDisabled>,
        ),
        Without<super::hold::Held>,
    >,
    mut errors: ErrorLog,
) {
    for (entity, kind, body, mut rigging, integration, sleeping, disabled) in bodies {
        let motion = (!disabled && kind.is_some_and(RigidBody::is_dynamic)).then(|| body.motion(gravity.0));
        if let Some(load) = rigging.load(&state, motion.as_ref(), &mut errors)
            && let (Some(mass), Some(mut integration)) = (motion.and_then(|motion| motion.mass), integration)
        {
            if sleeping {
                commands.queue_silenced(WakeBody(entity));
            }
            integration.apply_linear_acceleration(load.force / mass.mass);
            integration.apply_angular_acceleration(mass.inverse_inertia * load.torque);
        }
    }
}
