//! What the dungeon looks like.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::{PhysicsInterpolationPlugin, TransformInterpolation};
use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::math::Affine2;
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::{SightGizmoPlugin, SightGizmos};

use super::enemies::{BOLT_RANGE, RECOVER_TICKS, TELEGRAPH_TICKS};
use super::level::{Masonry, OnStage, TILE};
use super::{Enemy, FogChoice, Hound, Mind, Player, Stage};
use crate::args::FogLook;
use crate::looks::meshes::{merged, shaded};
use crate::looks::texture::paint;
use crate::noise::noise;
use crate::scenes::{Orbit, Scene, draw};

#[derive(Resource)]
struct Palette {
    floor: Handle<StandardMaterial>,
    stone: Handle<StandardMaterial>,
    wood: Handle<StandardMaterial>,
    skin: Handle<StandardMaterial>,
    cloaks: [Handle<StandardMaterial>; 2],
    flame: Handle<StandardMaterial>,
    danger: Handle<StandardMaterial>,
    goal: Handle<StandardMaterial>,
}

/// A guard's aim, the gate's leaf, the ring under a locked target, and the player's knife.
#[derive(Component, PartialEq)]
enum Moving {
    Aim,
    Leaf,
    Ring,
    Knife,
}

pub(crate) fn plugin(app: &mut App) {
    let ambient = GlobalAmbientLight { color: Color::srgb(0.7, 0.8, 1.0), brightness: 330.0, ..default() };
    app.add_plugins((PhysicsInterpolationPlugin::default(), SightGizmoPlugin, super::screens::plugin))
        .insert_resource(ambient)
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.05)))
        .add_systems(PreStartup, set_up)
        .add_systems(
            Update,
            (dress_stage, dress_actors, dress_hounds, animate, choose_fog, follow_player)
                .chain()
                .before(crate::controls::place_camera),
        );
    let lines = app.world().resource::<FogChoice>().lines;
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<SightGizmos>().0.enabled = lines;
}

pub(crate) fn spawn_camera(world: &mut World) -> Entity {
    let orbit = world.resource::<Scene>().camera;
    world
        .spawn((Camera3d::default(), Bloom::NATURAL, bevy::camera::ShadowLodOrigin, IsDefaultUiCamera, orbit))
        .id()
}

/// Courses of blocks with dark joints, `blocks` to a texture.
fn stonework(blocks: Vec2) -> Image {
    paint(256, 1, |_, place| {
        let course = (place.y * blocks.y).floor();
        let at = Vec2::new((place.x * blocks.x + 0.5 * (course % 2.0)) % blocks.x, place.y * blocks.y);
        let joint = ((0.5 - (at.fract() - 0.5).abs()) / blocks).min_element()
            + 0.008 * (noise(place * 16.0, 16, 2) - 0.5);
        let block = 0.72 + 0.28 * draw(at.floor());
        Vec3::splat(block * (0.55 + 0.7 * noise(place * 12.0, 12, 4)) * (0.3 + 80.0 * joint).clamp(0.3, 1.0))
    })
}

fn set_up(
    mut commands: Commands,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
) {
    let matte = |base_color| StandardMaterial {
        base_color,
        perceptual_roughness: 0.9,
        reflectance: 0.2,
        ..default()
    };
    let mut built = |color, blocks| StandardMaterial {
        base_color_texture: Some(images.add(stonework(blocks))),
        ..matte(color)
    };
    let glowing = |emissive| StandardMaterial { emissive, ..matte(Color::BLACK) };
    commands.insert_resource(Palette {
        floor: materials.add(built(Color::srgb(0.74, 0.66, 0.53), Vec2::splat(4.0))),
        stone: materials.add(built(Color::srgb(0.56, 0.56, 0.57), Vec2::new(2.0, 4.0))),
        wood: materials.add(built(Color::srgb(0.6, 0.38, 0.2), Vec2::new(1.0, 4.0))),
        skin: materials.add(matte(Color::srgb(0.9, 0.72, 0.58))),
        cloaks: [Color::srgb(0.1, 0.55, 0.75), Color::srgb(0.7, 0.13, 0.1)]
            .map(|color| materials.add(matte(color))),
        flame: materials.add(glowing(LinearRgba::rgb(16.0, 6.0, 1.0))),
        danger: materials.add(glowing(LinearRgba::rgb(5.0, 0.2, 0.1))),
        goal: materials.add(glowing(LinearRgba::rgb(0.4, 3.0, 2.0))),
    });
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(0.95, 0.95, 1.0),
            illuminance: 3200.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 1,
            minimum_distance: 5.0,
            maximum_distance: 70.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(Vec3::new(0.3, -1.0, -0.25), Vec3::Y),
    ));
}

