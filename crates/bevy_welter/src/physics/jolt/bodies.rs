//! Decides which Jolt bodies to make, make anew and remove, to match the components. Jolt's results depend on the order of all
//! that, so it goes in id order.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::Shape;

use super::backend::Jolt;
use super::builder::{BodyBuilder, BodyInput, HullInput};
use super::changes::Changes;
use super::components::{Held, JoltBody, JoltLink, JoltMotion};
use super::world::JoltWorld;
use crate::game::{Buoyancy, EntityMap, Fitted, Hull, WelterId, WelterState};
use crate::physics::bodies::AwaitingHold;
use crate::physics::bodies::BodyDescription;

/// A refused body is tried again once in this many ticks, since a refusal can pass: a pose is mended, or the world has room
/// again.
const RETRY_TICKS: u64 = 32;

/// What the last attempt to make this entity's body went by, so that the next is made only when that has changed. It is
/// compared by value, since a rollback flags every component as changed.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct LastAttempt(BodyInput);

/// On a body whose last attempt was refused.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Refused {
    /// Whether a constraint stood in the way. The body is then tried again as soon as it has none.
    by_constraint: bool,
    /// Whether the game had set the [`JoltBody`].
    was_reset: bool,
}

/// The bodies that are made anew after this tick's step.
#[derive(Resource, Default)]
pub(super) struct Deferred(Vec<(Entity, BodyInput)>);

/// Removes the bodies whose entity has gone, is no body any more or has another id.
pub(super) fn remove_bodies(
    mut commands: Commands,
    (mut jolt, changes): (ResMut<JoltWorld>, ResMut<Changes>),
    wanted: Query<(&WelterId, &LastAttempt), With<JoltBody>>,
    unwanted: Query<Entity, (With<LastAttempt>, Without<JoltBody>)>,
    linked: Query<(), With<JoltLink>>,
    existing: Query<(), (With<JoltBody>, Allow<Disabled>)>,
) {
    unwanted.iter().for_each(|entity| unlink(&mut commands, entity));
    let Changes { doubtful, edited, .. } = changes.into_inner();
    doubtful.extend(wanted.iter_many(&*edited).map(|(_, last)| last.0.id.0));
    doubtful.sort_unstable();
    doubtful.dedup();
    let is_unwanted = |&(id, _, entity): &(_, _, Entity)| {
        !(linked.contains(entity) && wanted.get(entity).is_ok_and(|it| it.0.0 == id))
    };
    let mut doomed: Vec<_> =
        doubtful.drain(..).filter_map(|id| jolt.owned_with_id(id)).filter(is_unwanted).collect();
    // Any other way of losing a body shows in the count.
    if linked.count() + doomed.iter().filter(|it| !linked.contains(it.2)).count() != jolt.owned.len() {
        doomed = jolt.owned.iter().copied().filter(is_unwanted).collect();
    }
    // Jolt keeps a body that has a constraint. One that is only disabled will need its constraints again.
    doomed.iter().filter(|it| !existing.contains(it.2)).for_each(|it| jolt.remove_constraints_of(it.1));
    jolt.remove_bodies(doomed.iter().map(|it| it.0), |entity, outcome| match outcome {
        // The entity may only be disabled, and then needs a new body when it is back.
        Ok(()) => unlink(&mut commands, entity),
        Err(error) => warn_once!("The Jolt body of {entity} stays until it can be removed: {error}"),
    });
}

fn unlink(commands: &mut Commands, entity: Entity) {
    commands.entity(entity).try_remove::<(LastAttempt, Refused, JoltLink, BodyDescription<Jolt>, Held)>();
}

/// The components that an entity's body is made from, but for its colliders.
#[derive(QueryData)]
pub(super) struct BodyComponents {
    entity: Entity,
    id: &'static WelterId,
    body: Ref<'static, JoltBody>,
    hull: Fitted<Hull>,
    buoyancy: Fitted<Buoyancy>,
    last: Option<&'static LastAttempt>,
    refused: Option<&'static Refused>,
    link: Option<&'static JoltLink>,
}

impl BodyComponentsItem<'_, '_> {
    fn input(&self, builder: &BodyBuilder) -> BodyInput {
        let own_shape = || -> Option<Shape> { self.buoyancy.get()?.shape.clone() };
        BodyInput {
            id: *self.id,
            body: *self.body,
            scale: builder.scale_bits(self.entity),
            hull: self.hull.get().map(|hull| HullInput(*hull, own_shape())),
            parts: builder.parts.of(self.entity),
        }
    }

    fn is_rescaled(&self, builder: &BodyBuilder) -> bool {
        self.last.is_some_and(|last| last.0.scale != builder.scale_bits(self.entity))
    }

    fn is_due_for_retry(&self, jolt: &JoltWorld, is_retry_tick: bool) -> bool {
        match (self.refused, self.link) {
            (Some(Refused { by_constraint: true, .. }), Some(link)) => !jolt.has_constraint(link.body),
            (refused, _) => refused.is_some() && is_retry_tick,
        }
    }

