//! Makes and removes Jolt bodies to match the components. Jolt's results depend on the order of
//! both, so they go in id order.

use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use welter::{Leaf, Shape};
use welter_jolt::oxijolt::{BodyError, limits};

use super::backend::{Held, Jolt};
use super::components::{JoltBody, JoltCollider, JoltLink};
use super::settings::BodyDesc;
use super::transforms::local_pose;
use super::world::JoltWorld;
use crate::game::{
    Buoyancy, EntityMap, ErrorLog, Hull, Placement, Placements, WelterId, WelterState, sound_parts,
};
use crate::physics::bodies::BodyDescription;
use crate::physics::colliders::SolidDescription;

/// A refused body is tried again once in this many ticks, since a refusal can pass: a pose is mended, a constraint goes, or
/// the world has room again.
const RETRY_TICKS: u64 = 32;

/// What the last attempt to make this entity's body went by, so that the next is made only when that has changed.
#[derive(Component)]
pub(super) struct LastAttempt {
    id: WelterId,
    /// The scale is kept as bits, so that NaN equals itself.
    scale: [u32; 3],
    /// The hull, and the shape of the [`Buoyancy`] that it was fitted to. These are compared by value, since a rollback flags
    /// every component as changed.
    hull: Option<(Hull, Option<Shape>)>,
    was_refused: bool,
}

/// Removes the bodies whose entity has gone, has lost a component or has another id.
pub(super) fn remove_bodies(
    mut commands: Commands,
    mut jolt: ResMut<JoltWorld>,
    wanted: Query<&WelterId, (With<JoltBody>, With<JoltCollider>)>,
    unwanted: Query<Entity, (With<LastAttempt>, Or<(Without<JoltBody>, Without<JoltCollider>)>)>,
    (linked, tried): (Query<(), With<JoltLink>>, Query<(&WelterId, &LastAttempt), Without<Held>>),
) {
    unwanted.iter().for_each(|entity| unlink(&mut commands, entity));
    let is_in_step = unwanted.is_empty()
        && linked.count() == jolt.owned.len()
        && tried.iter().all(|(id, it)| it.id == *id);
    if is_in_step {
        return;
    }
    let JoltWorld { world, owned, .. } = &mut *jolt;
    owned.retain(|&(id, body, entity)| {
        if wanted.get(entity).is_ok_and(|wanted| wanted.0 == id) {
            return true;
        }
        match world.remove_body(body) {
            Ok(()) | Err(BodyError::NotFound(_)) => {
                // The entity may only be disabled, and then needs a new body when it is back.
                unlink(&mut commands, entity);
                false
            }
            Err(error) => {
                warn_once!("The Jolt body of {entity} stays until it can be removed: {error}");
                true
            }
        }
    });
}

fn unlink(commands: &mut Commands, entity: Entity) {
    commands
        .entity(entity)
        .try_remove::<(LastAttempt, JoltLink, BodyDescription<Jolt>, SolidDescription<Jolt>, Held)>();
}

/// The components that an entity's body is made from.
#[derive(QueryData)]
pub(super) struct BodyInputs {
    entity: Entity,
    id: &'static WelterId,
    body: Ref<'static, JoltBody>,
    collider: Ref<'static, JoltCollider>,
    hull: Option<Ref<'static, Hull>>,
    buoyancy: Option<Ref<'static, Buoyancy>>,
    transform: &'static Transform,
    parent: Option<&'static ChildOf>,
    last: Option<&'static LastAttempt>,
    link: Option<&'static JoltLink>,
}

fn scale_bits(placement: &Placement) -> [u32; 3] {
    placement.scale.to_array().map(f32::to_bits)
}

impl BodyInputsItem<'_, '_> {
    fn hull_inputs(&self) -> Option<(Hull, Option<Shape>)> {
        Some((**self.hull.as_ref()?, self.buoyancy.as_ref().and_then(|it| it.shape.clone())))
    }

    fn has_hull_changed(&self, last: &LastAttempt) -> bool {
        let (Some(hull), Some((_, old_shape))) = (&self.hull, &last.hull) else {
            return self.hull.is_some() != last.hull.is_some();
        };
        // Shapes are dear to compare, so that is done only after a flagged change or the removal of the shape.
        let may_have =
            hull.is_changed() || self.buoyancy.as_ref().map_or(old_shape.is_some(), Ref::is_changed);
        may_have && last.hull != self.hull_inputs()
    }

