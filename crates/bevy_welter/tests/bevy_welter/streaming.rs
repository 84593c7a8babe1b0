//! A level whose entities come, go and move, among others that do not.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game};

fn hut(place: Vec3) -> impl Bundle {
    (Solid::new(Shape::cuboid(1.0, 1.0, 1.0)), Flammable::WOOD, Transform::from_translation(place))
}

/// Where game state has a hut as a solid and as a flammable thing.
fn places(game: &mut Game, hut: Entity) -> [Vec3; 2] {
    let id = game.get::<WelterId>(hut).0;
    let mut env = (**game.state()).clone();
    env.fires_mut().ignite(id).unwrap();
    let flame = env.fires().plumes().find(|plume| plume.id == id).unwrap();
    [env.solids().get(id).unwrap().pose.position, flame.center()]
}

/// A change that Bevy is not told of shows whether a tick has read the entity.
#[test]
fn what_has_not_changed_is_not_read_while_others_come_and_go() {
    let mut game = Game::dry(Engine::Avian);
    let tiles = [0.0, 100.0].map(|x| game.spawn(Transform::from_xyz(x, 0.0, 0.0)));
    let old = game.spawn((hut(Vec3::Z), ChildOf(tiles[0])));
    game.run(0.1);
    game.edit(old).get_mut::<Transform>().unwrap().bypass_change_detection().translation.y = 7.0;
    for _ in 0..3 {
        let new = game.spawn((hut(Vec3::Z), ChildOf(tiles[1])));
        game.tick();
        game.move_to(tiles[1], Vec3::X * 200.0);
        game.tick();
        assert_eq!(places(&mut game, new), [Vec3::new(200.0, 0.0, 1.0); 2]);
        game.edit(new).despawn();
        game.tick();
        assert_eq!((game.state().solids().solid_count(), game.state().fires().thing_count()), (1, 1));
    }
    assert_eq!(places(&mut game, old), [Vec3::Z; 2]);
    game.edit(tiles[0]).insert(ChildOf(tiles[1]));
    game.tick();
    assert_eq!(places(&mut game, old), [Vec3::new(200.0, 7.0, 1.0); 2]);
}

#[test]
fn an_id_goes_to_its_oldest_holder_and_is_free_once_that_has_gone() {
    let (mut game, key) = (Game::dry(Engine::Avian), WelterId::from_key(7));
    let [first, second] = [1.0, 2.0].map(|x| game.spawn((hut(Vec3::X * x), key)));
    game.tick();
    assert!(*game.get::<WelterId>(first) == key && *game.get::<WelterId>(second) != key);
    game.edit(first).insert(Disabled);
    let third = game.spawn((hut(Vec3::X * 3.0), key));
    game.tick();
    assert_eq!((*game.get::<WelterId>(third), places(&mut game, third)), (key, [Vec3::X * 3.0; 2]));
    game.edit(first).remove::<Disabled>();
    game.tick();
    assert!(*game.get::<WelterId>(first) == key && *game.get::<WelterId>(third) != key);
    assert_eq!([first, third].map(|it| places(&mut game, it)), [[Vec3::X; 2], [Vec3::X * 3.0; 2]]);
}

#[test]
fn bodies_that_come_and_go_inside_and_outside_the_zone_leave_nothing_behind() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let (player, sleeper) = (game.spawn(ZoneAnchor::sphere(30.0)), game.spawn_sleeper(()));
        for round in 0..3 {
            let [near, far] = [10.0, 90.0].map(|x| game.spawn_pontoon(x).id());
            game.run(1.0);
            assert!(game.submerged(near) > 0.0 && game.has::<Parked>(far), "{engine:?}");
            assert_eq!(game.state().buoyancy().body_count(), 3, "{engine:?}");
            [near, far].into_iter().for_each(|it| game.edit(it).despawn());
            game.move_to(player, Vec3::Z * round as f32);
            game.run(0.05);
            assert_eq!(game.state().buoyancy().body_count(), 1, "{engine:?}");
            assert!(game.is_asleep(sleeper) && game.state().zone().parked().count() == 0, "{engine:?}");
        }
    }
}
