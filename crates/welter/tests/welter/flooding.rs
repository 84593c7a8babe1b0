//! Compartments, and the water that gets into them.

use welter::glam::{Vec2, Vec3};
use welter::{Boat, Compartment, Fire, Id, Opening, Pose, Pump, SeaState, Settings, Shape, Water, Wave};

use crate::engine::World;
use crate::shipyard::{assert_within, at};

const HOLD: [[f32; 3]; 2] = [[-2.4, -1.4, -5.9], [2.4, 1.4, 5.9]];

fn still() -> World {
    World::at_sea(SeaState::STILL)
}

fn barge_with_hold(world: &mut World) -> (Id, Id) {
    let barge = world.barge(Pose::IDENTITY);
    (barge, world.room(Some(barge), Compartment::new, HOLD[0], HOLD[1]))
}

/// By Torricelli's law, in m³/s.
fn leak(area: f32, head: f32) -> f32 {
    0.6 * area * (2.0 * 9.81 * head).sqrt()
}

#[test]
fn a_hold_and_a_tunnel_are_dry_for_bodies_queries_and_lamps() {
    for (is_ship, y) in [(true, -1.0), (false, -30.0)] {
        let mut world = still();
        let body = is_ship.then(|| world.barge(Pose::IDENTITY));
        world.room(body, Compartment::dry, [-2.4, y - 0.4, -5.9], [2.4, y + 2.4, 5.9]);
        let (inside, outside, lamps) = (Vec3::Y * y, Vec3::new(4.0, y, 0.0), [1, 2].map(Id::from_key));
        world.step();
        for (lamp, place) in lamps.into_iter().zip([inside, outside]) {
            world.env.fires_mut().set_source(lamp, &Fire::torch(), place).unwrap();
            let cork = world.add_box(Vec3::splat(0.4), 200.0, Pose::at(place + Vec3::Z * 2.0));
            cork.load = Vec3::Y * 9.81 * cork.mass;
        }
        world.run(0.5);
        let (waters, first) = (world.env.waters(), usize::from(is_ship));
        assert!(waters.sample(inside).unwrap().is_none() && waters.sample(outside).unwrap().is_some());
        assert!(waters.first_hit(inside + Vec3::Y * 2.0, inside).unwrap().is_none());
        assert!((world.height(first) - y).abs() < 0.001 && world.height(first + 1) > y + 0.5);
        assert_eq!(
            lamps.map(|lamp| world.env.fires().burn(lamp).unwrap().intensity.is_some()),
            [true, false]
        );
        assert!(world.env.buoyancy().in_water(world.bodies[first].id).unwrap().is_none());
    }
}

#[test]
fn a_hole_leaks_by_torricellis_law_at_every_tick_rate() {
    for (rate, area, depth) in [(60.0, 0.01, 1.0), (20.0, 0.01, 1.0), (240.0, 0.04, 0.5), (60.0, 0.0004, 1.2)]
    {
        let mut world = World::new(Settings::default().with_tick_rate(rate), &Water::ocean(SeaState::STILL));
        let (barge, hold) = barge_with_hold(&mut world);
        let hole = world.opening(Some(barge), Opening::hole(area), [2.5, -depth, 0.0]);
        world.run(2.0);
        assert_within(world.volume(hold) / 2.0, leak(area, depth), 0.03);
        assert_within(world.env.waters().flow(hole).unwrap(), leak(area, depth), 0.03);
    }
    assert_within(leak(0.01, 1.0), 0.0266, 0.002);
}

#[test]
fn a_hole_over_the_waterline_takes_water_only_from_the_waves_that_reach_it() {
    let taken = [0.3, 0.8].map(|amplitude| {
        let mut world = World::at_sea(SeaState::from_waves([Wave::new(Vec2::X, 40.0, amplitude)]));
        let cellar = world.room(None, Compartment::new, [-3.0, -3.0, -3.0], [3.0, 2.0, 3.0]);
        world.opening(None, Opening::hole(0.01), [3.0, 0.5, 0.0]);
        let (mut expected, surface) =
            (0.0, |world: &World| world.env.waters().surface(world.ocean).unwrap().height(Vec2::X * 3.0));
        for _ in 0..1200 {
            world.step();
            expected += leak(0.01, (surface(&world).unwrap() - 0.5).max(0.0)) / 60.0;
        }
        (world.volume(cellar), expected)
    });
    assert_eq!(taken[0], (0.0, 0.0));
    assert_within(taken[1].0, taken[1].1, 0.05);
}

