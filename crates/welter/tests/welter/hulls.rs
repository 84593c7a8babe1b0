//! What a hull displaces, and the forces on it.

use welter::glam::{Vec2, Vec3, Vec3Swizzles};
use welter::{Boat, Displacement, Hull, Pose, Sail, SeaState, Settings, Shape, Water, WaterDrag, Wave, Wind};

use crate::engine::World;
use crate::shipyard::{assert_within, at, block};

fn still() -> World {
    World::at_sea(SeaState::STILL)
}

fn mass(model: &Shape) -> f32 {
    Hull::new(model, 0.0, 0.7, 1000.0).unwrap().mass
}

/// The loose triangles of the bottom and the sides of a box, which has no deck and a crack along each edge.
fn planks(low: Vec3, high: Vec3) -> Vec<Vec3> {
    let side = |(axis, is_high): (usize, bool)| {
        let (u, v, mut corner) = (Vec3::AXES[(axis + 1) % 3], Vec3::AXES[(axis + 2) % 3], low + 0.003);
        corner[axis] = if is_high { high[axis] } else { low[axis] };
        let [u, v] = if is_high { [u, v] } else { [v, u] }.map(|way| way * (high - low - 0.006));
        [corner, corner + u, corner + u + v, corner, corner + u + v, corner + v]
    };
    [(0, false), (0, true), (1, false), (2, false), (2, true)].into_iter().flat_map(side).collect()
}

#[test]
fn a_catamaran_weighs_what_its_floats_displace_however_it_is_modelled() {
    let corners = [-2.5, 2.5].map(|x| ([x - 0.5, -0.5, -5.0], [x + 0.5, 0.7, 5.0]));
    let floats = Shape::compound(corners.map(|(low, high)| block(low, high)));
    let vertices = corners.map(|(low, high)| planks(low.into(), high.into())).concat();
    let triangles = (0..vertices.len() as u32 / 3).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]);
    let decked =
        Shape::compound([(Pose::IDENTITY, floats.clone()), block([-3.0, 0.6, -2.0], [3.0, 0.7, 2.0])]);
    for model in [floats, Shape::mesh(vertices, triangles), decked] {
        assert_within(mass(&model), 10_000.0, 0.03);
        let mut world = still();
        world.add_hull(&model, 0.7, at([0.0, 0.3, 0.0]));
        world.run(10.0);
        assert!(world.height(0).abs() < 0.01 && world.heel(0).abs() < 0.005, "{:?}", world.bodies[0].pose);
    }
}

#[test]
fn parts_that_overlap_displace_once_and_a_notch_displaces_nothing() {
    let cross = [block([-1.0, -0.5, -4.0], [1.0, 0.7, 4.0]), block([-3.0, -0.5, -1.0], [3.0, 0.7, 1.0])];
    assert_within(mass(&Shape::compound(cross)), 500.0 * (16.0 + 12.0 - 4.0), 0.03);
    let twice = [(); 2].map(|()| block([-1.0, -0.5, -4.0], [1.0, 0.7, 4.0]));
    assert_within(mass(&Shape::compound(twice)), 8000.0, 0.02);
}

/// Five plates of steel, 1 cm thick, which weigh 1,248 kg. The bottom is at the height 0.
fn tub(world: &mut World, pose: Pose) {
    let plates = Shape::compound([
        block([-1.0, 0.0, -1.5], [1.0, 0.01, 1.5]),
        block([-1.0, 0.0, -1.5], [-0.99, 1.0, 1.5]),
        block([0.99, 0.0, -1.5], [1.0, 1.0, 1.5]),
        block([-1.0, 0.0, -1.5], [1.0, 1.0, -1.49]),
        block([-1.0, 0.0, 1.49], [1.0, 1.0, 1.5]),
    ]);
    let tub = world.add(&plates, Vec3::new(2.6, 1.2, 3.6), 7800.0, pose);
    tub.center = Displacement::new(&plates).unwrap().center();
    assert_within(tub.mass, 1248.0, 0.001);
}

