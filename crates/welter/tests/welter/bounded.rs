//! Lakes, rivers, dry regions, frozen water, and the questions that they answer.

use welter::glam::{Vec2, Vec3, Vec3Swizzles};
use welter::{Environment, Id, Pose, Region, RiverPoint, SeaState, Settings, Water, WaterChange, Wave};

use crate::engine::World;
use crate::{draw, draw_vector};

const PONTOON: Vec3 = Vec3::new(1.0, 0.4, 1.0);

fn add(env: &mut Environment, water: &Water) -> Id {
    let id = env.new_id();
    env.waters_mut().set(id, water).unwrap();
    id
}

fn which(env: &Environment, [x, y, z]: [f32; 3]) -> Option<Id> {
    env.waters().at(Vec3::new(x, y, z)).unwrap().map(|(id, _)| id)
}

/// It falls 1 in 10 along X, from 10 m, and widens from 4 m to 8.
fn straight_river() -> Water {
    Water::river([
        RiverPoint::new(Vec3::Y * 10.0, 4.0, 1.0),
        RiverPoint::new(Vec3::X * 100.0, 8.0, 3.0).with_depth(4.0),
    ])
}

fn winding_river() -> Water {
    let points =
        [[0.0, 4.0, 0.0], [15.0, 3.0, 6.0], [22.0, 2.5, 20.0], [36.0, 0.5, 24.0], [60.0, -0.3, 24.0]];
    Water::river(points.map(|point| RiverPoint::new(point.into(), 7.0, 2.0)))
}

#[test]
fn a_lake_is_inside_its_outline_and_over_its_floor() {
    let ell = [[-4.0, -4.0], [4.0, -4.0], [4.0, 0.0], [0.0, 0.0], [0.0, 4.0], [-4.0, 4.0]].map(Vec2::from);
    for (outline, inside, outside) in [
        (Region::circle(5.0), [3.5, 3.5], [3.6, 3.6]),
        (Region::rectangle(8.0, 2.0), [3.9, -0.9], [0.9, 3.9]),
        (Region::polygon(ell), [-1.0, 3.0], [1.0, 1.0]),
        (Region::circle(1.0).moved(Vec2::X * 9.0), [9.9, 0.0], [0.0, 0.0]),
    ] {
        let (mut env, mut water) =
            (Environment::default(), Water::lake(outline, 2.0).with_position(Vec3::new(100.0, 7.0, 50.0)));
        // A quarter turn takes its X to the world's Z.
        water.direction = Vec2::Y * 3.0;
        let lake = add(&mut env, &water);
        let at = |[x, z]: [f32; 2], y: f32| which(&env, [100.0 - z, y, 50.0 + x]);
        assert_eq!(
            [at(inside, 90.0), at(inside, 5.1), at(inside, 4.9), at(outside, 6.0)],
            [Some(lake), Some(lake), None, None]
        );
    }
}

#[test]
fn the_highest_surface_counts_and_a_cave_under_a_lake_has_only_its_own_pool() {
    let mut env = Environment::default();
    let ocean = add(&mut env, &Water::ocean(SeaState::CALM).with_dry([Region::circle(30.0)]));
    let lake = add(&mut env, &Water::lake(Region::circle(40.0), 3.0).with_position(Vec3::Y * 20.0));
    let pool = add(&mut env, &Water::lake(Region::circle(2.0), 1.0).with_position(Vec3::Y * -5.0));
    add(&mut env, &Water::lake(Region::circle(40.0), 3.0).with_position(Vec3::Y * 20.0));
    assert_eq!(
        [[0.0, 18.0, 0.0], [0.0, 10.0, 0.0], [9.0, 10.0, 0.0], [9.0, -9.0, 0.0], [35.0, -9.0, 0.0]]
            .map(|point| which(&env, point)),
        [Some(lake), Some(pool), None, None, Some(ocean)]
    );

    // At one level, a swell's crests wash over a still pool.
    let mut env = Environment::default();
    let ocean = add(&mut env, &Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 20.0, 0.5)])));
    let pool = add(&mut env, &Water::lake(Region::circle(40.0), 3.0));
    assert_eq!([[0.0; 3], [10.0, 0.0, 0.0]].map(|point| which(&env, point)), [Some(ocean), Some(pool)]);
}

