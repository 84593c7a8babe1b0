//! The events of bodies that cross a surface, at any speed and depth.

use welter::glam::Vec3;
use welter::{
    BodyMotion, Displacement, Pose, Region, Save, SeaState, Settings, Shape, Water, WaterChange, WaterDrag,
    WaterEvent,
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
