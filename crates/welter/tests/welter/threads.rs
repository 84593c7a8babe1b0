use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use welter::glam::Vec3;
use welter::{
    Actor, BodyMotion, Displacement, Environment, Id, MassProperties, Pose, SeaState, Shape, Sight, Team,
    Threads, Water, WaterDrag,
};

use crate::draw_vector;

/// Counts how often it is asked.
struct Pool(usize, AtomicUsize);

impl Threads for Pool {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        self.1.fetch_add(1, Relaxed);
        std::thread::scope(|scope| (0..self.0).for_each(|_| _ = scope.spawn(work)));
    }
}

/// Things that jump in and out of the water, and in and out of each other's sight. It gives all that each tick told.
fn play(count: usize, step: impl Fn(&mut Environment)) -> Vec<String> {
    let (mut env, log) = (Environment::default(), Displacement::new(&Shape::cylinder(0.3, 4.0)).unwrap());
    let sea = env.new_id();
    env.waters_mut().set(sea, &Water::ocean(SeaState::MODERATE)).unwrap();
    let mass =
        MassProperties::new(400.0, Vec3::ZERO, welter::glam::Mat3::IDENTITY * 0.01, Vec3::NEG_Y * 9.81);
    let tick = |tick| {
        for n in 0..count {
            let (id, pose) =
                (Id::from_key(n as u64), Pose::at(draw_vector(n, tick) * Vec3::new(60.0, 4.0, 60.0)));
            env.buoyancy_mut().set(id, &log, WaterDrag::DEFAULT).unwrap();
            env.buoyancy_mut().report(id, &BodyMotion::dynamic(pose, Vec3::X, Vec3::Y, mass)).unwrap();
            let actor = Actor::new(pose).with_team(Team(n as u8 % 3)).with_sight(Sight::new(6.0));
            env.perception_mut().set(id, &actor).unwrap();
        }
        step(&mut env);
        let (bodies, actors) = (env.buoyancy(), env.perception());
        assert!(
            [bodies.pushes().len(), bodies.events().len(), actors.sightings().len()]
                .iter()
                .all(|&it| it > 40)
        );
        let told = (bodies.pushes(), bodies.events(), actors.sightings(), actors.events());
        format!("{} {told:?} {:?}", env.checksum(), env.visits())
    };
    (0..6).map(tick).collect()
}

#[test]
fn large_batches_give_the_same_bits_on_any_number_of_threads() {
    let alone = play(1000, Environment::step);
    for threads in [0, 1, 2, 7] {
        let pool = Pool(threads, AtomicUsize::new(0));
        assert!(play(1000, |env| env.step_on(&pool)) == alone, "{threads} threads");
        assert_eq!(pool.1.into_inner(), 2 * alone.len());
    }
}

#[test]
fn small_batches_stay_on_one_thread() {
    let pool = Pool(2, AtomicUsize::new(0));
    play(511, |env| env.step_on(&pool));
    assert_eq!(pool.1.into_inner(), 0);
}
