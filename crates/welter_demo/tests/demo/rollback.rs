//! Rewinding each scene, and what a replay and a late join look like.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::{Parser, ValueEnum};
use welter_demo::scenes::SceneName;
use welter_demo::{Args, Moment, checksum, offscreen};

use crate::Scratch;
use crate::couplings::is_flame;
use crate::float::{BARGE, glb};
use crate::stage::Stage;

#[test]
fn every_scene_steps_rewinds_and_steps_again_to_the_same_checksums() {
    let scratch = Scratch::new();
    let model = scratch.0.join("barge.glb");
    std::fs::write(&model, glb(&BARGE, "")).unwrap();
    for (&scene, engine) in SceneName::value_variants()
        .iter()
        .flat_map(|scene| ["avian", "jolt", "rapier"].map(|engine| (scene, engine)))
    {
        let name = scene.to_possible_value().unwrap();
        let float = ["--model", model.to_str().unwrap(), "--density", "500"]
            .into_iter()
            .filter(|_| scene == SceneName::Float);
        let args = Args::parse_from(["demo", name.get_name(), "--physics", engine].into_iter().chain(float));
        let mut app = welter_demo::headless(&args).unwrap();
        welter_demo::add_autopilot(&mut app, &args);
        // Among these, crates collide and are teleported, a grenade is spawned, and a guard is hit and dies.
        for ticks in [2, 140, 20, 50, 130] {
            offscreen::run_ticks(&mut app, ticks, 60).unwrap();
            let (moment, before) = (Moment::of(app.world_mut()), checksum(&app));
            let step = |app: &mut App| {
                [(); 90].map(|()| offscreen::run_ticks(app, 1, 60).map(|()| checksum(app)).unwrap())
            };
            let first = step(&mut app);
            moment.rewind(app.world_mut()).unwrap();
            assert!(checksum(&app) == before && first[0] != before, "{scene:?} on {engine}");
            let parted = step(&mut app).iter().zip(&first).position(|(again, first)| again != first);
            assert_eq!(
                parted,
                None,
                "{scene:?} on {engine}, up to tick {}",
                app.world().resource::<WelterState>().tick()
            );
        }
    }
}

fn shore() -> Stage {
    let mut stage = Stage::new(default());
    stage.app.insert_resource(Budget::pinned(Tier::Performance));
    crate::drawn::sun(&mut stage);
    stage.look(Vec3::new(0.0, 4.0, 8.0), Vec3::new(0.0, -2.5, -8.0));
    stage
}

#[test]
fn replayed_ticks_neither_splash_nor_ignite_twice() {
    let [plain, replayed] = [0, 3].map(|replays| {
        let mut stage = shore();
        stage.app.world_mut().resource_mut::<FireLook>().embers = 0.0;
        let diver = stage
            .app
            .world_mut()
            .spawn((WaterSensor::new(Shape::sphere(0.5)), Transform::from_xyz(-2.0, 1.0, 0.0)))
            .id();
        let cargo = stage.app.world_mut().spawn((Flammable::OIL, Transform::from_xyz(2.0, 1.0, 0.0))).id();
        stage.run(0.1);
        let (snapshot, mut entries) = (stage.app.world().resource::<WelterState>().clone(), 0);
        let mut reader = stage.app.world().resource::<Messages<EnteredWater>>().get_cursor();
        for _ in 0..=replays {
            stage.app.world_mut().rewind_state(&snapshot);
            stage.app.world_mut().commands().entity(cargo).ignite();
            for tick in 1..=8 {
                stage.edit(diver).get_mut::<Transform>().unwrap().translation.y = 1.0 - 0.13 * tick as f32;
                offscreen::run_ticks(&mut stage.app, 1, 60).unwrap();
                entries += reader.read(stage.app.world().resource()).count();
            }
        }
        assert_eq!(entries, 1 + replays);
        let world = stage.app.world_mut();
        let mut lights = world.query_filtered::<&Visibility, With<PointLight>>();
        let lights = lights.iter(world).filter(|shown| **shown != Visibility::Hidden).count();
        let flames = stage.colors().into_iter().filter(|&color| is_flame(color)).count();
        (stage.app.world().resource::<Particles>().in_use(), lights, flames as f32)
    });
    assert!(plain.0 > 200 && plain.1 == 1 && plain.2 > 30.0, "{plain:?}");
    assert!(
        (replayed.0, replayed.1) == (plain.0, plain.1) && (replayed.2 / plain.2 - 1.0).abs() < 0.1,
        "{plain:?} {replayed:?}"
    );
}

#[test]
fn a_client_with_no_entities_draws_what_the_server_has() {
    use Subsystem::{Blood, Fire, Smoke, Solids, Water, Wind};
    let chosen = [Water, Solids, Wind, Fire, Smoke, Blood];
    let (bytes, expected) = {
        let mut server = Stage::new(default());
        server
            .app
            .insert_resource(Budget::pinned(Tier::Performance))
            .world_mut()
            .resource_mut::<FireLook>()
            .embers = 0.0;
        server.show_everything();
        (Save::of(server.app.world().resource::<WelterState>(), &chosen).to_bytes(), server.colors())
    };
    let mut client = Stage::new(default());
    client.app.insert_resource(Budget::pinned(Tier::Performance)).insert_resource(Mirrored(chosen.to_vec()));
    client.edit(client.ocean).despawn();
    crate::drawn::sun(&mut client);
    client.block(Vec3::new(9.0, 4.0, 6.0), Vec3::NEG_Y, Color::srgb(0.6, 0.6, 0.6).into());
    client.look(Vec3::new(0.0, 7.0, 11.0), Vec3::new(0.0, -5.0, -11.0));
    client.run(0.1);
    let unlike = |stage: &mut Stage| {
        stage.colors().iter().zip(&expected).filter(|(a, b)| a.distance(**b) > 0.2).count()
    };
    let before = unlike(&mut client);
    client.app.world_mut().load_state(Save::from_bytes(&bytes).unwrap());
    let after = unlike(&mut client);
    assert!(before > 20_000 && after < 1000, "{before} {after}");
}