fn dress_stage(
    mut commands: Commands,
    (stage, palette): (Res<Stage>, Res<Palette>),
    solids: Query<(Entity, &Masonry, &Solid), Added<Masonry>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    if solids.is_empty() {
        return;
    }
    let mut made: Vec<(Masonry, Handle<Mesh>)> = Vec::new();
    for (entity, &masonry, solid) in &solids {
        let known = made.iter().find(|(other, _)| *other == masonry).map(|(_, mesh)| mesh.clone());
        let mesh = known.unwrap_or_else(|| match solid.shape {
            Some(Shape::Cylinder { radius, height }) => meshes.add(Cylinder::new(radius, height)),
            Some(Shape::Cuboid { size }) => meshes.add(Cuboid::from_size(size)),
            _ => default(),
        });
        made.push((masonry, mesh.clone()));
        let material =
            if matches!(masonry, Masonry::Cover | Masonry::Gate) { &palette.wood } else { &palette.stone };
        let mut child = commands.spawn((Mesh3d(mesh), MeshMaterial3d(material.clone()), ChildOf(entity)));
        child.insert_if(Moving::Leaf, || masonry == Masonry::Gate);
        commands.entity(entity).insert(Visibility::default());
    }

    if let Some(mut floor) = materials.get_mut(&palette.floor) {
        floor.uv_transform = Affine2::from_scale(stage.size / (2.0 * TILE));
    }
    let flat = |place: Vec2, y: f32| Transform::from_xyz(place.x, y, place.y);
    let floor =
        (Mesh3d(meshes.add(Plane3d::new(Vec3::Y, 0.5 * stage.size))), MeshMaterial3d(palette.floor.clone()));
    commands.spawn((OnStage, floor, flat(0.5 * stage.size, 0.0)));
    let ring = (Mesh3d(meshes.add(Torus::new(0.75, 0.85))), NotShadowCaster);
    commands.spawn((OnStage, ring.clone(), MeshMaterial3d(palette.goal.clone()), flat(stage.exit, 0.03)));
    commands.spawn((OnStage, ring, MeshMaterial3d(palette.flame.clone()), Moving::Ring, Visibility::Hidden));
    let knife = (Mesh3d(meshes.add(Sphere::new(0.12))), MeshMaterial3d(palette.goal.clone()));
    commands.spawn((OnStage, knife, Moving::Knife, Visibility::Hidden));
}

fn dress_actors(
    mut commands: Commands,
    palette: Res<Palette>,
    actors: Query<(Entity, Has<Enemy>), Added<Sight>>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    for (actor, is_guard) in &actors {
        let mut part = |mesh: Mesh, material: &Handle<StandardMaterial>, at: Vec3| {
            (
                Mesh3d(meshes.add(mesh)),
                MeshMaterial3d(material.clone()),
                Transform::from_translation(at),
                ChildOf(actor),
            )
        };
        let cloak = &palette.cloaks[usize::from(is_guard)];
        let robe = ConicalFrustum { radius_top: 0.28, radius_bottom: 0.5, height: 1.15 };
        commands.entity(actor).insert((Visibility::default(), TransformInterpolation));
        commands.spawn(part(robe.into(), cloak, Vec3::Y * 0.58));
        commands.spawn(part(Sphere::new(0.25).into(), &palette.skin, Vec3::new(0.0, 1.35, -0.08)));
        commands.spawn(part(Cone::new(0.32, 0.5).into(), cloak, Vec3::new(0.0, 1.68, 0.06)));
        let arm = Mesh::from(Cylinder::new(0.05, 0.9)).rotated_by(Quat::from_rotation_x(FRAC_PI_2));
        commands.spawn(part(arm, &palette.wood, Vec3::new(0.35, 1.0, -0.4)));
        if is_guard {
            let torch = PointLight {
                color: Color::srgb(1.0, 0.6, 0.25),
                intensity: 220_000.0,
                range: 9.0,
                ..default()
            };
            commands.spawn((
                part(Sphere::new(0.12).into(), &palette.flame, Vec3::new(-0.5, 1.6, -0.35)),
                torch,
                NotShadowCaster,
            ));
            let aim = part(
                Cuboid::new(1.0, 0.02, BOLT_RANGE).into(),
                &palette.danger,
                Vec3::new(0.0, 0.03, -0.5 * BOLT_RANGE),
            );
            commands.spawn((aim, Moving::Aim, NotShadowCaster, Visibility::Hidden));
        }
    }
}

