//! Parented, scaled, mirrored and teleported entities. Where they should be is taken from Bevy's own matrices.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::math::bounding::BoundingVolume;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::SolidFilter;

use crate::harness::{ENGINES, Engine, Game, assert_near};

const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// Parents and children whose product has no shear.
fn nestings() -> Vec<[Transform; 2]> {
    let parent = |scale: [f32; 3]| {
        Transform::from_xyz(3.0, 20.0, -2.0)
            .with_rotation(Quat::from_rotation_y(0.4))
            .with_scale(scale.into())
    };
    let child = |rotation: Quat| Transform::from_xyz(1.0, 0.5, 2.0).with_rotation(rotation);
    let askew = child(Quat::from_euler(EulerRot::YXZ, 0.7, 0.3, -0.5));
    let mirrors = (0..8).map(|signs| [1, 2, 4].map(|bit| if signs & bit == 0 { 2.0 } else { -2.0 }));
    let mut all: Vec<_> = mirrors.map(|scale| [parent(scale), askew]).collect();
    all.extend([
        [parent([3.0, 1.0, 2.0]), child(Quat::from_rotation_y(FRAC_PI_2))],
        [
            parent([1.0, -3.0, 2.0]),
            child(Quat::from_rotation_x(-FRAC_PI_2)).with_scale(Vec3::new(1.0, 2.0, -1.0)),
        ],
        [parent([-2.0, 5.0, 2.0]), child(Quat::from_rotation_y(1.0)).with_scale(MIRROR)],
    ]);
    all
}

/// Spawns the bundle under the two, and gives the matrix that it is drawn with.
fn nest(game: &mut Game, [outer, inner]: [Transform; 2], bundle: impl Bundle) -> (Entity, GlobalTransform) {
    let parent = game.spawn(outer);
    (game.spawn((bundle, inner, ChildOf(parent))), GlobalTransform::from(outer) * inner)
}

/// A tetrahedron that no turn or mirror maps onto itself.
const CORNERS: [Vec3; 4] =
    [Vec3::ZERO, Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 2.0, 0.0), Vec3::new(0.0, 0.0, 3.0)];
const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

#[test]
fn a_solid_has_its_faces_where_they_are_drawn() {
    let mut game = Game::dry(Engine::Jolt);
    game.spawn(Sight::new(1.0));
    for (case, nesting) in nestings().into_iter().enumerate() {
        for shape in [Shape::mesh(CORNERS, FACES), Shape::convex_hull(CORNERS)] {
            let (solid, drawn) = nest(&mut game, nesting, Solid::new(shape));
            game.tick();
            let corners = CORNERS.map(|corner| drawn.transform_point(corner));
            let center = corners.iter().sum::<Vec3>() / 4.0;
            for face in FACES {
                let middle = face.iter().map(|&index| corners[index as usize]).sum::<Vec3>() / 3.0;
                let from = middle + (middle - center).normalize() * 5.0;
                let hit = game.state().solids().first_hit(from, center, &SolidFilter::new(Stops::SIGHT));
                assert_near(hit.unwrap().map_or(f32::MAX, |hit| hit.distance), 5.0, 0.002, (case, face));
            }
            game.edit(solid).despawn();
        }
    }
}

