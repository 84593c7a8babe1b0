//! Ships to live aboard and to sink, on every engine.

use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;
use bevy_welter::welter::Settings;

use crate::harness::{ENGINES, Engine, Game, assert_near};

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// Makes a dynamic body of boxes, each of which is given by its least and its greatest corner.
fn build(game: &mut Game, boxes: &[[[f32; 3]; 2]], density: f32, place: Transform) -> Entity {
    let (engine, body) = (game.engine, game.spawn(place));
    engine.insert_body(&mut game.edit(body), BodyKind::Dynamic);
    for [low, high] in boxes.iter().map(|corners| corners.map(Vec3::from)) {
        let part = game.spawn((Transform::from_translation(low.midpoint(high)), ChildOf(body)));
        engine.insert_collider(&mut game.edit(part), high - low, density);
    }
    body
}

/// The floor and the four walls of an open box, whose middle is over the origin.
fn trough([x, z]: [f32; 2], [bottom, top]: [f32; 2], wall: f32) -> [[[f32; 3]; 2]; 5] {
    [
        [[-x, bottom, -z], [x, bottom + wall, z]],
        [[-x, bottom, -z], [wall - x, top, z]],
        [[x - wall, bottom, -z], [x, top, z]],
        [[-x, bottom, -z], [x, top, wall - z]],
        [[-x, bottom, z - wall], [x, top, z]],
    ]
}

/// A barge of 5 × 3 × 12 m that draws 1.5 m. The floor of its hold is at -1.3.
fn barge(game: &mut Game) -> Entity {
    let barge = build(game, &trough([2.5, 6.0], [-1.5, 1.5], 0.2), 500.0, default());
    game.edit(barge).insert(Hull::new(0.0, 1.5)).id()
}

fn hold(game: &mut Game, barge: Entity) -> Entity {
    game.spawn((Compartment::open(Shape::cuboid(4.6, 2.8, 11.6)), at(0.0, 0.1, 0.0), ChildOf(barge)))
}

#[test]
fn in_a_dry_hold_a_crate_lies_on_the_floor_a_sailor_is_dry_and_a_lamp_burns() {
    for (engine, on_child) in ENGINES.into_iter().flat_map(|engine| [(engine, false), (engine, true)]) {
        let mut game = Game::new(engine);
        let barge = barge(&mut game);
        let space = if on_child { game.spawn(ChildOf(barge)) } else { barge };
        game.edit(space).insert(WaterExclusion(Shape::cuboid(4.9, 2.9, 11.9)));
        let cargo = game.spawn_box(Vec3::splat(0.8), 300.0, at(0.0, -0.85, 0.0)).id();
        let sailor = game.spawn((WaterSensor::default(), at(1.0, -0.4, 3.0), ChildOf(barge)));
        let lamp = game.spawn((Fire::lantern(), at(-1.0, -1.0, 3.0), ChildOf(barge)));
        game.run(6.0);
        assert_near(game.height(barge), 0.0, 0.02, engine);
        assert_near(game.height(cargo) - game.height(barge), -0.9, 0.03, engine);
        assert!(
            !game.has::<InWater>(sailor) && !game.has::<InWater>(cargo) && game.has::<OnFire>(lamp),
            "{engine:?}"
        );
        assert!(game.entries.iter().all(|entry| entry.entity == barge), "{engine:?}");
        let found = game.ask(|it| {
            (it.water_height(Vec3::NEG_Y), it.compartment_at(Vec3::NEG_Y), it.water_height(Vec3::X * 4.0))
        });
        assert_eq!(found, (None, Some(space), Some(0.0)), "{engine:?}");
    }
}

#[test]
fn a_catamaran_weighs_ten_tonnes_and_a_steel_tub_floats() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let floats = [-2.5, 2.5].map(|x| [[x - 0.5, -0.5, -5.0], [x + 0.5, 0.7, 5.0]]);
        let catamaran = build(&mut game, &floats, 100.0, at(20.0, 0.0, 0.0));
        game.edit(catamaran).insert(Hull::new(0.0, 0.7));
        let tub = build(&mut game, &trough([1.0, 1.5], [0.0, 1.0], 0.01), 7800.0, default());
        game.run(10.0);
        assert_near(
            game.state().buoyancy().mass(game.get::<WelterId>(catamaran).0).unwrap(),
            10_000.0,
            200.0,
            engine,
        );
        assert_near(game.height(catamaran), 0.0, 0.01, engine);
        assert_near(game.height(tub), -0.21, 0.01, engine);

        game.order(|commands| _ = commands.entity(tub).pour_water(1.2));
        game.run(10.0);
        assert_near(game.height(tub), -0.41, 0.015, engine);
        assert_near(game.get::<Flooding>(tub).volume, 1.2, 0.001, engine);
        game.order(|commands| _ = commands.entity(tub).pour_water(4.0));
        game.run(20.0);
        assert!(game.height(tub) < -5.0, "{engine:?}");
    }
}