#[test]
fn each_body_floats_on_its_own_water_and_falls_in_a_cave_or_a_dry_valley() {
    let valley = Region::rectangle(20.0, 20.0).moved(Vec2::X * 200.0);
    let mut world = World::new(Settings::default(), &Water::ocean(SeaState::STILL).with_dry([valley]));
    let brine = Water::lake(Region::circle(30.0), 3.0)
        .with_position(Vec3::Y * 500.0)
        .with_density(2000.0)
        .with_current(Vec3::Z * 0.5);
    add(&mut world.env, &brine);
    for place in
        [[0.0, 500.5, 0.0], [50.0, 0.5, 0.0], [5.0, 500.5, 0.0], [0.0, 495.0, 0.0], [200.0, 0.5, 0.0]]
    {
        world.add_box(PONTOON, 500.0, Pose::at(place.into()));
    }
    world.run(9.0);
    for (body, submerged, height, flow) in [(0, 0.25, 500.1, 0.5), (1, 0.5, 0.0, 0.0), (2, 0.25, 500.1, 0.5)]
    {
        let (found, moved) = (world.submerged(body), &world.bodies[body]);
        assert!(
            (found - submerged).abs() < 0.005 && (moved.pose.position.y - height).abs() < 0.005,
            "{body}: {found}"
        );
        assert!((moved.velocity.z - flow).abs() < 0.02, "{body}: {}", moved.velocity);
    }
    assert!(world.bodies[3..].iter().all(|body| (body.velocity.y + 9.0 * 9.81).abs() < 0.1));
}

#[test]
fn a_plank_over_a_pool_s_edge_is_lifted_only_where_it_is_in_the_pool() {
    let mut world = World::new(Settings::default(), &Water::lake(Region::rectangle(20.0, 20.0), 3.0));
    world.add_box(Vec3::new(12.0, 0.2, 0.5), 500.0, Pose::at(Vec3::new(13.0, -1.0, 0.0)));
    world.step();
    assert!((world.submerged(0) - 0.25).abs() < 1e-4 && world.bodies[0].spin.z < -0.01);
}

#[test]
fn a_level_moves_over_a_floor_that_stays_and_a_drained_pool_is_gone() {
    let pool = Water::lake(Region::circle(5.0), 2.0);
    let mut world = World::new(Settings::default(), &pool);
    world.add_box(PONTOON, 500.0, Pose::IDENTITY);
    for tick in 0..600 {
        world
            .env
            .waters_mut()
            .set(world.ocean, &pool.clone().with_level((tick as f32 / 100.0).min(3.0)))
            .unwrap();
        world.step();
    }
    assert!((world.bodies[0].pose.position.y - 3.0).abs() < 0.01);
    let sample = world.env.waters().sample(Vec3::Y * -1.9).unwrap().unwrap();
    assert_eq!((sample.height, sample.depth, sample.bed_depth), (3.0, 4.9, Some(5.0)));
    world.env.waters_mut().set(world.ocean, &pool.with_level(-2.0)).unwrap();
    assert_eq!(which(&world.env, [0.0; 3]), None);
}

#[test]
fn a_river_has_the_level_width_speed_and_depth_of_its_path() {
    let mut env = Environment::default();
    let river = add(&mut env, &straight_river());
    let sample = env.waters().sample(Vec3::new(50.0, 4.0, 2.9)).unwrap().unwrap();
    assert!(
        (sample.height - 5.0).abs() < 1e-4
            && (sample.depth - 1.0).abs() < 1e-4
            && (sample.bed_depth.unwrap() - 3.0).abs() < 1e-4
    );
    assert!(sample.velocity.abs_diff_eq(Vec3::new(10.0, -1.0, 0.0).normalize() * 2.0, 1e-4), "{sample:?}");
    assert!(sample.normal.abs_diff_eq(Vec3::new(1.0, 10.0, 0.0).normalize(), 1e-4), "{sample:?}");
    assert_eq!(
        [[50.0, 2.1, 0.0], [50.0, 1.9, 0.0], [50.0, 5.0, 3.1], [-0.1, 10.0, 0.0], [100.1, 0.0, 0.0]]
            .map(|point| which(&env, point)),
        [Some(river), None, None, None, None]
    );
}

#[test]
fn a_river_has_no_step_or_hole_in_its_bends() {
    let mut env = Environment::default();
    let river = add(&mut env, &winding_river());
    for [from, to] in env.waters().surface(river).unwrap().river().array_windows() {
        for across in [0.02, 0.3, 0.5, 0.98] {
            let [a, b] = [from, to].map(|cut| cut.ends[0].lerp(cut.ends[1], across));
            let steps = (100.0 * a.distance(b)) as u32 + 1;
            let height = |step: u32| {
                env.waters().sample(a.lerp(b, step as f32 / steps as f32)).unwrap().unwrap().height
            };
            // It is steepest along the inner bank, and even there falls by less than it runs.
            assert!(
                (0..steps).all(|step| (-1e-4..0.01).contains(&(height(step) - height(step + 1)))),
                "from {a} to {b}"
            );
        }
    }
}

