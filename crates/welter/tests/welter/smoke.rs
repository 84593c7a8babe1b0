//! Smoke as the rules know it.

use welter::glam::Vec3;
use welter::{Environment, Id, Pose, Puff, Settings, Shape, Smoke, Wind};

use crate::draw_vector;
use crate::level::Level;

const ACROSS: [Vec3; 2] = [Vec3::new(0.0, 1.5, -10.0), Vec3::new(0.0, 1.5, 10.0)];

impl Level {
    fn floored(mut self) -> Self {
        self.solid(&Shape::cuboid(200.0, 1.0, 200.0), Pose::at(Vec3::NEG_Y * 0.5));
        self
    }

    fn smoking(mut self, smoke: Smoke, place: Vec3) -> Self {
        let id = self.0.new_id();
        self.0.smokes_mut().set_source(id, &smoke, place).unwrap();
        self
    }

    fn light(&self, [from, to]: [Vec3; 2]) -> f32 {
        self.0.transmittance(from, to).unwrap()
    }

    /// Thin walls and a roof around a 4 m cube at `pose`, and the wall on its -X side.
    fn room(&mut self, pose: Pose) -> Id {
        let walls = [Vec3::Y, Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].map(|side| {
            let size = Vec3::splat(4.05) - side.abs() * 4.0;
            self.solid(&Shape::Cuboid { size }, pose.transform_pose(Pose::at(side * 2.0)))
        });
        walls[4]
    }
}

#[test]
fn a_puff_rises_drifts_spreads_and_thins_alike_at_every_tick_rate() {
    let mut one = Smoke::chimney();
    one.rate = 0.0;
    let life = |rate: f32| {
        let mut level = Level::at_rate(rate).blowing(Wind::new(Vec3::X * 3.0)).smoking(one, Vec3::ZERO);
        let states = [1.0, 4.0].map(|seconds| {
            level.run(seconds);
            level.0.smokes().puffs()[0]
        });
        level.run(3.1);
        assert!(level.0.smokes().puffs().is_empty());
        states
    };
    let ([young, old], [_, other]): ([Puff; 2], _) = (life(30.0), life(120.0));
    assert!(old.position.y > young.position.y + 3.0 && old.position.x > young.position.x + 6.0, "{old:?}");
    assert!(
        old.radius > 1.5 * young.radius
            && old.density < 0.2 * young.density
            && old.amount() < 0.5 * young.amount()
    );
    assert!(old.position.distance(other.position) < 0.05);
}

#[test]
fn transmittance_is_the_integral_of_density() {
    let mut level =
        Level::default().smoking(Smoke::chimney(), Vec3::ZERO).smoking(Smoke::grenade(), Vec3::X * 7.0);
    level.run(5.0);
    level.0.smokes_mut().clear_at(Vec3::new(5.0, 2.0, 0.0), 2.0, 3.0).unwrap();
    level.run(0.5);
    let mut partly = 0;
    for trial in 0..200 {
        let [from, to] =
            [0, 1].map(|end| Vec3::new(3.0, 3.0, 0.0) + draw_vector(trial, end) * Vec3::new(8.0, 4.0, 4.0));
        let samples = (0..8000).map(|n| level.0.smoke(from.lerp(to, (n as f32 + 0.5) / 8000.0)).unwrap());
        let expected = libm::expf(-samples.sum::<f32>() * from.distance(to) / 8000.0);
        assert!((level.light([from, to]) - expected).abs() < 0.005, "trial {trial}");
        partly += u32::from((0.05..0.95).contains(&expected));
    }
    assert!(partly > 50, "{partly}");
}

#[test]
fn a_grenade_screens_within_two_seconds_in_a_breeze_and_then_clears() {
    for (trial, speed) in [0.0, 0.0, 0.0, 2.0, 4.0, 4.0].into_iter().enumerate() {
        let (mut level, id) =
            (Level::default().floored().blowing(Wind::new(Vec3::X * speed)), Id::from_key(trial as u64));
        level.0.smokes_mut().set_source(id, &Smoke::grenade(), Vec3::ZERO).unwrap();
        level.run(1.0);
        for second in 2..=15 {
            level.run(1.0);
            assert!(level.light(ACROSS) < 0.02, "{} after {second} s in {speed} m/s", level.light(ACROSS));
        }
        assert!(level.0.smokes().puffs().iter().all(|puff| puff.position.y > 0.0));
        level.run(9.0);
        assert!(level.light(ACROSS) == 1.0 && level.0.smokes().is_spent(id).unwrap());
    }
}

