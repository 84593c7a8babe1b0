//! What holds on every engine.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::harness::{ENGINES, Game, assert_near};

#[test]
fn dropped_cubes_settle_at_their_density_at_30_60_and_120_hz() {
    for (engine, rate) in ENGINES.into_iter().flat_map(|engine| [30, 60, 120].map(|rate| (engine, rate))) {
        let mut game = Game::with(engine, f64::from(rate), default());
        let cubes =
            [(1.0, 0.0), (10.0, 10.0), (50.0, 20.0), (600.0, 30.0), (1200.0, 40.0)].map(|(density, x)| {
                let cube = game.spawn_box(Vec3::ONE, density, Transform::from_xyz(x, 2.0, 0.0)).id();
                game.forbid_sleep(cube);
                (cube, density)
            });
        for tick in 1..=20 * rate {
            game.tick();
            for &(cube, density) in &cubes[..4] {
                let case = (engine, rate, density, tick);
                assert!(game.height(cube) <= 2.0, "it bounced: {case:?}");
                if tick >= 18 * rate {
                    assert!(!game.is_asleep(cube) && game.submerged(cube) > 0.0, "{case:?}");
                    assert_near(game.velocity(cube).length(), 0.0, 0.01, case);
                    assert_near(game.submerged(cube), density / 1000.0, 0.005, case);
                }
            }
        }
        assert!(game.height(cubes[4].0) < -20.0 && game.submerged(cubes[4].0) == 1.0, "the heavy one floats");
        assert_eq!((game.entries.len(), game.exits.len()), (5, 0), "chatter on {engine:?} at {rate} Hz");
    }
}

#[test]
fn a_sleeping_body_is_carried_off_by_a_current() {
    for engine in ENGINES {
        for speed in [0.05, 1.5] {
            let mut game = Game::new(engine);
            let body = game.spawn_pontoon(0.0).id();
            game.run(12.0);
            assert!(game.is_asleep(body));
            game.water().current = Vec3::Z * speed;
            game.run(15.0);
            // Jolt's own damping holds a body back by 0.05 of its speed a second.
            assert_near(game.velocity(body).z, speed, 0.1 * speed, engine);
            assert!(game.pose(body).position.z > 11.0 * speed);
        }
    }
}

#[test]
fn bodies_sleep_on_still_water_and_every_change_wakes_them() {
    type Change = fn(&mut Game, Entity);
    let changes: [(Change, f32); 6] = [
        (|game, _| game.water().level = 0.5, 0.7),
        (|game, _| _ = game.edit(game.ocean).insert(Transform::from_xyz(0.0, -2.0, 0.0)), -1.8),
        (|game, _| game.water().density = 600.0, 0.0),
        (
            |game, body| {
                _ = game.edit(body).insert(Buoyancy::default().with_shape(Shape::cuboid(3.0, 1.0, 4.0)))
            },
            0.4,
        ),
        (|game, _| game.edit(game.ocean).despawn(), f32::NEG_INFINITY),
        (|game, body| _ = game.edit(body).insert(NoBuoyancy), f32::NEG_INFINITY),
    ];
    for engine in ENGINES {
        for (index, (change, height)) in changes.into_iter().enumerate() {
            let mut game = Game::new(engine);
            let body = game.spawn_pontoon(0.0).id();
            game.run(12.0);
            assert!(game.is_asleep(body) && game.state().buoyancy().pieces_read() == 0, "{engine:?}");
            assert_near(game.submerged(body), 0.3, 0.003, engine);

            change(&mut game, body);
            game.run(12.0);
            if height.is_finite() {
                assert_near(game.height(body), height, 0.005, (engine, index));
                assert!(game.is_asleep(body), "{engine:?} {index}");
            } else {
                assert!(
                    game.height(body) < -100.0 && game.world().get::<InWater>(body).is_none(),
                    "{engine:?} {index}"
                );
            }
        }
    }
}

