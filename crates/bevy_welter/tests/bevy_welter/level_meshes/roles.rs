//! What each mesh becomes.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::RenderLayers;
use bevy::mesh::PrimitiveTopology;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{Yard, at, cube, rules, sheet, soup};
use crate::counting::LIVE_BYTES;

#[test]
fn a_mesh_is_a_solid_where_it_is_drawn_and_one_outside_the_level_is_not() {
    let mut yard = Yard::new();
    let root = yard.root;
    let shelf = yard.node(root, "Shelf", at(10.0, 1.0).with_scale(Vec3::splat(2.0)));
    yard.mesh_under(shelf, "Box", cube(), at(1.0, 1.0));
    let stray = yard.mesh("Box", cube(), at(0.0, 0.0));
    yard.edit(stray).remove::<ChildOf>();
    yard.tick();
    assert_eq!([12.9, 13.1, 0.0].map(|x| yard.top(x, Stops::SIGHT)), [Some(4.0), None, None]);
}

#[test]
fn the_nearest_name_decides_and_what_is_left_out_takes_its_branch_with_it() {
    let (wall, glass, wood) =
        (Some((Stops::ALL, false)), Some((Stops::GLASS, false)), Some((Stops::ALL, true)));
    let mut yard = Yard::new();
    let root = yard.root;
    for (node, mesh, expected) in [
        ("House", "Cube.Brick", wall),
        ("House", "Cube.003.glass.001", glass),
        ("House", "Glass.Brick", glass),
        ("House", "Hourglass", wall),
        ("House", "Glass Tower", wall),
        ("Crate_big.002", "Cube.Pine", wood),
        ("Crate", "Cube.Glass", glass),
        ("House", "Crate.Glass", glass),
        ("House", "Glass.Crate", wood),
        ("Decor", "Cube.Glass", None),
        ("House", "Decor.Glass", None),
    ] {
        let parent = yard.node(root, node, ());
        let entity = yard.mesh_under(parent, mesh, cube(), Transform::IDENTITY);
        yard.tick();
        let found =
            yard.world().get::<Solid>(entity).map(|solid| (solid.stops, yard.has::<Flammable>(entity)));
        assert_eq!(found, expected, "{node} / {mesh}");
    }
}

#[test]
fn stars_stand_for_any_letters_of_one_part_and_a_later_rule_overrules_an_earlier() {
    for (pattern, name, fits) in [
        ("*tree*", "OakTree_02.Bark", true),
        ("SM_*_glass", "SM_door_glass", true),
        ("a*b*b", "ab", false),
        ("ab*ba", "aba", false),
        ("Oak*Bark", "Oak.Bark", false),
        ("Oak.*.Bark", "Oak.001.Bark.002", true),
        ("Oak.001", "Oak.002", false),
        ("Ёлка*", "Ёлка2", true),
    ] {
        let mut yard = Yard::new();
        let level = LevelFromMeshes::new(MeshRole::Nothing)
            .with_role_for_name(pattern, MeshRole::SOLID)
            .with_role_for_name(pattern, MeshRole::GLASS);
        yard.game.edit(yard.root).insert(level);
        let mesh = yard.mesh(name, cube(), Transform::IDENTITY);
        yard.tick();
        let stops = yard.world().get::<Solid>(mesh).map(|solid| solid.stops);
        assert_eq!(stops, fits.then_some(Stops::GLASS), "{pattern} on {name}");
    }
}

#[test]
fn a_level_inside_another_goes_by_its_own_rules() {
    let mut yard = Yard::new();
    let root = yard.root;
    let inner = yard.node(root, "Hut", LevelFromMeshes::new(MeshRole::GLASS));
    let mesh = yard.mesh_under(inner, "Crate", cube(), Transform::IDENTITY);
    yard.tick();
    assert_eq!((yard.get::<Solid>(mesh).stops, yard.counts()), (Stops::GLASS, [1, 0, 0, 0]));
    yard.edit(inner).remove::<LevelFromMeshes>();
    yard.tick();
    assert_eq!((yard.get::<Solid>(mesh).stops, yard.counts()), (Stops::ALL, [1, 0, 1, 0]));
}

