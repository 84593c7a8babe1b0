//! Fire and smoke as components, commands and messages.

use bevy::math::bounding::BoundingVolume;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near};

fn burns(game: &Game, entity: Entity) -> bool {
    game.world().entity(entity).contains::<OnFire>()
}

/// Runs for some seconds, and gives the messages in their order.
fn news(game: &mut Game, seconds: f32) -> Vec<(&'static str, Entity)> {
    let mut all = Vec::new();
    for _ in 0..(60.0 * seconds).ceil() as u32 {
        game.tick();
        let world = game.world_mut();
        all.extend(world.resource_mut::<Messages<Ignited>>().drain().map(|it| ("lit", it.entity)));
        all.extend(world.resource_mut::<Messages<Extinguished>>().drain().map(|it| ("out", it.entity)));
        all.extend(world.resource_mut::<Messages<BurntOut>>().drain().map(|it| ("spent", it.entity)));
    }
    all
}

#[test]
fn a_crate_by_a_campfire_catches_is_doused_is_lit_again_and_burns_out() {
    let mut game = Game::dry(Engine::Avian);
    let camp = game.world_mut().spawn(Fire::campfire()).id();
    let cargo = game.world_mut().spawn((Flammable::WOOD, Transform::from_xyz(1.0, 0.5, 0.0))).id();
    assert_eq!(news(&mut game, 10.0), [("lit", camp), ("lit", cargo)]);
    assert_eq!(game.get::<OnFire>(cargo).intensity, 1.0);
    assert!(game.ask(|welter| welter.heat(Vec3::new(2.0, 1.0, 0.0))) > 20.0);

    game.order(|commands| commands.douse_at(Vec3::ZERO, 2.0));
    assert_eq!(news(&mut game, 5.0), [("out", camp), ("out", cargo)]);
    let left = 30.0 * (1.0 - game.get::<Burnt>(cargo).share);
    assert!(!burns(&game, cargo) && (20.0..29.0).contains(&left), "{left}");
    assert!(game.ask(move |welter| welter.burn(cargo)).unwrap().wetness > 0.9);

    game.order(|commands| _ = commands.entity(cargo).ignite());
    // The crate's fire dries the doused campfire, which then catches again.
    assert_eq!(news(&mut game, left - 0.1), [("lit", cargo), ("lit", camp)]);
    assert_eq!(news(&mut game, 0.2), [("spent", cargo)]);
    assert_eq!((burns(&game, cargo), game.get::<Burnt>(cargo).share), (false, 1.0));
}

#[test]
fn a_body_burns_in_the_shape_of_its_collider_and_carries_its_fire_as_it_falls() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        let placed = Transform::from_xyz(0.0, 50.0, 0.0).with_scale(Vec3::new(2.0, 1.0, 1.0));
        let beam = game.spawn_box(Vec3::new(5.0, 0.4, 0.4), 600.0, placed).insert(Flammable::OIL).id();
        game.order(|commands| _ = commands.entity(beam).ignite());
        game.run(1.5);
        let fuel = game.burning_box();
        assert!(
            Vec3::from(fuel.half_size()).abs_diff_eq(Vec3::new(5.0, 0.2, 0.2), 0.01),
            "{engine:?}: {fuel:?}"
        );
        // Welter reads the pose that the engine's step starts from.
        assert_near(fuel.center().y, game.height(beam), 0.3, engine);
        assert!(game.height(beam) < 41.0);
    }
}

#[test]
fn a_static_shed_catches_at_the_wall_of_a_child_collider_and_a_shape_that_is_removed_no_longer_counts() {
    use avian3d::prelude::{Collider, RigidBody};
    let mut game = Game::dry(Engine::Avian);
    let wall = |x: f32| (Collider::cuboid(0.1, 2.0, 4.0), Transform::from_xyz(x, 1.0, 0.0));
    let shed =
        game.world_mut().spawn((RigidBody::Static, Flammable::WOOD, children![wall(-3.0), wall(3.0)])).id();
    let camp = game.spawn((Fire::campfire(), Transform::from_xyz(3.5, 0.0, 0.0)));
    game.run(10.0);
    game.edit(camp).despawn();
    game.tick();
    assert!(burns(&game, shed));
    assert_near(game.burning_box().center().x, 3.0, 0.06, "only the near wall burns");

    let width = |game: &mut Game| {
        game.tick();
        game.order(move |commands| _ = commands.entity(shed).ignite());
        game.tick();
        2.0 * game.burning_box().half_size().x
    };
    game.edit(shed).insert(Solid::new(Shape::cuboid(9.0, 1.0, 1.0)));
    assert_near(width(&mut game), 9.0, 0.01, ());
    game.edit(shed).remove::<Solid>();
    assert_near(width(&mut game), 6.1, 0.01, ());
}

