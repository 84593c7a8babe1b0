//! Seeded arguments: usual ones, lawful extremes, and nonsense.

use std::ops::Range;

use welter::glam::{Quat, Vec2, Vec3};
use welter::{Checksum, Environment, Id, MAX_DISTANCE, Pose};

const NONSENSE: [f32; 12] = [
    f32::NAN,
    f32::NAN,
    f32::INFINITY,
    -f32::INFINITY,
    f32::MAX,
    f32::MIN,
    1.0e20,
    1.0e-22,
    1.0e-40,
    0.0,
    -0.0,
    -1.0,
];

#[derive(Clone, Copy, PartialEq)]
enum Temper {
    Usual,
    Extreme,
    Senseless,
}

#[derive(Clone)]
pub struct Dice {
    state: Checksum,
    temper: Temper,
    /// Usual points lie around this one, so that things meet.
    site: Vec3,
    counted: [Id; 3],
}

impl Dice {
    /// One game in four is played far out, where a float's steps are coarse.
    pub fn new(seed: u64) -> Self {
        let mut env = Environment::default();
        let counted = [(); 3].map(|()| env.new_id());
        let mut dice = Self { state: Checksum::of(seed), temper: Temper::Usual, site: Vec3::ZERO, counted };
        if seed % 4 == 3 {
            let edge = MAX_DISTANCE - 5.0;
            dice.site = Vec3::from([(); 3].map(|()| dice.pick([0.0, 3.0e4, -edge, edge])));
        }
        dice
    }

    /// Picks what sort of arguments the next call gets.
    pub fn shake(&mut self) {
        self.temper = match self.below(10) {
            0..6 => Temper::Usual,
            6..8 => Temper::Extreme,
            _ => Temper::Senseless,
        };
    }

    pub fn bits(&mut self) -> u64 {
        self.state.add(1_u64);
        self.state.to_bits()
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)].clone()
    }

    pub fn maybe<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(2).then(|| draw(self))
    }

    pub fn between(&mut self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * welter::random(self.bits())
    }

    /// `least` and `most` are what the library allows.
    pub fn number(&mut self, usual: Range<f32>, [least, most]: [f32; 2]) -> f32 {
        if self.temper == Temper::Extreme && self.one_in(3) {
            let any_size = libm::exp10f(self.between(-8.0..8.0)) * self.pick([1.0, least.signum()]);
            self.pick([least, most, any_size.clamp(least, most), 0_f32.clamp(least, most)])
        } else if self.temper == Temper::Senseless && self.one_in(6) {
            let nonsense = self.pick(NONSENSE);
            self.pick([nonsense, nonsense, nonsense, least.next_down(), most.next_up()])
        } else {
            self.between(usual)
        }
    }

    /// As [`number`](Self::number).
    pub fn count(&mut self, usual: Range<usize>, [least, most]: [usize; 2]) -> usize {
        let temper = self.temper;
        match temper {
            Temper::Extreme if self.one_in(4) => self.pick([least, most]),
            Temper::Senseless if self.one_in(6) => self.pick([least.saturating_sub(1), most + 1]),
            _ => usual.start + self.below(usual.len()),
        }
    }

    pub fn list<T>(
        &mut self,
        usual: Range<usize>,
        lawful: [usize; 2],
        draw: impl Fn(&mut Self) -> T,
    ) -> Vec<T> {
        let (count, temper) = (self.count(usual, lawful), self.temper);
        // A long list would never be free of nonsense.
        if count > 8 && self.one_in(2) {
            self.temper = Temper::Usual;
        }
        let list = (0..count).map(|_| draw(self)).collect();
        self.temper = temper;
        list
    }

    pub fn share(&mut self) -> f32 {
        self.number(0.0..1.0, [0.0, 1.0])
    }

    pub fn signed(&mut self, usual: f32, most: f32) -> f32 {
        self.number(-usual..usual, [-most, most])
    }

    pub fn vector(&mut self, usual: f32, most: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.signed(usual, most)))
    }

    pub fn plan(&mut self, usual: f32, most: f32) -> Vec2 {
        Vec2::from([(); 2].map(|()| self.signed(usual, most)))
    }

    pub fn point(&mut self) -> Vec3 {
        let around = |axis: usize| {
            let (middle, half) = (self.site[axis], [4.0, 1.5, 4.0][axis]);
            self.number(middle - half..middle + half, [-MAX_DISTANCE, MAX_DISTANCE])
        };
        Vec3::from([0, 1, 2].map(around))
    }

    pub fn pose(&mut self) -> Pose {
        let position = self.point();
        self.pose_at(position)
    }

    pub fn pose_at(&mut self, position: Vec3) -> Pose {
        let any = Vec3::from([(); 3].map(|()| self.between(-2.0..2.0)));
        let turn = self.pick([Vec3::ZERO, any, any * Vec3::Y, Vec3::Z * std::f32::consts::FRAC_PI_2]);
        let length = self.number(1.0..1.0, [0.901, 1.099]);
        Pose::new(
            position,
            Quat::from_array(Pose::IDENTITY.turned(turn).rotation.to_array().map(|it| it * length)),
        )
    }

    /// Every system draws on the same few, so an id is often stale, or another kind of thing's.
    pub fn id(&mut self) -> Id {
        match self.below(25) {
            0 => Id::from_key(self.bits()),
            1..10 => self.pick(self.counted),
            _ => Id::from_key(self.pick([0, 1, 2, 900, u64::MAX])),
        }
    }

    /// Keeps some ids, by chance.
    pub fn sieve(&mut self) -> impl Fn(Id) -> bool + use<> {
        let (key, share) = (self.bits(), self.between(0.2..1.0));
        move |id| welter::random((key, id)) < share
    }
}