#[test]
fn a_skinned_character_is_left_out_with_what_its_bones_hold() {
    let mut yard = Yard::new();
    let root = yard.root;
    let rig = yard.node(root, "Rig", ());
    let hand = yard.node(rig, "Hand", ());
    yard.mesh_under(hand, "Sword", cube(), at(0.0, 0.0));
    let body = yard.mesh_under(rig, "Body", cube(), at(2.0, 0.0));
    yard.edit(body).insert(SkinnedMesh { joints: vec![hand], ..default() });
    yard.mesh_under(rig, "Plinth", cube(), at(4.0, 0.0));
    yard.tick();
    assert_eq!([0.0, 2.0, 4.0].map(|x| yard.top(x, Stops::ALL)), [None, None, Some(0.5)]);
}

#[test]
fn what_has_a_solid_or_a_collider_keeps_it_and_gets_no_second() {
    let mut yard = Yard::new();
    let (root, tall) = (yard.root, || Collider::cuboid(1.0, 4.0, 1.0));
    let own = yard.mesh("Own", cube(), at(0.0, 0.0));
    yard.edit(own).insert(Solid::new(Shape::cuboid(1.0, 4.0, 1.0)));
    let proxy = yard.node(root, "Proxy", (Solid::new(Shape::cuboid(1.0, 4.0, 1.0)), at(2.0, 0.0)));
    yard.mesh_under(proxy, "Detail", cube(), Transform::IDENTITY);
    let pane = yard.mesh("Glass", cube(), at(4.0, 0.0));
    yard.edit(pane).insert((RigidBody::Static, tall()));
    let body = yard.node(root, "Body", (RigidBody::Static, tall(), at(6.0, 0.0)));
    let wood = yard.mesh_under(body, "Crate", cube(), Transform::IDENTITY);
    let shapeless = yard.mesh("Gate", cube(), at(8.0, 0.0));
    yard.edit(shapeless).insert(Solid::default().with_stops(Stops::SMOKE));
    let late = yard.mesh("Late", cube(), at(10.0, 0.0));
    yard.settle();
    assert_eq!(yard.top(10.0, Stops::ALL), Some(0.5));
    yard.edit(late).insert((RigidBody::Static, tall()));
    yard.settle();

    let places = [0.0, 2.0, 4.0, 6.0, 8.0, 10.0];
    assert_eq!(places.map(|x| yard.top(x, Stops::SMOKE).unwrap()), [2.0, 2.0, 2.0, 2.0, 0.5, 2.0]);
    assert_eq!(places.map(|x| yard.top(x, Stops::SIGHT).is_some()), [true, true, false, true, false, true]);
    assert!(yard.counts() == [6, 0, 1, 0] && yard.has::<FlammableShape>(wood));

    yard.edit(root).remove::<LevelFromMeshes>();
    yard.tick();
    assert_eq!(places.map(|x| yard.top(x, Stops::SIGHT).is_some()), [true, true, true, true, false, true]);
    assert_eq!(yard.get::<Solid>(shapeless), &Solid::default().with_stops(Stops::SMOKE));
}

