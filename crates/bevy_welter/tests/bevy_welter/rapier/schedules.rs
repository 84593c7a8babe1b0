//! Floating with any number of ticks to a step, and with Rapier's clock slowed or stopped.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude::*;
use bevy_welter::prelude::*;

use super::{ONE_TICK, Setup, config};
use crate::harness::{Engine, Game, assert_near};

#[test]
fn dropped_cubes_settle_at_their_density_in_every_schedule_and_mode() {
    for setup in Setup::all() {
        let mut game = setup.start();
        let cubes = [1.0, 10.0, 50.0, 600.0].map(|density| {
            let placed = Transform::from_xyz(density, 2.0, 0.0);
            (game.spawn_box(Vec3::ONE, density, placed).insert(Sleeping::disabled()).id(), density)
        });
        setup.watch(&mut game, 18.0, |game| {
            assert!(cubes.iter().all(|it| game.height(it.0) <= 2.0), "one bounced: {setup:?}");
        });
        setup.watch(&mut game, 1.0, |game| {
            for (cube, density) in cubes {
                assert_near(game.velocity(cube).length(), 0.0, 0.01, (setup, density));
                assert_near(game.submerged(cube), density / 1000.0, 0.005, (setup, density));
            }
        });
        assert_eq!((game.entries.len(), game.exits.len()), (4, 0), "chatter: {setup:?}");
    }
}

#[test]
fn a_raft_carries_heavy_cargo_at_the_draught_of_both_and_sleeps_and_wakes() {
    for (setup, density) in Setup::all().zip([100.0, 300.0].into_iter().cycle()) {
        let mut game = setup.start();
        let raft = game.spawn_box(Vec3::new(4.0, 1.0, 4.0), density, Transform::from_xyz(0.0, 0.5, 0.0)).id();
        game.spawn_box(Vec3::new(2.0, 0.5, 2.0), 2000.0, Transform::from_xyz(0.0, 1.26, 0.0));
        for level in [0.0, 0.2] {
            game.water().level = level;
            setup.run(&mut game, 30.0);
            assert_near(game.height(raft), level + 0.25 - density / 1000.0, 0.005, (setup, density));
            assert!(game.is_asleep(raft), "{setup:?} at {density} kg/m³");
        }
    }
}

#[test]
fn a_wreck_sleeps_on_the_bed_even_if_frames_and_ticks_are_in_step() {
    for setup in Setup::all().chain([64, 128].map(Setup::plain)) {
        let mut game = setup.start();
        game.spawn((Collider::cuboid(20.0, 0.5, 20.0), Transform::from_xyz(0.0, -3.5, 0.0)));
        let wrecks = [1500.0, 2500.0, 7800.0].map(|density| {
            let placed = Transform::from_xyz(0.002 * density, -2.5, 4.0 - 0.002 * density);
            game.spawn_box(Vec3::new(2.0, 1.0, 1.0), density, placed).id()
        });
        setup.run(&mut game, 5.0);
        assert!(wrecks.iter().all(|&wreck| game.is_asleep(wreck)), "{setup:?}");
    }
}

#[test]
fn the_lightest_raft_that_bears_cargo_in_lockstep_bears_it_with_the_plain_plugin() {
    for setup in Setup::usual() {
        for density in [10.0, 20.0] {
            let mut game = setup.start();
            let raft =
                game.spawn_box(Vec3::new(4.0, 1.0, 4.0), density, Transform::from_xyz(0.0, 0.5, 0.0)).id();
            game.spawn_box(Vec3::new(2.0, 0.5, 2.0), 2000.0, Transform::from_xyz(0.0, 1.26, 0.0));
            setup.run(&mut game, 30.0);
            assert_near(game.submerged(raft), density / 1000.0 + 0.25, 0.005, (setup, density));
            assert!(game.is_asleep(raft), "{setup:?} at {density} kg/m³");
        }
    }
}

