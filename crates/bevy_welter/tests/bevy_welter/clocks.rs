//! Paused and slowed time, a changed tick rate, and changed gravity.

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Engine, Game, assert_near, set_gravity};

fn clock(game: &mut Game) -> Mut<'_, Time<Virtual>> {
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
    game.world_mut().resource_mut()
}

#[test]
fn a_pause_stops_everything_and_what_was_changed_in_it_applies_after() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let body = game.spawn_sleeper(());
        let high = Transform::from_xyz(20.0, 5.0, 0.0);
        let things = (Fire::torch(), Smoke::chimney(), Wound::cut(Vec3::ZERO, Vec3::X), Sight::new(9.0));
        let actor = game.spawn((things, WindVolume::shelter(2.0), Solid::new(Shape::sphere(0.1)), high));
        let cargo = game.spawn((Flammable::WOOD, Transform::from_xyz(40.0, 5.0, 0.0)));
        game.run(0.5);

        clock(&mut game).pause();
        let before = game.state().checksum();
        game.edit(body).insert(NoBuoyancy);
        game.edit(actor).retain::<(Transform, WelterId)>();
        game.run(2.0);
        assert_eq!(game.state().checksum(), before);
        game.order(|commands| _ = commands.entity(cargo).ignite());
        game.run(2.0);

        clock(&mut game).unpause();
        game.run(1.0);
        assert_near(game.height(body), 0.2 - 0.5 * 9.81, 0.3, engine);
        assert!(game.has::<OnFire>(cargo) && !game.has::<OnFire>(actor) && !game.has::<SeenBy>(actor));
        let lasting = ["max_puffs", "max_droplets", "max_marks"];
        let used: Vec<_> = game.pools_in_use().into_iter().filter(|it| !lasting.contains(&it.0)).collect();
        assert_eq!(used, [("max_waters", 1), ("max_solids", 1), ("max_flammables", 1)], "{engine:?}");
    }
}

#[test]
fn in_slow_motion_each_message_is_read_once_and_fuel_lasts_as_long_in_game_time() {
    #[derive(Resource, Default)]
    struct Heard(Vec<(&'static str, f32)>);
    for speed in [0.1, 1.0, 5.0] {
        let mut game = Game::dry(Engine::Jolt);
        let listen = |mut lit: MessageReader<Ignited>,
                      mut spent: MessageReader<BurntOut>,
                      time: Res<Time>,
                      mut heard: ResMut<Heard>| {
            let news = lit.read().map(|_| "lit").chain(spent.read().map(|_| "spent"));
            heard.0.extend(news.map(|it| (it, time.elapsed_secs())));
        };
        game.init_resource::<Heard>().add_systems(FixedUpdate, listen);
        game.spawn(Fire::torch().with_fuel(1.0));
        clock(&mut game).set_relative_speed(speed);
        game.run(f64::from(1.5 / speed));
        let heard = &game.world().resource::<Heard>().0;
        assert!(matches!(heard[..], [("lit", _), ("spent", _)]), "{speed}: {heard:?}");
        assert_near(heard[1].1 - heard[0].1, 1.0, 0.02, speed);
    }
}

#[test]
fn a_sleeper_falls_whose_lift_went_while_avian_was_paused() {
    let changes: [fn(&mut Game, Entity); 3] = [
        |game, body| _ = game.edit(body).insert(NoBuoyancy),
        |game, _| game.water().level = -50.0,
        |game, _| game.edit(game.ocean).despawn(),
    ];
    for (case, change) in changes.into_iter().enumerate() {
        let mut game = Game::new(Engine::Avian);
        let body = game.spawn_sleeper(());
        game.world_mut().resource_mut::<Time<Physics>>().pause();
        game.run(0.1);
        change(&mut game, body);
        game.run(0.5);
        game.world_mut().resource_mut::<Time<Physics>>().unpause();
        game.run(1.0);
        assert_near(game.height(body), 0.2 - 0.5 * 9.81, 0.3, case);
    }
}

#[test]
fn a_speed_of_avian_s_own_clock_changes_no_draught_and_stores_up_no_push() {
    for speed in [0.0, 0.25] {
        let mut game = Game::new(Engine::Avian);
        let body = game.spawn_pontoon(0.0).insert(SleepingDisabled).id();
        game.run(8.0);
        for speed in [speed, 1.0] {
            game.world_mut().resource_mut::<Time<Physics>>().set_relative_speed(speed);
            for _ in 0..120 {
                game.tick();
                assert_near(game.height(body), 0.2, 0.005, speed);
            }
        }
    }
}

#[test]
fn a_new_tick_rate_moves_no_wave_and_changes_no_speed_or_duration() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        game.water().current = Vec3::X * 2.0;
        let swell = SeaState::from_waves([Wave::new(Vec2::X, 40.0, 0.5)]);
        let lake = Water::lake(Region::circle(100.0), 200.0).with_sea(swell);
        game.spawn((lake, Transform::from_xyz(0.0, 20.0, 500.0)));
        let body = game.spawn_pontoon(0.0).id();
        game.run(8.0);
        let torch = game.spawn((Fire::torch().with_fuel(10.0), Transform::from_xyz(0.0, 50.0, 0.0)));
        let (speed, mut seconds) = (game.velocity(body).x, 8.0);
        for rate in [20.0, 240.0, 33.0, 144.0] {
            game.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(rate);
            for _ in 0..2 * rate as u32 {
                game.tick();
                assert_near(game.height(body), 0.2, 0.01, (engine, rate));
                assert_near(game.velocity(body).x, speed, 0.03, (engine, rate));
            }
            seconds += 2.0;
            // A crest moves at the square root of g λ / 2π.
            let crest = Vec3::new(seconds * (9.81 * 40.0 / std::f32::consts::TAU).sqrt() % 40.0, 20.0, 500.0);
            assert_near(game.ask(move |it| it.water_height(crest)).unwrap(), 20.5, 0.002, (engine, rate));
            assert_near(game.get::<Burnt>(torch).share, (seconds - 8.0) / 10.0, 0.006, (engine, rate));
        }
    }
}

