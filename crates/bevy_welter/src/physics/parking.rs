//! Holds a dynamic body still while its entity is [`Parked`], and releases it afterwards.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::backend::{BodyKind, EngineParam, PhysicsBackend, Refloat};
use super::bodies::AwaitingHold;
use crate::game::{ErrorLog, JoinedBodies, Parked, WelterId, WelterState};

/// Holds and releases single bodies.
#[derive(SystemParam)]
pub(super) struct Holder<'w, 's, B: PhysicsBackend> {
    commands: Commands<'w, 's>,
    errors: ErrorLog<'w, 's>,
    state: Res<'w, WelterState>,
    engine: EngineParam<'w, 's, B>,
    bodies: ParamSet<
        'w,
        's,
        (
            Query<'w, 's, &'static <B as PhysicsBackend>::RigidBody>,
            Query<'w, 's, <B as PhysicsBackend>::BodyData>,
        ),
    >,
    held: Query<'w, 's, (&'static <B as PhysicsBackend>::Held, Option<&'static WelterId>)>,
}

impl<B: PhysicsBackend> Holder<'_, '_, B> {
    fn hold(&mut self, entity: Entity) {
        if !self.bodies.p0().get(entity).is_ok_and(|body| B::kind(body) == BodyKind::Dynamic) {
            return;
        }
        let (mut bodies, mut commands) = (self.bodies.p1(), self.commands.entity(entity));
        match bodies.get_mut(entity).map_or(Ok(None), |body| B::hold(&mut self.engine, body, &mut commands)) {
            Ok(Some(held)) => _ = commands.try_insert(held),
            Ok(None) if self.held.contains(entity) => {}
            // The engine has yet to make the body, as just after a load, so the next tick tries again.
            Ok(None) => _ = commands.try_insert(AwaitingHold::<B>::new()),
            Err(error) => self.errors.log(entity, "parking", &error),
        }
    }

    /// Does nothing to a disabled entity, which [`catch_up`] releases once it is enabled.
    fn release(&mut self, entity: Entity, was_parked: bool) {
        let Ok((held, id)) = self.held.get(entity) else { return };
        let (mut bodies, mut commands) = (self.bodies.p1(), self.commands.entity(entity));
        commands.try_remove::<B::Held>();
        let (Some(&WelterId(id)), Ok(body)) = (id, bodies.get_mut(entity)) else { return };
        let refloat = Refloat { env: &self.state, id, was_parked };
        if let Err(error) = B::release(&mut self.engine, body, held, refloat, &mut commands) {
            self.errors.log(entity, "parking", &error);
        }
    }
}

/// Tells the zone which bodies are joined. A static body ties nothing together, or all the doors of a level would be one.
pub(super) fn list_joints<B: PhysicsBackend>(
    (engine, mut joined): (EngineParam<B>, ResMut<JoinedBodies>),
    bodies: Query<(&WelterId, &B::RigidBody, Has<B::Held>)>,
    mut pairs: Local<Vec<[Entity; 2]>>,
) {
    B::joints(&engine, &mut pairs);
    let moving = |entity| {
        let (id, body, is_held) = bodies.get(entity).ok()?;
        (is_held || B::kind(body) != BodyKind::Static).then_some(id.0)
    };
    joined.extend(pairs.drain(..).filter_map(|[a, b]| Some([moving(a)?, moving(b)?])));
}

pub(super) fn hold_parked<B: PhysicsBackend>(parked: On<Add, Parked>, mut holder: Holder<B>) {
    holder.hold(parked.entity);
}

pub(super) fn release_resumed<B: PhysicsBackend>(resumed: On<Remove, Parked>, mut holder: Holder<B>) {
    holder.release(resumed.entity, true);
}

/// A body that comes to a parked entity is not held at once, since the engine's own observers may still be at work on it.
pub(super) fn note_late_body<B: PhysicsBackend>(
    inserted: On<Insert, B::RigidBody>,
    mut commands: Commands,
    parked: Query<&B::RigidBody, With<Parked>>,
) {
    if parked.get(inserted.entity).is_ok_and(|body| B::kind(body) == BodyKind::Dynamic) {
        commands.entity(inserted.entity).try_insert(AwaitingHold::<B>::new());
    }
}

/// Holds the late bodies, and releases those that are held and not parked, as a clone or a copy from a scene is.
pub(super) fn catch_up<B: PhysicsBackend>(
    mut holder: Holder<B>,
    late: Query<(Entity, Has<Parked>), With<AwaitingHold<B>>>,
    unparked: Query<Entity, (With<B::Held>, Without<Parked>)>,
) {
    for (entity, is_parked) in &late {
        holder.commands.entity(entity).try_remove::<AwaitingHold<B>>();
        if is_parked {
            holder.hold(entity);
        }
    }
    unparked.iter().for_each(|entity| holder.release(entity, false));
}
