//! Buoyancy in a bare Jolt world. What holds on both engines is tested in `bevy_welter`.

mod adapter;
mod colliders;
mod oracle;
mod rough;

use welter::{Environment, Id, Pose, SeaState, Settings, Shape, Water};
use welter_jolt::oxijolt::{BodyId, BodySettings, PhysicsWorld, WorldSettings};
use welter_jolt::{JoltBuoyancy, exchange};

struct Harbour {
    env: Environment,
    ocean: Id,
    world: PhysicsWorld,
    buoyancy: JoltBuoyancy,
}

fn at(pose: Pose) -> BodySettings {
    BodySettings::new_dynamic().position(exchange::position(pose.position)).rotation(pose.rotation.into())
}

impl Harbour {
    fn still(rate: f32) -> Self {
        Self::with(Settings::default().with_tick_rate(rate))
    }

    fn with(settings: Settings) -> Self {
        let mut env = Environment::new(settings).unwrap();
        let ocean = env.new_id();
        env.waters_mut().set(ocean, &Water::ocean(SeaState::STILL)).unwrap();
        let world = PhysicsWorld::new(WorldSettings::default().single_threaded()).unwrap();
        Self { env, ocean, world, buoyancy: JoltBuoyancy::default() }
    }

    fn create(&mut self, shape: &Shape, density: f32, settings: BodySettings) -> (Id, BodyId) {
        self.buoyancy.create_body(&mut self.env, &mut self.world, shape, density, settings).unwrap()
    }

    fn run(&mut self, seconds: f32, collision_steps: u32) {
        for _ in 0..(seconds * self.env.clock().rate()).ceil() as u32 {
            assert!(
                self.buoyancy.step(&mut self.env, &mut self.world, collision_steps).unwrap().is_complete()
            );
        }
    }

    fn submerged(&self, id: Id) -> f32 {
        self.env.buoyancy().in_water(id).unwrap().map_or(0.0, |state| state.submerged)
    }
}
