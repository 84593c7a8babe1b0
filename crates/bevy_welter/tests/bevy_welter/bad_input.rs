//! Nonsense is logged once with its entity, that entity is skipped, and the game goes on.

use avian3d::prelude::*;
use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_rapier3d::prelude as rapier;
use bevy_welter::prelude::*;
use bevy_welter::welter::Settings;

use crate::harness::{ENGINES, Engine, Game, assert_near};
use crate::log;

#[track_caller]
fn assert_logged_once(name: &str, entity: Entity, field: &str) {
    let lines = log::lines_with(&format!("({name})"));
    assert_eq!(lines.len(), 1, "{name}: {lines:?}");
    assert!(
        lines[0].1.contains(&entity.to_string()) && lines[0].1.contains(&format!("`{field}`")),
        "{lines:?}"
    );
}

#[test]
fn each_bad_entity_is_logged_once_and_the_rest_float_on() {
    for engine in ENGINES {
        let mut game = Game::new(engine);
        let sound = game.spawn_pontoon(0.0).id();
        let mut bad = Vec::new();
        let shapes = [
            (Shape::sphere(f32::NAN), "radius"),
            (Shape::cuboid(1.0, -1.0, 1.0), "size"),
            (Shape::cylinder(1.0, 0.0), "height"),
            (Shape::mesh([], []), "triangles"),
        ];
        for (n, (shape, field)) in shapes.into_iter().enumerate() {
            let custom = Buoyancy::default().with_shape(shape.clone());
            bad.push((game.spawn_pontoon(5.0 + 5.0 * n as f32).insert(custom).id(), field));
            bad.push((game.world_mut().spawn(WaterSensor::new(shape.clone())).id(), field));
            if engine == Engine::Jolt {
                bad.push((game.world_mut().spawn((JoltBody::DYNAMIC, JoltCollider::new(shape))).id(), field));
            }
        }
        let sticky = Buoyancy::default().with_drag(WaterDrag::DEFAULT.with_linear(f32::NAN));
        bad.push((game.spawn_pontoon(-5.0).insert(sticky).id(), "drag.linear"));
        bad.push((
            game.world_mut().spawn((WaterSensor::default(), Transform::from_translation(Vec3::NAN))).id(),
            "position",
        ));
        bad.push((
            game.world_mut().spawn((WaterSensor::default(), Transform::from_scale(Vec3::ZERO))).id(),
            "scale",
        ));
        bad.push((
            game.world_mut().spawn(Water::ocean(SeaState::from_wind(f32::NAN, Vec2::X))).id(),
            "speed",
        ));
        match engine {
            Engine::Avian => {
                let flat = (
                    RigidBody::Dynamic,
                    Collider::triangle(Vec3::ZERO, Vec3::X, Vec3::Z),
                    Mass(1.0),
                    Transform::from_xyz(-20.0, 0.0, 0.0),
                );
                bad.push((game.world_mut().spawn(flat).id(), "points"));
            }
            Engine::Rapier => {
                let flat = (
                    rapier::RigidBody::Dynamic,
                    rapier::Collider::triangle(Vec3::ZERO, Vec3::X, Vec3::Z),
                    rapier::AdditionalMassProperties::Mass(1.0),
                    Transform::from_xyz(-20.0, 0.0, 0.0),
                );
                bad.push((game.world_mut().spawn(flat).id(), "points"));
                bad.push((game.spawn_box(Vec3::ONE, 0.0, Transform::from_xyz(-30.0, 0.0, 0.0)).id(), "mass"));
            }
            Engine::Jolt => {
                bad.push((game.spawn_box(Vec3::ONE, -5.0, default()).id(), "density"));
                bad.push((game.spawn_pontoon(f32::NAN).id(), "position"));
            }
        }
        let name = |index: usize| format!("bad {index} on {engine:?}");
        for (index, &(entity, _)) in bad.iter().enumerate() {
            game.edit(entity).insert(Name::new(name(index)));
        }

        game.run(10.0);
        assert_near(game.height(sound), 0.2, 0.005, engine);
        assert_eq!(game.entries.len(), 1);
        assert!(!format!("{:?}", game.state()).contains("NaN"));
        for (index, &(entity, field)) in bad.iter().enumerate() {
            assert_logged_once(&name(index), entity, field);
        }
    }
}

#[test]
fn a_bad_part_is_logged_once_and_the_rest_of_its_shape_counts() {
    let parts = [Shape::cuboid(2.0, 1.0, 2.0), Shape::sphere(f32::NAN)];
    let shape = Shape::compound(parts.map(|part| (bevy_welter::welter::Pose::IDENTITY, part)));
    for engine in ENGINES {
        let (mut game, name) = (Game::new(engine), format!("half sound on {engine:?}"));
        let mut body = game.spawn_pontoon(0.0);
        match engine {
            Engine::Avian | Engine::Rapier => body.insert(Buoyancy::default().with_shape(shape.clone())),
            Engine::Jolt => body.insert(JoltCollider::new(shape.clone()).with_density(300.0)),
        };
        let body = body.insert((Name::new(name.clone()), Flammable::WOOD)).id();
        let wall = game.spawn((Solid::new(shape.clone()), Name::new(format!("wall {name}"))));
        game.run(10.0);
        assert_near(game.height(body), 0.2, 0.005, engine);
        assert_eq!(game.state().solids().solid_count(), 2);
        assert_logged_once(&name, body, "radius");
        assert_logged_once(&format!("wall {name}"), wall, "radius");
    }
}

#[test]
fn a_bad_change_leaves_the_water_as_it_was_and_a_mended_one_applies() {
    let mut game = Game::new(Engine::Avian);
    game.edit(game.ocean).insert(Name::new("spoilt ocean"));
    let body = game.spawn_pontoon(0.0).id();
    game.run(1.0);
    game.water().level = f32::INFINITY;
    game.run(10.0);
    assert_near(game.height(body), 0.2, 0.005, ());
    game.water().level = 1.0;
    game.run(10.0);
    assert_near(game.height(body), 1.2, 0.005, ());
    assert_logged_once("spoilt ocean", game.ocean, "level");
}

#[test]
fn a_body_despawned_in_the_water_leaves_nothing_behind_and_frees_its_slot() {
    for engine in ENGINES {
        let mut game = Game::with(engine, 60.0, Settings::default().with_max_bodies(1));
        game.water().sea = SeaState::CALM;
        let first = game.spawn_pontoon(0.0).id();
        let name = format!("one too many on {engine:?}");
        let second = game.spawn_pontoon(5.0).insert(Name::new(name.clone())).id();
        game.run(0.6);
        assert!(game.submerged(first) > 0.0 && game.submerged(second) == 0.0);
        assert_logged_once(&name, second, "max_bodies");

        game.edit(first).despawn();
        game.run(5.0);
        assert!(game.exits.is_empty() && game.submerged(second) > 0.1);
        game.edit(second).despawn();
        game.tick();
        assert_eq!(game.state().buoyancy().body_count(), 0);
    }
}

#[test]
fn a_mesh_without_triangles_gives_no_shape() {
    let mesh = |topology| Mesh::new(topology, RenderAssetUsages::all());
    let with_points =
        |mesh: Mesh, count| mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::X; count]);
    for (mesh, field) in [
        (mesh(PrimitiveTopology::TriangleList), "mesh"),
        (with_points(mesh(PrimitiveTopology::TriangleList), 0), "triangles"),
        (with_points(mesh(PrimitiveTopology::LineList), 6), "mesh"),
    ] {
        assert_eq!(shape_from_mesh(&mesh).unwrap_err().field(), field);
    }
}