#[test]
fn a_slow_swell_wakes_a_body_and_never_lets_it_freeze() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let body = game.spawn_pontoon(0.0).id();
        game.run(12.0);
        // It rises at 2 cm/s at most, which is under both engines' thresholds for sleep.
        game.water().sea = SeaState::from_waves([Wave::new(Vec2::X, 400.0, 0.05)]);
        for _ in 0..1800 {
            game.tick();
            assert!(!game.is_asleep(body), "{engine:?}");
            assert_near(game.submerged(body), 0.3, 0.005, engine);
        }
    }
}

#[test]
fn a_plank_released_on_edge_falls_flat() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let on_edge = Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2));
        let plank = game.spawn_box(Vec3::new(10.0, 0.16, 0.6), 500.0, on_edge).id();
        game.run(15.0);
        assert_near(game.pose(plank).basis().y_axis.y.abs(), 1.0, 1e-4, engine);
        assert!(game.is_asleep(plank));
    }
}

#[test]
fn a_long_hull_ignores_chop_and_follows_a_swell() {
    for engine in ENGINES {
        for (wavelength, heaves) in
            [(0.8, 0.0..0.1), (2.9, 0.0..0.1), (3.7, 0.0..0.1), (4.0, 0.0..0.1), (200.0, 0.95..1.05)]
        {
            let (mut game, amplitude) = (Game::new(engine), f32::min(0.05 * wavelength, 2.0));
            game.water().sea = SeaState::from_waves([Wave::new(Vec2::NEG_X, wavelength, amplitude)]);
            let hull =
                game.spawn_box(Vec3::new(20.0, 2.0, 5.0), 300.0, Transform::from_xyz(0.0, 0.4, 0.0)).id();
            game.run(12.0);
            let (mut low, mut high) = (f32::MAX, f32::MIN);
            for _ in 0..720 {
                game.tick();
                (low, high) = (low.min(game.height(hull)), high.max(game.height(hull)));
            }
            let heave = 0.5 * (high - low) / amplitude;
            assert!(heaves.contains(&heave), "{heave} at {wavelength} m on {engine:?}");
        }
    }
}

#[test]
fn a_light_raft_carries_heavy_cargo_at_the_draught_of_both_and_sleeps() {
    for engine in ENGINES {
        for (density, rate) in [(20.0, 60.0), (100.0, 30.0), (300.0, 64.0)] {
            let mut game = Game::with(engine, rate, default());
            let raft =
                game.spawn_box(Vec3::new(4.0, 1.0, 4.0), density, Transform::from_xyz(0.0, 0.5, 0.0)).id();
            game.spawn_box(Vec3::new(2.0, 0.5, 2.0), 2000.0, Transform::from_xyz(0.0, 1.26, 0.0));
            game.run(30.0);
            assert_near(game.submerged(raft), density / 1000.0 + 0.25, 0.005, (engine, density));
            assert!(game.is_asleep(raft), "{engine:?} at {density} kg/m³");
        }
    }
}

#[test]
fn scale_and_drag_apply_and_the_events_name_both_entities() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let stretched = Transform::from_xyz(0.0, 3.0, 0.0).with_scale(Vec3::new(5.0, 2.0, 5.0));
        let big = game.spawn_box(Vec3::ONE, 250.0, stretched).id();
        let slick = game
            .spawn_pontoon(20.0)
            .insert(Buoyancy::default().with_drag(WaterDrag::NONE.with_bobbing(0.5)))
            .id();
        game.water().current = Vec3::Z;
        game.run(15.0);
        assert_near(game.height(big), 0.5, 0.01, engine);
        assert!(game.pose(big).position.z > 10.0 && game.pose(slick).position.z.abs() < 0.01);

        let ocean = game.ocean;
        assert_eq!(
            game.entries.iter().map(|entry| (entry.entity, entry.water)).collect::<Vec<_>>(),
            [(slick, ocean), (big, ocean)]
        );
        assert_near(game.entries[1].velocity.y, -(2.0_f32 * 9.81 * 2.0).sqrt(), 0.25, engine);
        game.edit(ocean).despawn();
        game.tick();
        assert_eq!(
            game.exits.iter().map(|exit| (exit.entity, exit.water)).collect::<Vec<_>>(),
            [(big, ocean), (slick, ocean)]
        );
    }
}