    fn needs_new_body(&self, placements: &Placements, is_retry_tick: bool) -> bool {
        self.last.is_none_or(|last| {
            last.id != *self.id
                || self.body.is_changed()
                || self.collider.is_changed()
                || last.scale != scale_bits(&placements.of(self.entity))
                || self.has_hull_changed(last)
                || (last.was_refused && is_retry_tick)
        })
    }

    /// Fits the [`Hull`] to the shape of the [`Buoyancy`], or else to `collider`, which has had `scale` applied.
    fn measure_hull(&self, collider: &Shape, scale: Vec3) -> Option<welter::Result<welter::Hull>> {
        let (hull, own) = self.hull_inputs()?;
        Some(hull.measure(own.map(|own| own.scaled(scale)).as_ref().unwrap_or(collider), scale))
    }

    /// Makes the body, in place of the old one if there is one, and gives its link.
    fn make(
        &self,
        jolt: &mut JoltWorld,
        placements: &Placements,
        errors: &mut ErrorLog,
    ) -> welter_jolt::Result<JoltLink> {
        let Placement { pose, scale } = placements.of(self.entity);
        let (shape, skipped) = sound_parts(&self.collider.shape.clone().scaled(scale))?;
        errors.check_part(self.entity, skipped.map_or(Ok(()), Err));
        let collider = JoltCollider { shape, ..*self.collider };
        let hull = self.measure_hull(&collider.shape, scale).and_then(|hull| errors.check(self.entity, hull));
        // A body that is made anew goes on as it was moving.
        let body = jolt.body_with_id(self.id.0).map_or(*self.body, |old| {
            self.body.with_velocity(old.linear_velocity().into(), old.angular_velocity().into())
        });
        let desc = BodyDesc::new(pose, &body, &collider, hull.as_ref())?;
        let current = local_pose(self.transform);
        Ok(JoltLink {
            body: jolt.replace_body(self.id.0, self.entity, &desc.shape, &desc.settings)?,
            motion: body.motion,
            center_of_mass: desc.center_of_mass,
            radius: radius(&collider.shape),
            shape: Arc::new(collider.shape),
            pose,
            previous: self.link.map_or(current, |old| old.previous),
            current,
            written: current,
            frame: placements.under(self.parent),
        })
    }
}

/// How far a shape reaches from its origin.
fn radius(shape: &Shape) -> f32 {
    let reach = |leaf: &Leaf| match leaf.shape {
        Shape::HalfSpace { .. } => limits::MAX_SHAPE_EXTENT,
        _ => leaf.outline().into_iter().map(Vec3::length).fold(0.0, f32::max),
    };
    shape.leaves().unwrap_or_default().iter().map(reach).fold(0.0, f32::max)
}

/// Makes a body for each entity that has none, or whose components have changed.
pub(super) fn make_bodies(
    mut commands: Commands,
    (state, mut jolt): (Res<WelterState>, ResMut<JoltWorld>),
    bodies: Query<BodyInputs, Without<Held>>,
    (placements, mut errors): (Placements, ErrorLog),
    mut due: Local<EntityMap>,
) {
    let is_retry_tick = state.tick().is_multiple_of(RETRY_TICKS);
    let stale = bodies.iter().filter(|inputs| inputs.needs_new_body(&placements, is_retry_tick));
    due.refill(stale.map(|inputs| (inputs.entity, inputs.id.0)));
    for inputs in bodies.iter_many(due.entities()) {
        let (entity, made) = (inputs.entity, inputs.make(&mut jolt, &placements, &mut errors));
        commands.entity(entity).try_insert(LastAttempt {
            id: *inputs.id,
            scale: scale_bits(&placements.of(entity)),
            hull: inputs.hull_inputs(),
            was_refused: made.is_err(),
        });
        match made {
            Ok(link) => _ = commands.entity(entity).try_insert(link),
            Err(welter_jolt::Error::Welter(error)) => errors.log(entity, error.field(), &error),
            Err(error) => errors.log(entity, "Jolt body", &error),
        }
    }
}
