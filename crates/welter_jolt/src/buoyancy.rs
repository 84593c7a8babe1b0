//! The list of Jolt bodies that float, and the tick that reports, parks and pushes them.

use oxijolt::{BodyError, BodyId, BodySettings, PhysicsWorld, StepReport};
use welter::glam::Vec3;
use welter::{Displacement, Environment, Hull, Id, Pose, Shape, WaterDrag};

use crate::{Hold, MovingPart, Result, ballasted, exchange, filled, moving_compound};

#[derive(Clone, Copy, Debug)]
struct Link {
    id: Id,
    body: BodyId,
    center_of_mass: Vec3,
}

/// Floats Jolt bodies, and knows which Jolt body each of Welter's bodies is. To rewind, clone it with the
/// [`Environment`].
///
/// A body that is removed from the Jolt world, or from the environment, is forgotten at the next tick. One
/// outside the [`Zone`](welter::Zone) is kept in a [`Hold`], and is not looked at until it is resumed.
#[doc(alias = "floating")]
#[derive(Clone, Debug, Default)]
pub struct JoltBuoyancy {
    /// The active bodies, in id order.
    links: Vec<Link>,
    /// The parked bodies, in id order. One that is not dynamic needs no hold.
    parked: Vec<(Link, Option<Hold>)>,
}

impl JoltBuoyancy {
    /// Makes a Jolt body of this shape and density in kg/m³, and floats it. See [`MovingPart`] for what a mesh weighs.
    pub fn create_body(
        &mut self,
        env: &mut Environment,
        world: &mut PhysicsWorld,
        shape: &Shape,
        density: f32,
        settings: BodySettings,
    ) -> Result<(Id, BodyId)> {
        let part = MovingPart::new(shape)?;
        let displacement = part.displacement();
        let collider = moving_compound(&[(Pose::IDENTITY, &part)], displacement.center())?;
        let body = world.create_body(&collider, &filled(settings, displacement, density)?)?;
        self.adopt(env, world, body, displacement)
    }

    /// Makes a Jolt body that collides as `model` and floats as `hull`, with [`WaterDrag::HULL`].
    ///
    /// The body has none of Jolt's linear damping, which would stop a ship.
    pub fn create_hull(
        &mut self,
        env: &mut Environment,
        world: &mut PhysicsWorld,
        model: &Shape,
        hull: &Hull,
        settings: BodySettings,
    ) -> Result<(Id, BodyId)> {
        let (settings, collider) = ballasted(settings.linear_damping(0.0), model, hull)?;
        let body = world.create_body(&collider, &settings)?;
        let (id, body) = self.adopt(env, world, body, &hull.displacement)?;
        env.buoyancy_mut().set(id, &hull.displacement, WaterDrag::HULL)?;
        self.set_center_of_mass(id, hull.center_of_mass).map(|()| (id, body))
    }

    /// Floats a body that was just made. If that is refused, the body is removed from the world again.
    fn adopt(
        &mut self,
        env: &mut Environment,
        world: &mut PhysicsWorld,
        body: BodyId,
        displacement: &Displacement,
    ) -> Result<(Id, BodyId)> {
        let added = self.add(env, world, body, displacement);
        if added.is_err() {
            world.remove_body(body)?;
        }
        Ok((added?, body))
    }

    /// Floats a body that you made, with the default drag. Jolt does not give a body's shape back,
    /// so say what it displaces. To change that or the drag, pass the id to [`welter::Buoyancy::set`].
    ///
    /// The centre of mass is taken to be the displacement's centre. If it is not, follow with
    /// [`set_center_of_mass`](Self::set_center_of_mass).
    pub fn add(
        &mut self,
        env: &mut Environment,
        world: &PhysicsWorld,
        body: BodyId,
        displacement: &Displacement,
    ) -> Result<Id> {
        world.body(body)?;
        if self.id_of(body).is_some() {
            return Err(BodyError::InvalidValue("this body floats already").into());
        }
        // The id is taken only once there is room, so that a refusal changes nothing.
        let next = env.next_id();
        env.buoyancy_mut().set(next, displacement, WaterDrag::DEFAULT)?;
        let id = env.new_id();
        let index = self.links.partition_point(|link| link.id < id);
        self.links.insert(index, Link { id, body, center_of_mass: displacement.center() });
        Ok(id)
    }

    /// Says where Jolt has a body's centre of mass, in the body's frame.
    pub fn set_center_of_mass(&mut self, id: Id, center: Vec3) -> Result<()> {
        if !center.abs().cmple(Vec3::splat(1.0e5)).all() {
            return Err(welter::Error::Invalid { field: "center", problem: "must be within 100 km" }.into());
        }
        match self.parked_index(id) {
            Ok(index) => self.parked[index].0.center_of_mass = center,
            Err(_) => self.index_of(id).map(|index| self.links[index].center_of_mass = center)?,
        }
        Ok(())
    }

