//! A campfire lights a row of crates and the grass around them, and a grenade hides one. Space puts it all out.
//!
//! `cargo run -p bevy_welter --example camp`

use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_welter::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, WelterPlugins::default()))
        .insert_resource(Wind::new(Vec3::X * 3.0))
        .add_systems(Startup, pitch_camp)
        .add_systems(Update, (raise_alarm, throw_water))
        .run();
}

fn pitch_camp(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((Fire::campfire(), Transform::from_xyz(-4.0, 0.0, 0.0)));
    commands.spawn((Smoke::grenade(), Transform::from_xyz(6.0, 0.0, 0.0)));
    commands.spawn((
        GroundFuel::grass(Region::circle(9.0)),
        Mesh3d(meshes.add(Plane3d::default().mesh().size(40.0, 40.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.45, 0.42, 0.2))),
    ));
    let look =
        (Mesh3d(meshes.add(Cuboid::default())), MeshMaterial3d(materials.add(Color::srgb(0.6, 0.4, 0.2))));
    for x in [-3.0, -1.4, 0.2, 6.0] {
        commands.spawn((Flammable::WOOD, Transform::from_xyz(x, 0.5, 0.0), look.clone()));
    }

    let sun = DirectionalLight { illuminance: 800.0, ..default() };
    commands.spawn((sun, Transform::default().looking_to(-Vec3::ONE, Vec3::Y)));
    let view = Transform::from_xyz(0.0, 5.0, 14.0).looking_at(Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), Bloom::NATURAL, view));
}

fn raise_alarm(mut lit: MessageReader<Ignited>, welter: Welter, crates: Query<(), With<Flammable>>) {
    for fire in lit.read().filter(|fire| crates.contains(fire.entity)) {
        let heat = welter.heat(Vec3::new(0.0, 1.0, 1.5));
        info!("A crate caught fire at {:.1}; the heat by the row is {heat:.1} kW/m²", fire.position);
    }
}

fn throw_water(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>) {
    if keys.just_pressed(KeyCode::Space) {
        commands.douse_at(Vec3::ZERO, 10.0);
    }
}
