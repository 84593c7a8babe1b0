//! Levels whose meshes come late, change and go.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{Yard, at, cube, rules, sheet};

const NAMES: [&str; 5] = ["Rock", "Rock", "Water", "Crate", "Grass"];

fn mesh_for(index: usize) -> Mesh {
    if ["Water", "Grass"].contains(&NAMES[index]) { sheet(3.0) } else { cube() }
}

/// Spawns a scene of one mesh for each name, under one node, as Bevy's scenes come. The meshes have not loaded.
fn spawn_scene(yard: &mut Yard) -> (Entity, [Entity; 5]) {
    let scene = yard.spawn((Name::new("Scene0"), Transform::IDENTITY));
    let meshes = std::array::from_fn(|n| {
        let handle = yard.meshes().reserve_handle();
        yard.node(scene, NAMES[n], (Mesh3d(handle), at(10.0 * n as f32, 0.0)))
    });
    yard.game.edit(yard.root).add_child(scene);
    (scene, meshes)
}

fn load(yard: &mut Yard, entity: Entity, mesh: Mesh) {
    let id = yard.get::<Mesh3d>(entity).id();
    yard.meshes().insert(id, mesh).unwrap();
}

fn loaded_scene(yard: &mut Yard) -> (Entity, [Entity; 5]) {
    let (scene, meshes) = spawn_scene(yard);
    (0..5).for_each(|n| load(yard, meshes[n], mesh_for(n)));
    yard.settle();
    (scene, meshes)
}

const WHOLE: [usize; 4] = [4, 1, 1, 1];

#[test]
fn ids_and_checksums_do_not_depend_on_when_scenes_and_meshes_load() {
    let outcome = |wait: usize, order: [usize; 5]| {
        let (mut yard, mut meshes, mut others) = (Yard::new(), None, Vec::new());
        for tick in 0..20 {
            others.push(yard.spawn(WaterSensor::default()));
            if tick == wait {
                meshes = Some(spawn_scene(&mut yard).1);
            }
            if let Some(&n) = tick.checked_sub(2 * wait).and_then(|turn| order.get(turn)) {
                load(&mut yard, meshes.unwrap()[n], mesh_for(n));
            }
            yard.tick();
        }
        assert_eq!(yard.counts(), WHOLE);
        let parts = [2, 4].map(|n| yard.part_of(meshes.unwrap()[n]));
        let all = meshes.unwrap().into_iter().chain(parts).chain(others);
        (Vec::from_iter(all.map(|it| *yard.get::<WelterId>(it))), yard.state().solids().checksum())
    };
    assert_eq!(outcome(0, [0, 1, 2, 3, 4]), outcome(5, [4, 1, 3, 0, 2]));
}

#[test]
fn a_scene_that_is_spawned_again_is_there_once_and_burns_on() {
    let mut yard = Yard::new();
    let (scene, old) = loaded_scene(&mut yard);
    yard.order(|commands| _ = commands.entity(old[3]).ignite());
    yard.run(1.0);
    yard.edit(scene).despawn();
    let (scene, new) = loaded_scene(&mut yard);
    assert!(yard.counts() == WHOLE && yard.has::<OnFire>(new[3]));
    yard.edit(scene).despawn();
    yard.tick();
    assert_eq!(yard.counts(), [0; 4]);
}

#[test]
fn a_new_mesh_never_takes_the_id_of_one_that_is_still_there() {
    let mut yard = Yard::new();
    let [first, second] = [0.0, 5.0].map(|x| yard.mesh("Crate", cube(), at(x, 0.0)));
    yard.tick();
    yard.order(|commands| _ = commands.entity(second).ignite());
    yard.edit(first).despawn();
    let third = yard.mesh("Crate", cube(), at(50.0, 0.0));
    yard.run(0.2);
    assert!(yard.has::<OnFire>(second) && !yard.has::<OnFire>(third) && yard.counts() == [2, 0, 2, 0]);
    assert!(yard.get::<WelterId>(third).key().is_some());
}