    /// Stops floating a body. It stays in the Jolt world, and is woken so that it can sink.
    pub fn remove(&mut self, env: &mut Environment, world: &mut PhysicsWorld, id: Id) -> Result<()> {
        self.resume(env, world, id)?;
        let link = self.links.remove(self.index_of(id)?);
        if let Ok(mut body) = world.body_mut(link.body) {
            body.activate();
        }
        // The game may have removed the body from the environment already.
        env.buoyancy_mut().remove(id).ok();
        Ok(())
    }

    /// The Jolt body that an id stands for, as in an event.
    pub fn body_of(&self, id: Id) -> Option<BodyId> {
        let parked = || self.parked_index(id).ok().map(|index| self.parked[index].0.body);
        self.index_of(id).ok().map(|index| self.links[index].body).or_else(parked)
    }

    /// The id under which a Jolt body floats.
    pub fn id_of(&self, body: BodyId) -> Option<Id> {
        self.links
            .iter()
            .chain(self.parked.iter().map(|(link, _)| link))
            .find(|link| link.body == body)
            .map(|link| link.id)
    }

    /// Reads the awake bodies, steps the environment and pushes the wet bodies. Follow it with
    /// `world.step(env.clock().step_seconds())`.
    ///
    /// A body that is refused is skipped; the tick still runs, and the first error is returned.
    pub fn apply(&mut self, env: &mut Environment, world: &mut PhysicsWorld) -> Result<()> {
        let floated = self.float(env, world);
        floated.and(exchange::push(env, world, |id| self.body_of(id)))
    }

    /// Does what [`apply`](Self::apply) does, and then steps the world in 1 to 4 collision steps.
    pub fn step(
        &mut self,
        env: &mut Environment,
        world: &mut PhysicsWorld,
        collision_steps: u32,
    ) -> Result<StepReport> {
        let (count, max) = (collision_steps as usize, PhysicsWorld::MAX_COLLISION_STEPS as usize);
        if !(1..=max).contains(&count) {
            return Err(welter::Error::BadCount { field: "collision_steps", count, min: 1, max }.into());
        }
        let floated = self.float(env, world);
        floated.and(exchange::push_and_step(env, world, collision_steps, |id| self.body_of(id)))
    }

    /// Runs Welter's part of a tick. A body that is refused does not stop it, and the first error is returned.
    fn float(&mut self, env: &mut Environment, world: &mut PhysicsWorld) -> Result<()> {
        let resumed = self.resume_reached(env, world);
        let reported = self.report_bodies(env, world);
        env.step();
        resumed.and(reported).and(self.hold_newly_parked(env, world))
    }

    /// Releases the parked bodies that the zone has reached.
    fn resume_reached(&mut self, env: &mut Environment, world: &mut PhysicsWorld) -> Result<()> {
        env.resume_parked();
        let mut outcome = Ok(());
        for &id in env.zone().resumed() {
            outcome = outcome.and(self.resume(env, world, id));
        }
        outcome
    }

    /// Reports the awake bodies, and forgets those that are gone from the world or from the environment.
    fn report_bodies(&mut self, env: &mut Environment, world: &PhysicsWorld) -> Result<()> {
        let (gravity, mut outcome) = (world.gravity().into(), Ok(()));
        self.links.retain(|link| {
            let result = match world.body(link.body) {
                Ok(body) => match exchange::report(env, link.id, &body, link.center_of_mass, gravity) {
                    Err(welter::Error::Unknown { .. }) => return false,
                    reported => reported.map_err(Into::into),
                },
                Err(BodyError::NotFound(_)) => {
                    // The body may have been removed from the environment as well.
                    env.buoyancy_mut().remove(link.id).ok();
                    return false;
                }
                Err(error) => Err(error.into()),
            };
            outcome = outcome.and(result);
            true
        });
        outcome
    }

    /// Holds still the bodies that the last step parked.
    fn hold_newly_parked(&mut self, env: &Environment, world: &mut PhysicsWorld) -> Result<()> {
        let (parked, mut outcome) = (env.zone().newly_parked(), Ok(()));
        if !parked.is_empty() {
            for link in self.links.extract_if(.., |link| parked.binary_search(&link.id).is_ok()) {
                let hold = Hold::new(world, link.body);
                let place = self.parked.partition_point(|(other, _)| other.id < link.id);
                self.parked.insert(place, (link, hold.unwrap_or_default()));
                outcome = outcome.and(hold.map(drop));
            }
        }
        outcome
    }

    fn resume(&mut self, env: &Environment, world: &mut PhysicsWorld, id: Id) -> Result<()> {
        let Ok(index) = self.parked_index(id) else { return Ok(()) };
        let (link, hold) = self.parked.remove(index);
        self.links.insert(self.links.partition_point(|other| other.id < id), link);
        let hold = hold.filter(|_| world.contains_body(link.body));
        hold.map_or(Ok(()), |hold| hold.release(env, id, world, link.body))
    }

    fn parked_index(&self, id: Id) -> Result<usize, usize> {
        self.parked.binary_search_by_key(&id, |(link, _)| link.id)
    }

    fn index_of(&self, id: Id) -> Result<usize> {
        let found = self.links.binary_search_by_key(&id, |link| link.id);
        Ok(found.map_err(|_| welter::Error::Unknown { field: "body", id })?)
    }
}