#[test]
fn a_steel_tub_floats_until_water_comes_over_its_rim() {
    let mut world = still();
    tub(&mut world, Pose::IDENTITY);
    world.run(10.0);
    assert_within(-world.height(0), 1.248 / 6.0, 0.03);
    assert!(world.env.waters().sample(Vec3::Y * -0.1).unwrap().is_none(), "it is dry inside");

    for (tonnes, sinks) in [(4.0, false), (5.2, true)] {
        for share in 1..=10 {
            world.bodies[0].load = Vec3::NEG_Y * 981.0 * tonnes * share as f32;
            world.run(1.0);
        }
        world.run(10.0);
        world.bodies[0].load = Vec3::ZERO;
        world.run(10.0);
        assert_eq!(world.height(0) < -3.0, sinks, "{tonnes} t leave it at {}", world.height(0));
    }
}

#[test]
fn a_table_and_a_tub_that_is_let_go_under_water_sink() {
    let mut world = still();
    let legs = [[-1.0, -1.0], [-1.0, 0.9], [0.9, -1.0], [0.9, 0.9]]
        .map(|[x, z]| block([x, 0.0, z], [x + 0.1, 1.0, z + 0.1]));
    let table = Shape::compound(legs.into_iter().chain([block([-1.0, -0.05, -1.0], [1.0, 0.0, 1.0])]));
    world.add(&table, Vec3::splat(2.0), 2000.0, at([9.0, 0.0, 0.0]));
    tub(&mut world, at([0.0, -2.5, 0.0]));
    world.run(12.0);
    assert!(world.height(0) < -5.0 && world.height(1) < -5.0, "{} {}", world.height(0), world.height(1));
}

#[test]
fn a_sphere_carries_half_of_what_it_displaces_and_a_cylinder_all_of_it_sideways() {
    for (shape, added) in [(Shape::sphere(1.0), 0.5), (Shape::cylinder(0.3, 20.0), 1.0)] {
        let mut world = still();
        let body = world.add(&shape, Vec3::splat(2.0), 1000.0, at([0.0, -40.0, 0.0]));
        body.load = Vec3::X * body.mass;
        let (id, drag) = (body.id, WaterDrag::NONE.with_added_mass(1.0));
        world.env.buoyancy_mut().set(id, &Displacement::new(&shape).unwrap(), drag).unwrap();
        world.run(0.5);
        let before = world.bodies[0].velocity.x;
        world.run(1.0);
        assert_within(1.0 / (world.bodies[0].velocity.x - before) - 1.0, added, 0.1);
    }
}

#[test]
fn a_light_raft_under_a_heavy_load_has_the_right_draught_at_every_tick_rate() {
    for rate in [20.0, 30.0, 60.0, 120.0, 240.0] {
        for (density, load, is_cargo) in [
            (5.0, 900.0, true),
            (20.0, 400.0, true),
            (1.0, 600.0, true),
            (20.0, 400.0, false),
            (5.0, 200.0, false),
        ] {
            let mut world =
                World::new(Settings::default().with_tick_rate(rate), &Water::ocean(SeaState::STILL));
            world.add_box(Vec3::new(2.0, 0.5, 2.0), density, at([0.0, 0.25, 0.0]));
            // A rope is hauled taut, and cargo is set down at once.
            for share in 1..=20 {
                let rope = Vec3::NEG_Y * 9.81 * load * share as f32 / 20.0;
                (world.bodies[0].cargo, world.bodies[0].load) =
                    if is_cargo { (load, Vec3::ZERO) } else { (0.0, rope) };
                world.run(0.1);
            }
            world.run(20.0);
            let (draught, expected) = (0.25 - world.height(0), (load + 2.0 * density) / 4000.0);
            assert!(
                (draught - expected).abs() < 0.002,
                "{draught} for {expected} at {rate} Hz, {density} kg/m³"
            );

            // The lift of one tick still acts once the load has gone, and then no more.
            (world.bodies[0].cargo, world.bodies[0].load) = (0.0, Vec3::ZERO);
            let kick = 9.81 * load / (2.0 * density) / (rate * rate);
            for _ in 0..2 * rate as u32 {
                world.step();
                assert!(world.height(0) < 0.5 + kick, "{} at {rate} Hz, {density} kg/m³", world.height(0));
            }
        }
    }
}

