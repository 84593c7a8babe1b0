//! Random sequences of calls, with Jolt's world and the environment changed behind the adapter's back.
//! `WELTER_SEEDS=0..2000` picks other seeds.

use std::collections::BTreeSet;
use std::panic::catch_unwind;

use welter::glam::Vec3;
use welter::{Checksum, Displacement, Hull, Id, Pose, SeaState, Settings, Shape, Water, ZoneVolume};
use welter_jolt::oxijolt::{Activation, BodyId, BodySettings, MotionType};
use welter_jolt::{Result, exchange};

use crate::{Harbour, at};

const STEPS: usize = 400;
const ANCHOR: Id = Id::from_key(0);

/// The adapter's calls come first, and then what a game may do without telling it.
const MOVES: [(&str, fn(&mut Game) -> Result<()>); 13] = [
    ("create a body", Game::create_body),
    ("create a hull", Game::create_hull),
    ("add", Game::add),
    ("remove", |game| {
        let (id, Harbour { env, world, buoyancy, .. }) = (game.any().0, &mut game.harbour);
        buoyancy.remove(env, world, id)
    }),
    ("set a centre of mass", |game| {
        let (id, center) = (game.any().0, game.vector(0.2));
        game.harbour.buoyancy.set_center_of_mass(id, center)
    }),
    ("step", Game::step),
    ("step", Game::step),
    ("remove from Jolt", |game| {
        let body = game.any().1;
        Ok(game.harbour.world.remove_body(body)?)
    }),
    ("remove from the environment", |game| {
        let id = game.any().0;
        Ok(game.harbour.env.buoyancy_mut().remove(id)?)
    }),
    ("throw", |game| {
        let (body, linear, angular) = (game.any().1, game.vector(280.0), game.vector(25.0));
        let mut body = game.harbour.world.body_mut(body)?;
        Ok(body.set_linear_velocity(linear.into()).and(body.set_angular_velocity(angular.into()))?)
    }),
    ("teleport", |game| {
        let (body, position) = (game.any().1, exchange::position(game.vector(5.0)));
        Ok(game.harbour.world.body_mut(body)?.set_position(position, Activation::Activate)?)
    }),
    ("change a motion type", |game| {
        let (body, kind) =
            (game.any().1, [MotionType::Static, MotionType::Kinematic, MotionType::Dynamic][game.below(3)]);
        Ok(game.harbour.world.body_mut(body)?.set_motion_type(kind, Activation::Activate)?)
    }),
    ("move the zone", |game| {
        let (volume, center) = (ZoneVolume::sphere(game.number(40.0)), game.vector(30.0));
        Ok(game.harbour.env.zone_mut().set_anchor(ANCHOR, &volume, center)?)
    }),
];

struct Game {
    harbour: Harbour,
    dice: Checksum,
    /// Every body that was ever made, so most are stale in the end.
    made: Vec<(Id, BodyId)>,
}

impl Game {
    fn new(seed: u64) -> Self {
        let mut harbour = Harbour::with(Settings::default().with_max_bodies(4));
        let sea = Water::ocean([SeaState::STILL, SeaState::ROUGH][seed as usize % 2].clone());
        harbour.env.waters_mut().set(harbour.ocean, &sea.with_blend_seconds(0.0)).unwrap();
        let made = vec![harbour.create(&Shape::sphere(0.5), 500.0, at(Pose::IDENTITY))];
        Self { harbour, dice: Checksum::of(seed), made }
    }

    fn below(&mut self, count: usize) -> usize {
        self.dice.add(1_u64);
        (self.dice.to_bits() % count as u64) as usize
    }

    fn number(&mut self, most: f32) -> f32 {
        let odd = [f32::NAN, f32::INFINITY, 1.0e30, 0.0, -1.0, 1.0e-4, 1.0e-3, 0.02, 90.0, 1900.0, 1.0e4];
        odd.get(self.below(8 * odd.len()))
            .copied()
            .unwrap_or_else(|| most * (0.1 + 0.009 * self.below(100) as f32))
    }