/// The water is drawn one tick behind the frame's time.
#[test]
fn a_body_is_drawn_on_the_drawn_swell_in_every_frame_even_if_frames_are_uneven() {
    const HEIGHT: f32 = 0.8;
    const LENGTH: f32 = 80.0;
    let unhurried = TimestepMode::Variable { max_dt: 0.1, time_scale: 1.0, substeps: 1 };
    for (setup, micros) in [
        (Setup::plain(30), &[33_333][..]),
        (Setup::plain(60), &[16_666]),
        (Setup::plain(144), &[6944]),
        (Setup::plain(100), &[3000, 16_000, 9000, 5000, 12_000]),
        (Setup::plain(30).stepping(unhurried), &[8000, 50_000, 20_000, 33_000]),
    ] {
        let mut game = setup.start();
        let swell = SeaState::from_waves([Wave::new(Vec2::X, LENGTH, HEIGHT)]);
        *game.water() = Water::ocean(swell).with_blend_seconds(0.0);
        let mat = game.spawn_box(Vec3::new(1.0, 0.2, 1.0), 50.0, Transform::from_xyz(0.0, 1.0, 0.0)).id();
        let mut worst = 0.0_f32;
        for &frame in micros.iter().cycle().take(20 * setup.fps as usize) {
            game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(frame)));
            game.tick();
            let (seconds, place) =
                (game.world().resource::<Time>().elapsed_secs(), game.get::<Transform>(mat).translation);
            if seconds > 8.0 {
                // The state is that at the end of the last tick, from which the surface goes back at its rate of rise.
                let behind = (1.0 - game.world().resource::<Time<Fixed>>().overstep_fraction()) / 64.0;
                let water = game.state().waters().sample(place.with_y(0.0)).unwrap().unwrap();
                worst = worst.max((place.y - 0.09 - (water.height - behind * water.velocity.y)).abs());
            }
        }
        println!("{worst} m: {setup:?} {micros:?}");
        assert!(worst < 0.005, "{worst} m: {setup:?} {micros:?}");
    }
}

#[test]
fn only_the_default_mode_and_only_among_waves_is_made_to_keep_time_in_long_frames() {
    let chosen = TimestepMode::Variable { max_dt: 0.02, time_scale: 1.0, substeps: 1 };
    for (mode, sea, seconds) in
        [(default(), SeaState::CALM, 1.0), (default(), SeaState::STILL, 0.5), (chosen, SeaState::CALM, 0.6)]
    {
        let mut game = Setup::plain(30).stepping(mode).start();
        *game.water() = Water::ocean(sea).with_blend_seconds(0.0);
        let glider = (RigidBody::KinematicVelocityBased, Velocity::linear(Vec3::X), Transform::IDENTITY);
        let glider = game.spawn(glider);
        (0..30).for_each(|_| game.tick());
        assert_near(game.pose(glider).position.x, seconds, 0.001, mode);
        assert_eq!(*game.world().resource::<TimestepMode>(), mode);
    }
}

#[test]
fn a_pontoon_rides_a_moderate_sea_as_it_does_in_lockstep() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        *game.water() = Water::ocean(SeaState::MODERATE).with_blend_seconds(0.0);
        let body = game.spawn_pontoon(0.0).id();
        setup.run(&mut game, 5.0);
        let mut worst = 0.0_f32;
        setup.watch(&mut game, 20.0, |game| worst = worst.max((game.submerged(body) - 0.3).abs()));
        println!("{worst}: {setup:?}");
        assert!(worst < 0.14, "{worst}: {setup:?}");
        assert_eq!((game.entries.len(), game.exits.len()), (1, 0), "{setup:?}");
    }
}

#[test]
fn a_bullet_enters_at_its_speed_and_one_that_a_pier_stops_never_does() {
    for setup in Setup::all() {
        let mut game = setup.start();
        game.spawn_wall(Vec3::new(4.0, 1.0, 4.0), Transform::from_xyz(10.0, 0.7, 0.0));
        let [free, _] = [0.0, 10.0].map(|x| {
            let shot = (Velocity::linear(Vec3::NEG_Y * 100.0), Ccd::enabled(), GravityScale(0.0));
            game.spawn_box(Vec3::splat(0.1), 8000.0, Transform::from_xyz(x, 20.0, 0.0)).insert(shot).id()
        });
        setup.run(&mut game, 0.5);
        assert!(game.entries.iter().map(|it| it.entity).eq([free]), "{setup:?}: {:?}", game.entries);
        assert_near(game.entries[0].velocity.y, -100.0, 0.1, setup);
        assert_near(game.entries[0].position.y, 0.0, 0.01, setup);
    }
}

