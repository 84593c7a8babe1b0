//! Components that change, go or come late, and entities that are disabled, cloned or gone.

use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::math::bounding::BoundingVolume;
use bevy::prelude::*;
use bevy_rapier3d::prelude as rapier;
use bevy_welter::game::ComputedDisplacement;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near};

const FAR: Vec3 = Vec3::new(500.0, 0.0, 0.0);

/// The names of the computed components that an entity has.
fn computed(game: &Game, entity: Entity) -> Vec<&'static str> {
    let all = [
        ("ComputedDisplacement", game.has::<ComputedDisplacement>(entity)),
        ("InWater", game.has::<InWater>(entity)),
        ("OnFire", game.has::<OnFire>(entity)),
        ("Burnt", game.has::<Burnt>(entity)),
        ("SeenBy", game.has::<SeenBy>(entity)),
        ("LockedTarget", game.has::<LockedTarget>(entity)),
        ("ComputedWindLoad", game.has::<ComputedWindLoad>(entity)),
    ];
    all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}

/// It wades, burns and has a target locked.
fn busy(game: &mut Game) -> Entity {
    let target = game.spawn((Sightable::default(), Transform::from_xyz(0.0, 0.0, -4.0)));
    let torso = WaterSensor::new(Shape::cuboid(1.0, 4.0, 1.0));
    let entity = game.spawn((torso, Flammable::CLOTH, Sight::new(9.0), Transform::from_xyz(0.0, 1.5, 0.0)));
    game.tick();
    game.order(|commands| _ = commands.entity(entity).ignite().lock_target(target));
    game.run(0.2);
    assert_eq!(computed(game, entity).len(), 6, "{:?}", computed(game, entity));
    entity
}

fn remove_body(game: &mut Game, body: Entity) {
    game.edit(body).remove::<(RigidBody, JoltBody, rapier::RigidBody)>();
}

#[test]
fn a_computed_component_goes_with_the_one_that_it_came_from() {
    for is_idle in [false, true] {
        let mut game = Game::new(Engine::Avian);
        let entity = busy(&mut game);
        game.edit(entity).insert((Sail::new(1.0, Vec3::Y), Windage::new(1.0)));
        if is_idle {
            game.order(|commands| _ = commands.entity(entity).douse());
            game.edit(game.ocean).despawn();
            game.run(0.1);
        }
        game.edit(entity).remove::<(WaterSensor, Flammable, Sight, Sail)>();
        game.tick();
        assert_eq!(computed(&game, entity), ["ComputedWindLoad"], "{is_idle}");
        game.edit(entity).remove::<Windage>();
        game.tick();
        assert_eq!(computed(&game, entity), [""; 0]);
    }
}

#[test]
fn a_clone_of_a_burnt_thing_is_fresh_and_more_fuel_is_a_smaller_share_burnt() {
    let mut game = Game::dry(Engine::Avian);
    let log = game.spawn(Flammable::WOOD.with_fuel(1.0));
    game.order(|commands| _ = commands.entity(log).ignite());
    game.run(2.0);
    let clone = game.edit(log).clone_and_spawn();
    game.tick();
    assert_eq!((game.get::<Burnt>(log).share, game.has::<Burnt>(clone)), (1.0, false));
    game.edit(log).get_mut::<Flammable>().unwrap().fuel = 4.0;
    game.tick();
    assert_near(game.get::<Burnt>(log).share, 0.25, 0.01, ());
}

#[test]
fn a_disabled_entity_is_gone_from_the_game_and_comes_back_afresh_with_its_changes() {
    let mut game = Game::new(Engine::Avian);
    let entity = busy(&mut game);
    game.edit(entity).insert((Smoke::chimney(), WindVolume::shelter(1.0), Solid::new(Shape::sphere(0.1))));
    game.order(|commands| _ = commands.entity(entity).wound(Wound::cut(Vec3::Y, Vec3::X)));
    game.tick();
    game.edit(entity).insert(Disabled);
    game.tick();
    let lasting = ["max_puffs", "max_droplets", "max_marks"];
    let used: Vec<_> = game.pools_in_use().into_iter().filter(|it| !lasting.contains(&it.0)).collect();
    assert_eq!(used, [("max_waters", 1), ("max_actors", 1)]);
    assert!(computed(&game, entity).is_empty() && !game.has::<Children>(entity));

    game.edit(entity).insert(WaterSensor::new(Shape::cuboid(1.0, 6.0, 1.0)));
    game.run(0.1);
    game.edit(entity).remove::<Disabled>();
    game.tick();
    assert_eq!(computed(&game, entity), ["ComputedDisplacement", "InWater", "SeenBy"]);
    assert_near(game.submerged(entity), 0.25, 1e-3, ());
    assert_eq!((game.state().smokes().source_count(), game.state().solids().solid_count()), (1, 1));
}

