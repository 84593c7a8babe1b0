//! One component turns a farmyard's meshes into solids, a pond and grass that burns. No window and no physics.
//!
//! `cargo run -p bevy_welter --example level`

use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, AssetPlugin::default(), MeshPlugin, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, tell)
        .run()
}

fn spawn_scene(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let level = LevelFromMeshes::default()
        .with_role_for_name("Pond", MeshRole::water())
        .with_role_for_name("Meadow", MeshRole::grass())
        .with_role_for_name("Crate", MeshRole::WOOD)
        .with_role_for_name("Window*", MeshRole::GLASS);

    // A game would load these, with a `WorldAssetRoot` beside the level.
    let mut piece = |name: &'static str, mesh: Mesh, place: [f32; 3]| {
        (Name::new(name), Mesh3d(meshes.add(mesh)), Transform::from_translation(place.into()))
    };
    let sheet = |side: f32| Plane3d::default().mesh().size(side, side).build();
    commands.spawn((
        level,
        children![
            piece("Meadow", sheet(20.0), [0.0, 0.0, 0.0]),
            piece("Pond", sheet(8.0), [14.0, -0.5, 0.0]),
            piece("Mud", sheet(8.0), [14.0, -2.0, 0.0]),
            piece("Crate.001", Cuboid::from_length(1.0).into(), [2.0, 0.5, 0.0]),
            piece("WindowPane", Cuboid::new(4.0, 3.0, 0.05).into(), [-7.0, 1.5, 0.0]),
        ],
    ));

    commands.spawn(Fire::campfire());
    commands.spawn((Sight::new(20.0), Team(0), Transform::from_xyz(-7.0, 0.0, 4.0)));
    commands.spawn((Team(1), Transform::from_xyz(-7.0, 0.0, -4.0)));
}

fn tell(
    (welter, names): (Welter, Query<&Name>),
    (mut gained, mut ignited): (MessageReader<GainedSight>, MessageReader<Ignited>),
    mut exit: MessageWriter<AppExit>,
) {
    if gained.read().next().is_some() {
        let depth = welter.water_sample(Vec3::new(14.0, -1.0, 0.0)).and_then(|water| water.bed_depth);
        println!("The pond is {:.1} m deep", depth.unwrap_or_default());
        println!("The farmer sees through the window");
    }
    if ignited.read().any(|fire| names.contains(fire.entity)) {
        println!("The crate catches fire");
        exit.write(AppExit::Success);
    }
}