#[test]
fn no_way_of_pausing_stores_up_a_push_or_lets_a_body_drop() {
    #[derive(Resource, PartialEq)]
    struct IsPaused(bool);
    let pauses: [fn(&mut Game, bool); 3] = [
        |game, is_paused| config(game).physics_pipeline_active = !is_paused,
        |game, is_paused| _ = game.insert_resource(IsPaused(is_paused)),
        |game, is_paused| {
            game.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(f32::from(!is_paused));
        },
    ];
    let setups = Setup::usual().into_iter().chain([Setup::plain(64).stepping(ONE_TICK)]);
    for (setup, case) in setups.flat_map(|setup| [0, 1, 2].map(|case| (setup, case))) {
        let mut game = setup.start();
        game.insert_resource(IsPaused(false)).configure_sets(
            setup.schedule,
            PhysicsSet::StepSimulation.run_if(resource_equals(IsPaused(false))),
        );
        game.water().current = Vec3::X;
        let body = game.spawn_pontoon(0.0).id();
        setup.run(&mut game, 12.0);
        pauses[case](&mut game, true);
        game.tick();
        let paused_at = game.pose(body).position;
        setup.run(&mut game, 2.0);
        assert!(game.pose(body).position.distance(paused_at) < 0.001, "{setup:?} {case}");
        pauses[case](&mut game, false);
        setup.watch(&mut game, 2.0, |game| {
            assert_near(game.height(body), 0.2, 0.002, (setup, case));
            assert_near(game.velocity(body).x, 1.0, 0.01, (setup, case));
        });
    }
}

#[test]
fn a_change_of_rapier_s_time_scale_changes_no_draught() {
    for setup in [60, 144].map(Setup::plain) {
        let mut game = setup.start();
        let body = game.spawn_pontoon(0.0).insert(Sleeping::disabled()).id();
        setup.run(&mut game, 8.0);
        for time_scale in [0.0, 0.25, 3.0, 0.01, 1.0] {
            game.insert_resource(TimestepMode::Variable { max_dt: 0.1, time_scale, substeps: 1 });
            setup.watch(&mut game, 2.0, |game| {
                assert_near(game.height(body), 0.2, 0.002, (setup, time_scale))
            });
        }
    }
}

#[test]
fn each_context_floats_its_own_bodies_and_pauses_alone() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        let moon = RapierConfiguration { gravity: Vec3::NEG_Y * 6.0, ..RapierConfiguration::new(1.0) };
        let moon = game.spawn((RapierContextSimulation::default(), moon));
        let here = game.spawn_pontoon(0.0).id();
        let there = game.spawn_pontoon(0.0).insert(RapierContextEntityLink(moon)).id();
        game.set_density(there, 450.0);
        setup.run(&mut game, 25.0);
        assert_near(game.height(here), 0.2, 0.005, setup);
        assert_near(game.height(there), 0.05, 0.005, setup);

        config(&mut game).physics_pipeline_active = false;
        game.water().level = 0.2;
        setup.run(&mut game, 25.0);
        assert_near(game.height(here), 0.2, 0.005, setup);
        assert_near(game.height(there), 0.25, 0.005, setup);

        config(&mut game).physics_pipeline_active = true;
        setup.run(&mut game, 10.0);
        assert_near(game.height(here), 0.4, 0.005, setup);
    }
}

