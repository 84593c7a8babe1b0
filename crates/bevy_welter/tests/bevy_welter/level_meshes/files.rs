//! Levels from glTF files, and in Bevy's scene files.

use std::path::Path;

use bevy::asset::io::AssetSourceBuilder;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::world_serialization::WorldSerializationPlugin;
use bevy_welter::prelude::*;

use super::{Yard, rules};
use crate::harness::{Engine, Game};
use crate::scenes::read_scene;

/// Every mesh is the same square, 2 m wide and level. One rule fits a node, one a mesh, and two fit materials.
const GLTF: &str = r#"{
    "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1, 2, 3, 4]}],
    "nodes": [
        {"name": "Floor", "mesh": 0, "translation": [0, -2, 0], "scale": [9, 1, 9]},
        {"name": "Pond", "mesh": 1, "scale": [3, 1, 3]},
        {"name": "Crate.004", "mesh": 0, "translation": [20, 1, 0]},
        {"name": "Lawn", "mesh": 2, "translation": [30, 0, 0]},
        {"name": "Skylight", "mesh": 3, "translation": [40, 3, 0]}
    ],
    "meshes": [
        {"primitives": [{"attributes": {"POSITION": 0}}]},
        {"name": "Plane.001", "primitives": [{"attributes": {"POSITION": 0}, "material": 0}]},
        {"name": "Grass", "primitives": [{"attributes": {"POSITION": 0}}]},
        {"name": "Plane.002", "primitives": [{"attributes": {"POSITION": 0}, "material": 1}]}
    ],
    "materials": [{"name": "Water"}, {"name": "Glass.001"}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, 0, -1], "max": [1, 0, 1]}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 72}], "buffers": [{"uri": "yard.bin", "byteLength": 72}]
}"#;

const WHOLE: [usize; 4] = [4, 1, 1, 1];