#[test]
fn a_mesh_that_is_reloaded_or_swapped_changes_its_shape_and_keeps_what_the_game_has_set() {
    let mut yard = Yard::new();
    let (_, [rock, other, water, ..]) = loaded_scene(&mut yard);
    yard.edit(rock).get_mut::<Solid>().unwrap().stops = Stops::SMOKE;
    let lake = yard.part_of(water);
    yard.edit(lake).get_mut::<Water>().unwrap().level = 1.0;
    assert!(!yard.is_wet(Vec3::new(23.0, -0.5, 0.0)));

    load(&mut yard, rock, Cuboid::from_length(4.0).into());
    load(&mut yard, water, sheet(8.0));
    yard.edit(other).get_mut::<Mesh3d>().unwrap().0 = yard.meshes().add(Cuboid::from_length(6.0));
    yard.settle();
    assert_eq!([yard.top(0.0, Stops::SMOKE), yard.top(0.0, Stops::SIGHT)], [Some(2.0), None]);
    assert_eq!((yard.top(10.0, Stops::ALL), yard.counts()), (Some(3.0), WHOLE));
    assert!(yard.is_wet(Vec3::new(23.0, 0.5, 0.0)));
}

#[test]
fn removing_the_component_or_taking_a_branch_out_undoes_all_that_was_made() {
    let mut yard = Yard::new();
    let (root, (scene, meshes)) = (yard.root, loaded_scene(&mut yard));
    let undo: [&dyn Fn(&mut Yard); 3] = [
        &|yard| _ = yard.edit(root).remove::<LevelFromMeshes>(),
        &|yard| _ = yard.edit(scene).remove::<ChildOf>(),
        &|yard| *yard.edit(root).get_mut::<LevelFromMeshes>().unwrap() = rules().without_name("Scene0"),
    ];
    for undo in undo {
        assert_eq!(yard.counts(), WHOLE);
        undo(&mut yard);
        yard.tick();
        let is_bare = |&mesh: &Entity| {
            !(yard.has::<Solid>(mesh) || yard.has::<Children>(mesh) || yard.has::<RenderLayers>(mesh))
        };
        assert!(yard.counts() == [0; 4] && meshes.iter().all(is_bare));
        yard.edit(root).insert(rules()).add_child(scene);
        yard.tick();
    }
}

#[test]
fn a_mesh_for_the_render_world_alone_is_read_before_it_goes_or_else_is_named() {
    let mut yard = Yard::new();
    let render_only = || {
        let mut mesh = cube();
        mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
        mesh
    };
    // This is what Bevy's renderer does at the end of the frame in which such a mesh is added.
    let extract =
        |yard: &mut Yard, id| _ = yard.meshes().get_mut_untracked(id).unwrap().take_gpu_data().unwrap();
    let early = yard.meshes().add(render_only());
    yard.tick();
    extract(&mut yard, early.id());

    yard.world_mut().resource_mut::<Time<Virtual>>().pause();
    yard.insert_resource(bevy::time::TimeUpdateStrategy::Automatic);
    let (root, rock) = (yard.root, yard.mesh("Rock", render_only(), at(0.0, 0.0)));
    yard.tick();
    let handle = yard.get::<Mesh3d>(rock).clone();
    extract(&mut yard, handle.id());
    assert!(!yard.has::<Solid>(rock));

    yard.world_mut().resource_mut::<Time<Virtual>>().unpause();
    yard.insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
    yard.node(root, "Twin", (handle, at(5.0, 0.0)));
    yard.node(root, "Too late", (Mesh3d(early), at(10.0, 0.0)));
    yard.run(0.2);
    assert_eq!([0.0, 5.0, 10.0].map(|x| yard.top(x, Stops::ALL)), [Some(0.5), Some(0.5), None]);
    crate::log::assert_names_once("Too late", ["MAIN_WORLD"]);
}

#[test]
fn a_built_level_is_not_touched_again_and_a_new_mesh_touches_only_itself() {
    let mut yard = Yard::new();
    let (_, meshes) = loaded_scene(&mut yard);
    let lake = yard.part_of(meshes[2]);
    let stamps = |yard: &Yard| {
        let solid = yard.world().entity(meshes[0]).get_ref::<Solid>().unwrap().last_changed();
        (solid, yard.world().entity(lake).get_ref::<Water>().unwrap().last_changed())
    };
    yard.run(0.2);
    let before = stamps(&yard);
    yard.mesh("Rock", cube(), at(-50.0, 0.0));
    // A rollback flags the component like this.
    yard.game.edit(yard.root).get_mut::<LevelFromMeshes>().unwrap().set_changed();
    yard.run(0.2);
    assert_eq!((stamps(&yard), yard.counts()[0]), (before, 5));
}
