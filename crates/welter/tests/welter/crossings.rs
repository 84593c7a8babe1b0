//! The events of bodies that cross a surface, at any speed and depth.

use welter::glam::{Mat3, Vec2, Vec3};
use welter::{
    BodyMotion, Displacement, Environment, MassProperties, Pose, Region, RiverPoint, Save, SeaState,
    Settings, Shape, Water, WaterChange, WaterDrag, WaterEvent,
};

use crate::engine::{GRAVITY, World};
use crate::saves::loaded;

const RADIUS: f32 = 0.1;
/// The height of a ball's lowest point as it sets out.
const DROP: f32 = 7.3;

fn thrown(water: &Water, rate: f32, velocity: Vec3) -> World {
    let mut world = World::new(Settings::default().with_tick_rate(rate), water);
    let start = Pose::at(Vec3::Y * (DROP + RADIUS));
    world.add(&Shape::sphere(RADIUS), Vec3::splat(2.0 * RADIUS), 8000.0, start).velocity = velocity;
    world
}

/// Runs for two seconds. `collide` stands for the engine's contacts.
fn events(world: &mut World, collide: impl Fn(&mut crate::engine::Body)) -> Vec<WaterEvent> {
    let mut events = Vec::new();
    for _ in 0..2 * world.env.clock().rate() as u32 {
        world.step();
        events.extend(world.env.buoyancy().events());
        collide(&mut world.bodies[0]);
    }
    events
}

/// Checks an entry against free fall to the height 0.
#[track_caller]
fn assert_is_true_entry(event: &WaterEvent, velocity: Vec3, rate: f32) {
    let sinking = (velocity.y * velocity.y - 2.0 * GRAVITY.y * DROP).sqrt();
    let (seconds, arrival) = ((sinking + velocity.y) / -GRAVITY.y, velocity.with_y(-sinking));
    // The engine's steps put a falling body half a tick ahead of the closed form, so it arrives sooner and that much slower.
    let speed_slack = 0.01 - 0.5 * GRAVITY.y / rate;
    let slack = 0.01 + 0.5 * velocity.x / rate * (1.0 + velocity.y / sinking);
    let case = format!("{event:?} from {velocity} at {rate} Hz");
    assert_eq!(event.change, WaterChange::Entered, "{case}");
    assert!(event.position.distance(velocity.with_y(0.0) * seconds) < slack, "{case}");
    assert!(event.velocity.distance(arrival) < speed_slack, "{case}");
    assert!((event.speed - arrival.length()).abs() < speed_slack, "{case}");
}

const THROWS: [Vec3; 4] =
    [Vec3::ZERO, Vec3::new(5.0, -20.0, 0.0), Vec3::new(150.0, -100.0, 0.0), Vec3::new(200.0, -800.0, 0.0)];

#[test]
fn an_entry_has_the_place_and_speed_at_the_surface() {
    for (rate, velocity) in [20.0, 60.0, 240.0].into_iter().flat_map(|rate| THROWS.map(|throw| (rate, throw)))
    {
        let events = events(&mut thrown(&Water::ocean(SeaState::STILL), rate, velocity), |_| {});
        assert_is_true_entry(&events[0], velocity, rate);
        assert_eq!(events.iter().filter(|event| event.change == WaterChange::Entered).count(), 1);
    }
}

#[test]
fn a_bed_that_stops_the_body_in_the_same_tick_changes_nothing_about_its_entry() {
    for velocity in THROWS {
        let events = events(&mut thrown(&Water::lake(Region::circle(90.0), 0.3), 60.0, velocity), |body| {
            if body.pose.position.y < RADIUS - 0.3 {
                (body.pose.position.y, body.velocity) = (RADIUS - 0.3, Vec3::ZERO);
            }
        });
        assert_eq!(events.len(), 1, "{events:?}");
        assert_is_true_entry(&events[0], velocity, 60.0);
    }
}

#[test]
fn a_body_that_goes_right_through_a_pool_between_two_ticks_enters_and_leaves_it() {
    let events = events(&mut thrown(&Water::lake(Region::circle(90.0), 0.3), 60.0, THROWS[3]), |_| {});
    assert_is_true_entry(&events[0], THROWS[3], 60.0);
    assert!(events.len() == 2 && events[1].change == WaterChange::Exited, "{events:?}");
}