#[test]
fn fire_smoke_wind_blood_sight_and_sensors_are_where_they_are_drawn() {
    for (case, nesting) in nestings().into_iter().enumerate() {
        let mut game = Game::new(Engine::Jolt);
        let (point, direction) = (Vec3::new(0.3, 0.2, -0.1), Vec3::new(1.0, 0.0, 0.0));
        let mut fan = WindVolume::fan(0.5, 6.0, 5.0);
        (fan.axis, fan.velocity) = (Vec3::new(4.0, 0.0, -4.0), Vec3::new(3.0, 0.0, -3.0));
        let eyes = Sight::new(30.0).with_cone(0.1).with_eye_height(0.0);
        let beam = FlammableShape(Shape::cuboid(4.0, 0.2, 1.0));
        let sensor = WaterSensor::new(Shape::convex_hull(CORNERS));
        let all = (Flammable::WOOD, beam, fan, Wound::cut(point, direction), eyes, sensor);
        let (entity, drawn) = nest(&mut game, nesting, all);
        let way = |vector: Vec3| drawn.affine().transform_vector3(vector);
        let [ahead, behind] = [-10.0, 10.0].map(|z| {
            let place = drawn.translation() + way(Vec3::Z).normalize() * z;
            game.spawn((Sightable::new(0.0), Transform::from_translation(place)))
        });
        let lowest =
            CORNERS.map(|corner| drawn.transform_point(corner).y).into_iter().fold(f32::MAX, f32::min);
        game.order(|commands| _ = commands.entity(entity).ignite());
        game.tick();

        assert_eq!(
            game.ask(move |it| [ahead, behind].map(|other| it.sees(entity, other))),
            [true, false],
            "{case}"
        );
        let fuel = game.burning_box();
        assert!(fuel.center().distance(drawn.translation().into()) < 1e-3, "{case}");
        let size: Vec3 = [Vec3::X * 4.0, Vec3::Y * 0.2, Vec3::Z].map(|side| way(side).abs()).iter().sum();
        assert_near(size.distance(Vec3::from(2.0 * fuel.half_size())), 0.0, 0.01, case);
        let along = way(Vec3::X).normalize() - way(Vec3::Z).normalize();
        let wind = game.state().winds().at(drawn.translation() + along * 2.0).unwrap();
        assert!(wind.distance(along * 3.0) < 0.3, "{case}: {wind}");
        let droplets = game.state().blood().droplets();
        assert_eq!(droplets.len(), 48);
        for droplet in droplets {
            // The spray's cone is 32°.
            assert!(droplet.start.distance(drawn.transform_point(point)) < 1e-3, "{case}");
            assert!(droplet.velocity.angle_between(way(direction)) < 0.56, "{case}");
        }

        game.edit(entity).remove::<Flammable>().insert(Smoke::chimney());
        game.tick();
        let source = drawn.translation();
        assert!(game.ask(move |welter| welter.smoke(source)) > 0.0, "{case}");

        // The water comes last, as it may drown the source.
        game.water().level = lowest + 0.4;
        game.tick();
        assert_near(game.get::<InWater>(entity).depth, 0.4, 0.005, case);
    }
}

#[test]
fn a_hit_keeps_its_place_and_direction_in_the_world_on_any_bone() {
    let flat =
        [Transform::IDENTITY, Transform::from_xyz(0.0, 20.0, 0.0).with_scale(Vec3::new(1.0, 1.0, 0.0))];
    for (case, nesting) in nestings().into_iter().chain([flat]).enumerate() {
        let mut game = Game::dry(Engine::Jolt);
        let (bone, _) = nest(&mut game, nesting, ());
        let (point, direction) = (Vec3::new(1.0, 21.0, 0.0), Vec3::new(2.0, 1.0, -1.0));
        game.order(|commands| _ = commands.entity(bone).wound(Wound::cut(point, direction)));
        game.tick();
        let droplets = game.state().blood().droplets();
        assert_eq!(droplets.len(), 48, "{case}");
        assert!(droplets.iter().all(|it| it.start.distance(point) < 1e-3), "{case}");
        assert!(droplets.iter().all(|it| it.velocity.angle_between(direction) < 0.56), "{case}");
    }
}

#[test]
fn a_turned_wall_in_a_mirrored_room_blocks_along_the_other_diagonal() {
    for engine in ENGINES {
        let mut game = Game::dry(engine);
        game.spawn(Sight::new(1.0));
        let room = game.spawn(Transform::from_scale(MIRROR));
        let turned = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_4));
        let wall = game.spawn_wall(Vec3::new(10.0, 2.0, 0.2), turned);
        // Under a mirrored parent Rapier overwrites a body's `Transform` with a wrong rotation, but not a bare collider's.
        game.edit(wall).insert(ChildOf(room)).remove::<bevy_rapier3d::prelude::RigidBody>();
        game.run(0.1);
        let filter = SolidFilter::new(Stops::SIGHT);
        let touches = |z: f32| game.state().solids().touches(Vec3::new(3.0, 0.0, z), &filter).unwrap();
        assert_eq!([touches(3.0), touches(-3.0)], [true, false], "{engine:?}");
    }
}

