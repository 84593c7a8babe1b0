//! How bodies move under lift and drag.

use std::f32::consts::FRAC_PI_2;

use welter::glam::{Vec2, Vec3};
use welter::{Displacement, Pose, SeaState, Settings, Shape, Water, WaterDrag, Wave};

use crate::draw_vector;
use crate::engine::{GRAVITY, World};

fn still(rate: f32) -> World {
    World::new(Settings::default().with_tick_rate(rate), &Water::ocean(SeaState::STILL))
}

fn axis(world: &World, axis: Vec3) -> Vec3 {
    Pose::new(Vec3::ZERO, world.bodies[0].pose.rotation).transform_point(axis)
}

#[test]
fn cubes_of_any_lightness_settle_from_any_attitude_at_any_tick_rate() {
    for (trial, rate) in [20.0, 30.0, 60.0, 120.0, 240.0].into_iter().cycle().take(40).enumerate() {
        for density in [1.0, 10.0, 50.0, 600.0, 950.0] {
            let mut world = still(rate);
            let tilt = draw_vector(trial, 0) * (trial / 5) as f32 * 0.2;
            world.add_box(Vec3::ONE, density, Pose::at(Vec3::Y * 2.0).turned(tilt));
            for tick in 0..(20.0 * rate) as u32 {
                world.step();
                let (body, case) =
                    (&world.bodies[0], format_args!("{density} kg/m³ at {rate} Hz, tick {tick}"));
                assert!(body.pose.position.y <= 2.0, "it bounced: {case}");
                if tick as f32 >= 18.0 * rate {
                    assert!(body.velocity.length() < 0.01, "{} m/s: {case}", body.velocity);
                    assert!(world.submerged(0) > 0.0, "dry: {case}");
                    assert!((world.submerged(0) - density / 1000.0).abs() < 0.005, "{case}");
                }
            }
        }
    }
}

#[test]
fn a_light_body_released_deep_down_rises_at_its_terminal_speed() {
    for rate in [30.0, 120.0] {
        let mut world = still(rate);
        world.add_box(Vec3::ONE, 1.0, Pose::at(Vec3::Y * -20.0));
        // Lift equals drag where g = 0.6 v + 0.4 v², with the default drag on a one-metre cube.
        let terminal = (-0.6 + (0.36_f32 + 1.6 * 9.8).sqrt()) / 0.8;
        let (mut fastest, mut highest) = (0.0_f32, f32::MIN);
        for _ in 0..(10.0 * rate) as u32 {
            world.step();
            fastest = fastest.max(world.bodies[0].velocity.y);
            highest = highest.max(world.bodies[0].pose.position.y);
        }
        assert!((0.85..1.15).contains(&(fastest / terminal)), "{fastest} m/s against {terminal}");
        assert!((0.49..1.5).contains(&highest), "it leapt to {highest} m");
    }
}

#[test]
fn a_load_that_only_the_engine_knows_of_is_carried_at_the_right_draught() {
    for (density, rate) in [(50.0, 60.0), (150.0, 30.0), (500.0, 120.0)] {
        let mut world = still(rate);
        world.add_box(Vec3::new(3.0, 1.0, 3.0), density, Pose::at(Vec3::Y * 0.5)).load =
            GRAVITY * 9.0 * 300.0;
        world.run(15.0);
        assert!((world.submerged(0) - (density + 300.0) / 1000.0).abs() < 0.002, "{}", world.submerged(0));
    }
}

#[test]
fn a_plank_on_its_edge_falls_flat_even_when_exactly_balanced() {
    for lean in [0.0, 0.05] {
        let mut world = still(60.0);
        world.add_box(Vec3::new(4.0, 0.5, 0.1), 500.0, Pose::IDENTITY.turned(Vec3::X * lean));
        world.run(10.0);
        assert!(axis(&world, Vec3::Z).y.abs() > 0.9999, "its face points along {}", axis(&world, Vec3::Z));
    }
}

/// A long square beam floats face up if it is under 0.211 of water's density, and edge up from 0.281 to 0.719.
#[test]
fn a_square_beam_takes_the_attitude_that_its_density_makes_stable() {
    for (density, degrees) in [(150.0, 0.0), (400.0, 45.0), (600.0, 45.0), (850.0, 0.0)] {
        let mut world = still(60.0);
        world.add_box(Vec3::new(6.0, 0.5, 0.5), density, Pose::IDENTITY.turned(Vec3::X * 0.3));
        world.run(60.0);
        let steepest = axis(&world, Vec3::Y).y.abs().max(axis(&world, Vec3::Z).y.abs());
        let roll = libm::acosf(steepest.min(1.0)).to_degrees();
        assert!((roll - degrees).abs() < 0.5, "{roll}° at {density} kg/m³");
    }
}