#[test]
fn a_barge_coasts_for_many_lengths_and_comes_to_rest_and_a_laden_one_is_slow_to_start() {
    let mut world = still();
    world.barge(Pose::IDENTITY);
    world.bodies[0].velocity = Vec3::NEG_Z * 4.0;
    world.run(400.0);
    let body = &world.bodies[0];
    assert!(
        -body.pose.position.z > 5.0 * 12.0 && body.velocity.length() < 0.01,
        "{:?} {}",
        body.pose,
        body.velocity
    );

    let speeds = [0.0, 0.8].map(|fill| {
        let mut world = still();
        let barge = world.barge(Pose::IDENTITY);
        let tank = world.room(Some(barge), welter::Compartment::new, [-2.0, -1.4, -5.0], [2.0, 0.1, 5.0]);
        world.env.waters_mut().pour(tank, 60.0 * fill).unwrap();
        world.run(10.0);
        world.helm(barge, Boat::new(Vec3::new(0.0, -0.8, 6.0)).with_acceleration(0.2).with_helm(1.0, 0.0));
        world.run(3.0);
        -world.bodies[0].velocity.z
    });
    // Its speed grows as 0.2 - 0.15 v.
    assert_within(speeds[0], 0.2 / 0.15 * (1.0 - libm::expf(-0.45)), 0.05);
    assert_within(speeds[1] / speeds[0], 90.0 / 138.0, 0.1);
}

fn speedboat(boat: Boat) -> Boat {
    boat.with_top_speed(16.0).with_acceleration(5.0).with_turning_radius(30.0).with_helm(1.0, 0.0)
}

#[test]
fn a_speedboat_rises_lifts_its_bow_and_banks_into_a_turn() {
    let mut world = still();
    let id = world.launch(Pose::IDENTITY, speedboat);
    world.run(25.0);
    let body = &world.bodies[0];
    assert_within(body.velocity.length(), 16.0, 0.05);
    let trim = -body.pose.basis().z_axis.y;
    assert!(
        world.height(0) > 0.1 && (0.01..0.2).contains(&trim),
        "it is {} m up, with a trim of {trim}",
        world.height(0)
    );
    for rudder in [1.0, -1.0] {
        world.helm(id, speedboat(Boat::new(Vec3::new(0.0, -0.45, 2.5))).with_helm(1.0, rudder));
        world.run(6.0);
        assert!((0.05..0.45).contains(&(world.heel(0) * rudder)), "it leans by {}", world.heel(0));
        assert!(world.bodies[0].spin.y * rudder < -0.2);
    }
}

#[test]
fn a_speedboat_leaps_off_a_wave_and_stays_upright() {
    let mut world = World::at_sea(SeaState::from_waves([Wave::new(Vec2::Y, 30.0, 0.7)]));
    world.launch(Pose::IDENTITY, speedboat);
    let mut flying = 0;
    for _ in 0..60 * 40 {
        world.step();
        flying += u32::from(world.submerged(0) == 0.0);
        assert!(world.bodies[0].pose.basis().y_axis.y > 0.6, "{:?}", world.bodies[0].pose);
    }
    assert!((60..60 * 30).contains(&flying), "{flying}");
}

#[test]
fn a_hull_that_lands_flat_is_stopped_by_the_slam() {
    let deepest = [WaterDrag::HULL, WaterDrag::HULL.with_added_mass(0.0)].map(|drag| {
        let (mut world, shape) = (still(), Shape::cuboid(2.0, 1.0, 5.0));
        let id = world.add(&shape, Vec3::new(2.0, 1.0, 5.0), 200.0, at([0.0, 3.5, 0.0])).id;
        world.env.buoyancy_mut().set(id, &Displacement::new(&shape).unwrap(), drag).unwrap();
        (0..120).fold(0.0_f32, |deepest, _| {
            world.step();
            deepest.max(0.5 - world.height(0))
        })
    });
    assert!(deepest[0] < 0.85 * deepest[1], "{deepest:?}");
}