#[test]
fn smoke_stays_out_of_a_sealed_room_until_its_door_opens() {
    let pose = Pose::at(Vec3::new(3.2, 2.0, 0.0)).turned(Vec3::Y * 0.4);
    let mut level = Level::default().floored().blowing(Wind::new(Vec3::X * 6.0));
    let door = level.room(pose);
    let mut endless = Smoke::grenade();
    (endless.seconds, endless.drift) = (f32::INFINITY, 0.3);
    let mut level = level.smoking(endless, Vec3::ZERO).smoking(Smoke::chimney(), Vec3::X * 0.9);
    level.burning_cube([0.0, 0.5]);
    let inside = |trial: usize, what| pose.transform_point(draw_vector(trial, what) * 1.97);
    for trial in 0..1200 {
        level.0.step();
        assert_eq!(
            (level.0.smoke(inside(trial, 0)).unwrap(), level.light([0, 1].map(|end| inside(trial, end)))),
            (0.0, 1.0)
        );
    }
    assert!(level.0.smoke(pose.transform_point(Vec3::new(-2.2, -1.0, 0.0))).unwrap() > 0.5);
    level.change_solid(door, |door| door.enabled = false);
    level.run(5.0);
    assert!(level.0.smoke(pose.position).unwrap() > 0.5);
}

#[test]
fn smoke_stays_in_a_sealed_room_and_spreads_under_its_ceiling() {
    let mut level = Level::default().floored().blowing(Wind::new(Vec3::X * 20.0));
    level.room(Pose::at(Vec3::Y * 2.0));
    let mut level = level.smoking(Smoke::grenade(), Vec3::ZERO).smoking(Smoke::chimney(), Vec3::ZERO);
    level.burning_cube([1.4, 1.4]);
    for tick in 0..900 {
        level.0.step();
        let outside = Vec3::Y * 2.0 + draw_vector(tick, 0) * 2.1 / draw_vector(tick, 0).abs().max_element();
        assert!(outside.y < 0.0 || level.0.smoke(outside).unwrap() == 0.0, "{outside}");
    }
    assert!(level.0.smoke(Vec3::new(1.0, 3.5, 0.0)).unwrap() > 1.0);
}

#[test]
fn a_blast_clears_a_hole_that_refills_and_does_not_reach_through_a_wall() {
    let after_blast = |walled: bool| {
        let mut level = Level::default().floored().smoking(Smoke::grenade(), Vec3::ZERO);
        if walled {
            level.wall(1.0);
        }
        level.run(4.0);
        level.0.blast(Vec3::new(1.7, 1.5, 0.0), 5.0).unwrap();
        [0.5, 3.0].map(|seconds| {
            level.run(seconds);
            level.light(ACROSS)
        })
    };
    let ([open, refilled], [shielded, _]) = (after_blast(false), after_blast(true));
    assert!(open > 0.5 && refilled < 0.02 && shielded < 0.02, "{open}, {refilled}, {shielded}");
}

#[test]
fn whatever_burns_smokes_and_a_full_pool_keeps_the_thickest() {
    let mut level = Level(Environment::new(Settings::default().with_max_puffs(48)).unwrap());
    let cube = level.burning_cube([30.0, 0.0]);
    level.run(6.0);
    assert!(level.light([Vec3::new(30.0, 3.0, -9.0), Vec3::new(30.0, 3.0, 9.0)]) < 0.7);
    assert!(
        level
            .0
            .smokes()
            .puffs()
            .iter()
            .all(|puff| puff.kind == welter::PuffKind::Soot && puff.source == cube)
    );

    let mut level = level.smoking(Smoke::grenade(), Vec3::ZERO);
    (0..20).for_each(|n| _ = level.burning_cube([40.0 + 5.0 * n as f32, 0.0]));
    level.run(8.0);
    assert!(
        level.0.smokes().puffs().len() <= 48
            && level.0.smokes().refused() > 100
            && level.light(ACROSS) < 0.02
    );
}
