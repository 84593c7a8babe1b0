//! The scene `galleon`, and a published model as a ship.

use avian3d::prelude::{Collider, LinearVelocity, RigidBody};
use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter::Pose;
use welter_demo::galleon::{DECK, Orders, Sailor, Voyage};
use welter_demo::model::Model;
use welter_demo::{Args, offscreen};

fn scene(name: &str, engine: &str) -> App {
    welter_demo::headless(&Args::parse_from(["demo", name, "--no-render", "--physics", engine])).unwrap()
}

fn run(app: &mut App, seconds: f32) {
    offscreen::run_ticks(app, (60.0 * seconds) as u64, 20).unwrap();
}

fn body(app: &App, name: &str) -> Entity {
    let mut named = app.world().try_query::<(Entity, &Name)>().unwrap();
    named.iter(app.world()).find(|it| it.1.as_str() == name).unwrap().0
}

fn pose(app: &App, body: Entity) -> Pose {
    let placed = app.world().get::<Transform>(body).unwrap();
    Pose::new(placed.translation, placed.rotation)
}

fn ship(app: &App) -> Pose {
    pose(app, body(app, "galleon"))
}

/// The sailor's place in the ship's frame, and how much of him is under water.
fn sailor(app: &mut App) -> (Vec3, f32) {
    let wet = app
        .world_mut()
        .query_filtered::<&InWater, With<Sailor>>()
        .single(app.world())
        .map_or(0.0, |it| it.submerged);
    (ship(app).inverse().transform_point(app.world().resource::<Voyage>().sailor[0]), wet)
}

fn water_aboard(app: &mut App) -> f32 {
    app.world_mut().query::<&Flooding>().iter(app.world()).map(|it| it.volume).sum()
}

#[test]
fn on_every_engine_the_script_goes_below_sees_the_cargo_float_and_saves_her() {
    for engine in ["avian", "jolt", "rapier"] {
        let mut app = scene("galleon", engine);
        welter_demo::add_autopilot(&mut app, &Args::parse_from(["demo", "galleon"]));
        run(&mut app, 11.9);
        let (place, wet) = sailor(&mut app);
        assert!(place.y < -0.5 && wet == 0.0 && water_aboard(&mut app) == 0.0, "{engine}: {place}");

        run(&mut app, 44.0);
        let afloat = (0..7)
            .filter(|&n| {
                app.world()
                    .get::<InWater>(body(&app, &format!("crate {n}")))
                    .is_some_and(|it| it.submerged > 0.15)
            })
            .count();
        assert!(
            water_aboard(&mut app) > 20.0 && afloat > 3 && sailor(&mut app).1 > 0.1,
            "{engine}: {afloat}"
        );
        let speed = app.world().get::<InWater>(body(&app, "galleon")).unwrap().velocity.length();
        assert!((3.0..5.5).contains(&speed), "{engine}: {speed}");

        // The pump stands aft, so what lies under the door's sill in the fore hold stays there.
        run(&mut app, 85.0);
        assert!(
            water_aboard(&mut app) < 6.0 && ship(&app).position.y > -0.5,
            "{engine}: {} m³, {:?}",
            water_aboard(&mut app),
            sailor(&mut app)
        );
        let speedboat = pose(&app, body(&app, "speedboat"));
        assert!((15.0..60.0).contains(&speedboat.position.distance(ship(&app).position)), "{engine}");
    }
}

#[test]
fn the_sailor_stands_on_the_deck_swims_if_he_jumps_off_and_she_goes_down_if_nobody_patches_her() {
    let mut app = scene("galleon", "avian");
    run(&mut app, 0.1);
    let start = sailor(&mut app).0;
    run(&mut app, 10.0);
    assert!(
        sailor(&mut app).0.distance(start) < 0.3 && (start.y - DECK - 0.9).abs() < 0.1,
        "{}",
        sailor(&mut app).0
    );

    app.insert_resource(Orders { walk: Vec3::X, jump: true, ..default() });
    run(&mut app, 2.0);
    for _ in 0..4 {
        app.insert_resource(Orders { shoot: true, ..default() });
        run(&mut app, 1.0);
    }
    assert!((0.6..0.95).contains(&sailor(&mut app).1), "{:?}", sailor(&mut app));

    run(&mut app, 150.0);
    assert!(ship(&app).position.y < -20.0, "{:?} with {} m³", ship(&app), water_aboard(&mut app));
    app.insert_resource(Orders { restart: true, ..default() });
    // A restart sets the clock back, so it is given a frame, and no tick to run up to.
    offscreen::frame(&mut app, std::time::Duration::from_millis(50)).unwrap();
    run(&mut app, 2.0);
    let (height, water, place) = (ship(&app).position.y, water_aboard(&mut app), sailor(&mut app).0);
    assert!(height > -0.5 && water == 0.0 && place.distance(start) < 0.5, "{height} m, {water} m³, {place}");
}

#[test]
fn a_published_ship_floats_at_its_waterline_reaches_at_four_metres_a_second_and_coasts_far() {
    let Some(folder) = crate::float::published_models() else { return };
    let model = Model::read(&folder.join("ship_dark.gltf")).unwrap();
    let mut app = scene("crates", "avian");
    let world = app.world_mut();
    let crates = Vec::from_iter(world.query_filtered::<Entity, With<RigidBody>>().iter(world));
    crates.into_iter().for_each(|body| _ = world.despawn(body));
    world.query::<&mut Water>().single_mut(world).unwrap().sea = SeaState::STILL;
    let fitted = (
        Hull::new(0.5, 1.3),
        Boat::new(Vec3::new(0.0, 0.1, 3.0)),
        Transform::from_xyz(0.0, -1.5, 0.0).with_scale(Vec3::splat(3.0)),
    );
    let ship =
        world.spawn((RigidBody::Dynamic, Collider::trimesh(model.vertices, model.triangles), fitted)).id();
    run(&mut app, 10.0);
    let place = |app: &App| pose(app, ship);
    let mass = app
        .world()
        .resource::<WelterState>()
        .buoyancy()
        .mass(app.world().get::<WelterId>(ship).unwrap().0)
        .unwrap();
    assert!(
        (place(&app).position.y + 1.5).abs() < 0.03 && place(&app).basis().y_axis.y > 0.9999,
        "{:?}",
        place(&app)
    );

    app.insert_resource(Wind::new(Vec3::new(7.07, 0.0, -7.07)).with_gustiness(0.0));
    app.world_mut().entity_mut(ship).insert(Sail::new(250.0, Vec3::Y * 7.0));
    for _ in 0..200 {
        let off_course = place(&app).basis().z_axis.x;
        app.world_mut().get_mut::<Boat>(ship).unwrap().rudder = 5.0 * off_course;
        run(&mut app, 0.5);
    }
    let speed = app.world().get::<LinearVelocity>(ship).unwrap().length();
    assert!((3.4..4.8).contains(&speed), "{speed} m/s at {mass} kg");

    let from = place(&app).position;
    app.world_mut().entity_mut(ship).remove::<Sail>().get_mut::<Boat>().unwrap().rudder = 0.0;
    run(&mut app, 100.0);
    assert!(place(&app).position.distance(from) > 5.0 * 24.3, "{}", place(&app).position.distance(from));
}
