//! The waves that a vessel leaves.

use std::f32::consts::TAU;

use welter::glam::{Vec2, Vec3, Vec3Swizzles};
use welter::{Boat, Pose, SeaState};

use crate::engine::World;
use crate::shipyard::{assert_within, at};

/// A barge that has sailed along -Z for a minute, and the place of its bow.
fn under_way(speed: f32) -> (World, Vec2) {
    let mut world = World::at_sea(SeaState::STILL);
    let barge = world.barge(Pose::IDENTITY);
    world.helm(barge, Boat::new(Vec3::new(0.0, -0.9, 6.0)).with_top_speed(speed).with_helm(1.0, 0.0));
    world.run(60.0);
    assert_within(world.bodies[0].velocity.length(), speed, 0.02);
    let bow = world.bodies[0].pose.position.xz() - Vec2::Y * 6.0;
    (world, bow)
}

fn height(world: &World, point: Vec2) -> f32 {
    world.env.waters().surface(world.ocean).unwrap().height(point).unwrap()
}

#[test]
fn a_wake_fills_kelvins_wedge_and_its_crests_keep_up_with_the_vessel() {
    for speed in [3.0, 4.0, 5.0] {
        let ((world, bow), wavelength) = (under_way(speed), TAU * speed * speed / 9.81);
        // The waves are highest along the edge of the wedge.
        let strength = |degrees: f32| {
            let point = |n: u32| {
                bow + Vec2::new(libm::tanf(degrees.to_radians()), 1.0) * speed * (12.0 + 0.02 * n as f32)
            };
            (0..500).map(|n| height(&world, point(n)).abs()).sum::<f32>() / 500.0
        };
        let edge =
            (0..120).map(|n| 0.25 * n as f32).max_by(|a, b| strength(*a).total_cmp(&strength(*b))).unwrap();
        assert!((edge - 19.47).abs() < 2.0, "{edge}° at {speed} m/s");
        assert!(strength(edge) > 0.01 && strength(-edge) > 0.9 * strength(edge) && strength(24.0) == 0.0);

        let astern = |n: u32| height(&world, bow + Vec2::Y * (15.0 + 0.05 * n as f32));
        let rises =
            Vec::from_iter((0..240 * speed as u32).filter(|&n| astern(n) < 0.0 && astern(n + 1) >= 0.0));
        assert_within(
            0.05 * (rises[rises.len() - 1] - rises[0]) as f32 / (rises.len() - 1) as f32,
            wavelength,
            0.05,
        );
        assert_eq!(height(&world, bow - Vec2::Y * 8.0), 0.0);
    }
}

#[test]
fn there_is_a_wave_at_the_bow_and_a_wake_dies_away_after_its_vessel_has_gone() {
    let (mut world, bow) = under_way(5.0);
    assert!(height(&world, bow) > 0.1, "{}", height(&world, bow));
    world.env.buoyancy_mut().remove(world.bodies.pop().unwrap().id).unwrap();
    world.run(5.0);
    assert!((0..60).any(|n| height(&world, bow + Vec2::Y * n as f32) > 0.02));
    world.run(100.0);
    assert!(world.env.waters().surface(world.ocean).unwrap().wakes().is_empty());
}

#[test]
fn a_wake_wakes_and_rocks_a_small_boat_and_leaves_a_far_one_asleep() {
    let (mut world, bow) = under_way(5.0);
    for x in [14.0, 300.0] {
        world.launch(at([x, 0.0, bow.y - 30.0]), |boat| boat);
    }
    world.run(2.0);
    world.bodies[1..].iter_mut().for_each(|body| body.asleep = true);
    let mut most = [0.0_f32; 2];
    for _ in 0..60 * 25 {
        world.step();
        most = [most[0].max(world.heel(1).abs()), most[1].max(world.height(1).abs())];
    }
    assert!(most[0] > 0.02 && most[1] > 0.05 && world.bodies[2].asleep, "{most:?}");
}

#[test]
fn a_boat_that_only_rides_the_waves_or_drifts_leaves_no_wake() {
    let sea = welter::Water::ocean(SeaState::STILL).with_current(Vec3::X * 2.0).with_blend_seconds(20.0);
    let mut world = World::new(welter::Settings::default(), &sea);
    world.launch(Pose::IDENTITY, |boat| boat);
    world.bodies[0].velocity = Vec3::X * 2.0;
    world.step();
    world.env.waters_mut().set(world.ocean, &sea.with_sea(SeaState::MODERATE)).unwrap();
    world.run(20.0);
    for _ in 0..600 {
        world.step();
        let surface = world.env.waters().surface(world.ocean).unwrap();
        let mut nodes = surface.wakes().iter().flat_map(|wake| wake.nodes(surface.seconds(), Vec2::ZERO));
        assert!(nodes.all(|node| node.amplitude < 0.015), "{:?}", surface.wakes());
    }
}
