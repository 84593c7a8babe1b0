use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near};

fn key(key: u64) -> WelterId {
    WelterId::from_key(key)
}

/// A burning crate, a guard who has it in sight, a wader and a wound.
fn level(game: &mut Game) -> [Entity; 3] {
    game.edit(game.ocean).insert((key(0), Water::ocean(SeaState::SLIGHT)));
    let world = game.world_mut();
    world.spawn((key(1), Solid::new(Shape::cuboid(9.0, 2.0, 9.0)), Transform::from_xyz(0.0, 1.0, 0.0)));
    world.spawn((key(2), Smoke::chimney(), Transform::from_xyz(-4.0, 6.0, 0.0)));
    world.spawn((key(3), Wound::severance(Vec3::ZERO, Vec3::X), Transform::from_xyz(2.0, 3.0, 2.0)));
    [
        world.spawn((key(4), Flammable::WOOD, Team(1), Transform::from_xyz(0.0, 2.5, 0.0))).id(),
        world.spawn((key(5), Sight::new(9.0), Team(0), Transform::from_xyz(0.0, 2.0, 4.0))).id(),
        world.spawn((key(6), WaterSensor::default(), Transform::from_xyz(9.0, 0.0, 0.0))).id(),
    ]
}

fn played() -> Game {
    let mut game = Game::new(Engine::Avian);
    let [cargo, guard, _] = level(&mut game);
    game.insert_resource(Wind::new(Vec3::X * 3.0)).world_mut().resource_mut::<Couplings>().burning_range =
        3.0;
    game.order(|commands| _ = commands.entity(cargo).ignite());
    game.run(1.0);
    game.order(|commands| _ = commands.entity(guard).lock_target(cargo));
    game.run(1.0);
    game
}

fn sent(save: Save) -> Save {
    Save::from_bytes(&save.to_bytes()).unwrap()
}

#[test]
fn a_loaded_game_has_its_components_before_any_tick_and_runs_on_as_the_saved_one() {
    let (mut first, mut second) = (played(), Game::new(Engine::Avian));
    let [cargo, guard, wader] = level(&mut second);
    let save = sent(Save::new(first.state()));
    second.order(|commands| commands.load_state(save));

    assert!(second.get::<OnFire>(cargo).intensity > 0.5 && second.get::<Burnt>(cargo).share > 0.05);
    assert!(second.get::<SeenBy>(cargo).contains(Team(0)) && second.submerged(wader) > 0.2);
    assert_eq!(second.get::<LockedTarget>(guard).target, cargo);
    assert_eq!(second.ask(move |welter| welter.nearest_target(guard)), Some(cargo));
    assert_eq!(second.world().resource::<Wind>().velocity, Vec3::X * 3.0);
    for _ in 0..300 {
        [&mut first, &mut second].into_iter().for_each(Game::tick);
        assert_eq!(first.state().checksums(), second.state().checksums());
    }
    assert!(second.entries.is_empty() && !second.ask(|welter| welter.is_replaying()));
}

#[test]
fn saved_state_that_finds_no_entity_is_dropped_in_the_next_tick() {
    let (first, mut second) = (played(), Game::new(Engine::Avian));
    let [cargo, ..] = level(&mut second);
    second.tick();
    second.edit(cargo).despawn();
    second.world_mut().load_state(Save::new(first.state()));
    second.tick();
    assert_eq!((second.state().fires().thing_count(), second.state().perception().actor_count()), (0, 1));
}

#[test]
fn a_body_that_was_saved_parked_stays_where_it_was() {
    for engine in ENGINES {
        let spawn = |game: &mut Game| {
            game.edit(game.ocean).insert(key(0));
            game.world_mut().spawn((key(1), ZoneAnchor::sphere(20.0)));
            game.spawn_box(Vec3::ONE, 500.0, Transform::from_xyz(90.0, 0.0, 0.0)).insert(key(2)).id()
        };
        let (mut first, mut second) = (Game::new(engine), Game::new(engine));
        let (_, body) = (spawn(&mut first), spawn(&mut second));
        first.run(1.0);
        second.world_mut().load_state(sent(Save::new(first.state())));
        second.run(2.0);
        assert!(second.edit(body).contains::<Parked>());
        assert_near(second.height(body), 0.0, 0.05, engine);
    }
}