#[test]
fn water_runs_through_open_doors_and_hatches_and_none_is_lost_or_made() {
    let mut world = World::with_no_water();
    let upstairs = [0.0, 4.2].map(|x| world.room(None, Compartment::new, [x, 0.0, 0.0], [x + 4.0, 3.0, 5.0]));
    let cellar = world.room(None, Compartment::new, [4.2, -1.2, 0.0], [8.2, -0.2, 5.0]);
    let door = Opening::door(1.0, 2.0).with_pose(at([4.1, 1.0, 2.0]).turned(Vec3::Y * 1.570_796_4));
    let (door_id, total) = (Id::from_key(1), |world: &World| {
        [upstairs[0], upstairs[1], cellar].map(|it| world.volume(it)).iter().sum()
    });
    world.env.waters_mut().set_opening(door_id, &door.with_open(0.0)).unwrap();
    world.env.waters_mut().pour(upstairs[0], 40.0).unwrap();
    world.run(5.0);
    assert_eq!(upstairs.map(|it| world.volume(it)), [40.0, 0.0]);

    world.env.waters_mut().set_opening(door_id, &door).unwrap();
    world.run(40.0);
    upstairs.into_iter().for_each(|room| assert_within(world.level(room), 1.0, 0.005));
    assert_within(total(&world), 40.0, 1.0e-6);

    world.opening(None, Opening::hatch(1.0, 1.0), [6.0, -0.1, 2.0]);
    for _ in 0..3600 {
        world.step();
        assert_within(total(&world), 40.0, 1.0e-6);
    }
    assert_within(world.volume(cellar), 20.0, 0.001);
    upstairs.into_iter().for_each(|room| assert_within(world.level(room), 0.5, 0.01));
}

#[test]
fn pumps_and_buckets_take_out_what_they_say_and_no_more_than_there_is() {
    let mut world = still();
    let (barge, hold) = barge_with_hold(&mut world);
    assert_eq!(world.env.waters_mut().pour(hold, 3.0), Ok(3.0));
    assert_eq!(world.env.waters_mut().pour(hold, -0.5), Ok(-0.5));
    let pump = world.pump(Some(barge), Pump::new(0.1), [0.0, 1.6, 0.0]);
    world.run(10.0);
    assert_within(world.volume(hold), 1.5, 0.005);
    assert_within(world.env.waters().flow(pump).unwrap(), -0.1, 0.001);
    world.run(20.0);
    assert_eq!((world.volume(hold), world.env.waters_mut().pour(hold, -1.0)), (0.0, Ok(0.0)));
    assert!(world.height(0).abs() < 0.005);
}

#[test]
fn loose_water_costs_the_stability_that_its_free_surface_says() {
    // A tank of 3 × 10 m holds 30 m³. Cut lengthwise into six, it has a 36th of that surface's moment.
    let metacentric_heights = [1, 6].map(|strips| {
        let (mut world, width) = (still(), 3.0 / strips as f32);
        let barge = world.barge(Pose::IDENTITY);
        for strip in 0..strips {
            let x = strip as f32 * width - 1.5;
            let tank = world.room(Some(barge), Compartment::new, [x, -1.4, -5.0], [x + width, 1.4, 5.0]);
            world.env.waters_mut().pour(tank, 10.0 * width).unwrap();
        }
        // The centre of mass is moved aside, which heels her with a known moment.
        world.bodies[0].center.x = 0.05;
        world.run(90.0);
        0.05 * 90.0 / (120.0 * world.heel(0))
    });
    let loss = 10.0 * 27.0 / (12.0 * 120.0) * (35.0 / 36.0);
    assert_within(metacentric_heights[1] - metacentric_heights[0], loss, 0.05);
}