#[test]
fn instances_share_one_copy_of_their_mesh_and_one_tree() {
    if !crate::alone::is_alone() {
        return;
    }
    let bytes_with = |copies: usize| {
        let mut yard = Yard::new();
        let ball = |n: usize| Sphere::new(1.0 + n as f32).mesh().uv(32, 32);
        let handles: Vec<_> = (0..100).map(|n| yard.meshes().add(ball(n))).collect();
        let root = yard.root;
        let all = (0..100 * copies)
            .map(|n| yard.node(root, "Rock", (Mesh3d(handles[n % 100].clone()), at(n as f32, 0.0))));
        let all: Vec<_> = all.collect();
        let before = LIVE_BYTES.load(std::sync::atomic::Ordering::Relaxed);
        yard.settle();
        let vertices = |n: usize| match &yard.get::<Solid>(all[n]).shape {
            Some(Shape::Mesh { vertices, .. }) => vertices.clone(),
            other => panic!("{other:?}"),
        };
        assert!(Arc::ptr_eq(&vertices(99), &vertices(all.len() - 1)) && yard.counts()[0] == all.len());
        LIVE_BYTES.load(std::sync::atomic::Ordering::Relaxed) - before
    };
    let [one, ten] = [1, 10].map(bytes_with);
    assert!(ten < one + one / 2, "{one} bytes for one of each, and {ten} for ten");
}

#[test]
fn a_bad_mesh_is_named_once_and_the_rest_of_the_level_is_built() {
    let mut yard = Yard::new();
    let good = [Vec3::NEG_ONE.with_y(1.0), Vec3::new(0.0, 1.0, 1.0), Vec3::new(1.0, 1.0, -1.0)];
    yard.mesh("Torn sail", soup(good.into_iter().chain([Vec3::NAN; 3])), Transform::IDENTITY);
    yard.mesh("Upright.Water", Rectangle::new(2.0, 2.0), at(9.0, 0.0));
    let lines = Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::default());
    yard.mesh(
        "Quiet wire",
        lines.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::X, Vec3::Y]),
        at(0.0, 0.0),
    );
    yard.mesh("Quiet nothing", soup([]), at(0.0, 0.0));
    yard.run(0.2);
    assert_eq!((yard.top(0.0, Stops::ALL), yard.counts()), (Some(1.0), [1, 0, 0, 0]));
    crate::log::assert_names_once("Torn sail", ["vertices"]);
    crate::log::assert_names_once("Upright.Water", ["covers no level ground"]);
    crate::log::assert_names_once("Quiet ", []);
}

#[test]
fn a_water_s_mesh_is_no_solid_and_is_hidden_until_it_stops_being_water() {
    let mut yard = Yard::new();
    let [plain, layered] = [0.0, 9.0].map(|x| yard.mesh("Water", sheet(4.0), at(x, 0.0)));
    yard.edit(layered).insert(RenderLayers::layer(3));
    let layers = |yard: &Yard, entity| yard.world().get::<RenderLayers>(entity).cloned();
    yard.tick();
    // The renderer gives each water a mesh, which is no part of the level.
    let (drawn, clipmap) = (yard.part_of(layered), Mesh3d(yard.meshes().add(cube())));
    yard.edit(drawn).insert(clipmap);
    yard.settle();
    assert_eq!(yard.counts(), [0, 2, 0, 0]);
    let (hidden, third) = (Some(RenderLayers::none()), Some(RenderLayers::layer(3)));
    assert_eq!([plain, layered, drawn].map(|it| layers(&yard, it)), [hidden.clone(), hidden, third.clone()]);

    yard.game.edit(yard.root).insert(rules().with_role_for_name("Water", MeshRole::SOLID));
    yard.tick();
    assert_eq!((yard.counts(), [plain, layered].map(|it| layers(&yard, it))), ([2, 0, 0, 0], [None, third]));
}

#[test]
fn fire_runs_over_a_level_s_sloping_grass_and_lights_its_crate() {
    let mut yard = Yard::new();
    yard.mesh("Grass", sheet(12.0), at(0.0, 7.0).with_rotation(Quat::from_rotation_z(0.2)));
    let wood = yard.mesh("Crate", cube(), at(3.0, 8.1));
    yard.tick();
    yard.order(|commands| commands.ignite_at(Vec3::Y * 7.0, 0.5));
    yard.run(1.0);
    assert!(!yard.has::<OnFire>(wood));
    yard.run(15.0);
    assert!(yard.has::<OnFire>(wood));
}
