//! Depth maps, and the waves over them.

use welter::glam::{Vec2, Vec3, Vec3Swizzles};
use welter::{
    DepthMap, Environment, Pose, SeaState, Settings, Shape, SimdLevel, Stops, SurfaceSample, Water,
};

use crate::draw_vector;
use crate::engine::World;
use crate::level::Level;

/// The bed rises 1 in 10 along X, from 30 m down at one edge of the map, and meets the level at 0.
fn beach() -> DepthMap {
    let depths: Vec<_> = (0..61 * 61).map(|n| 30.0 - (n % 61) as f32).collect();
    DepthMap::new(&depths, 61, Vec2::splat(600.0)).unwrap()
}

#[test]
fn a_storm_neither_cuts_through_a_beach_nor_bares_its_bed_and_is_whole_in_the_deep() {
    let storm = Water::ocean(SeaState::STORM);
    let mut worlds =
        [storm.clone().with_depth_map(beach()), storm].map(|water| World::new(Settings::default(), &water));
    let (mut run_up, mut free_run_up, mut tallest_near_shore) = (f32::MIN, f32::MIN, 0.0_f32);
    for _ in 0..120 {
        worlds.iter_mut().for_each(|world| world.run(0.5));
        for x in (-350..100).map(|x| x as f32) {
            let [damped, free] = worlds
                .each_ref()
                .map(|world| world.env.waters().sample(Vec3::X * x).unwrap().unwrap().height);
            let bed = 0.1 * x;
            run_up = run_up.max(if damped > bed { bed } else { f32::MIN });
            free_run_up = free_run_up.max(if free > bed { bed } else { f32::MIN });
            assert!(bed > -0.5 || damped > bed, "the bed is bare at {x}");
            assert!(x > -260.0 || damped == free, "{damped} against {free} at {x}");
            tallest_near_shore = tallest_near_shore.max(if x == -20.0 { damped } else { 0.0 });
        }
    }
    assert!((0.05..0.3).contains(&run_up) && free_run_up > 4.0, "{run_up} and {free_run_up}");
    assert!((0.8..2.4).contains(&tallest_near_shore), "{tallest_near_shore}");
}

#[test]
fn a_tide_moves_the_shore_and_a_cliff_or_the_map_s_edge_makes_no_step() {
    let water = Water::ocean(SeaState::ROUGH).with_depth_map(beach()).with_level(3.0);
    let world = World::new(Settings::default(), &water);
    let sample = |x: f32| world.env.waters().sample(Vec3::X * x).unwrap().unwrap();
    assert!(sample(10.0).height != 3.0 && sample(35.0).height == 3.0 && sample(35.0).velocity == Vec3::ZERO);
    assert!((sample(10.0).bed_depth.unwrap() - (sample(10.0).height - 1.0)).abs() < 1e-4);
    assert_eq!([sample(35.0).bed_depth, sample(301.0).bed_depth], [Some(0.0), None]);

    let cliff: Vec<_> = (0..21 * 21).map(|n| if n % 21 < 10 { 1000.0 } else { -5.0 }).collect();
    let map = DepthMap::new(&cliff, 21, Vec2::splat(20.0)).unwrap();
    let mut world = World::new(Settings::default(), &Water::ocean(SeaState::STORM).with_depth_map(map));
    for _ in 0..20 {
        world.run(1.0);
        let surface = world.env.waters().surface(world.ocean).unwrap();
        let heights: Vec<_> =
            (-700..700).map(|step| surface.height(Vec2::X * 0.1 * step as f32).unwrap()).collect();
        assert!(heights.array_windows().all(|[a, b]| (a - b).abs() < 0.2));
    }
}

#[test]
fn normals_follow_the_damped_heights_and_batches_give_the_same_bits() {
    let points: Vec<_> = (0..203).map(|n| 60.0 * draw_vector(n, 0).xz() - Vec2::X * 70.0).collect();
    for simd in SimdLevel::available() {
        let world = World::new(
            Settings::default().with_simd(simd),
            &Water::ocean(SeaState::ROUGH).with_depth_map(beach()),
        );
        let (surface, mut samples, mut heights) =
            (world.env.waters().surface(world.ocean).unwrap(), [SurfaceSample::default(); 203], [0.0; 203]);
        surface.samples(&points, &mut samples).and(surface.heights(&points, &mut heights)).unwrap();
        for ((&point, sample), height) in points.iter().zip(samples).zip(heights) {
            assert_eq!((surface.sample(point), height), (Ok(sample), sample.height));
            let rise = |step: Vec2| {
                (surface.height(point + step).unwrap() - surface.height(point - step).unwrap()) / 0.1
            };
            let normal = Vec3::new(-rise(Vec2::X * 0.05), 1.0, -rise(Vec2::Y * 0.05)).normalize();
            assert!(sample.normal.abs_diff_eq(normal, 0.002), "{sample:?} against {normal}");
        }
    }
}

#[test]
fn a_body_in_the_shallows_rides_the_damped_waves() {
    let mut world = World::new(Settings::default(), &Water::ocean(SeaState::STORM).with_depth_map(beach()));
    world.add_box(Vec3::new(1.0, 0.4, 1.0), 500.0, Pose::at(Vec3::X * -10.0));
    world.run(3.0);
    for _ in 0..600 {
        world.step();
        assert!(
            world.env.waters().sample(world.bodies[0].pose.position).unwrap().unwrap().depth.abs() < 0.05
        );
    }
}

#[test]
fn a_baked_map_has_the_tops_of_the_solids_that_stop_waves() {
    let mut level = Level::default();
    let slope = Shape::height_field(&[-6.0, 4.0, -6.0, 4.0], 2, Vec2::splat(40.0)).unwrap();
    level.solid(&slope, Pose::at(Vec3::X * 100.0));
    let (water, size) = (Water::default().with_position(Vec3::new(100.0, 1.0, 0.0)), Vec2::new(60.0, 30.0));

    level.block([0.0, 0.0], [5.0, 5.0], 9.0);
    let pier = level.block([84.0, -2.0], [96.0, 2.0], 3.0);
    assert!(
        DepthMap::bake(level.0.solids(), &water, size, 0.5).unwrap().depth(Vec2::new(-12.0, 1.0)) < Some(0.0)
    );
    level.change_solid(pier, |solid| solid.stops = Stops::ALL.without(Stops::WAVES));

    let map = DepthMap::bake(level.0.solids(), &water, size, 0.5).unwrap();
    for (x, depth) in [(-12.0, 5.0), (0.3, 1.925), (16.0, -2.0), (25.0, 1000.0)] {
        assert!((map.depth(Vec2::new(x, 1.0)).unwrap() - depth).abs() < 0.005, "at {x}");
    }
}

#[test]
fn nonsense_is_refused_by_name() {
    let (env, size) = (Environment::default(), Vec2::splat(10.0));
    for (field, result) in [
        ("columns", DepthMap::new(&[0.0; 4], 1, size)),
        ("depths", DepthMap::new(&[], 2, size)),
        ("depths", DepthMap::new(&[0.0; 5], 2, size)),
        ("depths", DepthMap::new(&[f32::NAN; 4], 2, size)),
        ("size", DepthMap::new(&[0.0; 4], 2, Vec2::ZERO)),
        ("spacing", DepthMap::bake(env.solids(), &Water::default(), size, 0.001)),
        ("spacing", DepthMap::bake(env.solids(), &Water::default(), size, f32::NAN)),
    ] {
        assert_eq!(result.unwrap_err().field(), field);
    }
}