#[test]
fn a_holed_ship_lists_to_its_flooded_side_and_sinks_once_the_door_is_open_unless_it_is_unsinkable() {
    for is_unsinkable in [false, true] {
        let mut world = World::at_sea(SeaState::SLIGHT);
        let barge = world.barge(Pose::IDENTITY);
        let boat = Boat::new(Vec3::new(0.0, -1.0, 6.0));
        world.helm(barge, if is_unsinkable { boat.unsinkable() } else { boat });
        let wing = world.room(Some(barge), Compartment::new, [1.5, -1.4, -3.0], [2.4, 1.4, 3.0]);
        let hold = world.room(Some(barge), Compartment::new, HOLD[0], [1.4, 1.4, 5.9]);
        world.opening(Some(barge), Opening::hole(0.2), [2.5, -1.0, 0.0]);
        world.run(60.0);
        assert!(world.volume(wing) > 5.0 && world.volume(hold) == 0.0);
        assert_eq!(world.heel(0) > 0.05, !is_unsinkable, "{}", world.heel(0));

        let door = Opening::door(1.0, 2.0).with_pose(at([1.45, -0.4, 0.0]).turned(Vec3::Y * 1.570_796_4));
        world.env.waters_mut().set_opening(Id::from_key(1), &door.with_body(Some(barge))).unwrap();
        world.run(400.0);
        assert!(world.volume(hold) > 40.0);
        assert_eq!(world.height(0) < -10.0, !is_unsinkable, "{}", world.height(0));
    }
}

#[test]
fn an_open_boat_takes_water_over_its_side_in_a_steep_sea_and_none_in_a_calm() {
    let taken = [SeaState::CALM, SeaState::from_waves([Wave::new(Vec2::Y, 6.0, 0.4)])].map(|sea| {
        let mut world = World::at_sea(sea);
        let boat = world.add_hull(&Shape::cuboid(2.0, 0.6, 6.0), 0.3, Pose::IDENTITY).id;
        let well = world.room(Some(boat), Compartment::open, [-0.95, -0.25, -2.95], [0.95, 0.3, 2.95]);
        world.run(30.0);
        world.volume(well)
    });
    assert!(taken[0] == 0.0 && taken[1] > 0.1, "{taken:?}");
}

#[test]
fn the_water_inside_is_level_in_a_heeled_ship_floats_cargo_and_puts_out_fire() {
    let mut world = still();
    let (_, hold) = barge_with_hold(&mut world);
    world.bodies[0].center += Vec3::new(0.1, -0.3, 0.0);
    world.step();
    let lamp = Id::from_key(1);
    world.env.fires_mut().set_source(lamp, &Fire::candle(), Vec3::new(0.0, -1.35, 3.0)).unwrap();
    world.run(0.5);
    assert!(world.env.fires().burn(lamp).unwrap().intensity.is_some());
    world.env.waters_mut().pour(hold, 45.0).unwrap();
    world.run(0.3);
    assert!(world.env.fires().burn(lamp).unwrap().intensity.is_none());
    world.run(40.0);
    world.add_box(
        Vec3::new(1.0, 0.4, 1.0),
        500.0,
        Pose::at(world.bodies[0].pose.position.with_y(world.level(hold))),
    );
    world.run(10.0);
    assert!(world.heel(0) > 0.05 && world.level(hold) < -1.0, "{} {}", world.heel(0), world.level(hold));
    for x in [-1.5, 1.5] {
        let point = world.bodies[0].pose.transform_point(Vec3::new(x, -1.3, 0.0));
        let (water, surface) = world.env.waters().at(point).unwrap().unwrap();
        assert_eq!((water, surface.height(Vec2::new(point.x, point.z))), (hold, Ok(world.level(hold))));
    }
    assert!((world.height(1) - world.level(hold)).abs() < 0.01, "{} {}", world.height(1), world.level(hold));
    assert_eq!(world.env.buoyancy().in_water(world.bodies[1].id).unwrap().unwrap().water, hold);
}