#[test]
fn a_tick_rate_out_of_range_is_logged_and_breaks_nothing() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let body = game.spawn_pontoon(0.0).id();
        for rate in [8.0, 2000.0] {
            game.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(rate);
            (0..100).for_each(|_| game.tick());
        }
        game.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(60.0);
        game.run(10.0);
        assert_near(game.height(body), 0.2, 0.005, engine);
    }
    crate::log::assert_names_once("cannot follow `Time<Fixed>`", ["`tick_rate`"]);
}

#[test]
fn a_change_of_gravity_s_strength_does_not_stir_a_floating_body_or_boat() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let body = game.spawn_pontoon(0.0).id();
        let placed = Transform::from_xyz(9.0, 0.2, 0.0);
        let boat = game.spawn_box(Vec3::new(2.0, 1.0, 5.0), 1.0, placed).insert(Hull::new(-0.2, 0.5)).id();
        [body, boat].into_iter().for_each(|it| game.forbid_sleep(it));
        game.run(8.0);
        for gravity in [1.62, 0.0, 50.0, 9.81] {
            set_gravity(game.world_mut(), Vec3::NEG_Y * gravity);
            for _ in 0..120 {
                game.tick();
                [body, boat]
                    .into_iter()
                    .for_each(|it| assert_near(game.height(it), 0.2, 0.005, (engine, gravity)));
            }
        }
    }
}

#[test]
fn under_water_a_body_gains_speed_along_any_gravity_as_archimedes_says() {
    for engine in ENGINES {
        for gravity in [Vec3::ZERO, Vec3::X * 9.81, Vec3::Y * 9.81, Vec3::new(-3.0, -4.0, 5.0)] {
            let mut game = Game::new(engine);
            set_gravity(game.world_mut(), gravity);
            let bodies = [500.0, 1000.0, 2000.0].map(|density| {
                let placed = Transform::from_xyz(0.02 * density, -50.0, 0.0);
                let slick = Buoyancy::default().with_drag(WaterDrag::NONE);
                (game.spawn_box(Vec3::ONE, density, placed).insert(slick).id(), density)
            });
            game.run(0.5);
            for (body, density) in bodies {
                let expected = gravity * (1.0 - 1000.0 / density) * 0.5;
                assert!(
                    game.velocity(body).distance(expected) < 0.15,
                    "{engine:?} {gravity} {density}: {}",
                    game.velocity(body)
                );
            }
        }
    }
}
