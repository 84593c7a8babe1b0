//! Gives the coast its meshes, and reads its keys.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::island::Island;
use super::play::{Helm, Swimmer};
use super::scenery;
use crate::looks::texture::paint;
use crate::noise::noise;
use crate::scenes::Orbit;

/// The ground's collider.
#[derive(Resource)]
pub(super) struct Ground(pub Shape);

/// One of the swimmer's arms, with its phase as a share of a stroke.
#[derive(Component)]
struct Arm(f32);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, add_meshes)
        .add_systems(PostStartup, crate::looks::use_atmosphere)
        .add_systems(Update, (read_keys, follow_boat, stroke).chain().before(crate::controls::place_camera));
}

fn add_meshes(
    mut commands: Commands,
    ground: Res<Ground>,
    (boat, swimmer): (Single<Entity, With<Boat>>, Single<Entity, With<Swimmer>>),
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let grain = images.add(paint(256, 1, |_, place| {
        Vec3::splat(0.55 + 0.4 * noise(place * 16.0, 16, 5) + 0.3 * noise(place * 128.0, 128, 1))
    }));
    let plain = StandardMaterial {
        double_sided: true,
        cull_mode: None,
        perceptual_roughness: 0.55,
        reflectance: 0.3,
        ..default()
    };
    let earth = StandardMaterial {
        base_color_texture: Some(grain),
        perceptual_roughness: 0.95,
        reflectance: 0.1,
        ..plain.clone()
    };
    let [plain, earth] = [plain, earth].map(|material| MeshMaterial3d(materials.add(material)));

    let (island, Shape::Mesh { vertices, .. }) = (Island::new(), &ground.0) else { return };
    for mesh in [scenery::ground(&island, vertices), scenery::vegetation(&island)] {
        commands.spawn((Mesh3d(meshes.add(mesh)), earth.clone()));
    }
    let [hull, pane] = crate::looks::boat::glass_bottomed().map(|mesh| Mesh3d(meshes.add(mesh)));
    let glass = MeshMaterial3d(materials.add(StandardMaterial {
        specular_transmission: 1.0,
        perceptual_roughness: 0.09,
        double_sided: true,
        cull_mode: None,
        ..Color::srgb(0.93, 1.0, 0.97).into()
    }));
    commands.entity(*boat).insert((hull, plain.clone())).with_child((pane, glass, NotShadowCaster));
    let [body, arm] = scenery::swimmer().map(|mesh| Mesh3d(meshes.add(mesh)));
    commands.entity(*swimmer).insert((body, plain.clone()));
    for (x, lead) in [(-0.21, 0.0), (0.21, 0.5)] {
        commands.spawn((
            Arm(lead),
            arm.clone(),
            plain.clone(),
            Transform::from_xyz(x, 0.05, -0.45),
            ChildOf(*swimmer),
        ));
    }
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut helm: ResMut<Helm>) {
    let way = crate::controls::movement_input(&keys);
    (helm.throttle, helm.rudder) = (0.0 - way.y, way.x);
    helm.drop_crate |= keys.just_pressed(KeyCode::KeyC);
}

/// The camera goes to the boat once the player has taken the helm.
fn follow_boat(
    (helm, time): (Res<Helm>, Res<Time>),
    boat: Single<&Transform, With<Boat>>,
    mut orbit: Single<&mut Orbit>,
    mut aboard: Local<bool>,
) {
    *aboard |= helm.throttle != 0.0;
    if *aboard {
        orbit.target.smooth_nudge(&boat.translation.with_y(0.0), 3.0, time.delta_secs());
    }
}

fn stroke(time: Res<Time>, arms: Query<(&Arm, &mut Transform)>) {
    for (Arm(lead), mut transform) in arms {
        transform.rotation =
            Quat::from_rotation_x(-std::f32::consts::TAU * (0.55 * time.elapsed_secs_wrapped() + lead));
    }
}
