//! Reports bodies to the buoyancy batch, and wakes and pushes them as it asks.

use std::marker::PhantomData;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Id, WaterChange};

use super::backend::{EngineParam, PhysicsBackend, ReadBody};
use super::bodies::BodySource;
use crate::game::{
    ComputedDisplacement, ErrorLog, FloaterEntities, Parked, WelterId, WelterState, report_motion,
};

/// Whether a body of the engine `B` was reported in this tick though it sleeps.
#[derive(Resource)]
pub(super) struct ReportedAsleep<B: PhysicsBackend>(bool, PhantomData<B>);

impl<B: PhysicsBackend> Default for ReportedAsleep<B> {
    fn default() -> Self {
        Self(false, PhantomData)
    }
}

/// Says where each floating body is. A sleeper is left out, unless the batch's record of it is missing or out of date.
pub(super) fn report_bodies<B: PhysicsBackend>(
    mut state: ResMut<WelterState>,
    engine: EngineParam<B>,
    bodies: Query<
        (Entity, &WelterId, &ComputedDisplacement, ReadBody<B>),
        (With<BodySource<B>>, Without<Parked>),
    >,
    (mut errors, floaters): (ErrorLog, Option<Res<FloaterEntities>>),
    (mut awake, mut asleep): (Local<Vec<Entity>>, ResMut<ReportedAsleep<B>>),
) {
    awake.clear();
    asleep.0 = false;
    // Where most bodies are awake, going through all is faster than looking each up.
    let batch = state.buoyancy();
    let is_listed = 2 * batch.bodies_visited() < batch.active_count() && B::list_awake(&engine, &mut awake);
    let is_any_new = batch.unreported().next().is_some();
    awake.extend(batch.unreported().filter_map(|id| floaters.as_ref()?.entity(id)));
    let report = |(entity, &WelterId(id), computed, body): (_, _, &ComputedDisplacement, _)| {
        let (is_new, is_sleeping) =
            (is_any_new && state.buoyancy().needs_report(id), B::is_sleeping(&engine, &body));
        if computed.is_body()
            && (is_new || !is_sleeping || B::has_mass_changed(&body))
            && let Some(motion) = B::motion(&engine, &body)
        {
            if let Some((pose, velocity)) = is_new.then(|| B::spawned_at(&engine, &body)).flatten() {
                // A spawn that makes no sense leaves a motion that makes none, and that is logged.
                state.buoyancy_mut().report_spawn(id, pose, velocity).ok();
            }
            asleep.0 |= is_sleeping;
            report_motion(&mut state, entity, id, &motion, &mut errors);
        }
    };
    if is_listed {
        bodies.iter_many(&*awake).for_each(report);
    } else {
        bodies.iter().for_each(report);
    }
}

/// Wakes floating bodies by their ids.
#[derive(SystemParam)]
pub(super) struct Waker<'w, 's, B: PhysicsBackend> {
    commands: Commands<'w, 's>,
    engine: EngineParam<'w, 's, B>,
    floaters: Option<Res<'w, FloaterEntities>>,
    bodies: Query<'w, 's, <B as PhysicsBackend>::BodyData, With<BodySource<B>>>,
}

impl<B: PhysicsBackend> Waker<'_, '_, B> {
    fn wake(&mut self, id: Id) {
        if let Some(entity) = self.floaters.as_ref().and_then(|floaters| floaters.entity(id))
            && self.bodies.get(entity).is_ok_and(|body| B::is_sleeping(&self.engine, &body))
            && let Ok(body) = self.bodies.get_mut(entity)
        {
            B::wake(&mut self.engine, body, &mut self.commands.entity(entity));
        }
    }
}

/// Wakes the sleepers that the water pushes.
pub(super) fn wake_pushed<B: PhysicsBackend>(
    state: Res<WelterState>,
    asleep: Res<ReportedAsleep<B>>,
    mut waker: Waker<B>,
) {
    let batch = state.buoyancy();
    if asleep.0 {
        batch.pushes().iter().for_each(|push| waker.wake(push.body));
    } else {
        batch.woken().for_each(|id| waker.wake(id));
    }
}

/// Wakes the sleepers that a change of their shape has left dry, so that they do not hang over the water.
pub(super) fn wake_stranded<B: PhysicsBackend>(state: Res<WelterState>, mut waker: Waker<B>) {
    let exits = state.buoyancy().events().iter().filter(|event| event.change == WaterChange::Exited);
    exits.for_each(|exit| waker.wake(exit.body));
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
