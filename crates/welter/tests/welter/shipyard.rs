//! Builds vessels for the tests. Each has its waterline at the height 0 of its own frame, and its bow along -Z.

use welter::glam::Vec3;
use welter::{Boat, Compartment, Id, Opening, Pose, Pump, SeaState, Settings, Shape, Water};

use crate::engine::World;

#[track_caller]
pub fn assert_within(value: f32, expected: f32, share: f32) {
    assert!(
        (value / expected - 1.0).abs() <= share,
        "{value} is not within {share} of {expected}, as a share"
    );
}

pub fn at(place: [f32; 3]) -> Pose {
    Pose::at(place.into())
}

/// The box between two corners.
pub fn block(low: [f32; 3], high: [f32; 3]) -> (Pose, Shape) {
    let [low, high] = [low, high].map(Vec3::from);
    (Pose::at(low.midpoint(high)), Shape::Cuboid { size: high - low })
}

impl World {
    pub fn at_sea(sea: SeaState) -> Self {
        Self::new(Settings::default(), &Water::ocean(sea))
    }

    pub fn with_no_water() -> Self {
        let mut world = Self::at_sea(SeaState::STILL);
        world.env.waters_mut().remove(world.ocean).unwrap();
        world
    }

    /// A box of 5 × 3 × 12 m that draws 1.5 m, and so weighs 90 t.
    pub fn barge(&mut self, pose: Pose) -> Id {
        self.add_hull(&Shape::cuboid(5.0, 3.0, 12.0), 1.5, pose).id
    }

    /// A box of 2 × 1 × 5 m that draws 0.2 m, with a motor.
    pub fn launch(&mut self, pose: Pose, fit: impl Fn(Boat) -> Boat) -> Id {
        let id = self.add_hull(&Shape::compound([block([-1.0, -0.2, -2.5], [1.0, 0.8, 2.5])]), 0.8, pose).id;
        self.helm(id, fit(Boat::new(Vec3::new(0.0, -0.45, 2.5))));
        id
    }

    pub fn helm(&mut self, id: Id, boat: Boat) {
        self.env.buoyancy_mut().set_boat(id, Some(&boat)).unwrap();
    }

    /// Adds a compartment between two corners. `make` is one of its constructors.
    pub fn room(
        &mut self,
        body: Option<Id>,
        make: fn(Shape) -> Compartment,
        low: [f32; 3],
        high: [f32; 3],
    ) -> Id {
        let (id, (pose, shape)) = (self.env.new_id(), block(low, high));
        self.env.waters_mut().set_compartment(id, &make(shape).with_pose(pose).with_body(body)).unwrap();
        id
    }

    pub fn opening(&mut self, body: Option<Id>, opening: Opening, place: [f32; 3]) -> Id {
        let id = self.env.new_id();
        self.env.waters_mut().set_opening(id, &opening.with_pose(at(place)).with_body(body)).unwrap();
        id
    }

    pub fn pump(&mut self, body: Option<Id>, pump: Pump, place: [f32; 3]) -> Id {
        let id = self.env.new_id();
        self.env.waters_mut().set_pump(id, &pump.with_pose(at(place)).with_body(body)).unwrap();
        id
    }

    pub fn volume(&self, compartment: Id) -> f32 {
        self.env.waters().flooding(compartment).unwrap().volume
    }

    pub fn level(&self, compartment: Id) -> f32 {
        self.env.waters().flooding(compartment).unwrap().level
    }

    pub fn height(&self, index: usize) -> f32 {
        self.bodies[index].pose.position.y
    }

    /// The sine of the angle by which a body leans to starboard.
    pub fn heel(&self, index: usize) -> f32 {
        -self.bodies[index].pose.basis().x_axis.y
    }
}