#[test]
fn a_log_does_not_spin_about_its_axis() {
    for shape in [Shape::cylinder(0.3, 6.0), Shape::capsule(0.3, 5.4)] {
        for (trial, density) in [200.0, 500.0, 800.0].into_iter().enumerate() {
            let mut world = still(60.0);
            let pose = Pose::at(Vec3::Y).turned(Vec3::Y * trial as f32).turned(Vec3::Z * (FRAC_PI_2 - 0.2));
            world.add(&shape, Vec3::new(0.52, 6.0, 0.52), density, pose.turned(Vec3::Y * 0.7));
            let mut rolled = 0.0;
            for _ in 0..1200 {
                world.step();
                rolled += world.bodies[0].spin.dot(axis(&world, Vec3::Y)).abs() / 60.0;
            }
            assert!(rolled < 0.005, "it rolled {rolled} rad: {shape:?} at {density} kg/m³");
            assert!(axis(&world, Vec3::Y).y.abs() < 1e-3);
            assert!(!world.env.buoyancy().pushes()[0].keep_awake);
        }
    }
}

/// Half the range of a 20 m hull's height in a head sea, over the wave's amplitude.
fn heave(shape: &Shape, density: f32, wavelength: f32, amplitude: f32) -> f32 {
    let sea = SeaState::from_waves([Wave::new(Vec2::NEG_X, wavelength, amplitude)]);
    let mut world = World::new(Settings::default(), &Water::ocean(sea));
    world.add(shape, Vec3::new(20.0, 2.0, 5.0), density, Pose::IDENTITY);
    world.run(20.0);
    let (mut low, mut high) = (f32::MAX, f32::MIN);
    for _ in 0..720 {
        world.step();
        let y = world.bodies[0].pose.position.y;
        (low, high) = (low.min(y), high.max(y));
    }
    0.5 * (high - low) / amplitude
}

#[test]
fn a_long_hull_ignores_chop_and_follows_a_swell() {
    let outline = [(-10.0, 0.0), (-6.0, 2.5), (6.0, 2.5), (10.0, 0.0), (6.0, -2.5), (-6.0, -2.5)];
    let pointed =
        Shape::convex_hull(outline.into_iter().flat_map(|(x, z)| [-1.0, 1.0].map(|y| Vec3::new(x, y, z))));
    for shape in [Shape::cuboid(20.0, 2.0, 5.0), pointed] {
        for density in [150.0, 300.0, 500.0] {
            for wavelength in (8..=40).map(|tenths| tenths as f32 / 10.0) {
                let heave = heave(&shape, density, wavelength, 0.05 * wavelength);
                assert!(heave < 0.1, "{heave} of the amplitude at {wavelength} m and {density} kg/m³");
            }
            let heave = heave(&shape, density, 200.0, 2.0);
            assert!((0.95..1.05).contains(&heave), "{heave} of the swell at {density} kg/m³");
        }
    }
}

#[test]
fn a_raft_rides_steep_waves_with_its_deck_along_the_surface() {
    let sea = SeaState::from_waves([Wave::new(Vec2::X, 40.0, 2.0)]);
    let mut world = World::new(Settings::default(), &Water::ocean(sea));
    world.add_box(Vec3::new(2.0, 0.4, 2.0), 400.0, Pose::at(Vec3::Y * 2.0));
    world.run(15.0);
    for _ in 0..600 {
        world.step();
        let position = world.bodies[0].pose.position;
        let water = world
            .env
            .waters()
            .surface(world.ocean)
            .unwrap()
            .sample(Vec2::new(position.x, position.z))
            .unwrap();
        assert!((world.submerged(0) - 0.4).abs() < 0.05, "{}", world.submerged(0));
        assert!(axis(&world, Vec3::Y).dot(water.normal) > 0.999);
        assert!(world.bodies[0].velocity.distance(water.velocity) < 0.25);
    }
}

#[test]
fn drag_slows_a_body_at_its_stated_rate_and_in_proportion_to_the_wet_part() {
    let slowing = |height: f32, drag: WaterDrag| {
        let mut world = still(240.0);
        let body = world.add_box(Vec3::ONE, 1000.0, Pose::at(Vec3::Y * height));
        (body.velocity, body.spin) = (Vec3::X * 2.0, Vec3::Y * 2.0);
        let (id, cube) = (body.id, Displacement::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap());
        world.env.buoyancy_mut().set(id, &cube, drag).unwrap();
        world.step();
        (2.0 - Vec2::new(world.bodies[0].velocity.x, world.bodies[0].spin.y)) * 240.0
    };
    for (height, wet) in [(-5.0, 1.0), (0.25, 0.25)] {
        assert!(slowing(height, WaterDrag::NONE).abs_diff_eq(Vec2::ZERO, 1e-3));
        let viscous = slowing(height, WaterDrag::NONE.with_linear(0.5).with_angular(1.5));
        assert!(viscous.abs_diff_eq(Vec2::new(1.0, 3.0) * wet, 0.03), "{viscous}");
        // ½ ρ C A v² / m
        assert!((slowing(height, WaterDrag::NONE.with_quadratic(1.0)).x - 2.0 * wet).abs() < 0.03);
    }
}
