//! Takes the bodies' state out of any of the engines, and puts it back.

use avian3d::collider_tree::{ColliderTrees, MovedProxies};
use avian3d::collision::collider::EnlargedAabb;
use avian3d::dynamics::integrator::VelocityIntegrationData;
use avian3d::dynamics::solver::constraint_graph::ConstraintGraph;
use avian3d::dynamics::solver::islands::{BodyIslandNode, PhysicsIslands};
use avian3d::prelude::*;
use avian3d::schedule::LastPhysicsTick;
use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::rapier;

/// A body's pose and velocities, which every engine can give and take.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Motion {
    pose: Pose,
    velocities: [Vec3; 2],
}

impl Motion {
    /// Reads a body's motion, or gives `None` before its first tick.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let body = world.entity(entity);
        let avian = body
            .get::<LinearVelocity>()
            .zip(body.get::<AngularVelocity>())
            .map(|(linear, angular)| [linear.0, angular.0]);
        Some(Self {
            pose: super::pose(body)?,
            velocities: avian
                .or_else(|| jolt::velocities(world, entity))
                .or_else(|| rapier::velocities(world, entity))?,
        })
    }

    pub fn restore(&self, world: &mut World, entity: Entity) {
        let Self { pose: Pose { position, rotation }, velocities: [linear, angular] } = *self;
        let mut body = world.entity_mut(entity);
        if body.contains::<RigidBody>() {
            let placed = Transform::from_translation(position).with_rotation(rotation);
            body.insert((
                placed,
                Position(position),
                Rotation(rotation),
                LinearVelocity(linear),
                AngularVelocity(angular),
            ));
        } else if rapier::restore(world, entity, self.pose, self.velocities).is_none()
            && let Err(error) = jolt::restore(world, entity, self)
        {
            error!("Jolt does not take the saved motion of {entity}: {error}");
        }
    }
}

type Restore = Box<dyn Fn(&mut World) -> Result<(), String>>;

/// An engine's contacts, trees and sleep. A save does not have these, and they hold only while no body
/// comes or goes.
pub struct Hidden(Vec<Restore>);

impl Hidden {
    pub fn of(world: &mut World) -> Self {
        let resources = [
            resource::<ContactGraph>(world),
            resource::<ConstraintGraph>(world),
            resource::<PhysicsIslands>(world),
            resource::<ColliderTrees>(world),
            resource::<MovedProxies>(world),
            jolt::hidden(world),
            rapier::hidden(world).map(|restore| -> Restore {
                Box::new(move |world| {
                    restore(world);
                    Ok(())
                })
            }),
        ];
        let components = [
            components::<BodyIslandNode>(world),
            components::<SleepTimer>(world),
            // Avian leaves a step's gravity in the velocity increments while a body sleeps.
            parts(world, |it: &mut VelocityIntegrationData| &mut it.linear_increment),
            parts(world, |it: &mut VelocityIntegrationData| &mut it.angular_increment),
            components::<ColliderAabb>(world),
            components::<EnlargedAabb>(world),
        ];
        Self([sleepers(world)].into_iter().chain(resources.into_iter().flatten()).chain(components).collect())
    }

    pub fn restore(&self, world: &mut World) -> Result<(), String> {
        self.0.iter().try_for_each(|restore| restore(world))?;
        backdate::<Position>(world);
        backdate::<Rotation>(world);
        backdate::<LinearVelocity>(world);
        backdate::<AngularVelocity>(world);
        backdate::<SleepTimer>(world);
        Ok(())
    }
}

fn resource<R: Resource + Clone>(world: &World) -> Option<Restore> {
    let saved = world.get_resource::<R>()?.clone();
    Some(Box::new(move |world| {
        world.insert_resource(saved.clone());
        Ok(())
    }))
}

fn components<C: Component<Mutability = Mutable> + Clone>(world: &mut World) -> Restore {
    parts(world, |whole: &mut C| whole)
}

fn parts<C: Component<Mutability = Mutable>, T: Clone + 'static>(
    world: &mut World,
    part: fn(&mut C) -> &mut T,
) -> Restore {
    let mut all = world.query::<(Entity, &mut C)>();
    let saved: Vec<_> = all
        .iter_mut(world)
        .map(|(entity, mut it)| (entity, part(it.bypass_change_detection()).clone()))
        .collect();
    Box::new(move |world| {
        for (entity, saved) in &saved {
            part(&mut *world.get_mut::<C>(*entity).ok_or("a body has gone")?).clone_from(saved);
        }
        Ok(())
    })
}

/// Saves which bodies sleep. Avian changes its graphs when a body sleeps or wakes, so this is restored before them.
fn sleepers(world: &mut World) -> Restore {
    let saved: Vec<_> =
        world.query_filtered::<(Entity, Has<Sleeping>), With<RigidBody>>().iter(world).collect();
    Box::new(move |world| {
        for &(entity, slept) in &saved {
            let mut body = world.get_entity_mut(entity).map_err(|_| "a body has gone")?;
            match (body.contains::<Sleeping>(), slept) {
                (true, false) => _ = body.remove::<Sleeping>(),
                (false, true) => _ = body.insert(Sleeping),
                _ => {}
            }
        }
        world.flush();
        Ok(())
    })
}

/// Dates a restored component to Avian's last step. A later change would make Avian wake the body and ignore its `Transform`.
fn backdate<C: Component<Mutability = Mutable>>(world: &mut World) {
    if let Some(&LastPhysicsTick(step)) = world.get_resource() {
        world
            .query_filtered::<&mut C, With<RigidBody>>()
            .iter_mut(world)
            .for_each(|mut it| it.set_last_changed(step));
    }
}

#[cfg(feature = "jolt")]
mod jolt {
    use bevy_welter::prelude::{JoltLink, JoltWorld};
    use welter_jolt::{exchange, oxijolt::Activation};

    use super::*;

    pub fn velocities(world: &World, entity: Entity) -> Option<[Vec3; 2]> {
        let body = world.get_resource::<JoltWorld>()?.body(world.get::<JoltLink>(entity)?.body()).ok()?;
        Some([body.linear_velocity().into(), body.angular_velocity().into()])
    }

    pub fn restore(world: &mut World, entity: Entity, &Motion { pose, velocities }: &Motion) -> Result {
        let (id, mut jolt) = (
            world.get::<JoltLink>(entity).ok_or("it has no body")?.body(),
            world.resource_mut::<JoltWorld>(),
        );
        let mut body = jolt.body_mut(id)?;
        body.set_position_and_rotation(
            exchange::position(pose.position),
            pose.rotation.into(),
            Activation::Activate,
        )?;
        body.set_linear_velocity(velocities[0].into())?;
        Ok(body.set_angular_velocity(velocities[1].into())?)
    }

    pub fn hidden(world: &World) -> Option<Restore> {
        let saved = world.get_resource::<JoltWorld>()?.save_state();
        Some(Box::new(move |world| {
            world.resource_mut::<JoltWorld>().restore_state(&saved).map_err(|error| error.to_string())
        }))
    }
}

#[cfg(not(feature = "jolt"))]
mod jolt {
    use super::*;

    pub fn velocities(_: &World, _: Entity) -> Option<[Vec3; 2]> {
        None
    }

    pub fn restore(_: &mut World, _: Entity, _: &Motion) -> Result {
        Ok(())
    }

    pub fn hidden(_: &World) -> Option<Restore> {
        None
    }
}