#[test]
fn scaled_and_mirrored_bodies_float_by_their_density_and_a_new_scale_applies() {
    for engine in ENGINES {
        for (outer, inner) in
            [(Vec3::ONE, MIRROR * 2.0), (MIRROR * 2.0, Vec3::ONE), (Vec3::splat(2.0), Vec3::ONE)]
        {
            let (mut game, case) = (Game::new(engine), (engine, outer, inner));
            let room = game.spawn(Transform::from_scale(outer));
            let placed = Transform::from_xyz(3.0, 0.5, 0.0)
                .with_rotation(Quat::from_rotation_y(0.5))
                .with_scale(inner);
            let body = game.spawn_box(Vec3::new(2.0, 1.0, 3.0), 300.0, placed).insert(ChildOf(room)).id();
            game.run(10.0);
            assert_near(game.submerged(body), 0.3, 0.005, case);
            assert_near(game.height(body), 0.4, 0.01, case);
            let bow = (GlobalTransform::from_scale(outer) * placed).forward();
            let is_drawn_so = game.get::<GlobalTransform>(body).forward().angle_between(*bow) < 0.02;
            // Under a mirrored parent Rapier itself writes a wrong rotation to the `Transform`.
            assert!(is_drawn_so || (engine == Engine::Rapier && outer.x < 0.0), "{case:?}");
            assert!((game.pose(body).rotation * Vec3::NEG_Z).angle_between(*bow) < 0.02, "{case:?}");

            game.edit(body).get_mut::<Transform>().unwrap().scale *= 2.0;
            game.run(12.0);
            assert_near(game.height(body), 0.8, 0.02, case);
        }
    }
}

#[test]
fn a_mirrored_boat_lies_at_its_waterline_and_drives_the_way_that_it_is_drawn() {
    let reversed = Vec3::new(1.0, 1.0, -1.0);
    // Avian keeps turning a body over that is mirrored in Y or Z.
    for (engine, scale) in [(Engine::Avian, MIRROR), (Engine::Jolt, MIRROR), (Engine::Jolt, reversed)] {
        let mut game = Game::new(engine);
        let rig = (Hull::new(-0.2, 0.5), Boat::new(Vec3::new(0.0, -0.6, 2.5)));
        let placed = Transform::from_xyz(0.0, 0.4, 0.0).with_scale(2.0 * scale);
        let boat = game.spawn_box(Vec3::new(2.0, 1.0, 5.0), 1.0, placed).insert(rig).id();
        game.run(1.0);
        assert_near(game.height(boat), 0.4, 0.005, (engine, scale));
        game.edit(boat).get_mut::<Boat>().unwrap().throttle = 1.0;
        game.run(0.25);
        assert_near(game.velocity(boat).z, -scale.z * 3.0 * 0.25, 0.08, (engine, scale));
        assert!(game.get::<GlobalTransform>(boat).forward().z * scale.z < -0.99, "{engine:?} {scale}");
    }
}

#[test]
fn a_body_goes_with_a_level_that_is_moved_and_cargo_with_a_deck_that_glides() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let level = game.spawn(Transform::IDENTITY);
        let body = game.spawn_sleeper(ChildOf(level));
        game.move_to(level, Vec3::new(100.0, 3.0, 0.0));
        game.run(8.0);
        assert!(game.pose(body).position.distance(Vec3::new(100.0, 0.2, 0.0)) < 0.02, "{engine:?}");
    }

    let mut game = Game::dry(Engine::Jolt);
    let deck = game.spawn((JoltBody::KINEMATIC, JoltCollider::new(Shape::cuboid(10.0, 1.0, 10.0))));
    let cargo = game.spawn_pontoon(0.0).insert(ChildOf(deck)).id();
    for tick in 1..=180 {
        game.move_to(deck, Vec3::X * tick as f32 / 60.0);
        game.tick();
    }
    // At 1 m/s it slides v² / 2μg before it grips.
    assert_near(game.get::<Transform>(cargo).translation.x, -1.0 / 9.81, 0.05, ());
    game.move_to(deck, Vec3::X * 300.0);
    game.tick();
    assert_near(game.pose(cargo).position.x, 300.0, 0.2, ());
    let jolt = game.world().resource::<JoltWorld>();
    assert_eq!(jolt.body(game.get::<JoltLink>(deck).body()).unwrap().position().x, 300.0);
}

