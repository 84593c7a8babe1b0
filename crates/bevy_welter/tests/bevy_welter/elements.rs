//! Rain, lamps, poured fuel, explosions and what characters suffer, through components and commands.

use bevy::prelude::*;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near};

/// The messages of one kind that are sent in some seconds.
fn sent<M: Message>(game: &mut Game, seconds: f32) -> Vec<M> {
    let tick = |_| {
        game.tick();
        game.world_mut().resource_mut::<Messages<M>>().drain().collect::<Vec<_>>()
    };
    (0..(60.0 * seconds) as u32).flat_map(tick).collect()
}

fn spawn_ground(game: &mut Game) {
    game.spawn_wall(Vec3::new(80.0, 1.0, 80.0), Transform::from_xyz(0.0, -0.5, 0.0));
}

#[test]
fn rain_stops_at_any_engines_roof_and_comes_back_with_a_save() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        game.spawn_wall(Vec3::new(4.0, 0.2, 4.0), Transform::from_xyz(0.0, 3.0, 0.0));
        game.insert_resource(Rain::HEAVY);
        game.run(0.2);
        let rates = game.ask(|welter| [0.0, 5.0].map(|x| welter.rain_at(Vec3::new(x, 1.0, 0.0))));
        assert_eq!(rates, [0.0, 30.0], "{engine:?}");

        let [dry, wet] = [0.0, 5.0].map(|x| game.spawn((Fire::torch(), Transform::from_xyz(x, 1.0, 0.0))));
        game.run(20.0);
        assert_eq!([dry, wet].map(|torch| game.has::<OnFire>(torch)), [true, false], "{engine:?}");

        let save = Save::new(game.state());
        game.insert_resource(Rain::new(f32::NAN));
        game.tick();
        assert_eq!(game.state().weather().rain().rate, 30.0);
        game.world_mut().load_state(save);
        assert_eq!(*game.world().resource::<Rain>(), Rain::HEAVY);
    }
}

#[test]
fn what_a_man_carries_does_not_light_or_hurt_him_until_he_drops_it() {
    for (is_actor, has_sensor) in [(false, false), (false, true), (true, true)] {
        let mut game = Game::dry(Engine::Avian);
        let man = game.spawn((Flammable::CLOTH, Transform::from_xyz(0.0, 0.5, 0.0)));
        game.order(|commands| {
            commands
                .entity(man)
                .insert_if(Team(0), || is_actor)
                .insert_if(ElementSensor::default(), || has_sensor);
        });
        let hand = game.spawn((Transform::from_xyz(0.0, 0.0, -0.3), ChildOf(man)));
        let torch = game.spawn((Fire::torch(), Transform::from_xyz(0.0, 0.0, -0.3), ChildOf(hand)));
        game.run(10.0);
        assert!(!game.has::<OnFire>(man), "{is_actor} {has_sensor}");
        assert!(!has_sensor || game.get::<ElementExposure>(man).heat_taken == 0.0);

        game.edit(torch).remove::<ChildOf>().insert(Transform::from_xyz(0.0, 0.5, -0.6));
        game.run(5.0);
        assert!(game.has::<OnFire>(man), "{is_actor} {has_sensor}");
    }
}

#[test]
fn an_unlit_lantern_sends_nothing_and_can_be_lit_burn_out_and_be_refuelled() {
    let mut game = Game::dry(Engine::Avian);
    let lamp = game.spawn(Fire::lantern().with_fuel(4.0).unlit());
    assert!(sent::<Ignited>(&mut game, 1.0).is_empty() && !game.has::<OnFire>(lamp));
    assert!(game.world().resource::<Messages<Extinguished>>().is_empty());
    game.order(|commands| _ = commands.entity(lamp).ignite());
    assert_eq!(sent::<BurntOut>(&mut game, 5.0).len(), 1);
    game.order(|commands| _ = commands.entity(lamp).refuel(2.0).ignite());
    game.run(1.5);
    assert!(game.has::<OnFire>(lamp));
    assert_eq!(sent::<BurntOut>(&mut game, 1.0).len(), 1);

    game.run(0.1);
    game.order(|commands| _ = commands.entity(lamp).refuel(4.0));
    game.tick();
    assert!(!game.has::<Burnt>(lamp) && !game.has::<OnFire>(lamp));
}

#[test]
fn petrol_lands_on_colliders_in_a_game_with_nothing_else_and_carries_a_fire_to_a_crate() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        game.spawn_wall(Vec3::new(30.0, 1.0, 30.0), Transform::from_xyz(0.0, 4.5, 0.0));
        game.run(0.1);
        game.order(|commands| {
            (0..60).for_each(|n| commands.pour_fuel(Vec3::new(0.1 * n as f32, 6.0, 0.0), 0.05))
        });
        game.run(1.0);
        let puddles = game.state().fires().puddles();
        assert!(
            puddles.len() > 10 && puddles.iter().all(|it| (it.position.y - 5.0).abs() < 0.02),
            "{engine:?}"
        );

        let cargo = game.spawn((Flammable::CLOTH, Transform::from_xyz(6.2, 5.5, 0.0)));
        game.order(|commands| commands.ignite_at(Vec3::Y * 5.0, 0.3));
        game.run(1.0);
        assert!(!game.has::<OnFire>(cargo), "{engine:?}");
        game.run(7.0);
        assert!(game.has::<OnFire>(cargo), "{engine:?}");
    }
}