#[test]
fn in_a_fixed_schedule_the_frame_rate_changes_no_bit() {
    #[derive(Resource, Default)]
    struct Trail(Vec<bevy_welter::welter::Checksum>);
    for host in [Setup::plain(60).within(FixedUpdate), Setup::plain(60).within(FixedPostUpdate)] {
        let trails = [30, 60, 144].map(|fps| {
            let mut game = Setup { fps, is_added_first: fps == 30, ..host.stepping(ONE_TICK) }.start();
            let record = |state: Res<WelterState>, mut trail: ResMut<Trail>| trail.0.push(state.checksum());
            game.init_resource::<Trail>()
                .add_systems(FixedLast, record)
                .insert_resource(Wind::new(Vec3::X * 9.0));
            *game.water() = Water::ocean(SeaState::MODERATE);
            for n in 0..12_u8 {
                let placed = Transform::from_xyz(0.3 * f32::from(n), 1.0 + 1.2 * f32::from(n), 0.0);
                game.spawn_box(Vec3::ONE, 400.0, placed).insert(Windage::new(1.0));
            }
            (0..6 * fps).for_each(|_| game.tick());
            assert_eq!(game.entries.len(), 12 + game.exits.len());
            game.world().resource::<Trail>().0[..380].to_vec()
        });
        assert!(trails[0] == trails[1] && trails[1] == trails[2], "{host:?}");
    }
}

#[test]
fn without_rapier_s_plugin_its_components_mean_nothing() {
    let mut game = Game::new(Engine::Avian);
    game.spawn((RigidBody::Dynamic, Collider::ball(1.0), Windage::new(1.0), Transform::IDENTITY));
    game.spawn((Collider::ball(1.0), Sight::new(5.0), Transform::IDENTITY));
    game.run(0.1);
    assert_eq!((game.state().buoyancy().body_count(), game.state().solids().solid_count()), (0, 0));
}

#[test]
fn a_stone_that_hits_the_bed_of_a_pool_enters_once_and_stays() {
    for (setup, height) in
        Setup::usual().into_iter().flat_map(|it| [5.0, 11.0, 19.0].map(|height| (it, height)))
    {
        let mut game = setup.start();
        *game.water() = Water::lake(Region::circle(10.0), 2.0).with_sea(SeaState::STILL);
        game.spawn_wall(Vec3::new(30.0, 2.0, 30.0), Transform::from_xyz(0.0, -3.0, 0.0));
        game.spawn_box(Vec3::splat(0.2), 8000.0, Transform::from_xyz(0.0, height, 0.0));
        setup.run(&mut game, 6.0);
        assert_eq!((game.entries.len(), game.exits.len()), (1, 0), "{setup:?} from {height} m");
    }
}

#[test]
fn a_wall_hides_from_the_first_tick_of_its_level() {
    for setup in Setup::usual() {
        let mut game = setup.start();
        game.spawn_wall(Vec3::ONE, Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::splat(4.0)));
        game.spawn((Sight::new(20.0), Team(0)));
        let enemy = game.spawn((Team(1), Transform::from_xyz(10.0, 0.0, 0.0)));
        setup.run(&mut game, 0.5);
        assert!(!game.get::<SeenBy>(enemy).ever.contains(Team(0).into()), "{setup:?}");
    }
}

#[test]
fn a_ball_that_hits_the_water_in_its_very_first_step_enters_where_it_crossed() {
    let velocity = Vec3::new(60.0, -120.0, 0.0);
    for (setup, wait) in Setup::usual().into_iter().flat_map(|setup| (0..4).map(move |wait| (setup, wait))) {
        // The ball is over a deep sea, or goes right through a pool.
        for (water, exits) in
            [(Water::ocean(SeaState::STILL), 0), (Water::lake(Region::circle(30.0), 0.2), 1)]
        {
            let mut game = setup.start();
            *game.water() = water;
            game.spawn_wall(Vec3::ONE, Transform::from_xyz(100.0, 0.0, 0.0));
            (0..wait).for_each(|_| game.tick());
            let ball = (RigidBody::Dynamic, Collider::ball(0.1), ColliderMassProperties::Density(8000.0));
            game.spawn((ball, Velocity::linear(velocity), Transform::from_xyz(0.0, 0.5, 0.0)));
            setup.run(&mut game, 0.5);
            assert_eq!((game.entries.len(), game.exits.len()), (1, exits), "{setup:?} after {wait}");
            assert_near(game.entries[0].position.distance(Vec3::X * 0.2), 0.0, 0.01, (setup, wait));
            assert_near(game.entries[0].speed, velocity.length(), 0.2, (setup, wait));
        }
    }
}
