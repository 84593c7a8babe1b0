//! Rain rings a pond and wets all but the ground under a shelter. A click throws a stone in.
//!
//! `cargo run -p bevy_welter --example rain`

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::welter::random;

const RADIUS: f32 = 7.0;
const STONES: u32 = 48;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WelterPlugins::default()))
        .insert_resource(ClearColor(Color::srgb(0.72, 0.78, 0.85)))
        .insert_resource(Rain::HEAVY)
        .insert_resource(Wind::new(Vec3::X * 2.0))
        .add_systems(Startup, spawn_pond)
        .add_systems(Update, (throw_stone, tell))
        .run()
}

fn spawn_pond(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((Water::lake(Region::circle(RADIUS), 1.0), WaterLook::LAKE));
    let mut matte = |color: Color| {
        MeshMaterial3d(materials.add(StandardMaterial { perceptual_roughness: 0.9, ..color.into() }))
    };
    let bed = Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(RADIUS + 1.0))));
    commands.spawn((bed, matte(Color::srgb(0.45, 0.4, 0.3)), Transform::from_xyz(0.0, -1.0, 0.0)));
    let lawn = Mesh3d(meshes.add(Annulus::new(RADIUS - 0.1, 100.0)));
    let level = Transform::from_xyz(0.0, 0.05, 0.0).looking_to(Vec3::NEG_Y, Vec3::Z);
    commands.spawn((lawn, matte(Color::srgb(0.24, 0.36, 0.16)), level));
    let stone = (Mesh3d(meshes.add(Sphere::new(0.5))), matte(Color::srgb(0.5, 0.49, 0.46)));
    for n in 0..STONES {
        let way = Rot2::turn_fraction(n as f32 / STONES as f32) * Vec2::X * RADIUS;
        let size = Vec3::from([2_u32, 3, 4].map(|axis| 1.0 + random((n, axis)))) * Vec3::new(0.9, 0.5, 0.9);
        commands.spawn((stone.clone(), Transform::from_xyz(way.x, 0.0, way.y).with_scale(size)));
    }

    // The rain stops at solids. A game with a physics engine has those already, as its colliders.
    let wood = matte(Color::srgb(0.45, 0.3, 0.18));
    let posts = [-1.8, 1.8].map(|x| (Vec3::new(0.15, 2.4, 0.15), Vec3::new(x, 1.2, -10.0)));
    for (size, place) in [(Vec3::new(4.0, 0.15, 3.0), Vec3::new(0.0, 2.4, -10.0))].into_iter().chain(posts) {
        let looks = (Mesh3d(meshes.add(Cuboid::from_size(size))), wood.clone());
        commands.spawn((looks, Solid::new(Shape::Cuboid { size }), Transform::from_translation(place)));
    }

    let sun = DirectionalLight { illuminance: 3000.0, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(0.8, -1.0, -0.3), Vec3::Y)));
    let view = Transform::from_xyz(0.0, 2.6, 7.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), view));
}

fn tell(welter: Welter) {
    let [open, sheltered] = [-14.0, -10.0].map(|z| welter.wetness_at(Vec3::new(0.7, 0.05, z)));
    if open > 0.1 {
        info_once!("The lawn is getting wet, and under the shelter its wetness is {sheltered}");
    }
}

/// Ripples and particles are only seen, so they are made in frames and not in ticks.
fn throw_stone(
    (welter, buttons): (Welter, Res<ButtonInput<MouseButton>>),
    (window, camera): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (mut ripples, mut particles): (ResMut<Ripples>, ResMut<Particles>),
) {
    if buttons.just_pressed(MouseButton::Left)
        && let Some(cursor) = window.cursor_position()
        && let Ok(ray) = camera.0.viewport_to_world(camera.1, cursor)
        && let Some((_, hit)) = welter.water_hit(ray.origin, ray.get_point(100.0))
    {
        ripples.splat(Splat::new(hit.point, 0.4, 3.0).with_foam(0.7));
        let drops = Burst::new(hit.point, 120).with_velocity(Vec3::Y * 3.5, Vec3::ONE);
        particles.emit(drops.with_floor(hit.point.y - 0.1));
    }
}