#[test]
fn a_body_that_slides_on_under_a_pool_s_floor_has_entered_where_it_was_headed() {
    let events = events(&mut thrown(&Water::lake(Region::circle(90.0), 0.3), 60.0, THROWS[3]), |body| {
        (body.pose.position.y, body.velocity) = (-0.45, Vec3::ZERO);
    });
    assert_is_true_entry(&events[0], THROWS[3], 60.0);
}

#[test]
fn a_body_that_is_put_on_the_other_side_of_a_pool_never_touches_it() {
    let mut world = thrown(&Water::lake(Region::circle(90.0), 0.3), 60.0, Vec3::NEG_Y);
    let teleport = |body: &mut crate::engine::Body| body.pose.position.y = body.pose.position.y.min(-5.0);
    assert_eq!(events(&mut world, teleport), []);
}

#[test]
fn a_fast_sensor_enters_where_its_path_meets_the_surface() {
    let mut env = World::new(Settings::default(), &Water::ocean(SeaState::STILL)).env;
    let (id, ball) = (env.new_id(), Displacement::new(&Shape::sphere(RADIUS)).unwrap());
    env.buoyancy_mut().set(id, &ball, WaterDrag::DEFAULT).unwrap();
    for position in [Vec3::new(0.0, 0.5 + RADIUS, 0.0), Vec3::new(1.0, RADIUS - 0.5, 0.0)] {
        env.buoyancy_mut().report(id, &BodyMotion::sensor(Pose::at(position))).unwrap();
        env.step();
    }
    let [event] = env.buoyancy().events() else { panic!("{:?}", env.buoyancy().events()) };
    assert!(event.position.distance(Vec3::X * 0.5) < 0.01, "{event:?}");
    assert!(event.velocity.distance(Vec3::new(1.0, -1.0, 0.0) * env.clock().rate()) < 0.01, "{event:?}");
}

#[test]
fn a_save_from_the_tick_before_an_entry_gives_the_same_event() {
    let mut world = thrown(&Water::ocean(SeaState::STILL), 60.0, THROWS[3]);
    world.step();
    let mut twin = World { env: loaded(&Save::new(&world.env).to_bytes()), ..world.clone() };
    let [found, expected] = [&mut twin, &mut world].map(|world| events(world, |_| {}));
    assert!(found == expected && found[0].position.x < 2.0, "{found:?}");
}

/// Fires a small ball from `from`, with no gravity and no drag. It gives the events of `ticks` steps at 20 Hz.
fn shot(waters: &[Water], from: Vec3, velocity: Vec3, ticks: usize) -> Vec<WaterEvent> {
    let mut env = Environment::new(Settings::default().with_tick_rate(20.0)).unwrap();
    for water in waters {
        let id = env.new_id();
        env.waters_mut().set(id, water).unwrap();
    }
    let (id, ball) = (env.new_id(), Displacement::new(&Shape::sphere(0.01)).unwrap());
    env.buoyancy_mut().set(id, &ball, WaterDrag::NONE).unwrap();
    let step = |tick: usize| {
        let pose = Pose::at(from + velocity * (tick as f32 / 20.0));
        let mass = MassProperties::new(1.0, Vec3::ZERO, Mat3::IDENTITY, Vec3::ZERO);
        env.buoyancy_mut().report(id, &BodyMotion::dynamic(pose, velocity, Vec3::ZERO, mass)).unwrap();
        env.step();
        env.buoyancy().events().to_vec()
    };
    (0..ticks).flat_map(step).collect()
}

/// Checks that the events are an entry and an exit in turn, on the surface at height 0, at these X and at the ball's speed.
#[track_caller]
fn assert_crosses_at(events: &[WaterEvent], places: &[f32], speed: f32) {
    assert_eq!(events.len(), places.len(), "{events:?}");
    for (n, (event, &x)) in events.iter().zip(places).enumerate() {
        assert_eq!(event.change, [WaterChange::Entered, WaterChange::Exited][n % 2], "{events:?}");
        assert!(event.position.distance(Vec3::X * x) < 0.01, "{event:?} is not at {x}");
        assert!((event.speed - speed).abs() < 0.01 * speed, "{event:?}");
    }
}

fn pool(x: f32) -> Water {
    Water::lake(Region::rectangle(4.0, 4.0), 30.0).with_position(Vec3::X * x)
}