#[test]
fn an_explosion_hits_each_body_once_by_its_distance_and_none_behind_a_wall() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        spawn_ground(&mut game);
        game.spawn_wall(Vec3::new(0.3, 4.0, 8.0), Transform::from_xyz(-2.0, 2.0, 0.0));
        let [open, _hidden] = [4.3, -4.3].map(|x| {
            let body = game.spawn_block(
                BodyKind::Kinematic,
                Vec3::new(0.6, 1.8, 0.6),
                Transform::from_xyz(x, 0.9, 0.0),
            );
            game.edit(body).insert(ElementSensor::default()).with_child((Sight::new(9.0), Team(1)));
            body
        });
        let cargo = game.spawn_box(Vec3::ONE, 500.0, Transform::from_xyz(0.0, 0.5, 2.5)).id();
        let barrel = game.spawn_box(Vec3::ONE, 500.0, Transform::from_xyz(0.0, 0.5, 0.0)).id();
        game.run(0.5);
        game.order(|commands| commands.entity(barrel).explode(8.0).despawn());
        let mut hits = sent::<ExplosionHit>(&mut game, 0.1);
        // The ground and the wall are hit too.
        hits.retain(|hit| hit.point.y > 0.1 && hit.point.x.abs() + hit.point.z > 1.9);
        hits.sort_by(|a, b| a.strength.total_cmp(&b.strength));
        assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.entity)), [open, cargo], "{engine:?}");
        assert_near(hits[0].strength, 0.25, 0.02, engine);
        assert_near(hits[1].strength, 0.5625, 0.02, engine);
        assert!(game.ask(|welter| welter.is_scorched(Vec3::X) && !welter.is_scorched(Vec3::X * -2.5)));
    }
}

#[test]
fn an_explosion_hits_a_body_that_is_too_small_to_be_a_solid_unless_a_wall_shields_it() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        spawn_ground(&mut game);
        game.spawn_wall(Vec3::new(0.3, 4.0, 8.0), Transform::from_xyz(-2.0, 2.0, 0.0));
        let bottles = [4.0, -4.0, 9.0]
            .map(|x| game.spawn_box(Vec3::splat(0.08), 500.0, Transform::from_xyz(x, 0.04, 0.0)).id());
        game.run(0.5);
        game.order(|commands| commands.explode(Explosion::new(Vec3::Y * 0.2, 8.0)));
        let mut hits = sent::<ExplosionHit>(&mut game, 0.1);
        hits.retain(|hit| bottles.contains(&hit.entity));
        assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.entity)), [bottles[0]], "{engine:?}");
        assert_near(hits[0].strength, 0.25, 0.02, engine);
    }
}

#[test]
fn a_shot_splashes_by_its_energy_and_a_cannon_smokes_ahead_of_itself() {
    let mut game = Game::new(Engine::Avian);
    game.tick();
    game.order(|commands| {
        commands.splash(Vec3::Y * 10.0, Vec3::new(120.0, -90.0, 0.0), 15.0);
        commands.shoot_smoke(Smoke::cannon(), Vec3::Y * 3.0, Vec3::X);
    });
    let splashes = sent::<Splashed>(&mut game, 2.0);
    assert!(matches!(splashes[..], [one] if one.entity == game.ocean && one.height > 4.0), "{splashes:?}");
    assert_near(splashes[0].position.x, 13.33, 0.1, ());
    let across =
        |x: f32| move |welter: Welter| welter.transmittance(Vec3::new(x, 3.3, -9.0), Vec3::new(x, 3.3, 9.0));
    assert!(game.ask(across(4.0)) < 0.5 && game.ask(across(-4.0)) > 0.99);
}

#[test]
fn a_character_is_told_of_heat_and_of_its_head_going_under() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let diver = game.spawn_block(
            BodyKind::Kinematic,
            Vec3::new(0.6, 2.0, 0.6),
            Transform::from_xyz(0.0, -0.5, 0.0),
        );
        game.edit(diver).insert(ElementSensor::default());
        let changes =
            |game: &mut Game| Vec::from_iter(sent::<ExposureChanged>(game, 3.0).iter().map(|it| it.change));
        assert_eq!(changes(&mut game), [ExposureChange::Soaked], "{engine:?}");
        game.water().level = 0.4;
        assert_eq!(changes(&mut game), [ExposureChange::Submerged], "{engine:?}");
        assert_near(game.get::<ElementExposure>(diver).seconds_under, 3.0, 0.1, engine);

        game.water().level = -9.0;
        game.spawn((Fire::campfire(), Transform::from_xyz(0.8, -1.5, 0.0)));
        assert_eq!(changes(&mut game), [ExposureChange::Hot, ExposureChange::Surfaced], "{engine:?}");
        game.edit(diver).remove::<ElementSensor>();
        game.tick();
        assert!(!game.has::<ElementExposure>(diver) && game.state().exposures().character_count() == 0);
    }
}