#[test]
fn a_child_follows_its_parent_and_a_despawned_fire_leaves_no_heat() {
    let mut game = Game::dry(Engine::Avian);
    let rag = game.world_mut().spawn((Flammable::CLOTH, Transform::from_xyz(20.0, 1.0, 0.0))).id();
    let hand = (Transform::from_xyz(0.0, 0.3, 0.0), children![Fire::torch()]);
    let bearer = game.world_mut().spawn((Transform::default(), children![hand])).id();
    game.run(3.0);
    assert!(!burns(&game, rag));
    game.edit(bearer).get_mut::<Transform>().unwrap().translation.x = 20.0;
    game.run(3.0);
    assert!(burns(&game, rag));
    game.edit(bearer).despawn();
    game.edit(rag).remove::<Flammable>();
    game.tick();
    assert_eq!((game.ask(|welter| welter.heat(Vec3::X * 20.0)), burns(&game, rag)), (0.0, false));
}

#[test]
fn grass_carries_fire_to_a_crate_and_a_static_collider_stops_it() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        game.insert_resource(Wind::new(Vec3::X * 5.0));
        let grass = game.world_mut().spawn(GroundFuel::grass(Region::rectangle(24.0, 6.0))).id();
        let [near, safe] = [3.0, 7.0]
            .map(|x| game.world_mut().spawn((Flammable::CLOTH, Transform::from_xyz(x, 0.5, 0.0))).id());
        game.spawn_wall(Vec3::new(0.4, 6.0, 8.0), Transform::from_xyz(6.0, 2.0, 0.0));
        game.order(|commands| commands.ignite_at(Vec3::ZERO, 0.3));
        assert_eq!(news(&mut game, 10.0), [("lit", grass), ("lit", near)], "{engine:?}");
        game.run(15.0);
        assert!(burns(&game, grass) && !game.edit(safe).contains::<Burnt>());
        let scorched = game.ask(|welter| [5.0, 6.8].map(|x| welter.is_scorched(Vec3::X * x)));
        assert_eq!(scorched, [true, false], "{engine:?}");
    }
}

#[test]
fn a_grenade_screens_a_blast_opens_the_screen_and_its_puffs_outlive_it() {
    let mut game = Game::dry(Engine::Avian);
    let grenade = game.world_mut().spawn((Smoke::grenade(), Transform::from_xyz(30.0, 0.0, 0.0))).id();
    let middle = Vec3::new(30.0, 1.5, 0.0);
    let clear = |game: &mut Game| {
        game.ask(move |it| it.transmittance(middle - Vec3::Z * 3.0, middle + Vec3::Z * 3.0))
    };
    game.run(3.0);
    assert!(clear(&mut game) < 0.01 && game.ask(move |welter| welter.smoke(middle)) > 0.5);
    game.edit(grenade).despawn();
    game.tick();
    assert!(clear(&mut game) < 0.01 && game.state().smokes().source_count() == 0);
    game.order(|commands| commands.blast(middle, 4.0));
    game.run(0.5);
    assert_eq!(clear(&mut game), 1.0);
}

#[test]
fn a_restored_state_replays_equally_and_takes_back_what_had_burnt() {
    let mut game = Game::dry(Engine::Avian);
    game.insert_resource(Wind::new(Vec3::X * 4.0));
    game.world_mut().spawn(Fire::bonfire());
    let cargo = |x: f32| (Flammable::CLOTH.with_fuel(3.0), Transform::from_xyz(x, 0.5, 0.0));
    let [first, mut second] = [2.0, 3.2].map(|x| game.world_mut().spawn(cargo(x)).id());
    game.tick();
    let (snapshot, id) = (game.state().clone(), *game.get::<WelterId>(second));
    let runs = [(); 2].map(|()| {
        game.tick();
        assert!(!game.edit(first).contains::<Burnt>());
        game.run(8.0);
        assert_eq!([first, second].map(|it| game.get::<Burnt>(it).share), [1.0; 2]);
        game.edit(second).despawn();
        game.run(1.0);
        let checksum = game.state().checksum();
        second = game.world_mut().spawn(cargo(3.2)).insert(id).id();
        game.insert_resource(snapshot.clone());
        checksum
    });
    assert_eq!(runs[0], runs[1]);
}

#[test]
fn bad_input_is_logged_once_and_the_rest_burns_on() {
    let (mut game, name) = (Game::dry(Engine::Avian), Name::new("bad fuel"));
    let world = game.world_mut();
    let good = world.spawn(Fire::torch()).id();
    world.spawn((name.clone(), Flammable::WOOD.with_wetness(2.0)));
    world.spawn((name.clone(), Flammable::WOOD, FlammableShape(Shape::sphere(-1.0))));
    world.spawn((name.clone(), Fire::campfire(), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    world.spawn((name.clone(), GroundFuel::oil(Region::circle(1.0)).with_allowance(-1.0)));
    world.spawn((name.clone(), Smoke::chimney())).get_mut::<Smoke>().unwrap().life = 0.0;
    let stone = world.spawn(name.clone()).id();
    game.order(|commands| _ = commands.entity(stone).ignite().douse());
    game.run(1.0);
    assert!(burns(&game, good) && game.state().fires().thing_count() == 1);
    let fields = ["`wetness`", "`radius`", "`position`", "`allowance`", "`life`", "cannot burn"];
    crate::log::assert_names_once(&name, fields);
}