    /// Whether only the colliders on descendants differ, of a body that moves. Such a body is made anew after the step, since
    /// a rudder or a hitbox may move in every tick, and a new body would lose the forces and the glide of the old one.
    fn can_wait(&self, input: &BodyInput) -> bool {
        let moves = self.link.is_some_and(|link| link.motion != JoltMotion::Static);
        moves
            && !input.parts.is_empty()
            && self.last.is_some_and(|last| last.0.has_same_root(input, self.entity))
    }
}

/// Makes a body for each entity that has none, or whose components have changed.
pub(super) fn make_bodies(
    mut builder: BodyBuilder,
    (state, mut changes, mut deferred): (Res<WelterState>, ResMut<Changes>, ResMut<Deferred>),
    bodies: Query<BodyComponents, Without<Held>>,
    unsettled: Query<Entity, (With<JoltBody>, Or<(Without<LastAttempt>, With<Refused>)>, Without<Held>)>,
    mut due: Local<EntityMap>,
) {
    let is_retry_tick = state.tick().is_multiple_of(RETRY_TICKS);
    let needs_attempt = |body: &BodyComponentsItem, jolt: &JoltWorld| {
        body.last.is_none() || body.is_due_for_retry(jolt, is_retry_tick)
    };
    let untried = bodies.iter_many(&unsettled).filter(|body| needs_attempt(body, &builder.jolt));
    let rescaled = bodies.iter_many(&changes.moved).filter(|body| body.is_rescaled(&builder));
    due.refill(
        untried.chain(rescaled).chain(bodies.iter_many(&changes.edited)).map(|it| (it.entity, it.id.0)),
    );
    changes.edited.clear();

    for body in bodies.iter_many(due.entities()) {
        let (input, is_reset) = (body.input(&builder), body.body.is_changed());
        if is_reset || needs_attempt(&body, &builder.jolt) {
            attempt(&mut builder, &body, input, is_reset);
        } else if body.last.is_none_or(|last| !last.0.has_same_parts(&input, body.entity)) {
            if body.can_wait(&input) {
                deferred.0.push((body.entity, input));
            } else {
                attempt(&mut builder, &body, input, false);
            }
        }
    }
}

/// Makes a parked body anew whose colliders have changed, since others still hit it. It is held again within this tick. A new
/// [`JoltBody`] waits until it is resumed.
pub(super) fn reshape_held_bodies(
    mut builder: BodyBuilder,
    changes: Res<Changes>,
    bodies: Query<(BodyComponents, &Held)>,
    mut due: Local<EntityMap>,
) {
    due.refill(bodies.iter_many(&changes.edited).map(|(body, _)| (body.entity, body.id.0)));
    for (body, Held(hold)) in bodies.iter_many(due.entities()) {
        let (Some(last), Some(link)) = (body.last, body.link) else { continue };
        let input = BodyInput { body: last.0.body, ..body.input(&builder) };
        if input.parts != last.0.parts
            && !builder.jolt.has_constraint(link.body)
            && hold.lift(&mut builder.jolt.world, link.body).is_ok()
        {
            builder.jolt.set_held(link.body, false);
            builder.commands.entity(body.entity).try_remove::<Held>().try_insert(AwaitingHold::<Jolt>::new());
            attempt(&mut builder, &body, input, false);
        }
    }
}

/// Makes the bodies anew that waited for the step. One that has been parked since is looked at when it is resumed.
pub(super) fn make_deferred_bodies(
    mut builder: BodyBuilder,
    mut deferred: ResMut<Deferred>,
    bodies: Query<BodyComponents, Without<Held>>,
) {
    for (entity, input) in deferred.0.drain(..) {
        if let Ok(body) = bodies.get(entity) {
            attempt(&mut builder, &body, input, false);
        }
    }
}

pub(super) fn any_deferred(deferred: Res<Deferred>) -> bool {
    !deferred.0.is_empty()
}

/// With `is_reset` the game has set the [`JoltBody`], which then overrules a motion type that it has set in Jolt.
fn attempt(builder: &mut BodyBuilder, body: &BodyComponentsItem, input: BodyInput, is_reset: bool) {
    let is_reset = is_reset || body.refused.is_some_and(|refused| refused.was_reset);
    let by_constraint = body.link.is_some_and(|link| builder.jolt.has_constraint(link.body));
    let is_done = if by_constraint {
        let problem =
            "Jolt cannot change a body that has a constraint, so the change waits until it has none";
        builder.errors.log(body.entity, "Jolt constraint", &problem);
        false
    } else {
        builder.make(body.entity, &input, body.link, is_reset)
    };
    let mut entity = builder.commands.entity(body.entity);
    entity.try_insert(LastAttempt(input));
    if is_done {
        entity.try_remove::<Refused>()
    } else {
        entity.try_insert(Refused { by_constraint, was_reset: is_reset })
    };
}
