//! Ordinary Avian crates on an ocean. Press Space for a storm.
//!
//! `cargo run -p bevy_welter --features avian --example floating_crates`

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), WelterPlugins::default()))
        .add_systems(Startup, spawn_scene)
        .add_systems(Update, (brew_storm, tell_of_splashes))
        .run()
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn(Water::ocean(SeaState::MODERATE));

    let (mesh, wood) = (meshes.add(Cuboid::default()), materials.add(Color::srgb(0.5, 0.33, 0.17)));
    // The last is denser than water, and sinks.
    for (x, density) in [(-3.0, 100.0), (-1.0, 400.0), (1.0, 800.0), (3.0, 1200.0)] {
        commands.spawn((
            (
                RigidBody::Dynamic,
                Collider::cuboid(1.0, 1.0, 1.0),
                ColliderDensity(density),
                TransformInterpolation,
            ),
            (Mesh3d(mesh.clone()), MeshMaterial3d(wood.clone()), Transform::from_xyz(x, 3.0, 0.0)),
        ));
    }

    let sun = DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(-1.0, -1.0, -0.5), Vec3::Y)));
    commands
        .spawn((Camera3d::default(), Transform::from_xyz(0.0, 8.0, 12.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn brew_storm(keys: Res<ButtonInput<KeyCode>>, mut water: Single<&mut Water>) {
    if keys.just_pressed(KeyCode::Space) {
        water.sea = if water.sea == SeaState::STORM { SeaState::MODERATE } else { SeaState::STORM };
    }
}

fn tell_of_splashes(mut entries: MessageReader<EnteredWater>) {
    for entry in entries.read() {
        println!("{} hit the water at {:.1} m/s", entry.entity, entry.speed);
    }
}
