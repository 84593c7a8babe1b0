//! Random values, of which some make no sense.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Pose, random};

const WILD: [f32; 10] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN_POSITIVE,
    0.0,
    -1.0,
    1.0e-4,
    1.0e3,
    9.0e6,
];

pub struct Dice {
    seed: u64,
    draws: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, draws: 0 }
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.draws += 1;
        low + (high - low) * random([self.seed, self.draws])
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.between(0.0, count as f32) as usize).min(count - 1)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Mostly in its range.
    pub fn number(&mut self, low: f32, high: f32) -> f32 {
        if self.one_in(25) { self.pick(&WILD) } else { self.between(low, high) }
    }

    pub fn vector(&mut self, reach: f32) -> Vec3 {
        [(); 3].map(|()| self.number(-reach, reach)).into()
    }

    pub fn size(&mut self) -> Vec3 {
        [(); 3].map(|()| self.between(0.4, 3.0)).into()
    }

    /// One that a physics engine can take.
    pub fn sound_transform(&mut self) -> Transform {
        let reach = if self.one_in(5) { 60.0 } else { 6.0 };
        let place = Vec3::new(self.between(-reach, reach), self.between(-1.0, 3.0), self.between(-6.0, 6.0));
        let turn = Vec3::new(self.between(-0.3, 0.3), self.between(-3.0, 3.0), 0.0);
        let scale = self.pick(&[1.0, 1.0, 0.5, 2.0]) * Vec3::new(self.pick(&[1.0, 1.0, -1.0]), 1.0, 1.0);
        Transform::from_translation(place)
            .with_rotation(Pose::IDENTITY.turned(turn).rotation)
            .with_scale(scale)
    }

    pub fn transform(&mut self) -> Transform {
        let mut transform = self.sound_transform();
        match self.below(12) {
            0 => transform.translation.x = self.pick(&WILD),
            1 => transform.scale.z = self.pick(&WILD),
            2 => transform.rotation = Quat::from_xyzw(0.0, self.pick(&WILD), 0.0, 0.0),
            3 => transform.scale = self.vector(2.0),
            _ => {}
        }
        transform
    }

    pub fn shape(&mut self) -> Shape {
        let [a, b, c] = [(); 3].map(|()| self.number(0.2, 3.0));
        match self.below(6) {
            0 => Shape::sphere(a),
            1 => Shape::capsule(0.5 * a, b),
            2 => Shape::convex_hull([(); 5].map(|()| self.vector(2.0))),
            3 => Shape::mesh(
                [(); 4].map(|()| self.vector(2.0)),
                [[0, 1, 2], [0, 2, 3], [1, 2, self.pick(&[3, 3, 9])]],
            ),
            _ => Shape::cuboid(a, b, c),
        }
    }

    pub fn region(&mut self) -> Region {
        if self.one_in(2) {
            Region::circle(self.number(1.0, 9.0))
        } else {
            Region::rectangle(self.number(1.0, 12.0), self.number(1.0, 12.0))
        }
    }

    pub fn wound(&mut self) -> Wound {
        Wound::cut(self.vector(2.0), self.vector(1.0)).with_severity(self.number(0.0, 1.0))
    }

    pub fn team(&mut self) -> Team {
        Team(self.pick(&[0, 0, 0, 1, 1, 1, 31, 200]))
    }
}