#[test]
fn a_client_that_joins_late_takes_the_chosen_systems_and_keeps_its_own() {
    use Subsystem::{Blood, Fire, Sight, Smoke, Solids, Water, Wind};
    let (mut server, mut client, chosen) =
        (played(), Game::dry(Engine::Avian), [Water, Solids, Wind, Fire, Smoke, Blood]);
    client.insert_resource(Mirrored(chosen.to_vec()));
    let cargo = client.world_mut().spawn((key(4), Flammable::CLOTH)).id();
    let own = client.world_mut().spawn((key(50), Team(3))).id();
    client.run(0.2);

    for update in 0..30 {
        client.world_mut().load_state(sent(Save::of(server.state(), &chosen)));
        if update == 20 {
            server.order(|commands| commands.douse_at(Vec3::Y * 3.0, 9.0));
        }
        (0..6).for_each(|_| [&mut server, &mut client].into_iter().for_each(Game::tick));
        assert_eq!(client.state().tick(), server.state().tick());
        let differs = |system| client.state().checksums().of(system) != server.state().checksums().of(system);
        assert_eq!(
            [Water, Solids, Wind, Fire, Sight].map(differs),
            [false, false, false, update == 20, true],
            "{update}"
        );
        assert_eq!(client.edit(cargo).contains::<OnFire>(), update <= 20);
    }
    assert!(client.state().blood().marks().len() > 20 && client.state().smokes().puffs().len() > 10);
    assert!(client.get::<SeenBy>(own).contains(Team(3)));

    let waters = |client: &mut Game| {
        client.world_mut().query::<&bevy_welter::prelude::Water>().iter(client.world()).count()
    };
    assert_eq!(waters(&mut client), 1);
    server.edit(server.ocean).despawn();
    server.tick();
    client.world_mut().load_state(Save::of(server.state(), &chosen));
    assert_eq!(waters(&mut client), 0);
}

#[test]
fn a_burning_crate_that_falls_off_a_pier_goes_out_and_a_rafts_deck_burns() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let cargo =
            game.spawn_box(Vec3::ONE, 400.0, Transform::from_xyz(0.0, 2.0, 0.0)).insert(Flammable::WOOD).id();
        let pier = game.spawn_wall(Vec3::new(3.0, 1.0, 3.0), Transform::from_xyz(0.0, 1.0, 0.0));
        let raft =
            game.spawn_box(Vec3::new(4.0, 0.6, 4.0), 600.0, Transform::from_xyz(20.0, -0.06, 0.0)).id();
        let planks = (
            Flammable::WOOD,
            FlammableShape(Shape::cuboid(4.0, 0.1, 4.0)),
            Transform::from_xyz(0.0, 0.35, 0.0),
        );
        let deck = game.world_mut().spawn((planks, ChildOf(raft))).id();
        game.order(|commands| [cargo, deck].into_iter().for_each(|it| _ = commands.entity(it).ignite()));
        game.run(2.0);
        assert!(game.edit(cargo).contains::<OnFire>());
        game.edit(pier).despawn();
        game.edit(cargo).get_mut::<Transform>().unwrap().translation.x = 3.0;
        game.run(4.0);
        assert!(!game.edit(cargo).contains::<OnFire>() && game.edit(deck).contains::<OnFire>(), "{engine:?}");
        assert!(game.ask(move |welter| welter.burn(cargo)).unwrap().wetness > 0.9);
    }
}

#[test]
fn a_rewind_to_before_the_first_tick_gives_out_the_same_ids_again() {
    let mut game = Game::new(Engine::Avian);
    game.world_mut().spawn((
        Solid::new(Shape::sphere(1.0)),
        Fire::torch(),
        Transform::from_xyz(0.0, 3.0, 0.0),
    ));
    let start = game.state().clone();
    let [first, second] = [(); 2].map(|()| {
        game.world_mut().rewind_state(&start);
        let wader = game.world_mut().spawn(WaterSensor::default()).id();
        game.run(0.5);
        game.edit(wader).despawn();
        game.state().checksums()
    });
    assert_eq!(first, second);
}
