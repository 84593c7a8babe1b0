//! Lets the wind push the bodies that have [`Windage`] or a [`Sail`].

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::backend::{BodyKind, EngineParam, PhysicsBackend, ReadBody};
use crate::game::{ComputedWindLoad, ErrorLog, Sail, WelterState, Windage};

pub(super) fn blow_bodies<B: PhysicsBackend>(
    mut commands: Commands,
    (state, mut engine): (Res<WelterState>, EngineParam<B>),
    rigs: Query<
        (Entity, Option<&Windage>, Option<&Sail>, &mut ComputedWindLoad),
        (With<B::RigidBody>, Without<B::Held>),
    >,
    mut bodies: ParamSet<(Query<(&B::RigidBody, ReadBody<B>)>, Query<B::BodyData>)>,
    mut errors: ErrorLog,
) {
    for (entity, windage, sail, mut computed) in rigs {
        let (motion, is_sleeping) = match bodies.p0().get(entity) {
            Ok((kind, body)) if B::kind(kind) == BodyKind::Dynamic && B::is_enabled(&body) => {
                (B::motion(&engine, &body), B::is_sleeping(&engine, &body))
            }
            _ => (None, false),
        };
        let (windage, sail) = (windage.map(|it| &it.0), sail.map(|it| &it.0));
        let load = motion.and_then(|motion| errors.check(entity, state.winds().load(&motion, windage, sail)));
        let load = load.unwrap_or_default();
        computed.set_if_neq(ComputedWindLoad(load));

        // In calm air a body is left alone, so that it can sleep.
        let Some(motion) = motion.filter(|_| load.force != Vec3::ZERO) else { continue };
        let mut bodies = bodies.p1();
        if is_sleeping && let Ok(body) = bodies.get_mut(entity) {
            B::wake(&mut engine, body, &mut commands.entity(entity));
        }
        if let Ok(body) = bodies.get_mut(entity)
            && let Err(error) = B::apply_wind(&mut engine, body, &motion, &load)
        {
            errors.log(entity, "wind", &error);
        }
    }
}

/// An entity that stops being a body feels no wind, and [`blow_bodies`] no longer visits it to say so.
pub(super) fn clear_load<B: PhysicsBackend>(
    removed: On<Remove, B::RigidBody>,
    mut loads: Query<&mut ComputedWindLoad, Allow<Disabled>>,
) {
    if let Ok(mut load) = loads.get_mut(removed.entity) {
        load.set_if_neq(default());
    }
}
