//! The least rigid-body engine that can drive the core: no contacts, and portable arithmetic.

use welter::glam::{Mat3, Vec3};
use welter::{
    BodyMotion, Displacement, Environment, Hull, Id, MassProperties, Pose, Sail, Settings, Shape, Water,
    WaterDrag,
};

pub const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

#[derive(Clone)]
pub struct Body {
    pub id: Id,
    pub pose: Pose,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub mass: f32,
    /// The centre of mass in the body's frame, and the principal moments about that.
    pub center: Vec3,
    pub inertia: Vec3,
    pub sail: Option<Sail>,
    /// A force that the core is not told about.
    pub load: Vec3,
    /// The mass of cargo that is lashed at its centre, which the core is not told about either.
    pub cargo: f32,
    pub asleep: bool,
}

impl Body {
    fn motion(&self) -> BodyMotion {
        let axes = self.pose.basis();
        let inverse_inertia = axes * Mat3::from_diagonal(self.inertia.recip()) * axes.transpose();
        let mass = MassProperties::new(self.mass, self.center, inverse_inertia, GRAVITY);
        BodyMotion::dynamic(self.pose, self.velocity, self.spin, mass)
    }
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
            center: zero,
            inertia,
            sail: None,
            load: zero,
            cargo: 0.0,
            asleep: false,
        });
        self.bodies.last_mut().unwrap()
    }

    pub fn add_box(&mut self, size: Vec3, density: f32, pose: Pose) -> &mut Body {
        self.add(&Shape::Cuboid { size }, size, density, pose)
    }

    /// Adds a vessel whose waterline is at the height 0 of its model.
    pub fn add_hull(&mut self, model: &Shape, deck: f32, pose: Pose) -> &mut Body {
        let hull = Hull::new(model, 0.0, deck, 1000.0).unwrap();
        let id = self.add_box(Vec3::ONE, 1.0, pose).id;
        self.env.buoyancy_mut().set(id, &hull.displacement, WaterDrag::HULL).unwrap();
        let body = self.bodies.last_mut().unwrap();
        (body.mass, body.center, body.inertia) = (hull.mass, hull.center_of_mass, hull.inertia.diagonal());
        body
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
        let dt = self.env.clock().step_seconds();
        for body in self.bodies.iter().filter(|body| !body.asleep) {
            self.env.buoyancy_mut().report(body.id, &body.motion()).unwrap();
        }
        self.env.step();

        for body in &mut self.bodies {
            let motion = body.motion();
            let blown = body.sail.map(|sail| self.env.winds().load(&motion, None, Some(&sail)).unwrap());
            if let Some(push) = self.env.buoyancy().pushes().iter().find(|push| push.body == body.id) {
                let pushed = push.linear_velocity + push.linear_acceleration * dt;
                body.velocity = pushed + (body.velocity - pushed) * (body.cargo / (body.cargo + body.mass));
                body.spin = push.angular_velocity + push.angular_acceleration * dt;
                body.asleep = false;
            }
            body.asleep |= self.env.zone().newly_parked().binary_search(&body.id).is_ok();
            if !body.asleep {
                body.velocity += (GRAVITY + body.load / body.mass) * dt;
                if let Some((blown, mass)) = blown.zip(motion.mass) {
                    body.velocity += blown.force * (dt / body.mass);
                    body.spin += mass.inverse_inertia * blown.torque * dt;
                }
                let pivot = body.pose.transform_point(body.center) + body.velocity * dt;
                body.pose = body.pose.turned(body.spin * dt);
                body.pose.position = pivot - body.pose.basis() * body.center;
            }
        }
    }

    pub fn submerged(&self, index: usize) -> f32 {
        self.env.buoyancy().in_water(self.bodies[index].id).unwrap().map_or(0.0, |state| state.submerged)
    }
}