#[test]
fn a_holed_barge_fills_floats_its_cargo_and_is_pumped_dry_once_it_is_patched() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let barge = barge(&mut game);
        let (hold, cargo) = (
            hold(&mut game, barge),
            game.spawn_box(Vec3::new(1.0, 0.4, 1.0), 300.0, at(0.0, -1.05, 0.0)).id(),
        );
        let lamp = game.spawn((Fire::candle(), at(-1.0, -1.2, 3.0), ChildOf(barge)));
        game.run(5.0);
        let hole = game.spawn((Opening::hole(0.01), at(2.5, -1.0, 0.0), ChildOf(barge)));
        game.run(1.0);
        assert_near(game.ask(move |it| it.flow(hole)).unwrap(), 0.0266, 0.001, engine);
        game.edit(hole).insert(Opening::hole(0.16));
        game.run(40.0);
        game.edit(hole).despawn();
        game.run(15.0);

        let flooding = *game.get::<Flooding>(hold);
        assert!(flooding.volume > 15.0 && !game.has::<OnFire>(lamp), "{engine:?}: {flooding:?}");
        assert_near(game.height(barge), -(flooding.volume + 0.12) / 60.0, 0.03, engine);
        assert_near(game.height(cargo), flooding.level + 0.2 - 0.12, 0.03, engine);
        assert_eq!(game.get::<InWater>(cargo).water, hold);

        game.spawn((Pump::new(1.0), ChildOf(barge)));
        game.run(40.0);
        assert!(game.get::<Flooding>(hold).volume == 0.0 && !game.has::<InWater>(cargo), "{engine:?}");
        assert_near(game.height(barge), 0.0, 0.02, engine);
    }
}

#[test]
fn a_bath_needs_no_other_water_and_leaves_nothing_behind() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        let scaled = at(0.0, 0.25, 0.0).with_scale(Vec3::new(0.8, 0.5, 2.0));
        let bath = game.spawn((Compartment::open(Shape::cuboid(1.0, 1.0, 1.0)), scaled));
        game.order(|commands| _ = commands.entity(bath).pour_water(0.32));
        let tap = game.spawn((Pump::tap(0.016), at(0.0, 0.8, 0.0)));
        game.run(10.0);
        game.edit(tap).despawn();
        let duck = game.spawn_box(Vec3::new(0.5, 0.25, 1.0), 640.0, at(0.0, 0.42, 0.0)).id();
        game.run(10.0);
        assert_near(game.get::<Flooding>(bath).level, 0.35, 0.005, engine);
        assert_near(game.submerged(duck), 0.64, 0.02, engine);
        assert_eq!(game.ask(|it| it.water_at(Vec3::Y * 0.1)), Some(bath));

        game.edit(bath).despawn();
        game.run(1.0);
        assert!(game.height(duck) < -1.0 && !game.state().waters().has_compartments(), "{engine:?}");
        assert_eq!(game.pools_in_use(), []);
    }
}

#[test]
fn a_light_raft_carries_heavy_cargo_at_the_right_draught_at_every_tick_rate() {
    for (engine, rate) in
        ENGINES.into_iter().flat_map(|engine| [20.0, 30.0, 60.0, 120.0].map(|rate| (engine, rate)))
    {
        let mut game = Game::with(engine, rate, Settings::default());
        let raft = game.spawn_box(Vec3::new(3.0, 0.5, 3.0), 10.0, at(0.0, 0.25, 0.0)).id();
        game.spawn_box(Vec3::new(1.5, 0.2, 1.5), 2000.0, at(0.0, 0.6, 0.0));
        game.run(20.0);
        assert_near(0.25 - game.height(raft), 0.945 / 9.0, 0.01, (engine, rate));
    }
}

#[test]
fn characters_stand_on_a_deck_under_way_and_one_who_steps_off_is_in_the_sea() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let boat = Boat::new(Vec3::new(6.0, -1.0, 0.0))
            .with_bow(Vec3::NEG_X)
            .with_top_speed(5.0)
            .with_acceleration(1.0);
        let ship = game
            .spawn_box(Vec3::new(12.0, 3.0, 5.0), 1.0, default())
            .insert((Hull::new(0.0, 1.5), boat.with_helm(1.0, 0.1)))
            .id();
        let dynamic = game.spawn_box(Vec3::new(0.6, 1.0, 0.6), 200.0, at(2.0, 2.0, 0.0)).id();
        let (walker, mut place) = (game.spawn(WaterSensor::default()), Vec3::new(-2.0, 2.4, 1.0));
        for _ in 0..60 * 20 {
            place += game.ask(move |it| it.deck_velocity(place)) / 60.0;
            game.move_to(walker, place);
            game.tick();
        }
        let aboard = |game: &Game, point: Vec3| game.pose(ship).inverse().transform_point(point);
        assert!(game.velocity(ship).length() > 4.5 && game.pose(ship).position.x < -50.0, "{engine:?}");
        assert!(
            aboard(&game, place).distance(Vec3::new(-2.0, 2.4, 1.0)) < 0.3,
            "{engine:?}: {}",
            aboard(&game, place)
        );
        assert!(
            aboard(&game, game.pose(dynamic).position).distance(Vec3::new(2.0, 2.0, 0.0)) < 0.3,
            "{engine:?}"
        );

        let overboard = game.pose(ship).transform_point(Vec3::new(0.0, -0.5, 4.0));
        game.move_to(walker, overboard);
        game.tick();
        assert!(
            game.ask(move |it| it.deck_velocity(overboard)) == Vec3::ZERO && game.submerged(walker) > 0.5,
            "{engine:?}"
        );
    }
}