#[test]
fn a_pool_of_torches_can_swap_one_for_another_in_a_tick() {
    let mut game = Game::dry(Engine::Avian);
    let torches = [0.0, 20.0].map(|x| game.spawn((Fire::torch(), Transform::from_xyz(x, 0.0, 0.0))));
    game.tick();
    for lit in [0, 1, 0] {
        game.edit(torches[lit]).remove::<Disabled>();
        game.edit(torches[1 - lit]).insert(Disabled);
        game.run(0.1);
        let is_hot = game.ask(|welter| [0.0, 20.0].map(|x| welter.heat(Vec3::new(x, 0.1, 0.0)) > 0.0));
        assert_eq!(is_hot, [lit == 0, lit == 1]);
    }
}

#[test]
fn a_disabled_body_stands_still_and_floats_again_when_it_is_back() {
    for engine in ENGINES {
        for is_parked in [false, true] {
            let mut game = Game::new(engine);
            let (body, anchor) = (game.spawn_sleeper(()), game.spawn(ZoneAnchor::sphere(30.0)));
            game.move_to(anchor, if is_parked { FAR } else { Vec3::ZERO });
            game.run(0.1);
            game.edit(body).insert(Disabled);
            game.water().level = 2.0;
            game.run(1.0);
            assert_eq!(
                game.pools_in_use(),
                [("max_waters", 1), ("max_anchors", 1)],
                "{engine:?} {is_parked}"
            );
            assert_near(game.get::<Transform>(body).translation.y, 0.2, 0.005, engine);

            game.move_to(anchor, Vec3::ZERO);
            game.edit(body).remove::<Disabled>();
            game.run(10.0);
            assert_near(game.height(body), 2.2, 0.01, (engine, is_parked));
        }
    }
}

#[test]
fn a_sleeper_settles_to_a_new_density_and_sinks_when_only_its_sensor_is_left() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let body = game.spawn_sleeper(WaterSensor::default());
        game.set_density(body, 450.0);
        game.run(12.0);
        assert_near(game.height(body), 0.05, 0.005, engine);
        assert!(game.is_asleep(body), "{engine:?}");
        game.edit(body).insert(NoBuoyancy);
        game.run(1.0);
        assert_near(game.height(body), 0.05 - 0.5 * 9.81, 0.3, engine);
    }
}

#[test]
fn a_hull_keeps_its_waterline_without_its_own_shape_and_takes_its_ballast_with_it() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let wide = Buoyancy::default().with_shape(Shape::cuboid(4.0, 1.0, 2.0));
        let boat = game.spawn_sleeper((Hull::new(-0.3, 0.5), wide));
        game.edit(boat).remove::<Buoyancy>();
        game.run(6.0);
        assert_near(game.height(boat), 0.3, 0.005, engine);

        game.edit(game.ocean).despawn();
        game.tick();
        game.edit(boat).remove::<Hull>();
        game.run(0.1);
        let mass = match engine {
            Engine::Avian => game.get::<ComputedMass>(boat).value(),
            Engine::Rapier => game.rapier_body(boat).mass(),
            Engine::Jolt => {
                let link = game.get::<JoltLink>(boat).body();
                game.world().resource::<JoltWorld>().body(link).unwrap().mass().unwrap()
            }
        };
        assert_near(mass, 4.0 * 300.0, 1.0, engine);
    }
}

#[test]
fn the_wind_s_load_ends_with_the_body() {
    let changes: [fn(&mut Game, Entity); 2] =
        [remove_body, |game, body| game.engine.insert_body(&mut game.edit(body), BodyKind::Static)];
    for (engine, change) in ENGINES.into_iter().flat_map(|engine| changes.map(|change| (engine, change))) {
        let mut game = Game::new(engine);
        game.insert_resource(Wind::new(Vec3::X * 20.0));
        let body = game.spawn_pontoon(0.0).insert(Windage::new(4.0)).id();
        game.run(0.5);
        assert!(game.get::<ComputedWindLoad>(body).force.x > 100.0);
        change(&mut game, body);
        game.tick();
        assert_eq!(computed(&game, body), ["ComputedWindLoad"], "{engine:?}");
        assert_eq!(game.get::<ComputedWindLoad>(body).force, Vec3::ZERO, "{engine:?}");
    }
}

#[test]
fn a_model_that_loads_late_gives_its_shape_to_buoyancy_fire_and_solids() {
    let model = Mesh::from(Cuboid::new(4.0, 1.0, 2.0));
    for engine in ENGINES {
        let mut game = Game::new(engine);
        set_weightless(&mut game, true);
        let rock = game.spawn((Solid::default(), Flammable::WOOD, Transform::from_xyz(20.0, 5.0, 0.0)));
        let boat = game.spawn((Hull::new(-0.2, 0.5), Transform::from_xyz(0.0, 1.0, 0.0)));
        match engine {
            // Avian would leave it asleep in the air when gravity comes back.
            Engine::Avian => game.edit(boat).insert((RigidBody::Dynamic, SleepingDisabled)),
            Engine::Jolt => game.edit(boat).insert(JoltBody::DYNAMIC),
            Engine::Rapier => game.edit(boat).insert(rapier::RigidBody::Dynamic),
        };
        game.order(|commands| _ = commands.entity(rock).ignite());
        game.run(2.0);
        assert_eq!((game.state().solids().solid_count(), game.state().buoyancy().body_count()), (0, 0));

        set_weightless(&mut game, false);
        let shape = shape_from_mesh(&model).unwrap();
        game.edit(rock).get_mut::<Solid>().unwrap().shape = Some(shape.clone());
        match engine {
            Engine::Avian => _ = game.edit(boat).with_child(Collider::trimesh_from_mesh(&model).unwrap()),
            Engine::Jolt => _ = game.edit(boat).insert(JoltCollider::new(shape)),
            Engine::Rapier => _ = game.edit(boat).with_child(rapier::Collider::cuboid(2.0, 0.5, 1.0)),
        }
        game.run(8.0);
        assert_near(game.height(boat), 0.2, 0.005, engine);
        assert_near(game.burning_box().half_size().x, 2.0, 0.01, engine);
        assert_eq!(game.state().solids().solid_count(), 2);
    }
}

