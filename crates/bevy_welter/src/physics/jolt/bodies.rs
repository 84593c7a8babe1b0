//! Makes and removes Jolt bodies to match the components. Jolt's results depend on the order of
//! both, so they go in id order.

use bevy::prelude::*;
use welter::{Displacement, Pose, Shape};
use welter_jolt::oxijolt::{BodyError, BodyId, BodySettings};
use welter_jolt::{ballasted, exchange, filled, moving_collider, static_collider};

use super::hold::Unheld;
use super::transforms::local_pose;
use super::{Held, JoltBody, JoltCollider, JoltLink, JoltMotion, JoltWorld};
use crate::game::{
    Buoyancy, ComputedWindLoad, EntityMap, ErrorLog, Floatable, Hull, Obstacle, Parked, Placements, WelterId,
    WelterState,
};

/// What the last attempt to make this entity's body went by, so that a refused one is not tried
/// every tick. The scale is in bits, so that NaN equals itself.
#[derive(Component)]
pub(super) struct Attempt {
    id: WelterId,
    scale: [u32; 3],
    /// Compared by value, since a rollback marks them all as changed.
    fitting: Option<(Hull, Option<Shape>)>,
    refused: bool,
}

/// A refusal can pass: a pose is mended, a constraint goes, or the world has room again.
const RETRY_TICKS: u64 = 32;

