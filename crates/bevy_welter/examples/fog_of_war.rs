//! A scout among pillars, and a guard who is drawn only while in sight. WASD walks, and Space changes the fog's style.
//!
//! `cargo run -p bevy_welter --example fog_of_war`

use bevy::prelude::*;
use bevy_welter::prelude::*;

const SCOUTS: Team = Team(0);

#[derive(Component)]
struct Scout;

#[derive(Component)]
struct Guard;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WelterPlugins::default()))
        .add_systems(Startup, spawn_yard)
        .add_systems(FixedUpdate, (walk, patrol, tell))
        .add_systems(Update, change_style)
        .run()
}

fn spawn_yard(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let mut look =
        |mesh: Mesh, color: Color| (Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(color)));
    commands.spawn(look(Plane3d::default().mesh().size(100.0, 100.0).into(), Color::srgb(0.5, 0.47, 0.4)));
    let pillar = look(Cuboid::new(2.0, 3.0, 2.0).into(), Color::srgb(0.45, 0.47, 0.5));
    for [x, z] in [[-6.0, -4.0], [0.0, -5.0], [5.0, -3.0], [-5.0, 4.0], [7.0, 4.0]] {
        // Without a physics engine, it is the `Solid` that blocks sight.
        let solid = Solid::new(Shape::cuboid(2.0, 3.0, 2.0));
        commands.spawn((solid, pillar.clone(), Transform::from_xyz(x, 1.5, z)));
    }

    // An actor's position is its feet.
    let body = Mesh::from(Capsule3d::new(0.4, 1.0)).translated_by(Vec3::Y * 0.9);
    let (blue, red) =
        (look(body.clone(), Color::srgb(0.2, 0.5, 0.9)), look(body, Color::srgb(0.9, 0.2, 0.2)));
    let scout = commands.spawn((Scout, Sight::new(14.0), SCOUTS, blue)).id();
    commands.spawn((Guard, Team(1), red, Transform::from_xyz(0.0, 0.0, -9.0)));
    // `FogStyle::MEMORY` needs this map of what the team has explored.
    let map = GridSettings::new(Vec3::new(-50.0, 0.0, -50.0), Vec3::new(100.0, 5.0, 100.0), 0.5);
    commands.spawn(TeamGrid::new(SCOUTS, map));

    commands.spawn((
        Camera3d::default(),
        FogOfWar::of(scout).with_style(FogStyle::MEMORY),
        Transform::from_xyz(0.0, 32.0, 16.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(-0.4, -1.0, -0.6), Vec3::Y)));
}

fn walk(time: Res<Time>, keys: Res<ButtonInput<KeyCode>>, mut scout: Single<&mut Transform, With<Scout>>) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way = Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    scout.translation += way.normalize_or_zero() * 5.0 * time.delta_secs();
}

/// To and fro behind the pillars.
fn patrol(time: Res<Time>, mut guard: Single<&mut Transform, With<Guard>>) {
    guard.translation.x = ((3.0 * time.elapsed_secs() + 14.0) % 56.0 - 28.0).abs() - 14.0;
}

fn tell(mut gained: MessageReader<GainedSight>, guards: Query<(), With<Guard>>) {
    for seen in gained.read().filter(|seen| seen.team == SCOUTS && guards.contains(seen.target)) {
        info!("The guard comes into view at {:.1}", seen.position);
    }
}

fn change_style(keys: Res<ButtonInput<KeyCode>>, mut fog: Single<&mut FogOfWar>, mut presses: Local<usize>) {
    if keys.just_pressed(KeyCode::Space) {
        *presses += 1;
        fog.style = [FogStyle::MEMORY, FogStyle::RESTRAINED, FogStyle::DARKNESS][*presses % 3];
    }
}
