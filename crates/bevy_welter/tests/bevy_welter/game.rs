//! Ids, sensors, queries, rewinding and the order of a tick.

use std::sync::mpsc;
use std::thread;

use avian3d::prelude::{PhysicsSchedule, PhysicsStepSystems};
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::{self, Settings};

use crate::harness::{ENGINES, Engine, Game, assert_near};
use crate::log;

#[test]
fn a_sensor_under_a_parent_gets_depth_and_flow() {
    let mut game = Game::new(Engine::Avian);
    game.water().current = Vec3::X * 2.0;
    let lift = game.world_mut().spawn(Transform::from_xyz(0.0, 5.0, 0.0).with_scale(Vec3::splat(2.0))).id();
    let sensor = WaterSensor::new(Shape::cuboid(0.2, 1.0, 0.2));
    let walker = game.world_mut().spawn((sensor, Transform::from_xyz(0.0, 0.5, 0.0), ChildOf(lift))).id();
    game.run(0.1);
    assert!(game.world().get::<InWater>(walker).is_none());

    game.edit(lift).get_mut::<Transform>().unwrap().translation.y = -0.5;
    game.tick();
    let wet = *game.get::<InWater>(walker);
    assert_eq!((wet.water, wet.flow, game.entries[0].entity), (game.ocean, Vec3::X * 2.0, walker));
    assert_near(wet.depth, 0.5, 1e-4, ());
    assert_near(wet.submerged, 0.25, 1e-4, ());
}

#[test]
fn a_body_that_opts_out_still_senses_water() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let body = game.spawn_pontoon(0.0).insert((NoBuoyancy, WaterSensor::default())).id();
        game.run(2.0);
        assert!(game.height(body) < -15.0 && game.submerged(body) == 1.0);
    }
}

#[test]
fn queries_give_this_tick_s_water() {
    let mut game = Game::with(Engine::Avian, 64.0, default());
    game.water().0 =
        welter::Water::ocean(SeaState::from_waves([Wave::new(Vec2::X, 40.0, 0.5)])).with_level(1.0);
    game.edit(game.ocean).insert(Transform::from_xyz(0.0, 2.0, 0.0));
    game.run(3.0);
    let crest = Vec3::X * 3.0 * (9.81 * 40.0 / std::f32::consts::TAU).sqrt();
    let ask = move |welter: Welter| {
        (welter.water_height(crest), welter.water_sample(crest), welter.water_height(Vec3::NAN))
    };
    let (height, sample, nowhere) = game.world_mut().run_system_once(ask).unwrap();
    assert_near(height.unwrap(), 3.5, 1e-4, ());
    assert!(sample.unwrap().normal.abs_diff_eq(Vec3::Y, 1e-4) && nowhere.is_none());
}

#[test]
fn ids_follow_the_order_of_spawning_and_a_clone_gets_its_own() {
    let mut game = Game::new(Engine::Avian);
    // Freed entities are used again, so entity order is not spawn order.
    let scrap: Vec<_> = (0..2000).map(|_| game.world_mut().spawn_empty().id()).collect();
    scrap.into_iter().for_each(|entity| game.edit(entity).despawn());
    let spawned: Vec<_> = (0..300)
        .map(|n| {
            if n % 3 == 0 {
                game.spawn_pontoon(3.0 * n as f32).id()
            } else {
                game.world_mut().spawn(WaterSensor::default()).id()
            }
        })
        .collect();
    let keyed = game.world_mut().spawn((WaterSensor::default(), WelterId::from_key(9))).id();
    game.tick();
    assert!(spawned.iter().map(|&entity| game.get::<WelterId>(entity)).is_sorted_by(|a, b| a < b));

    let clone = game.edit(keyed).clone_and_spawn();
    game.tick();
    assert_eq!((game.get::<WelterId>(keyed).key(), game.get::<WelterId>(clone).key()), (Some(9), None));
    assert_eq!(game.state().buoyancy().body_count(), 302);
}

#[test]
fn a_restored_state_replays_equally_with_respawned_entities() {
    let mut game = Game::new(Engine::Avian);
    game.water().sea = SeaState::ROUGH;
    let buoy = |x: f32| (WaterSensor::default(), Transform::from_xyz(x, 1.0, 0.0));
    let mut doomed = game.world_mut().spawn(buoy(0.0)).id();
    game.run(2.0);
    let (snapshot, id) = (game.state().clone(), *game.get::<WelterId>(doomed));

    let mut runs = Vec::new();
    for _ in 0..2 {
        game.run(1.0);
        let newcomer = game.world_mut().spawn(buoy(7.0)).id();
        game.run(1.0);
        let halfway = game.state().checksum();
        game.edit(doomed).despawn();
        game.run(1.0);
        runs.push((halfway, game.state().checksum(), *game.get::<WelterId>(newcomer)));

        game.edit(newcomer).despawn();
        doomed = game.world_mut().spawn(buoy(0.0)).insert(id).id();
        game.insert_resource(snapshot.clone());
    }
    assert_eq!(runs[0], runs[1]);
}

#[test]
fn buoyancy_runs_on_the_thread_that_steps_physics() {
    for (engine, start) in [(Engine::Avian, 71_000_000), (Engine::Jolt, 72_000_000)] {
        let mut game = Game::with(engine, 60.0, Settings::default().with_start_tick(start));
        let (sender, avian_threads) = mpsc::channel();
        let note = move || sender.send(thread::current().id()).unwrap();
        game.add_systems(PhysicsSchedule, note.in_set(PhysicsStepSystems::Last));
        game.spawn_pontoon(0.0);
        game.run(2.0);

        let threads_of =
            |text: &str| log::lines_with(&format!("{text} {}", start / 1000)).into_iter().map(|line| line.0);
        let physics: Vec<_> = avian_threads.try_iter().chain(threads_of("stepping Jolt to tick")).collect();
        assert_eq!(physics.len(), 120);
        assert_eq!(threads_of("floating bodies in tick").collect::<Vec<_>>(), physics);
    }
}

