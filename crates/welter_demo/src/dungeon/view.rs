//! What the dungeon looks like.

use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::math::Affine2;
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::{SightGizmoPlugin, SightGizmos};

use super::level::{Masonry, StageEntity, TILE};
use super::{FogChoice, Player, Stage};
use crate::args::FogLook;
use crate::looks::meshes::{glowing, matte};
use crate::looks::texture::stonework;
use crate::scenes::{Orbit, Scene};

#[derive(Resource)]
struct Palette {
    floor: Handle<StandardMaterial>,
    stone: Handle<StandardMaterial>,
    wood: Handle<StandardMaterial>,
    flame: Handle<StandardMaterial>,
    goal: Handle<StandardMaterial>,
}

/// The gate's leaf, the ring under a locked target, and the player's knife.
#[derive(Component, PartialEq)]
enum AnimatedPart {
    Leaf,
    Ring,
    Knife,
}

pub(super) fn plugin(app: &mut App) {
    let ambient = GlobalAmbientLight { color: Color::srgb(0.7, 0.8, 1.0), brightness: 330.0, ..default() };
    app.add_plugins((crate::actors::looks::plugin, SightGizmoPlugin, super::screens::plugin))
        .insert_resource(ambient)
        .insert_resource(ClearColor(Color::srgb(0.02, 0.03, 0.05)))
        .add_systems(PreStartup, set_up)
        .add_systems(
            Update,
            (add_stage_meshes, animate, choose_fog, follow_player)
                .chain()
                .before(crate::controls::place_camera),
        );
    let lines = app.world().resource::<FogChoice>().lines;
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<SightGizmos>().0.enabled = lines;
}

pub(super) fn spawn_camera(world: &mut World) -> Entity {
    let orbit = world.resource::<Scene>().camera;
    world
        .spawn((Camera3d::default(), Bloom::NATURAL, bevy::camera::ShadowLodOrigin, IsDefaultUiCamera, orbit))
        .id()
}

fn set_up(
    mut commands: Commands,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
) {
    let mut built = |color, blocks| StandardMaterial {
        base_color_texture: Some(images.add(stonework(blocks))),
        ..matte(color)
    };
    commands.insert_resource(Palette {
        floor: materials.add(built(Color::srgb(0.74, 0.66, 0.53), Vec2::splat(4.0))),
        stone: materials.add(built(Color::srgb(0.56, 0.56, 0.57), Vec2::new(2.0, 4.0))),
        wood: materials.add(built(Color::srgb(0.6, 0.38, 0.2), Vec2::new(1.0, 4.0))),
        flame: materials.add(glowing(LinearRgba::rgb(16.0, 6.0, 1.0))),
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

fn add_stage_meshes(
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
        child.insert_if(AnimatedPart::Leaf, || masonry == Masonry::Gate);
        commands.entity(entity).insert(Visibility::default());
    }

    if let Some(mut floor) = materials.get_mut(&palette.floor) {
        floor.uv_transform = Affine2::from_scale(stage.size / (2.0 * TILE));
    }
    let flat = |place: Vec2, y: f32| Transform::from_xyz(place.x, y, place.y);
    let floor =
        (Mesh3d(meshes.add(Plane3d::new(Vec3::Y, 0.5 * stage.size))), MeshMaterial3d(palette.floor.clone()));
    commands.spawn((StageEntity, floor, flat(0.5 * stage.size, 0.0)));
    let ring = (Mesh3d(meshes.add(Torus::new(0.75, 0.85))), NotShadowCaster);
    commands.spawn((StageEntity, ring.clone(), MeshMaterial3d(palette.goal.clone()), flat(stage.exit, 0.03)));
    commands.spawn((
        StageEntity,
        ring,
        MeshMaterial3d(palette.flame.clone()),
        AnimatedPart::Ring,
        Visibility::Hidden,
    ));
    let knife = (Mesh3d(meshes.add(Sphere::new(0.12))), MeshMaterial3d(palette.goal.clone()));
    commands.spawn((StageEntity, knife, AnimatedPart::Knife, Visibility::Hidden));
}

fn animate(
    time: Res<Time>,
    parts: Query<(&AnimatedPart, Option<&ChildOf>, &mut Transform, &mut Visibility)>,
    solids: Query<&Solid>,
    player: Single<(Entity, &Player, Option<&LockedTarget>)>,
    places: Query<&Transform, Without<AnimatedPart>>,
) {
    let (player, Player { cooldown }, lock) = *player;
    let ends = lock
        .and_then(|lock| places.get_many([player, lock.target]).ok())
        .map(|ends| ends.map(|end| end.translation));
    for (part, parent, mut transform, mut visibility) in parts {
        let parent = parent.map_or(Entity::PLACEHOLDER, ChildOf::parent);
        let shown = match (part, ends) {
            (AnimatedPart::Leaf, _) => {
                let rest = if solids.get(parent).is_ok_and(|gate| gate.enabled) { 0.0 } else { -2.35 };
                transform.translation.y.smooth_nudge(&rest, 25.0, time.delta_secs());
                true
            }
            (AnimatedPart::Ring, Some([_, target])) => {
                transform.translation = target.with_y(0.05);
                true
            }
            (AnimatedPart::Knife, Some([from, to])) => {
                let flown = (super::player::THROW_TICKS - cooldown) as f32 / 8.0;
                transform.translation = from.lerp(to, flown).with_y(1.1);
                flown < 1.0
            }
            (AnimatedPart::Ring | AnimatedPart::Knife, None) => false,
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
    let mut fog = FogOfWar::of(player.0).with_style(choice.look.style()).with_rays(choice.rays);
    fog.shows_grid = choice.look == FogLook::Memory;
    if old != Some(&fog) {
        commands.entity(camera).insert(fog);
    }
}