#[test]
fn a_river_carries_a_crate_into_the_sea_with_one_change_of_water() {
    let mut world = World::new(Settings::default(), &Water::ocean(SeaState::SLIGHT));
    let river = add(&mut world.env, &winding_river());
    world.add_box(PONTOON, 300.0, Pose::at(Vec3::new(1.0, 4.1, 0.4)));
    let mut events = Vec::new();
    for _ in 0..60 * 70 {
        world.step();
        events.extend(world.env.buoyancy().events().iter().map(|event| (event.change, event.water)));
    }
    assert_eq!(
        events,
        [(WaterChange::Entered, river), (WaterChange::Exited, river), (WaterChange::Entered, world.ocean)]
    );
    assert!(world.bodies[0].pose.position.x > 50.0);
}

#[test]
fn a_sleeper_in_a_still_pond_costs_nothing_beside_a_moving_sea() {
    let mut world = World::new(Settings::default(), &Water::default());
    add(&mut world.env, &Water::lake(Region::circle(5.0), 2.0).with_position(Vec3::Y * 9.0));
    world.add_box(PONTOON, 500.0, Pose::at(Vec3::Y * 9.0));
    world.run(1.0);
    world.bodies[0].asleep = true;
    world.run(1.0);
    assert!(world.bodies[0].asleep && world.env.buoyancy().pieces_read() == 0 && world.submerged(0) > 0.4);
}

#[test]
fn frozen_water_stands_still_lets_bodies_rest_and_goes_on_from_where_it_stopped() {
    let water = Water::default().with_current(Vec3::X);
    let (mut world, point) = (World::new(Settings::default(), &water), Vec3::new(3.0, 9.0, 4.0));
    let sample = |world: &World| world.env.waters().sample(point).unwrap().unwrap();
    world.add_box(PONTOON, 500.0, Pose::IDENTITY);
    world.run(2.0);
    let mut free = world.clone();
    world.env.waters_mut().set(world.ocean, &water.clone().with_animate(false)).unwrap();
    world.run(30.0);
    assert_eq!((sample(&world).height, sample(&world).velocity), (sample(&free).height, Vec3::ZERO));
    assert_eq!(
        world.env.waters().surface_after(world.ocean, -0.5).unwrap().height(point.xz()),
        Ok(sample(&free).height)
    );
    assert!(world.bodies[0].velocity.length() < 0.01 && !world.env.buoyancy().pushes()[0].keep_awake);

    world.env.waters_mut().set(world.ocean, &water).unwrap();
    [&mut world, &mut free].into_iter().for_each(|world| world.run(1.0));
    assert!(
        (sample(&world).height - sample(&free).height).abs() < 1e-4 && sample(&world).velocity != Vec3::ZERO
    );
}

#[test]
fn a_ray_meets_the_first_surface_that_small_steps_find() {
    let mut env = Environment::default();
    add(&mut env, &Water::ocean(SeaState::ROUGH).with_dry([Region::circle(6.0)]));
    add(
        &mut env,
        &Water::lake(Region::rectangle(20.0, 20.0), 9.0)
            .with_position(Vec3::new(-20.0, 1.0, 0.0))
            .with_sea(SeaState::SLIGHT),
    );
    add(&mut env, &winding_river());
    let mut hits = [0; 3];
    for n in 0..300 {
        let [from, to] = [1, 2].map(|what| draw_vector(n, what) * Vec3::new(35.0, 5.0, 25.0));
        let at = |step: u32| env.waters().sample(from.lerp(to, step as f32 / 2000.0)).unwrap();
        let crosses = |&step: &u32| {
            at(step).zip(at(step + 1)).is_some_and(|(a, b)| {
                (a.depth > 0.0) != (b.depth > 0.0) && (a.height - b.height).abs() < 0.05
            })
        };
        let expected = (0..2000).find(crosses).map(|step| (step as f32 + 0.5) / 2000.0 * from.distance(to));
        let hit = env.waters().first_hit(from, to).unwrap();
        assert_eq!(hit.is_some(), expected.is_some(), "{n}: {hit:?} against {expected:?}");
        if let Some((hit, expected)) = hit.zip(expected) {
            assert!((hit.distance - expected).abs() < 0.03, "{n}: {hit:?} against {expected}");
            assert!(env.waters().sample(hit.point).unwrap().unwrap().depth.abs() < 1e-3);
            hits[hit.water.to_bits() as usize - 1] += 1;
        }
    }
    assert!(hits.iter().all(|&count| count > 2), "{hits:?}");
}