fn brook(points: &[[f32; 2]]) -> Water {
    Water::river(
        points.iter().map(|&[x, z]| RiverPoint::new(Vec3::new(x, 0.0, z), 4.0, 0.0).with_depth(30.0)),
    )
}

#[test]
fn a_body_that_goes_from_side_to_side_enters_and_leaves_at_the_banks_at_any_speed_and_depth() {
    let diamond = Region::polygon([Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|corner| 2.0 * corner));
    let dykes = [-502.0, 502.0].map(|x| Region::rectangle(1000.0, 1000.0).moved(Vec2::X * x));
    let mut turned = Water::lake(Region::rectangle(9.0, 4.0), 30.0);
    turned.direction = Vec2::Y;
    for water in [
        pool(0.0),
        turned,
        Water::lake(Region::circle(2.0), 30.0),
        Water::lake(diamond, 30.0),
        Water::ocean(SeaState::STILL).with_dry(dykes),
        brook(&[[0.0, -50.0], [0.0, 50.0]]),
    ] {
        for (speed, depth) in [15.0, 70.0, 333.0, 900.0].into_iter().flat_map(|it| [(it, 0.2), (it, 28.0)]) {
            let events = shot(
                std::slice::from_ref(&water),
                Vec3::new(-7.1, -depth, 0.0),
                Vec3::X * speed,
                3 + 300 / speed as usize,
            );
            assert_crosses_at(&events, &[-2.0, 2.0], speed);
        }
        for height in [0.1, -31.0].into_iter().take(if water.dry.is_some() { 1 } else { 2 }) {
            assert_eq!(
                shot(std::slice::from_ref(&water), Vec3::new(-7.1, height, 0.0), Vec3::X * 900.0, 3),
                []
            );
        }
    }
}

#[test]
fn each_crossing_in_one_tick_has_its_own_entry_wherever_the_tick_starts_and_ends() {
    // The ball flies 45 m in a tick.
    let from = |x: f32| Vec3::new(x, -1.0, 0.0);
    let (velocity, places) = (Vec3::X * 900.0, [-2.0, 2.0, 18.0, 22.0, 43.0, 47.0]);
    for start in [-5.0, -25.0, -44.0] {
        assert_crosses_at(&shot(&[0.0, 20.0, 45.0].map(pool), from(start), velocity, 5), &places, 900.0);
    }
    let bend = brook(&[
        [0.0, -90.0],
        [0.0, -40.0],
        [0.0, 40.0],
        [0.0, 90.0],
        [20.0, 90.0],
        [20.0, 40.0],
        [20.0, -40.0],
        [20.0, -90.0],
    ]);
    let moat =
        Water::lake(Region::circle(12.0), 3.0).with_dry([Region::circle(8.0)]).with_position(Vec3::X * 10.0);
    for (water, start) in [bend, moat].into_iter().flat_map(|water| [(water.clone(), -5.0), (water, -25.0)]) {
        assert_crosses_at(&shot(&[water], from(start), velocity, 4), &places[..4], 900.0);
    }
}

#[test]
fn a_body_that_is_in_one_water_at_both_ends_of_a_tick_has_left_it_for_the_island_between() {
    let moat = Water::lake(Region::circle(30.0), 3.0).with_dry([Region::circle(20.0)]);
    let events = shot(&[moat], Vec3::new(-67.0, -1.0, 0.0), Vec3::X * 900.0, 5);
    assert_crosses_at(&events, &[-30.0, -20.0, 20.0, 30.0], 900.0);
}

#[test]
fn a_body_that_goes_between_a_surface_a_side_and_a_floor_crosses_at_each() {
    let speed = Vec3::new(800.0, 200.0, 0.0).length();
    let shallow = Water::lake(Region::rectangle(4.0, 4.0), 0.25);
    // The ball's lowest point is at height 0 where X is 0, and rises or falls by 1 in 4.
    for (water, rise, places) in
        [(pool(0.0), 1.0, [-2.0, 0.0]), (pool(0.0), -1.0, [0.0, 2.0]), (shallow, -1.0, [0.0, 1.0])]
    {
        // From the last start it ends its first tick just over the pool, or just under its surface.
        for start in [-10.0, -30.0, -39.5] {
            let from = Vec3::new(start, 0.25 * rise * start + 0.01, 0.0);
            assert_crosses_at(
                &shot(std::slice::from_ref(&water), from, Vec3::new(800.0, 200.0 * rise, 0.0), 4),
                &places,
                speed,
            );
        }
    }
}
