//! The in-water state, its events, sensors and sleep.

use welter::glam::Vec3;
use welter::{
    BodyMotion, Displacement, Pose, SeaState, Settings, Shape, Water, WaterChange, WaterDrag, WaterEvent,
};

use crate::engine::World;

fn events_over(world: &mut World, seconds: u32) -> Vec<WaterEvent> {
    let mut events = Vec::new();
    for _ in 0..seconds * 60 {
        world.step();
        events.extend_from_slice(world.env.buoyancy().events());
    }
    events
}

fn still() -> Water {
    Water::ocean(SeaState::STILL)
}

#[test]
fn a_dropped_body_enters_once_where_and_as_fast_as_it_hits() {
    let mut world = World::new(Settings::default(), &still().with_level(3.0));
    let id = world.add_box(Vec3::ONE, 600.0, Pose::at(Vec3::new(4.0, 8.5, -2.0))).id;
    let [event] = events_over(&mut world, 10)[..] else { panic!("not one event") };
    assert_eq!((event.change, event.body, event.water), (WaterChange::Entered, id, world.ocean));
    assert!(event.position.abs_diff_eq(Vec3::new(4.0, 3.0, -2.0), 1e-4));
    assert!((event.speed - (2.0_f32 * 9.81 * 5.0).sqrt()).abs() < 0.2 && event.velocity.y < 0.0);
    assert!(event.tick.abs_diff(61) <= 1);

    world.bodies[0].velocity = Vec3::Y * 9.0;
    let [out, back] = events_over(&mut world, 5)[..] else { panic!("not two events") };
    assert_eq!((out.change, back.change), (WaterChange::Exited, WaterChange::Entered));
    assert!(out.velocity.y > 5.0 && (out.position.y - 3.0).abs() < 1e-4);
}

#[test]
fn bobbing_bodies_do_not_chatter() {
    for sea in [SeaState::CALM, SeaState::MODERATE, SeaState::STORM] {
        let mut world = World::new(Settings::default(), &Water::ocean(sea));
        for (index, density) in [1.0, 10.0, 100.0, 600.0].into_iter().enumerate() {
            world.add_box(Vec3::ONE, density, Pose::at(Vec3::X * 5.0 * index as f32));
            world.add(&Shape::sphere(0.2), Vec3::splat(0.3), density, Pose::at(Vec3::Z * 5.0 * index as f32));
        }
        world.run(10.0);
        assert_eq!(events_over(&mut world, 60), []);
    }
}

#[test]
fn a_sensor_gets_depth_flow_and_events_but_no_push() {
    let current = Vec3::new(0.0, 0.0, 1.5);
    let World { mut env, ocean, .. } = World::new(Settings::default(), &still().with_current(current));
    let id = env.new_id();
    env.buoyancy_mut()
        .set(id, &Displacement::new(&Shape::cylinder(0.3, 2.0)).unwrap(), WaterDrag::DEFAULT)
        .unwrap();
    let mut walk = |feet: f32| {
        env.buoyancy_mut().report(id, &BodyMotion::sensor(Pose::at(Vec3::Y * (feet + 1.0)))).unwrap();
        env.step();
        assert_eq!(env.buoyancy().pushes(), []);
        (env.buoyancy().in_water(id).unwrap(), env.buoyancy().events().to_vec())
    };

    assert_eq!(walk(0.02), (None, vec![]));
    let (_, events) = walk(-0.03);
    assert!(events[0].change == WaterChange::Entered && events[0].velocity.abs_diff_eq(Vec3::Y * -3.0, 1e-3));
    for tick in 0..100 {
        assert_eq!(walk(if tick / 10 % 2 == 0 { 0.1 } else { -0.1 }).1, [], "a hop at tick {tick}");
    }
    let state = walk(-0.5).0.unwrap();
    assert_eq!((state.water, state.flow), (ocean, current));
    assert!((state.depth - 0.5).abs() < 1e-4 && (state.submerged - 0.25).abs() < 1e-4);
    assert!((walk(-30.0).0.unwrap().depth - 30.0).abs() < 1e-4);

    let exit = (0..60).position(|_| walk(0.05).0.is_none());
    assert_eq!(exit, Some(30), "it should leave after half a second on the shore");
}

fn sleeper() -> World {
    let mut world = World::new(Settings::default(), &still());
    world.add_box(Vec3::new(2.0, 1.0, 2.0), 300.0, Pose::at(Vec3::Y));
    world.add_box(Vec3::ONE, 300.0, Pose::at(Vec3::Y * 50.0));
    world.step();
    world.bodies[1].asleep = true;
    world.run(0.5);
    assert!(world.env.buoyancy().pushes()[0].keep_awake);
    world.run(15.0);
    assert!(!world.env.buoyancy().pushes()[0].keep_awake);
    world.bodies[0].asleep = true;
    world
}

#[test]
fn on_still_water_a_sleeper_stays_wet_and_costs_nothing() {
    let mut world = sleeper();
    assert_eq!(events_over(&mut world, 2), []);
    assert!(world.bodies[0].asleep && world.env.buoyancy().pieces_read() == 0);
    assert!((world.submerged(0) - 0.3).abs() < 1e-3);
}

#[test]
fn waves_a_current_and_a_new_level_or_density_wake_only_what_they_touch() {
    let changes = [
        Water::ocean(SeaState::CALM),
        still().with_current(Vec3::X * 0.05),
        still().with_level(0.1),
        still().with_level(-5.0),
        still().with_density(1200.0),
    ];
    for water in changes {
        let mut world = sleeper();
        world.env.waters_mut().set(world.ocean, &water).unwrap();
        world.step();
        assert_eq!((world.bodies[0].asleep, world.bodies[1].asleep), (false, true), "{water:?}");
    }
}

#[test]
fn rising_water_wakes_a_dry_sleeper_and_removed_water_drops_a_wet_one() {
    let mut world = sleeper();
    world.env.waters_mut().set(world.ocean, &still().with_level(50.0)).unwrap();
    world.step();
    assert!(!world.bodies[1].asleep && world.env.buoyancy().events()[0].body == world.bodies[1].id);

    let mut world = sleeper();
    world.env.waters_mut().remove(world.ocean).unwrap();
    let [event] = events_over(&mut world, 1)[..] else { panic!("not one event") };
    assert_eq!((event.change, event.water), (WaterChange::Exited, world.ocean));
    assert!(world.bodies[0].velocity.y < -9.0 && world.submerged(0) == 0.0);
}

#[test]
fn a_wreck_sleeps_deep_under_waves_but_not_in_the_shallows() {
    for (depth, sleeps) in [(60.0, true), (4.0, false)] {
        let mut world = World::new(Settings::default(), &Water::default());
        world.add_box(Vec3::ONE, 1000.0, Pose::at(Vec3::Y * -depth));
        world.step();
        world.bodies[0].asleep = true;
        world.run(1.0);
        assert_eq!(world.bodies[0].asleep, sleeps);
    }
}

#[test]
fn an_origin_shift_disturbs_no_body() {
    let mut plain = World::new(Settings::default(), &Water::default());
    plain.add_box(Vec3::new(2.0, 1.0, 2.0), 300.0, Pose::IDENTITY);
    plain.run(5.0);
    let (mut shifted, shift) = (plain.clone(), Vec3::new(64.0, 8.0, -32.0));
    shifted.env.shift_origin(shift).unwrap();
    shifted.bodies[0].pose.position -= shift;
    plain.run(3.0);
    assert_eq!(events_over(&mut shifted, 3), []);
    assert!((shifted.bodies[0].pose.position + shift).distance(plain.bodies[0].pose.position) < 1e-3);
}