#[test]
fn rays_that_are_upright_level_endless_or_of_no_length_are_answered() {
    let mut env = Environment::default();
    add(&mut env, &Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 10.0, 0.5)])));
    let cast = |from: [f32; 3], to: [f32; 3]| {
        env.waters().first_hit(from.into(), to.into()).unwrap().map(|hit| hit.point)
    };
    assert!(cast([0.0, 9.0e6, 0.0], [0.0, -9.0e6, 0.0]).unwrap().abs_diff_eq(Vec3::Y * 0.5, 1.0));
    assert!(cast([0.0, 900.0, 0.0], [0.0, -900.0, 0.0]).unwrap().abs_diff_eq(Vec3::Y * 0.5, 1e-3));
    // The particle at mean height rests a quarter wave from the crest, and has moved toward it by the amplitude.
    assert!(cast([5.0, 0.0, 0.0], [9.0e3, 0.0, 0.0]).unwrap().abs_diff_eq(Vec3::X * 8.0, 0.01));
    assert_eq!(
        [cast([0.0, 0.6, 0.0], [9.0e6, 0.6, 0.0]), cast([1.0; 3], [1.0; 3]), cast([0.0; 3], [0.0; 3])],
        [None; 3]
    );
}

#[test]
fn bounded_waters_stay_put_through_an_origin_shift() {
    let mut env = Environment::default();
    add(
        &mut env,
        &Water::lake(Region::circle(15.0), 9.0)
            .with_position(Vec3::new(-10.0, 2.0, 5.0))
            .with_sea(SeaState::CALM),
    );
    add(&mut env, &winding_river());
    let (before, shift) = (env.clone(), Vec3::new(1024.0, 64.0, -256.0));
    env.shift_origin(shift).unwrap();
    for n in 0..500 {
        let point = Vec3::new(30.0 * draw(n, 0), 5.0, 20.0 * draw(n, 1));
        let heights = [(&before, Vec3::ZERO), (&env, shift)].map(|(env, shift)| {
            env.waters().sample(point - shift).unwrap().map_or(-99.0, |sample| sample.height + shift.y)
        });
        assert!((heights[0] - heights[1]).abs() < 1e-3, "{point}: {heights:?}");
    }
}

#[test]
fn nonsense_is_refused_by_name_and_changes_nothing() {
    let point = |x: f32, y: f32| RiverPoint::new(Vec3::new(x, y, 0.0), 2.0, 1.0);
    let ring = |count: usize| Region::polygon((0..count).map(|n| draw_vector(n, 0).xz()));
    let mut env = Environment::default();
    let id = add(&mut env, &straight_river());
    let before = env.checksum();
    for (field, water) in [
        ("radius", Water::lake(Region::circle(-1.0), 1.0)),
        ("size", Water::lake(Region::rectangle(1.0, 0.0), 1.0)),
        ("center", Water::lake(Region::circle(1.0).moved(Vec2::NAN), 1.0)),
        ("corners", Water::lake(ring(2), 1.0)),
        ("corners", Water::lake(ring(200), 1.0).with_dry([ring(57)])),
        ("depth", Water::lake(Region::circle(1.0), f32::NAN)),
        ("dry", Water::default().with_dry(vec![Region::circle(1.0); 16])),
        ("position", Water::default().with_position(Vec3::INFINITY)),
        ("path", Water::river([point(0.0, 0.0)])),
        ("path", Water::river([point(0.0, 0.0), point(5.0, 0.1)])),
        ("path spacing", Water::river([point(0.0, 5.0), point(0.0, 0.0)])),
        ("width", Water::river([point(0.0, 0.0), RiverPoint::new(Vec3::X, 0.0, 1.0)])),
        ("speed", Water::river([point(0.0, 0.0), RiverPoint::new(Vec3::X, 1.0, -1.0)])),
        ("sea", straight_river().with_sea(SeaState::CALM)),
    ] {
        assert_eq!(env.waters_mut().set(id, &water).unwrap_err().field(), field);
    }
    assert_eq!(env.checksum(), before);
    assert_eq!(env.waters().first_hit(Vec3::ZERO, Vec3::NAN).unwrap_err().field(), "to");

    // A river that turns back on itself has no sensible shape, but must give sound numbers.
    env.waters_mut().set(id, &Water::river([point(0.0, 1.0), point(5.0, 0.5), point(0.0, 0.0)])).unwrap();
    for sample in (0..500).filter_map(|n| env.waters().sample(draw_vector(n, 3) * 6.0).unwrap()) {
        assert!(
            (sample.normal + sample.velocity).is_finite() && (-0.01..=1.01).contains(&sample.height),
            "{sample:?}"
        );
    }
}