#[test]
fn a_jolt_body_outlives_a_parent_that_is_scaled_to_nothing_for_a_while() {
    let mut game = Game::new(Engine::Jolt);
    let level = game.spawn(Transform::IDENTITY);
    let body = game.spawn_pontoon(5.0).insert(ChildOf(level)).id();
    for scale in [1.0, 0.0, f32::NAN, 1.0] {
        game.edit(level).insert(Transform::from_scale(Vec3::splat(scale)));
        game.run(6.0);
        assert!(game.get::<Transform>(body).is_finite(), "{scale}");
    }
    assert!(game.pose(body).position.distance(Vec3::new(5.0, 0.2, 0.0)) < 0.02, "{:?}", game.pose(body));
}

#[test]
fn a_disabled_parent_still_carries_its_children() {
    let mut game = Game::dry(Engine::Avian);
    let stand = game.spawn((Transform::from_xyz(50.0, 0.0, 0.0), children![Fire::campfire()]));
    game.run(1.0);
    game.edit(stand).insert(Disabled);
    game.run(0.1);
    assert_eq!(
        game.ask(|welter| [0.0, 50.0].map(|x| welter.heat(Vec3::new(x, 0.5, 0.0)) > 0.0)),
        [false, true]
    );
}

#[test]
fn a_teleport_is_no_speed_and_leaves_no_trail() {
    let mut game = Game::new(Engine::Avian);
    let player = game.spawn((WaterSensor::default(), Transform::from_xyz(500.0, 9.0, 0.0)));
    game.run(0.1);
    game.move_to(player, Vec3::ZERO);
    game.tick();
    assert!(
        game.entries[0].speed < 1.0 && game.get::<InWater>(player).velocity.length() < 1.0,
        "{:?}",
        game.entries
    );
    game.move_to(player, Vec3::X * 0.5);
    game.tick();
    assert_near(game.get::<InWater>(player).velocity.x, 30.0, 0.01, ());

    let mut game = Game::dry(Engine::Avian);
    game.spawn(GroundFuel::grass(Region::rectangle(40.0, 4.0)));
    let carried = (Fire::campfire(), Smoke::chimney(), Wound::cut(Vec3::Y, Vec3::Z));
    let player = game.spawn((carried, Transform::from_xyz(-50.0, 0.0, 0.0)));
    game.run(1.0);
    game.move_to(player, Vec3::X * 50.0);
    game.run(2.0);
    let traces = |game: &mut Game, x: f32| {
        game.ask(move |it| {
            let place = Vec3::new(x, 0.5, 0.0);
            let is_smoky = (0..6).any(|height| it.smoke(place.with_y(height as f32)) > 0.0);
            [it.scent(place).is_some(), is_smoky, it.heat(place) > 0.0]
        })
    };
    assert_eq!([-50.0, 50.0].map(|x| traces(&mut game, x)), [[true, true, false], [true; 3]]);
    assert!((-30..30).all(|x| traces(&mut game, x as f32) == [false; 3]));
}

#[test]
fn a_teleported_body_is_not_thrown_and_floats_where_it_is_put() {
    for engine in ENGINES {
        for is_asleep in [false, true] {
            let mut game = Game::new(engine);
            game.spawn((Water::lake(Region::circle(9.0), 5.0), Transform::from_xyz(900.0, 40.0, 0.0)));
            let body = game.spawn_sleeper(());
            if !is_asleep {
                game.forbid_sleep(body);
                game.run(0.1);
            }
            game.move_to(body, Vec3::new(900.0, 40.2, 0.0));
            for _ in 0..60 {
                game.tick();
                assert!(game.velocity(body).length() < 0.2, "{engine:?}: {}", game.velocity(body));
            }
            assert_near(game.height(body), 40.2, 0.01, engine);
            assert!(
                game.get::<InWater>(body).water != game.ocean && game.entries[1].speed < 0.2,
                "{engine:?}"
            );
        }
    }
}

#[test]
fn a_raft_of_child_colliders_sleeps_and_wakes_when_one_is_moved() {
    let mut game = Game::new(Engine::Avian);
    let raft = game.spawn(RigidBody::Dynamic);
    let float =
        |z: f32| (Collider::cuboid(4.0, 1.0, 1.0), ColliderDensity(250.0), Transform::from_xyz(0.0, 0.0, z));
    let floats = [-1.5, 1.5].map(|z| game.spawn((float(z), ChildOf(raft))));
    game.run(10.0);
    assert!(game.is_asleep(raft));
    for float in floats {
        game.edit(float).get_mut::<Transform>().unwrap().translation.y = -1.0;
    }
    game.run(10.0);
    assert_near(game.height(raft), 1.25, 0.01, ());
}
