//! Worlds of any size, in which each item has the same work.

use welter::glam::{Mat3, Vec3};
use welter::{
    Actor, BodyMotion, Displacement, Environment, Id, MassProperties, Pose, Settings, Sight, Team, Water,
    WaterDrag,
};

use crate::city::{boxes, spot};

/// The bodies of `crates`, repeated over a wider sea, with no physics engine.
pub struct Fleet {
    pub env: Environment,
    bodies: Vec<(Id, BodyMotion)>,
}

impl Fleet {
    pub fn new(count: usize) -> Self {
        let (scene, mut env) = (welter_demo::scenes::crates(), Environment::default());
        let (sea, water): (Id, &Water) = (env.new_id(), scene.water.as_ref().unwrap());
        env.waters_mut().set(sea, water).unwrap();
        let bodies = scene.bodies.iter().cycle().take(count).enumerate().map(|(n, body)| {
            let (id, displacement) = (env.new_id(), Displacement::new(&body.shape).unwrap());
            env.buoyancy_mut().set(id, &displacement, WaterDrag::DEFAULT).unwrap();
            let mass = displacement.mass(body.density).unwrap();
            let inverse: Mat3 = (displacement.inertia_per_kilogram() * mass).inverse();
            let mass = MassProperties::new(mass, displacement.center(), inverse, Vec3::NEG_Y * 9.81);
            let pose = Pose::new(body.pose.position + spot(n / 100, 1, 400.0), body.pose.rotation);
            (id, BodyMotion::dynamic(pose, Vec3::ZERO, Vec3::ZERO, mass))
        });
        Self { bodies: bodies.collect(), env }
    }

    /// Keeps each body on the surface. It stands in for the engine, so it is not timed.
    pub fn ride(&mut self) {
        for (_, motion) in &mut self.bodies {
            let place = &mut motion.pose.position;
            place.y = self.env.waters().sample(place.with_y(-9.0)).unwrap().unwrap().height;
        }
    }

    pub fn report(&mut self) {
        self.bodies.iter().for_each(|(id, motion)| self.env.buoyancy_mut().report(*id, motion).unwrap());
    }

    /// Checks that the last step pushed nearly every body.
    pub fn assert_stepped(&self) {
        assert!(self.env.buoyancy().pushes().len() >= self.bodies.len() * 99 / 100);
    }
}

/// As many viewers as targets, who walk among ten boxes for each viewer.
pub struct Crowd {
    pub env: Environment,
    ids: Vec<Id>,
    reach: f32,
}

impl Crowd {
    pub fn new(viewers: usize) -> Self {
        assert!(2 * viewers <= Settings::default().max_actors);
        let reach = 330.0 * (viewers as f32 / 1000.0).sqrt();
        let mut env = boxes(10 * viewers, reach).0;
        Self { ids: (0..2 * viewers).map(|_| env.new_id()).collect(), env, reach }
    }

    /// The viewers and then the targets, as they stand in the next tick. They pace to and fro, and so stay among the boxes.
    pub fn actors(&self) -> Vec<(Id, Actor)> {
        let steps = (self.env.tick() % 200).abs_diff(100) as f32;
        let actor = |(n, &id)| {
            let place = spot(n, 5, 0.9 * self.reach) + spot(n, 6, 0.05) * steps;
            let is_viewer = 2 * n < self.ids.len();
            let actor = Actor::new(Pose::at(place)).with_team(Team(u8::from(!is_viewer)));
            (id, if is_viewer { actor.with_sight(Sight::new(14.0)) } else { actor })
        };
        self.ids.iter().enumerate().map(actor).collect()
    }

    /// Checks that the last step found about as many sightings as this density of actors gives.
    pub fn assert_stepped(&self) {
        assert!(self.env.perception().sightings().len() > self.ids.len() / 6);
    }
}

pub fn report_actors(env: &mut Environment, actors: &[(Id, Actor)]) {
    actors.iter().for_each(|(id, actor)| env.perception_mut().set(*id, actor).unwrap());
}