pub(super) fn remove_bodies(
    mut commands: Commands,
    mut jolt: ResMut<JoltWorld>,
    wanted: Query<&WelterId, (With<JoltBody>, With<JoltCollider>)>,
    unwanted: Query<Entity, (With<Attempt>, Or<(Without<JoltBody>, Without<JoltCollider>)>)>,
    (linked, tried): (Query<(), With<JoltLink>>, Query<(&WelterId, &Attempt), Without<Held>>),
) {
    unwanted.iter().for_each(|entity| unlink(&mut commands, entity));
    if unwanted.is_empty() && linked.count() == jolt.owned.len() && tried.iter().all(|(id, it)| it.id == *id)
    {
        return;
    }
    let JoltWorld { world, owned, .. } = &mut *jolt;
    owned.retain(|&(id, body, entity)| {
        if wanted.get(entity).is_ok_and(|wanted| wanted.0 == id) {
            return true;
        }
        match world.remove_body(body) {
            Ok(()) | Err(BodyError::NotFound(_)) => {
                // It may only be disabled, and then needs a new body when it is back.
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
    commands.entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
        entity.remove::<(Attempt, JoltLink, Floatable, Obstacle, Held)>();
        if let Some(mut load) = entity.get_mut::<ComputedWindLoad>() {
            *load = default();
        }
    });
}

pub(super) fn make_bodies(
    mut commands: Commands,
    state: Res<WelterState>,
    mut jolt: ResMut<JoltWorld>,
    bodies: Query<
        (
            Entity,
            &WelterId,
            Ref<JoltBody>,
            Ref<JoltCollider>,
            &Transform,
            Option<&Attempt>,
            Option<&JoltLink>,
        ),
        Without<Held>,
    >,
    (hulls, kin): (Query<(Ref<Hull>, Option<Ref<Buoyancy>>)>, Query<(Option<&ChildOf>, Has<Parked>)>),
    placements: Placements,
    mut errors: ErrorLog,
) {
    let scale_of = |entity| placements.of(entity).scale.to_array().map(f32::to_bits);
    let fitting =
        |entity| hulls.get(entity).ok().map(|(hull, custom)| (*hull, custom.and_then(|it| it.shape.clone())));
    let stale = bodies.iter().filter(|(entity, id, body, collider, _, attempt, _)| {
        let retry = |attempt: &Attempt| attempt.refused && state.tick().is_multiple_of(RETRY_TICKS);
        let same = attempt.is_some_and(|attempt| {
            attempt.id == **id
                && attempt.scale == scale_of(*entity)
                && attempt.fitting.is_some() == hulls.contains(*entity)
                && !retry(attempt)
        });
        let had_shape = attempt.is_some_and(|attempt| matches!(attempt.fitting, Some((_, Some(_)))));
        let refitted = hulls
            .get(*entity)
            .is_ok_and(|(hull, custom)| hull.is_changed() || custom.map_or(had_shape, |it| it.is_changed()));
        let refitted = refitted && attempt.is_none_or(|attempt| attempt.fitting != fitting(*entity));
        !same || refitted || body.is_changed() || collider.is_changed()
    });
    let mut roster = EntityMap::default();
    roster.refill(stale.map(|(entity, id, ..)| (entity, id.0)));

    for (entity, &id, body, collider, transform, _, old) in bodies.iter_many(roster.entities()) {
        let mut commands = commands.entity(entity);

        let (placement, (parent, is_parked)) = (placements.of(entity), kin.get(entity).unwrap_or_default());
        let shape = collider.shape.clone().scaled(placement.scale);
        let hull = hulls.get(entity).ok().map(|(hull, custom)| {
            let custom =
                custom.and_then(|custom| custom.shape.clone()).map(|shape| shape.scaled(placement.scale));
            hull.measure(custom.as_ref().unwrap_or(&shape), placement.scale)
        });
        let hull = hull.and_then(|hull| errors.check(entity, hull));
        let made = jolt.make(
            id,
            entity,
            placement.pose,
            &body,
            &JoltCollider { shape: shape.clone(), ..*collider },
            hull,
        );
        commands.try_insert(Attempt {
            id,
            scale: scale_of(entity),
            fitting: fitting(entity),
            refused: made.is_err(),
        });
        match made {
            Ok((made, center_of_mass)) => {
                let current = local_pose(transform);
                let previous = old.map_or(current, |old| old.previous);
                let link = JoltLink {
                    body: made,
                    center_of_mass,
                    radius: radius(&shape),
                    pose: placement.pose,
                    previous,
                    current,
                    written: current,
                    frame: placements.under(parent),
                };
                commands.try_insert(link).try_insert_if(Unheld, || is_parked);
                if body.motion == JoltMotion::Dynamic {
                    commands.try_insert(Floatable(Some(shape))).try_remove::<Obstacle>();
                } else {
                    commands
                        .try_insert(Obstacle { shape, is_kinematic: body.motion == JoltMotion::Kinematic })
                        .try_remove::<Floatable>();
                }
            }
            Err(welter_jolt::Error::Welter(error)) => errors.log(entity, error.field(), &error),
            Err(error) => errors.log(entity, "Jolt body", &error),
        }
    }
}

/// How far a shape reaches from its origin.
fn radius(shape: &Shape) -> f32 {
    let leaves = shape.leaves().unwrap_or_default();
    leaves.iter().flat_map(welter::Leaf::outline).map(Vec3::length).fold(0.0, f32::max)
}

impl JoltWorld {
    /// Makes a body in place of the one that has this id, and gives it with its centre of mass.
    fn make(
        &mut self,
        id: WelterId,
        entity: Entity,
        pose: Pose,
        body: &JoltBody,
        collider: &JoltCollider,
        hull: Option<welter::Hull>,
    ) -> welter_jolt::Result<(BodyId, Vec3)> {
        pose.check()?;
        let slot = self.owned.binary_search_by_key(&id.0, |owned| owned.0);
        let old = slot.ok().and_then(|index| self.world.body(self.owned[index].1).ok());
        let starting = (body.linear_velocity.into(), body.angular_velocity.into());
        let (linear, angular) =
            old.as_ref().map_or(starting, |old| (old.linear_velocity(), old.angular_velocity()));
        let old = old.map(|old| old.id());

        let shape: &Shape = &collider.shape;
        let (settings, jolt_shape, center) = match body.motion {
            JoltMotion::Static => (BodySettings::new_static(), static_collider(shape)?, Vec3::ZERO),
            JoltMotion::Kinematic => (BodySettings::new_kinematic(), moving_collider(shape)?, Vec3::ZERO),
            JoltMotion::Dynamic => {
                let settings = BodySettings::new_dynamic().linear_velocity(linear).angular_velocity(angular);
                if let Some(hull) = hull {
                    let (settings, jolt_shape) = ballasted(settings, shape, &hull)?;
                    (settings, jolt_shape, hull.center_of_mass)
                } else {
                    let volume = Displacement::new(shape)?;
                    (filled(settings, &volume, collider.density)?, moving_collider(shape)?, volume.center())
                }
            }
        };
        let settings = settings
            .position(exchange::position(pose.position))
            .rotation(exchange::rotation(pose.rotation))
            .friction(collider.friction)
            .restitution(collider.restitution)
            .allow_sleeping(body.can_sleep);

        let made = self.world.create_body(&jolt_shape, &settings)?;
        if let Some(Err(error)) = old.map(|old| self.world.remove_body(old)) {
            self.world.remove_body(made)?;
            return Err(error.into());
        }
        match slot {
            Ok(index) => self.owned[index] = (id.0, made, entity),
            Err(index) => self.owned.insert(index, (id.0, made, entity)),
        }
        Ok((made, center))
    }
}
