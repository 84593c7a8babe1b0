//! What the actors look like.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::{PhysicsInterpolationPlugin, TransformInterpolation};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::guard::{BOLT_RANGE, Enemy, Mind, RECOVER_TICKS, TELEGRAPH_TICKS};
use super::hound::Hound;
use crate::looks::meshes::{glowing, matte, merged, shaded};

#[derive(Resource)]
struct Palette {
    wood: Handle<StandardMaterial>,
    skin: Handle<StandardMaterial>,
    cloaks: [Handle<StandardMaterial>; 2],
    flame: Handle<StandardMaterial>,
    danger: Handle<StandardMaterial>,
}

impl FromWorld for Palette {
    fn from_world(world: &mut World) -> Self {
        let mut materials = world.resource_mut::<Assets<StandardMaterial>>();
        Self {
            wood: materials.add(matte(Color::srgb(0.5, 0.32, 0.17))),
            skin: materials.add(matte(Color::srgb(0.9, 0.72, 0.58))),
            cloaks: [Color::srgb(0.1, 0.55, 0.75), Color::srgb(0.7, 0.13, 0.1)]
                .map(|color| materials.add(matte(color))),
            flame: materials.add(glowing(LinearRgba::rgb(16.0, 6.0, 1.0))),
            danger: materials.add(glowing(LinearRgba::rgb(5.0, 0.2, 0.1))),
        }
    }
}

/// The line on the floor along which a guard will shoot.
#[derive(Component)]
struct Aim;

pub fn plugin(app: &mut App) {
    if !app.is_plugin_added::<PhysicsInterpolationPlugin>() {
        app.add_plugins(PhysicsInterpolationPlugin::default());
    }
    app.init_resource::<Palette>().add_systems(Update, (add_actor_meshes, add_hound_meshes, aim).chain());
}

fn add_actor_meshes(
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
            commands.spawn((aim, Aim, NotShadowCaster, Visibility::Hidden));
        }
    }
}

fn add_hound_meshes(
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

/// The line thickens as the guard takes aim, and flashes as it shoots.
fn aim(lines: Query<(&ChildOf, &mut Transform, &mut Visibility), With<Aim>>, guards: Query<&Enemy>) {
    for (guard, mut transform, mut visibility) in lines {
        transform.scale.x = match guards.get(guard.parent()).map(|guard| guard.mind) {
            Ok(Mind::Telegraph(left)) => 0.04 + 0.16 * (1.0 - left as f32 / TELEGRAPH_TICKS as f32),
            Ok(Mind::Recover(left)) if left + 6 > RECOVER_TICKS => 0.5,
            _ => 1.0e-3,
        };
        visibility.set_if_neq(if transform.scale.x > 0.01 {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
    }
}
