//! The active zone, on every engine.

use avian3d::prelude::{Collider, ColliderTransform};
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near};

const FAR: f32 = 500.0;

fn anchor(game: &mut Game) -> Entity {
    game.world_mut().spawn(ZoneAnchor::sphere(30.0)).id()
}

fn walk(game: &mut Game, entity: Entity, x: f32) {
    game.edit(entity).get_mut::<Transform>().unwrap().translation.x = x;
    game.run(0.05);
}

fn is_parked(game: &Game, entity: Entity) -> bool {
    let is_marked = game.world().entity(entity).contains::<Parked>();
    assert_eq!(is_marked, game.state().zone().is_parked(game.get::<WelterId>(entity).0));
    is_marked
}

#[test]
fn a_raft_and_its_cargo_are_parked_and_come_back_on_the_waves_and_still_collide() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        *game.water() = Water::ocean(SeaState::MODERATE).with_blend_seconds(0.0);
        let raft = game.spawn_box(Vec3::new(6.0, 1.0, 6.0), 250.0, Transform::from_xyz(0.0, 0.5, 0.0)).id();
        let cargo = game.spawn_box(Vec3::new(1.0, 0.4, 1.0), 300.0, Transform::from_xyz(0.0, 1.3, 0.0)).id();
        let player = anchor(&mut game);
        game.run(8.0);
        let (mut lifts, counts) = (Vec::new(), (game.entries.len(), game.exits.len()));
        for trial in 0..5 {
            walk(&mut game, player, FAR);
            let (parked, submerged) = (game.pose(raft), game.submerged(raft));
            game.run(1.7 + 0.6 * f64::from(trial));
            assert!(
                is_parked(&game, raft) && is_parked(&game, cargo) && game.pose(raft) == parked,
                "{engine:?}"
            );
            walk(&mut game, player, 0.0);
            lifts.push((game.height(raft) - parked.position.y).abs());
            assert_near(game.submerged(raft), submerged, 0.05, engine);
            for _ in 0..120 {
                game.tick();
                assert_near(game.submerged(raft), 0.26, 0.14, engine);
                let aboard = game.pose(raft).rotation.inverse()
                    * (game.pose(cargo).position - game.pose(raft).position);
                assert_near(aboard.y, 0.7, 0.05, (engine, trial));
            }
        }
        assert!(!is_parked(&game, raft) && lifts.iter().any(|&lift| lift > 0.2), "{engine:?}: {lifts:?}");
        assert_eq!((game.entries.len(), game.exits.len()), counts);
    }
}

#[test]
fn a_body_that_flies_out_hangs_there_and_flies_on_and_one_that_follows_hits_it() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        let player = anchor(&mut game);
        let stone = game.spawn_box(Vec3::ONE, 2000.0, Transform::IDENTITY).id();
        game.run(4.0);
        let hung = game.height(stone);
        assert!(is_parked(&game, stone) && (-50.0..-32.0).contains(&hung), "{engine:?}: {hung}");
        game.run(2.0);
        assert_eq!(game.height(stone), hung);
        game.edit(player).despawn();
        game.run(0.05);
        assert!(!is_parked(&game, stone));
        assert_near(game.velocity(stone).y, -(2.0 * 9.81 * -game.height(stone)).sqrt(), 2.0, engine);

        let mut game = Game::new(engine);
        let low = game.spawn_pontoon(FAR).id();
        game.run(6.0);
        game.world_mut().spawn((ZoneAnchor::cuboid(9.0, 1.0, 9.0), Transform::from_xyz(FAR, 5.9, 0.0)));
        game.run(0.1);
        let pole = game.spawn_box(Vec3::new(1.5, 4.0, 1.5), 2000.0, Transform::from_xyz(FAR, 3.0, 0.0)).id();
        game.run(2.0);
        assert!(is_parked(&game, low) && !is_parked(&game, pole), "{engine:?}");
        assert_near(game.height(pole), 2.7, 0.05, engine);
    }
}