/// A server with no renderer and no physics engine, and the folder that it loads from.
fn server() -> (Yard, Dir) {
    let folder = Dir::default();
    let square =
        [[-1, -1], [-1, 1], [1, -1], [1, -1], [-1, 1], [1, 1]].map(|[x, z]| [x as f32, 0.0, z as f32]);
    folder.insert_asset(
        Path::new("yard.bin"),
        Vec::from_iter(square.as_flattened().iter().flat_map(|it| it.to_le_bytes())),
    );
    folder.insert_asset_text(Path::new("yard.gltf"), GLTF);

    crate::log::start();
    let (mut app, root) = (App::new(), folder.clone());
    let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    app.register_asset_source(bevy::asset::io::AssetSourceId::Default, source)
        .add_plugins((MinimalPlugins, AssetPlugin::default(), MeshPlugin, WorldSerializationPlugin))
        .add_plugins((GltfPlugin::default(), WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.finish();
    let game = Game {
        app,
        engine: Engine::Avian,
        ocean: Entity::PLACEHOLDER,
        entries: Vec::new(),
        exits: Vec::new(),
    };
    (Yard { game, root: Entity::PLACEHOLDER }, folder)
}

#[track_caller]
fn wait_until(yard: &mut Yard, is_done: impl Fn(&Yard) -> bool) {
    let start = std::time::Instant::now();
    while !is_done(yard) {
        assert!(start.elapsed().as_secs() < 60, "{:?}", yard.counts());
        yard.tick();
    }
    yard.settle();
}

fn loaded_server() -> (Yard, Dir) {
    let (mut yard, folder) = server();
    let scene = WorldAssetRoot(yard.world().resource::<AssetServer>().load("yard.gltf#Scene0"));
    yard.root = yard.spawn((scene, rules()));
    wait_until(&mut yard, |yard| yard.counts() == WHOLE);
    (yard, folder)
}

#[test]
fn a_server_builds_a_gltf_file_by_its_node_mesh_and_material_names_and_follows_a_reload() {
    let (mut yard, folder) = loaded_server();
    // Bevy spawns a reloaded scene again only while the whole file is held.
    let file = yard.world().resource::<AssetServer>().load::<Gltf>("yard.gltf");
    wait_until(&mut yard, |yard| yard.world().resource::<Assets<Gltf>>().contains(&file));
    assert_eq!(
        [0.0, 20.0, 30.0, 40.0].map(|x| yard.top(x, Stops::SIGHT)),
        [Some(-2.0), Some(1.0), Some(0.0), None]
    );
    assert_eq!(yard.top(40.0, Stops::SMOKE), Some(3.0));
    let wet =
        |yard: &Yard| [[2.9, -1.9], [3.1, -1.0], [0.0, -2.2]].map(|[x, y]| yard.is_wet(Vec3::new(x, y, 0.0)));
    assert_eq!(wet(&yard), [true, false, false]);

    folder.insert_asset_text(Path::new("yard.gltf"), &GLTF.replace("[3, 1, 3]", "[5, 1, 5]"));
    yard.run(1.0);
    yard.world().resource::<AssetServer>().reload("yard.gltf");
    wait_until(&mut yard, |yard| wet(yard)[1]);
    assert_eq!(yard.counts(), WHOLE);
}

#[test]
fn a_level_that_goes_through_a_scene_file_has_everything_once_whatever_the_file_holds_of_it() {
    let (mut yard, _) = loaded_server();
    let lake = yard.world_mut().query_filtered::<Entity, With<Water>>().single(yard.world()).unwrap();
    yard.edit(lake).get_mut::<Water>().unwrap().level = 1.0;
    let mut all = vec![yard.root];
    for n in 0.. {
        let Some(&entity) = all.get(n) else { break };
        all.extend(yard.world().get::<Children>(entity).into_iter().flatten());
    }

    // Each case says which components of Welter's the file holds, and whether it holds the lake's entity.
    let cases: [(fn(&str) -> bool, bool); 4] = [
        (|_| true, true),
        (|_| true, false),
        (|name| ["LevelFromMeshes", "Solid", "Water", "GroundFuel", "Flammable"].contains(&name), true),
        (|name| name == "LevelFromMeshes", true),
    ];
    for (case, (is_held, has_lake)) in cases.into_iter().enumerate() {
        let registry = yard.world().resource::<AppTypeRegistry>().read();
        // Bevy would spawn the glTF scene beside the saved copy of it, if the file held the `WorldAssetRoot` too.
        let builder =
            DynamicWorldBuilder::from_world(yard.world(), &registry).deny_component::<WorldAssetRoot>();
        let mut scene =
            builder.extract_entities(all.iter().copied().filter(|&it| has_lake || it != lake)).build();
        for entity in &mut scene.entities {
            entity.components.retain(|it| {
                let is_ours =
                    it.reflect_type_path().starts_with("bevy_welter") || it.represents::<RenderLayers>();
                !is_ours || is_held(it.reflect_short_type_path())
            });
        }
        let text = scene.serialize(&registry).unwrap();

        let ((mut other, _), mut moved) = (server(), EntityHashMap::default());
        read_scene(other.world(), &text).write_to_world(other.world_mut(), &mut moved).unwrap();
        wait_until(&mut other, |other| {
            let meshes = all.iter().filter_map(|it| other.world().get::<Mesh3d>(*moved.get(it)?));
            meshes.into_iter().all(|mesh| other.world().resource::<Assets<Mesh>>().contains(mesh))
        });
        assert_eq!(other.counts(), WHOLE, "case {case}");
        assert_eq!(other.is_wet(Vec3::Y * 0.5), has_lake && is_held("Water"), "case {case}");

        if case == 0 {
            assert_eq!(other.state().solids().checksum(), yard.state().solids().checksum());
            other.edit(moved[&yard.root]).remove::<LevelFromMeshes>();
            other.tick();
            let hidden = other.world_mut().query::<&RenderLayers>().iter(other.world()).count();
            assert_eq!((other.counts(), hidden), ([0; 4], 0));
        }
    }
}

#[test]
fn a_root_that_is_saved_alone_makes_its_level_again_with_the_same_ids() {
    let (yard, _) = loaded_server();
    let registry = yard.world().resource::<AppTypeRegistry>().read();
    let scene = DynamicWorldBuilder::from_world(yard.world(), &registry).extract_entity(yard.root).build();
    let (text, (mut other, _)) = (scene.serialize(&registry).unwrap(), server());
    read_scene(other.world(), &text).write_to_world(other.world_mut(), &mut default()).unwrap();
    wait_until(&mut other, |other| other.counts() == WHOLE);
    assert_eq!(other.state().solids().checksum(), yard.state().solids().checksum());
}