fn set_weightless(game: &mut Game, is_weightless: bool) {
    crate::harness::set_gravity(
        game.world_mut(),
        if is_weightless { Vec3::ZERO } else { Vec3::NEG_Y * 9.81 },
    );
}

#[test]
fn a_body_that_a_parked_entity_gains_is_held_and_one_that_it_loses_stays_lost() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let anchor = game.spawn((ZoneAnchor::sphere(30.0), Transform::from_translation(FAR)));
        let late = game.spawn((Team(0), Transform::from_xyz(0.0, 1.0, 0.0)));
        let stripped = game.spawn_pontoon(9.0).id();
        game.run(0.1);
        assert!(game.has::<Parked>(late) && game.has::<Parked>(stripped));
        engine.insert_box(&mut game.edit(late), BodyKind::Dynamic, Vec3::new(2.0, 1.0, 2.0), 300.0);
        remove_body(&mut game, stripped);
        game.run(2.0);
        assert_near(game.height(late), 1.0, 0.005, engine);

        game.move_to(anchor, Vec3::ZERO);
        game.run(8.0);
        assert_near(game.height(late), 0.2, 0.005, engine);
        assert!(!game.has::<RigidBody>(stripped) && computed(&game, stripped).is_empty(), "{engine:?}");
    }
}

#[test]
fn what_was_parked_in_the_last_water_is_dry_once_that_has_gone() {
    let mut game = Game::new(Engine::Avian);
    let (wader, anchor) = (game.spawn(WaterSensor::default()), game.spawn(ZoneAnchor::sphere(30.0)));
    game.tick();
    game.move_to(anchor, FAR);
    game.run(0.1);
    assert!(game.has::<Parked>(wader) && game.has::<InWater>(wader));
    game.edit(game.ocean).despawn();
    game.run(0.1);
    assert!(!game.has::<InWater>(wader));
}

#[test]
fn a_parked_body_floats_on_after_a_rewind_to_before_its_first_tick() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let anchor = game.spawn((ZoneAnchor::sphere(30.0), Transform::from_translation(FAR)));
        game.tick();
        let (snapshot, body) = (game.state().clone(), game.spawn_pontoon(0.0).id());
        game.run(0.1);
        assert!(game.has::<Parked>(body));
        game.world_mut().rewind_state(&snapshot);
        assert_eq!(game.state().checksum(), snapshot.checksum());
        game.move_to(anchor, Vec3::ZERO);
        game.run(8.0);
        assert_near(game.height(body), 0.2, 0.005, engine);
    }
}

#[test]
fn a_body_that_outlives_a_load_shares_its_id_with_no_newcomer() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        game.tick();
        let (save, old) = (Save::new(game.state()), game.spawn_pontoon(0.0).id());
        game.tick();
        game.world_mut().load_state(save);
        let new = game.spawn_pontoon(9.0).id();
        game.tick();
        assert_ne!(game.get::<WelterId>(old), game.get::<WelterId>(new));
        game.run(8.0);
        [old, new].into_iter().for_each(|body| assert_near(game.height(body), 0.2, 0.005, engine));
    }
}

#[test]
fn orders_for_what_is_gone_or_unfit_do_nothing_then_or_later() {
    let mut game = Game::dry(Engine::Avian);
    let [gone, stone] = [(); 2].map(|()| game.spawn(Transform::IDENTITY));
    game.edit(gone).despawn();
    let entities = game.world_mut().query::<()>().iter(game.world()).count();
    let nonsense = Wound::cut(Vec3::Y, Vec3::ZERO);
    game.order(|commands| {
        for entity in [gone, stone] {
            commands.entity(entity).ignite().lock_target(gone).reveal_to(Team(1), 60.0);
        }
    });
    game.run(0.1);
    assert_eq!(game.world_mut().query::<()>().iter(game.world()).count(), entities);
    game.order(|commands| [gone, stone].into_iter().for_each(|it| _ = commands.entity(it).wound(nonsense)));
    game.run(0.1);
    assert!(game.pools_in_use().is_empty() && !game.has::<Children>(stone));

    game.edit(stone).insert((Flammable::OIL, Team(0)));
    game.run(0.1);
    assert!(!game.has::<OnFire>(stone) && !game.get::<SeenBy>(stone).contains(Team(1)));
}