#[test]
fn a_sail_takes_the_bow_of_its_boat() {
    let mut game = Game::new(Engine::Avian);
    game.insert_resource(Wind::new(Vec3::Z * 6.0).with_gustiness(0.0));
    let fitted = (Hull::new(-0.2, 0.5), Boat::new(Vec3::new(-2.5, -0.6, 0.0)).with_bow(Vec3::X));
    let boat = game
        .spawn_box(Vec3::new(5.0, 1.0, 2.0), 1.0, at(0.0, 0.2, 0.0))
        .insert(fitted)
        .with_child(Sail::new(12.0, Vec3::Y))
        .id();
    game.run(10.0);
    assert!(game.velocity(boat).x > 0.8 && game.velocity(boat).z.abs() < 0.3, "{}", game.velocity(boat));
}

#[test]
fn a_bad_compartment_opening_or_pump_is_logged_once_and_the_rest_goes_on() {
    let mut game = Game::new(Engine::Avian);
    let barge = barge(&mut game);
    let hold = hold(&mut game, barge);
    let named = |name: &'static str| (Name::new(name), ChildOf(barge));
    game.spawn((Compartment::new(Shape::sphere(1.0)).with_fill(7.0), named("overfull tank")));
    game.spawn((Opening::hole(f32::NAN), named("senseless hole")));
    game.spawn((Pump::new(1.0e9), named("mighty pump")));
    game.spawn((Pump::tap(0.1), ChildOf(barge)));
    game.order(|commands| _ = commands.spawn(Name::new("plain stone")).pour_water(1.0));
    game.run(2.0);
    assert_near(game.get::<Flooding>(hold).volume, 0.2, 0.005, "the tap");
    for (name, field) in [
        ("overfull tank", "`fill`"),
        ("senseless hole", "`size`"),
        ("mighty pump", "`rate`"),
        ("plain stone", "`Compartment`"),
    ] {
        crate::log::assert_names_once(name, [field]);
    }
}

#[test]
fn a_ship_reaches_her_top_speed_and_coasts_alike_on_every_engine() {
    let coasted = ENGINES.map(|engine| {
        let mut game = Game::new(engine);
        let ship = game.spawn_box(Vec3::new(6.0, 3.0, 24.0), 1.0, default()).id();
        game.tick();
        let boat = Boat::new(Vec3::new(0.0, -1.0, 12.0)).with_top_speed(4.0);
        game.edit(ship).insert((Hull::new(0.0, 1.5), boat.with_helm(1.0, 0.0)));
        game.run(10.0);
        assert_near(game.velocity(ship).length(), 4.0, 0.05, engine);
        game.edit(ship).insert(boat);
        game.run(20.0);
        game.velocity(ship).length()
    });
    assert!(coasted.iter().all(|speed| (speed - coasted[0]).abs() < 0.05 && *speed > 3.0), "{coasted:?}");
}

#[test]
fn a_kinematic_ship_carries_a_walker_round_a_turn_keeps_her_hold_dry_and_leaves_a_wake() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let ship = barge(&mut game);
        engine.insert_body(&mut game.edit(ship), BodyKind::Kinematic);
        let hold = hold(&mut game, ship);
        // She sails a circle of 50 m at 5 m/s.
        let course = |tick: u32| {
            let turn = Quat::from_rotation_y(tick as f32 / 600.0);
            Transform::from_translation(turn * Vec3::X * 50.0).with_rotation(turn)
        };
        let (start, mut place) = (Vec3::new(1.0, -0.4, 4.0), Vec3::ZERO);
        let walker = game.spawn(WaterSensor::default());
        for tick in 0..900 {
            game.edit(ship).insert(course(tick));
            place = match tick {
                ..10 => course(tick).transform_point(start),
                _ => place + game.ask(move |it| it.deck_velocity(place)) / 60.0,
            };
            game.move_to(walker, place);
            game.tick();
        }
        let aboard = game.pose(ship).inverse().transform_point(place);
        assert!(aboard.distance(start) < 0.3 && game.submerged(walker) == 0.0, "{engine:?}: {aboard}");
        assert_eq!(game.edit(hold).get::<Flooding>().unwrap().volume, 0.0, "{engine:?}");
        let astern = (500..700).map(|tick| course(tick).transform_point(Vec3::X * 6.0));
        let highest =
            astern.filter_map(|it| game.ask(move |welter| welter.water_height(it))).fold(0.0, f32::max);
        assert!(highest > 0.05, "{engine:?}: {highest}");

        game.edit(ship).remove::<Hull>();
        game.tick();
        assert_eq!(game.ask(move |it| it.deck_velocity(place)), Vec3::ZERO, "{engine:?}");
    }
}
