//! Reports bodies to the buoyancy batch, and wakes and pushes them as it asks.

use bevy::prelude::*;
use welter::WaterChange;

use super::backend::{EngineParam, PhysicsBackend, ReadBody};
use super::bodies::BodySource;
use crate::game::{
    ComputedDisplacement, ErrorLog, FloaterEntities, Parked, WelterId, WelterState, report_motion,
};

/// Says where each floating body is. A sleeper is left out, unless the batch's record of it is missing or out of date.
pub(super) fn report_bodies<B: PhysicsBackend>(
    mut state: ResMut<WelterState>,
    engine: EngineParam<B>,
    bodies: Query<
        (Entity, &WelterId, &ComputedDisplacement, ReadBody<B>),
        (With<BodySource<B>>, Without<Parked>),
    >,
    mut errors: ErrorLog,
) {
    for (entity, &WelterId(id), computed, body) in &bodies {
        if computed.is_body()
            && (!B::is_sleeping(&engine, &body)
                || B::has_mass_changed(&body)
                || state.buoyancy().needs_report(id))
            && let Some(motion) = B::motion(&engine, &body)
        {
            report_motion(&mut state, entity, id, &motion, &mut errors);
        }
    }
}

/// Wakes the sleepers that the water pushes, and those that a change of their shape has left dry.
pub(super) fn wake_pushed<B: PhysicsBackend>(
    mut commands: Commands,
    (state, floaters, mut engine): (Res<WelterState>, Option<Res<FloaterEntities>>, EngineParam<B>),
    mut bodies: Query<B::BodyData, With<BodySource<B>>>,
) {
    let exits = state.buoyancy().events().iter().filter(|event| event.change == WaterChange::Exited);
    let due = state.buoyancy().pushes().iter().map(|push| push.body).chain(exits.map(|exit| exit.body));
    for entity in due.filter_map(|id| floaters.as_ref()?.entity(id)) {
        if bodies.get(entity).is_ok_and(|body| B::is_sleeping(&engine, &body))
            && let Ok(body) = bodies.get_mut(entity)
        {
            B::wake(&mut engine, body, &mut commands.entity(entity));
        }
    }
}

/// Wakes the bodies that water has stopped holding up, as when they opt out, so that they do not sleep on in mid-water.
pub(super) fn wake_unsupported<B: PhysicsBackend>(
    mut commands: Commands,
    mut engine: EngineParam<B>,
    mut bodies: Query<B::BodyData, (With<B::RigidBody>, Without<B::Held>)>,
    remeasured: Query<(Entity, &ComputedDisplacement), (With<B::RigidBody>, Changed<ComputedDisplacement>)>,
    mut lost: RemovedComponents<ComputedDisplacement>,
) {
    let unfit = remeasured.iter().filter(|(_, computed)| !computed.is_body()).map(|(entity, _)| entity);
    for entity in lost.read().chain(unfit) {
        if let Ok(body) = bodies.get_mut(entity) {
            B::wake(&mut engine, body, &mut commands.entity(entity));
        }
    }
}

pub(super) fn push_bodies<B: PhysicsBackend>(
    (state, floaters): (Res<WelterState>, Res<FloaterEntities>),
    mut engine: EngineParam<B>,
    mut bodies: Query<B::BodyData, With<BodySource<B>>>,
) {
    for push in state.buoyancy().pushes() {
        if let Some(body) = floaters.entity(push.body).and_then(|entity| bodies.get_mut(entity).ok()) {
            B::push(&mut engine, body, push);
        }
    }
}