#[test]
fn a_submarine_dives_holds_its_depth_and_comes_up() {
    let mut world = World::at_sea(SeaState::SLIGHT);
    let body = world.add_hull(
        &Shape::compound([(at([0.0, -1.0, 0.0]), Shape::cuboid(3.0, 3.0, 15.0))]),
        0.5,
        Pose::IDENTITY,
    );
    let id = body.id;
    world.room(Some(id), Compartment::new, [-1.4, -2.4, -2.5], [1.4, -0.2, 2.5]);
    let pump = Id::from_key(1);
    for depth in [20.0, 45.0, 10.0] {
        let ballast = Pump::ballast(0.5, depth).with_pose(at([0.0, -1.0, 0.0])).with_body(Some(id));
        world.env.waters_mut().set_pump(pump, &ballast).unwrap();
        world.run(150.0);
        for _ in 0..20 {
            world.run(1.0);
            assert!((world.height(0) + depth).abs() < 0.3, "it is at {} for {depth}", world.height(0));
        }
    }
    world.env.waters_mut().set_pump(pump, &Pump::new(0.5).with_body(Some(id))).unwrap();
    world.run(100.0);
    assert!(world.height(0).abs() < 0.5);
}

#[test]
fn a_bath_fills_rises_round_a_body_overflows_and_drains() {
    let mut world = World::with_no_water();
    let bath = world.room(None, Compartment::open, [-0.4, 0.0, -1.0], [0.4, 0.5, 1.0]);
    let tap = world.pump(None, Pump::tap(0.016), [0.0, 0.7, 0.9]);
    world.run(30.0);
    world.env.waters_mut().remove_fitting(tap).unwrap();
    assert_within(world.level(bath), 0.3, 0.005);
    world.add_box(Vec3::new(0.5, 0.25, 1.0), 640.0, at([0.0, 0.42, 0.0]));
    world.run(15.0);
    assert_within(world.level(bath), 0.3 + 0.08 / 1.6, 0.01);
    assert_within(world.height(0), 0.35 - 0.16 + 0.125, 0.02);
    assert_within(world.volume(bath), 0.48, 0.005);

    world.env.buoyancy_mut().remove(world.bodies.pop().unwrap().id).unwrap();
    world.env.waters_mut().pour(bath, 1.0).unwrap();
    world.run(20.0);
    assert_within(world.volume(bath), 0.8, 0.005);
    world.opening(None, Opening::hole(0.002), [0.0, 0.0, -0.9]);
    // The root of the depth falls evenly.
    world.run(0.5 * 2.0 * 0.8 / leak(0.002, 0.5));
    assert_within(world.level(bath), 0.125, 0.05);
}

#[test]
fn a_lock_lifts_a_boat_from_one_reach_of_a_canal_to_the_other() {
    let reach = |x: f32, level: f32| {
        Water::lake(welter::Region::rectangle(40.0, 6.0), 6.0).with_position(Vec3::new(x, level, 0.0))
    };
    let mut world = World::new(Settings::default(), &reach(-25.3, 0.0));
    world.env.waters_mut().set(Id::from_key(1), &reach(25.3, 3.0)).unwrap();
    let lock = world.room(None, Compartment::open, [-5.0, -2.0, -2.0], [5.0, 4.0, 2.0]);
    world.env.waters_mut().pour(lock, 78.0).unwrap();
    world.launch(Pose::IDENTITY.turned(Vec3::Y * 1.570_796_4), |boat| boat);
    for (x, level) in [(5.0, 3.0), (-5.0, 0.0)] {
        let sluice = world.opening(None, Opening::hole(1.0), [x, -1.0, 0.0]);
        world.run(80.0);
        assert!(
            (world.level(lock) - level).abs() < 0.01 && (world.height(0) - level).abs() < 0.02,
            "{} {}",
            world.level(lock),
            world.height(0)
        );
        world.env.waters_mut().remove_fitting(sluice).unwrap();
    }
}