    fn vector(&mut self, most: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.number(most) * [1.0, -1.0][self.below(2)]))
    }

    /// One of the latest.
    fn any(&mut self) -> (Id, BodyId) {
        let back = self.below(self.made.len().min(8));
        self.made[self.made.len() - 1 - back]
    }

    fn shape(&mut self) -> Shape {
        let [a, b, c] = [(); 3].map(|()| self.number(2.0));
        match self.below(8) {
            0 => Shape::sphere(a),
            1 => Shape::capsule(a, b),
            2 => Shape::cone(a, b),
            3 => Shape::convex_hull([(); 6].map(|()| self.vector(2.0))),
            4 => Shape::compound([(); 2].map(|()| (Pose::at(self.vector(2.0)), Shape::cylinder(a, b)))),
            5 => self.shape().scaled(self.vector(2.0)),
            _ => Shape::cuboid(a, b, c),
        }
    }

    fn settings(&mut self) -> BodySettings {
        at(Pose::at(self.vector(5.0) * Vec3::new(1.0, 0.2, 1.0))).linear_velocity(self.vector(3.0).into())
    }

    fn create_body(&mut self) -> Result<()> {
        let (shape, density, settings) = (self.shape(), self.number(1200.0), self.settings());
        let Harbour { env, world, buoyancy, .. } = &mut self.harbour;
        buoyancy.create_body(env, world, &shape, density, settings).map(|made| self.made.push(made))
    }

    fn create_hull(&mut self) -> Result<()> {
        let (model, settings) = (self.shape(), self.settings());
        let hull = Hull::new(&model, 0.0, self.number(1.0), self.number(1000.0))?;
        let Harbour { env, world, buoyancy, .. } = &mut self.harbour;
        buoyancy.create_hull(env, world, &model, &hull, settings).map(|made| self.made.push(made))
    }

    /// The displacement need not be the collider's shape.
    fn add(&mut self) -> Result<()> {
        let (body, displacement) = (self.any().1, Displacement::new(&self.shape())?);
        let Harbour { env, world, buoyancy, .. } = &mut self.harbour;
        buoyancy.add(env, world, body, &displacement).map(|id| self.made.push((id, body)))
    }

    /// Nothing that the other moves do may make a tick fail.
    fn step(&mut self) -> Result<()> {
        let (collision_steps, ticks) = (self.below(6) as u32, [1, 2, 20][self.below(3)]);
        let Harbour { env, world, buoyancy, .. } = &mut self.harbour;
        if !(1..=4).contains(&collision_steps) {
            return Err(buoyancy.step(env, world, collision_steps).unwrap_err());
        }
        (0..ticks).for_each(|_| _ = buoyancy.step(env, world, collision_steps).unwrap());
        Ok(())
    }

    /// Of the environment, of Jolt's bodies, and of which is which.
    fn checksum(&mut self) -> Checksum {
        let Harbour { env, world, buoyancy, .. } = &mut self.harbour;
        let mut sum = env.checksum();
        for id in world.body_ids().collect::<Vec<_>>() {
            let body = world.body(id).unwrap();
            let (pose, velocity) = (exchange::pose(&body), Vec3::from(body.linear_velocity()));
            assert!(
                pose.position.is_finite() && pose.rotation.is_finite() && velocity.is_finite(),
                "{pose:?}"
            );
            sum.add((pose, velocity));
        }
        self.made
            .iter()
            .for_each(|&(id, body)| sum.add((buoyancy.body_of(id).is_some(), buoyancy.id_of(body))));
        sum
    }
}

/// Gives the last checksum, and notes what was reached.
fn play(seed: u64, reached: &mut BTreeSet<(&str, bool)>) -> Checksum {
    let mut game = Game::new(seed);
    for step in 0..STEPS {
        let (before, (name, call)) = (game.checksum(), MOVES[game.below(MOVES.len())]);
        let checked = catch_unwind(std::panic::AssertUnwindSafe(|| {
            let (outcome, after) = (call(&mut game), game.checksum());
            // A throw is two of Jolt's calls.
            assert!(
                outcome.is_ok() || name == "throw" || after == before,
                "a refused call changed something: {outcome:?}"
            );
            outcome.is_ok()
        }));
        reached.insert((name, checked.unwrap_or_else(|_| panic!("seed {seed}, step {step}: \"{name}\""))));
        let env = &game.harbour.env;
        reached.extend([("full", env.buoyancy().refused() > 0), ("parked", env.zone().parked().count() > 0)]);
    }

    let Harbour { env, world, buoyancy, .. } = &mut game.harbour;
    let last = game.made.iter().fold(env.checksum(), |mut sum, &(_, body)| {
        sum.add(world.body(body).ok().map(|body| exchange::pose(&body)));
        sum
    });
    world.body_ids().collect::<Vec<_>>().into_iter().for_each(|body| world.remove_body(body).unwrap());
    env.zone_mut().retain(|_| false);
    buoyancy.apply(env, world).unwrap();
    let is_forgotten = game.made.iter().all(|&(id, _)| buoyancy.body_of(id).is_none());
    assert!(is_forgotten && env.buoyancy().body_count() == 0, "seed {seed} left a body behind");
    last
}

#[test]
fn random_calls_make_no_panic_or_nan_leave_nothing_behind_and_replay_alike() {
    let seeds = std::env::var("WELTER_SEEDS").unwrap_or("0..40".into());
    let (first, end) = seeds.split_once("..").expect("WELTER_SEEDS must be a range");
    let mut reached = BTreeSet::new();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        assert_eq!(play(seed, &mut reached), play(seed, &mut reached), "seed {seed}");
    }
    for name in MOVES.map(|it| it.0).into_iter().chain(["full", "parked"]) {
        assert!(reached.contains(&(name, true)) && reached.contains(&(name, false)), "{name}: {reached:?}");
    }
}