#[test]
fn parked_entities_can_be_moved_carried_changed_and_despawned() {
    let mut game = Game::dry(Engine::Avian);
    let player = anchor(&mut game);
    let far = Transform::from_xyz(FAR, 0.0, 0.0);
    let cart = game.world_mut().spawn(far).id();
    let [torch, lamp] = [(); 2].map(|()| game.world_mut().spawn((Fire::torch(), ChildOf(cart))).id());
    let guard = game.world_mut().spawn((Sight::new(20.0), Team(1), far)).id();
    let [log, chimney] = [
        game.world_mut().spawn((Flammable::WOOD, far)).id(),
        game.world_mut().spawn((Smoke::chimney(), far)).id(),
    ];
    game.edit(player).insert(Team(0));
    game.run(1.0);
    assert!([torch, lamp, guard, log, chimney].iter().all(|&entity| is_parked(&game, entity)));
    assert_eq!(game.state().fires().plumes().count(), 0);

    game.edit(lamp).despawn();
    game.edit(chimney).remove::<Smoke>();
    game.edit(guard).insert(Sight::new(5.0));
    walk(&mut game, cart, 4.0);
    walk(&mut game, guard, 10.0);
    assert!(!is_parked(&game, torch) && !is_parked(&game, guard) && is_parked(&game, log));
    assert!(
        game.ask(|welter| welter.heat(Vec3::new(4.0, 0.2, 0.0))) > 0.0
            && game.state().fires().plumes().count() == 1
    );
    assert!(!game.ask(move |welter| welter.sees(guard, player)));
    walk(&mut game, guard, 4.0);
    assert!(game.ask(move |welter| welter.sees(guard, player)));

    game.edit(player).despawn();
    game.run(10.0);
    assert_eq!((game.state().zone().parked().count(), game.state().smokes().puffs().len() > 20), (0, false));
    assert_eq!(game.state().fires().thing_count(), 2);
}

#[test]
fn parking_leaves_the_colliders_of_an_avian_body_as_they_were_placed() {
    let mut game = Game::new(Engine::Avian);
    let player = anchor(&mut game);
    let tilted = Transform::from_rotation(Quat::from_xyzw(0.2, 0.4, 0.4, 0.8)).with_scale(Vec3::splat(2.0));
    let body = game.spawn_box(Vec3::ONE, 300.0, tilted).id();
    let child = game.spawn((Collider::sphere(0.3), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(body)));
    game.run(0.5);
    let placements = |game: &Game| [body, child].map(|collider| *game.get::<ColliderTransform>(collider));
    let before = placements(&game);
    assert_eq!((before[1].translation, before[1].scale), (Vec3::X * 2.0, Vec3::splat(2.0)));
    for x in [FAR, 0.0] {
        walk(&mut game, player, x);
        assert_eq!((is_parked(&game, body), placements(&game)), (x == FAR, before));
    }
}

#[test]
fn a_rewind_parks_and_resumes_the_entities_to_match() {
    let mut game = Game::dry(Engine::Avian);
    let player = anchor(&mut game);
    let fires =
        [0.0, FAR].map(|x| game.world_mut().spawn((Fire::campfire(), Transform::from_xyz(x, 0.0, 0.0))).id());
    game.run(1.0);
    let saved = game.state().clone();
    let play = |game: &mut Game| {
        walk(game, player, 0.0);
        assert_eq!(fires.map(|fire| is_parked(game, fire)), [false, true]);
        walk(game, player, FAR);
        game.run(1.0);
        assert_eq!(fires.map(|fire| is_parked(game, fire)), [true, false]);
        game.state().checksum()
    };
    let first = play(&mut game);
    game.insert_resource(saved);
    assert_eq!(play(&mut game), first);
}

#[test]
fn a_crowd_outside_adds_nothing_to_what_a_tick_visits() {
    for engine in ENGINES {
        let [alone, crowded] = [0, 400].map(|crowd| {
            let mut game = Game::new(engine);
            anchor(&mut game);
            for n in 0..5 + crowd {
                let x = 5.0 * n as f32 + if n < 5 { 0.0 } else { FAR };
                game.spawn_pontoon(x);
                game.world_mut().spawn((
                    Fire::torch(),
                    Sight::new(20.0),
                    Team((n % 2) as u8),
                    Transform::from_xyz(x, 3.0, 3.0),
                ));
            }
            game.run(1.0);
            assert_eq!(game.state().zone().parked().count(), 2 * crowd);
            game.state().visits()
        });
        assert!(
            alone == crowded && alone.buoyancy.min(alone.fire).min(alone.sight) >= 5,
            "{alone:?}, {crowded:?}"
        );
    }
}