#[test]
fn an_anchor_holds_a_boat_against_a_current_and_its_own_motor_until_it_is_weighed() {
    let mut world =
        World::new(Settings::default(), &Water::ocean(SeaState::SLIGHT).with_current(Vec3::X * 1.5));
    let id = world.launch(Pose::IDENTITY, |boat| boat.with_anchor(10.0));
    let boat = Boat::new(Vec3::new(0.0, -0.45, 2.5));
    let away = |world: &World| world.bodies[0].pose.position.xz().distance(Vec2::new(0.0, -2.5));
    world.run(60.0);
    assert_within(away(&world), 12.5, 0.1);
    assert!(world.bodies[0].pose.basis().z_axis.x > 0.9, "it swings to face the current");
    world.helm(id, boat.with_anchor(10.0).with_helm(0.5, 0.0));
    world.run(30.0);
    assert!(away(&world) < 15.0, "{}", away(&world));
    world.helm(id, boat);
    world.run(40.0);
    assert!(away(&world) > 30.0, "{}", away(&world));
}

#[test]
fn a_boat_drives_and_sails_alike_whichever_axis_its_bow_lies_along() {
    let ends = [Vec3::NEG_Z, Vec3::X, Vec3::Z, Vec3::NEG_X].map(|bow| {
        let (mut world, starboard) = (still(), bow.cross(Vec3::Y));
        world.env.winds_mut().set_wind(&Wind::new(starboard * 5.0).with_gustiness(0.0)).unwrap();
        let size = Vec3::Y + 5.0 * bow.abs() + 2.0 * starboard.abs();
        let body = world.add_hull(
            &Shape::compound([(at([0.0, 0.2, 0.0]), Shape::Cuboid { size })]),
            0.7,
            Pose::IDENTITY,
        );
        body.sail = Some(Sail::new(12.0, Vec3::Y * 2.0).with_bow(bow));
        let id = body.id;
        world.helm(id, Boat::new(Vec3::NEG_Y * 0.5 - 2.5 * bow).with_bow(bow).with_helm(0.3, 0.2));
        world.run(8.0);
        Vec2::new(world.bodies[0].pose.position.dot(starboard), world.bodies[0].pose.position.dot(bow))
    });
    assert!(ends[0].min_element() > 2.0 && ends.iter().all(|end| end.distance(ends[0]) < 0.1), "{ends:?}");
}

#[test]
fn a_square_sail_runs_faster_and_points_less_high() {
    let speed = |sail: fn(f32, Vec3) -> Sail, off_bow: f32| {
        let mut world = still();
        let wind = Pose::IDENTITY.turned(Vec3::Y * off_bow).transform_point(Vec3::Z * 8.0);
        world.env.winds_mut().set_wind(&Wind::new(wind).with_gustiness(0.0)).unwrap();
        world.launch(Pose::IDENTITY, |boat| boat);
        world.bodies[0].sail = Some(sail(10.0, Vec3::Y));
        world.run(6.0);
        -world.bodies[0].velocity.z
    };
    assert!(speed(Sail::square, 3.1) > speed(Sail::new, 3.1));
    assert!(speed(Sail::new, 0.7) > 0.3 && speed(Sail::square, 0.7) < 0.05);
}

#[test]
fn a_light_hull_settles_under_heavy_cargo() {
    for rate in [20.0, 30.0, 64.0, 120.0] {
        for (draught, cargo) in [(0.012, 3600.0), (0.05, 3600.0), (0.1, 1800.0), (0.2, 2400.0)] {
            let mut world =
                World::new(Settings::default().with_tick_rate(rate), &Water::ocean(SeaState::STILL));
            let raft = Shape::compound([block([-1.5, -draught, -2.0], [1.5, 0.6 - draught, 2.0])]);
            world.add_hull(&raft, 0.6 - draught, Pose::IDENTITY).cargo = cargo;
            world.run(25.0);
            for _ in 0..20 {
                world.run(0.1);
                assert!(
                    (world.height(0) + cargo / 12_000.0).abs() < 0.01,
                    "{} at {rate} Hz, {draught} m",
                    world.height(0)
                );
            }
        }
    }
}
