//! The least rigid-body engine that can drive the core: no contacts, and portable arithmetic.

use welter::glam::{Mat3, Vec3};
use welter::{
    BodyMotion, Displacement, Environment, Id, MassProperties, Pose, Settings, Shape, Water, WaterDrag,
};

pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

#[derive(Clone)]
pub struct Body {
    pub id: Id,
    pub pose: Pose,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub mass: f32,
    /// Principal moments about the body's origin, which is its centre of mass.
    pub inertia: Vec3,
    /// A force that the core is not told about.
    pub load: Vec3,
    pub asleep: bool,
}

#[derive(Clone)]
pub struct World {
    pub env: Environment,
    pub ocean: Id,
    pub bodies: Vec<Body>,
}

impl World {
    pub fn new(settings: Settings, water: &Water) -> Self {
        let mut env = Environment::new(settings).unwrap();
        let ocean = env.new_id();
        env.waters_mut().set(ocean, water).unwrap();
        Self { env, ocean, bodies: Vec::new() }
    }

    /// Adds a body with the inertia of a solid box of `size`.
    pub fn add(&mut self, shape: &Shape, size: Vec3, density: f32, pose: Pose) -> &mut Body {
        let (id, displacement) = (self.env.new_id(), Displacement::new(shape).unwrap());
        self.env.buoyancy_mut().set(id, &displacement, WaterDrag::DEFAULT).unwrap();
        let mass = density * displacement.volume();
        let inertia = (Vec3::splat(size.length_squared()) - size * size) * mass / 12.0;
        let zero = Vec3::ZERO;
        self.bodies.push(Body {
            id,
            pose,
            velocity: zero,
            spin: zero,
            mass,
            inertia,
            load: zero,
            asleep: false,
        });
        self.bodies.last_mut().unwrap()
    }

    pub fn add_box(&mut self, size: Vec3, density: f32, pose: Pose) -> &mut Body {
        self.add(&Shape::Cuboid { size }, size, density, pose)
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds * self.env.clock().rate()) as u32).for_each(|_| self.step());
    }

    pub fn step(&mut self) {
        self.env.resume_parked();
        for body in self.bodies.iter_mut().filter(|body| self.env.zone().resumed().contains(&body.id)) {
            let mut motion = BodyMotion::sensor(body.pose);
            (motion.linear_velocity, motion.angular_velocity) = (body.velocity, body.spin);
            let motion = self.env.refloated(body.id, &motion).unwrap();
            (body.pose, body.velocity, body.spin) =
                (motion.pose, motion.linear_velocity, motion.angular_velocity);
            body.asleep = false;
        }
        for body in self.bodies.iter().filter(|body| !body.asleep) {
            let axes = body.pose.basis();
            let inverse_inertia = axes * Mat3::from_diagonal(body.inertia.recip()) * axes.transpose();
            let mass = MassProperties::new(body.mass, Vec3::ZERO, inverse_inertia, GRAVITY);
            let motion = BodyMotion::dynamic(body.pose, body.velocity, body.spin, mass);
            self.env.buoyancy_mut().report(body.id, &motion).unwrap();
        }
        self.env.step();

        let dt = self.env.clock().step_seconds();
        for body in &mut self.bodies {
            if let Some(push) = self.env.buoyancy().pushes().iter().find(|push| push.body == body.id) {
                body.velocity = push.linear_velocity + push.linear_acceleration * dt;
                body.spin = push.angular_velocity + push.angular_acceleration * dt;
                body.asleep = false;
            }
            body.asleep |= self.env.zone().newly_parked().binary_search(&body.id).is_ok();
            if !body.asleep {
                body.velocity += (GRAVITY + body.load / body.mass) * dt;
                body.pose = body.pose.turned(body.spin * dt);
                body.pose.position += body.velocity * dt;
            }
        }
    }

    pub fn submerged(&self, index: usize) -> f32 {
        self.env.buoyancy().in_water(self.bodies[index].id).unwrap().map_or(0.0, |state| state.submerged)
    }
}