#[test]
fn nonsense_is_refused_by_name_and_changes_nothing() {
    let mut world = still();
    let (_, hold) = barge_with_hold(&mut world);
    let (before, ocean, new) = (world.env.checksum(), world.ocean, Id::from_key(1));
    let (waters, cube) = (world.env.waters_mut(), Compartment::new(Shape::cuboid(1.0, 1.0, 1.0)));
    let errors = [
        waters.set_compartment(hold, &cube.clone().with_fill(2.0)),
        waters.set_compartment(ocean, &cube),
        waters.set(hold, &Water::ocean(SeaState::CALM)),
        waters.set_opening(new, &Opening::hole(-1.0)),
        waters.set_opening(new, &Opening::door(1.0, 2.0).with_open(f32::NAN)),
        waters.set_pump(new, &Pump::new(f32::INFINITY)),
        waters.pour(hold, f32::NAN).map(drop),
        waters.pour(new, 1.0).map(drop),
    ];
    assert_eq!(
        errors.map(|it| it.unwrap_err().field()),
        ["fill", "id", "id", "size", "open", "rate", "volume", "compartment"]
    );
    assert_eq!(world.env.checksum(), before);
}

#[test]
fn a_body_that_nearly_fills_its_lock_or_its_bath_comes_to_rest() {
    for rate in [20.0, 64.0] {
        for (basin, size, is_hull) in
            [([2.5, 6.0, 10.0], [4.6, 2.0, 18.5], true), ([0.5, 1.0, 1.0], [0.9, 0.4, 1.8], false)]
        {
            let mut world = World::new(
                Settings::default().with_tick_rate(rate),
                &Water::ocean(SeaState::STILL).with_level(-50.0),
            );
            let ([x, top, z], size) = (basin, Vec3::from(size));
            let (basin, area) =
                (world.room(None, Compartment::open, [-x, 0.0, -z], [x, top, z]), 4.0 * x * z);
            world.env.waters_mut().pour(basin, 0.4 * top * area).unwrap();
            let (shape, pose) = (Shape::Cuboid { size }, at([0.0, 0.4 * top + 0.5 * size.y, 0.0]));
            _ = if is_hull {
                world.add_hull(&shape, 0.5 * size.y, pose)
            } else {
                world.add(&shape, size, 500.0, pose)
            };
            world.run(25.0);
            for _ in 0..30 {
                world.run(0.1);
                assert_within(world.level(basin), 0.4 * top + 0.5 * size.element_product() / area, 0.005);
            }
        }
    }
}

#[test]
fn a_bath_in_a_room_has_its_own_tap_and_drains_onto_the_floor() {
    for height in [0.8, 0.5, 0.2] {
        let mut world = World::with_no_water();
        let room = world.room(None, Compartment::new, [-1.5, 0.0, -1.5], [1.5, 2.5, 1.5]);
        let bath = world.room(None, Compartment::open, [-0.35, 0.1, -0.8], [0.35, 0.6, 0.8]);
        let tap = world.pump(None, Pump::tap(0.1), [0.0, height, 0.6]);
        world.run(3.0);
        assert_within(world.volume(bath), 0.3, 0.01);
        world.env.waters_mut().remove_fitting(tap).unwrap();
        world.opening(None, Opening::hatch(0.1, 0.1), [0.0, 0.1, -0.6]);
        world.run(10.0);
        assert!(world.volume(room) > 0.05, "{}", world.volume(room));
        assert_within(world.volume(room) + world.volume(bath), 0.3, 0.01);
    }
}

#[test]
fn what_a_boat_pumps_overboard_in_a_lock_stays_in_the_lock() {
    let mut world = World::with_no_water();
    let lock = world.room(None, Compartment::open, [-4.0, -3.0, -8.0], [4.0, 3.0, 8.0]);
    let (barge, hold) = barge_with_hold(&mut world);
    world.env.waters_mut().pour(lock, 294.0).unwrap();
    world.env.waters_mut().pour(hold, 3.0).unwrap();
    world.pump(Some(barge), Pump::new(0.5), [0.0; 3]);
    world.run(10.0);
    assert_eq!(world.volume(hold), 0.0);
    assert_within(world.volume(lock), 297.0, 1.0e-5);
}