#[test]
fn the_plugins_run_in_any_schedule_with_their_systems_fully_ordered() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Lockstep;

    let mut app = App::new();
    let plugins = WelterPlugins::new(Lockstep).with_settings(Settings::default().with_tick_rate(25.0));
    app.add_plugins((MinimalPlugins, plugins, JoltPlugin::default().with_collision_steps(2)));
    app.edit_schedule(Lockstep, |schedule| {
        schedule
            .set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    });
    let world = app.world_mut();
    world.spawn(Water::ocean(SeaState::STILL));
    world.spawn((Sight::new(5.0), Fire::torch(), Smoke::chimney(), Wound::cut(Vec3::Y, Vec3::X)));
    let ball = world
        .spawn((
            JoltBody::DYNAMIC,
            JoltCollider::new(Shape::sphere(1.0)).with_density(500.0),
            Transform::from_xyz(0.0, 2.0, 0.0),
        ))
        .id();
    (0..500).for_each(|_| world.run_schedule(Lockstep));
    assert_eq!(world.resource::<WelterState>().clock().seconds(), 20.0);
    assert_near(world.get::<Transform>(ball).unwrap().translation.y, 0.0, 0.005, ());
}

#[test]
fn without_water_nothing_is_measured_and_late_water_still_floats_it() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        game.edit(game.ocean).despawn();
        let body = game.spawn_pontoon(0.0).id();
        game.run(0.5);
        assert!(!game.edit(body).contains::<bevy_welter::game::ComputedDisplacement>());
        game.world_mut().spawn(Water::ocean(SeaState::STILL));
        game.run(15.0);
        assert_near(game.height(body), 0.2, 0.005, engine);
    }
}

#[test]
fn a_bevy_mesh_with_a_hole_in_it_displaces_its_hull() {
    let mut lidless = Mesh::from(Cuboid::new(2.0, 1.0, 3.0));
    let indices = lidless.indices().unwrap().iter().skip(6).map(|index| index as u32).collect();
    lidless.insert_indices(bevy::mesh::Indices::U32(indices));
    let displacement = welter::Displacement::new(&shape_from_mesh(&lidless).unwrap()).unwrap();
    assert_near(displacement.volume(), 6.0, 1e-4, ());
}

#[test]
fn floating_bodies_replay_equally_from_a_restored_state_on_every_engine() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        game.water().sea = SeaState::ROUGH;
        let mut bodies = [0.0, 10.0].map(|x| game.spawn_pontoon(x).id()).to_vec();
        game.run(3.0);
        let snapshot = game.state().clone();
        let saved: Vec<_> =
            bodies.iter().map(|&body| (*game.get::<WelterId>(body), *game.get::<Transform>(body))).collect();

        let runs = [(); 2].map(|()| {
            bodies.drain(..).for_each(|body| game.edit(body).despawn());
            bodies.extend(saved.iter().map(|&parts| game.spawn_pontoon(0.0).insert(parts).id()));
            game.insert_resource(snapshot.clone());
            game.run(1.0);
            bodies.push(game.spawn_pontoon(20.0).id());
            game.run(1.0);
            game.edit(bodies.remove(0)).despawn();
            game.run(1.0);
            (game.state().checksum(), game.pose(bodies[0]), game.pose(bodies[1]))
        });
        assert_eq!(runs[0], runs[1], "{engine:?}");
    }
}

#[test]
fn an_origin_shift_leaves_bodies_on_the_same_waves() {
    let shift = Vec3::new(256.0, 16.0, -128.0);
    for engine in ENGINES {
        let [plain, shifted] = [Vec3::ZERO, shift].map(|shift| {
            let mut game = Game::new(engine);
            game.water().sea = SeaState::MODERATE;
            let body = game.spawn_pontoon(0.0).id();
            game.add_systems(
                FixedUpdate,
                move |mut state: ResMut<WelterState>, roots: Query<&mut Transform, Without<ChildOf>>| {
                    if state.tick() == 300 {
                        state.shift_origin(shift).unwrap();
                        roots.into_iter().for_each(|mut root| root.translation -= shift);
                    }
                },
            );
            game.run(8.0);
            assert_eq!((game.entries.len(), game.exits.len()), (1, 0));
            game.pose(body).position
        });
        assert!(plain.distance(shifted + shift) < 0.01, "{plain} against {shifted} on {engine:?}");
    }
}

#[test]
fn a_crowd_that_is_split_over_the_task_pool_ends_as_on_one_thread() {
    let mut game = Game::new(crate::harness::Engine::Avian);
    for n in 0..700_u32 {
        let place = Transform::from_xyz((n % 30) as f32 * 3.0, 0.0, (n / 30) as f32 * 3.0);
        game.world_mut().spawn((WaterSensor::default(), Sight::new(8.0), Team(n as u8 % 2), place));
    }
    #[derive(Resource)]
    struct Alone(welter::Environment);
    let step_alone = |mut commands: Commands, state: Res<WelterState>| {
        let mut copy = state.0.clone();
        copy.step();
        commands.insert_resource(Alone(copy));
    };
    game.add_systems(FixedPostUpdate, step_alone.after(WelterSystems::Report).before(WelterSystems::Step));
    game.run(0.1);
    assert!(game.state().visits().buoyancy > 700 && game.state().perception().sightings().len() > 700);
    assert_eq!(game.state().checksum(), game.world().resource::<Alone>().0.checksum());
}