fn dress_hounds(
    mut commands: Commands,
    hounds: Query<Entity, Added<Hound>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    for hound in &hounds {
        let (coat, dark) = (Vec3::new(0.3, 0.15, 0.06), Vec3::splat(0.03));
        let limb = |from: [f32; 3], to: [f32; 3], radius: f32, color: Vec3| {
            let (from, to) = (Vec3::from(from), Vec3::from(to));
            let upright =
                Capsule3d::new(radius, from.distance(to)).mesh().longitudes(10).latitudes(6).build();
            let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
            shaded(upright.rotated_by(turn).translated_by(from.midpoint(to)), color)
        };
        let side = |x: f32| {
            [
                limb([x, 0.5, -0.22], [x, 0.05, -0.28], 0.05, coat),
                limb([x, 0.5, 0.33], [x, 0.05, 0.42], 0.055, coat),
                limb([0.9 * x, 0.52, -0.56], [1.2 * x, 0.32, -0.55], 0.045, dark),
            ]
        };
        let trunk = [
            limb([0.0, 0.54, -0.2], [0.0, 0.58, 0.3], 0.17, coat),
            limb([0.0, 0.6, -0.1], [0.0, 0.63, 0.25], 0.145, dark),
            limb([0.0, 0.56, -0.3], [0.0, 0.45, -0.58], 0.115, coat),
            limb([0.0, 0.42, -0.62], [0.0, 0.28, -0.8], 0.06, 0.5 * coat),
            limb([0.0, 0.66, 0.44], [0.0, 0.92, 0.66], 0.028, dark),
        ];
        let mesh = Mesh3d(meshes.add(merged(trunk.into_iter().chain(side(0.11)).chain(side(-0.11)))));
        let fur = materials.add(StandardMaterial { perceptual_roughness: 0.9, ..default() });
        commands
            .entity(hound)
            .insert((Visibility::default(), TransformInterpolation))
            .with_child((mesh, MeshMaterial3d(fur)));
    }
}

fn animate(
    time: Res<Time>,
    parts: Query<(&Moving, Option<&ChildOf>, &mut Transform, &mut Visibility)>,
    (guards, solids): (Query<&Enemy>, Query<&Solid>),
    player: Single<(Entity, &Player, Option<&LockedTarget>)>,
    places: Query<&Transform, Without<Moving>>,
) {
    let (player, Player { cooldown }, lock) = *player;
    let ends = lock
        .and_then(|lock| places.get_many([player, lock.target]).ok())
        .map(|ends| ends.map(|end| end.translation));
    for (part, parent, mut transform, mut visibility) in parts {
        let parent = parent.map_or(Entity::PLACEHOLDER, ChildOf::parent);
        let shown = match (part, ends) {
            (Moving::Aim, _) => {
                // The line thickens as the guard takes aim, and flashes as it shoots.
                transform.scale.x = match guards.get(parent).map(|guard| guard.mind) {
                    Ok(Mind::Telegraph(left)) => 0.04 + 0.16 * (1.0 - left as f32 / TELEGRAPH_TICKS as f32),
                    Ok(Mind::Recover(left)) if left + 6 > RECOVER_TICKS => 0.5,
                    _ => 1.0e-3,
                };
                transform.scale.x > 0.01
            }
            (Moving::Leaf, _) => {
                let rest = if solids.get(parent).is_ok_and(|gate| gate.enabled) { 0.0 } else { -2.35 };
                transform.translation.y.smooth_nudge(&rest, 25.0, time.delta_secs());
                true
            }
            (Moving::Ring, Some([_, target])) => {
                transform.translation = target.with_y(0.05);
                true
            }
            (Moving::Knife, Some([from, to])) => {
                let flown = (super::player::THROW_TICKS - cooldown) as f32 / 8.0;
                transform.translation = from.lerp(to, flown).with_y(1.1);
                flown < 1.0
            }
            (Moving::Ring | Moving::Knife, None) => false,
        };
        visibility.set_if_neq(if shown { Visibility::Inherited } else { Visibility::Hidden });
    }
}

fn choose_fog(
    keys: Res<ButtonInput<KeyCode>>,
    mut choice: ResMut<FogChoice>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyF => {
                choice.look = [FogLook::Darkness, FogLook::Memory, FogLook::Restrained][choice.look as usize]
            }
            KeyCode::KeyR => {
                choice.rays = if choice.rays == welter::Fan::DESKTOP_RAYS {
                    welter::Fan::MOBILE_RAYS
                } else {
                    welter::Fan::DESKTOP_RAYS
                }
            }
            KeyCode::KeyG => gizmos.config_mut::<SightGizmos>().0.enabled ^= true,
            _ => {}
        }
    }
}

fn follow_player(
    mut commands: Commands,
    choice: Res<FogChoice>,
    player: Single<(Entity, &Transform), With<Player>>,
    camera: Single<(Entity, &mut Orbit, Option<&FogOfWar>)>,
) {
    let (camera, mut orbit, old) = camera.into_inner();
    orbit.target = player.1.translation;
    let style = [FogStyle::RESTRAINED, FogStyle::DARKNESS, FogStyle::MEMORY][choice.look as usize];
    let mut fog = FogOfWar::of(player.0).with_style(style).with_rays(choice.rays);
    fog.shows_grid = choice.look == FogLook::Memory;
    if old != Some(&fog) {
        commands.entity(camera).insert(fog);
    }
}
