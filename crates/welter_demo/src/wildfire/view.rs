//! Gives the camp its meshes, and reads its keys.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::SmokeGrids;

use super::camp::{MEADOW, Prop, meadow};
use super::{Deed, Deeds, Pouring, scenery};
use crate::looks::pieces;
use crate::looks::props::{TINTS, crate_mesh, grain_at};
use crate::looks::texture::{grit, paint};
use crate::scenes::draw;

const HELP: &str =
    "N: rain   P: petrol   X: barrel   G: grenade   B: blast   D: douse   W: wind   R: restart";
const TUFTS: u32 = 6000;
/// A tuft burns down to this share of its height, over this many seconds.
const STUBBLE: [f32; 2] = [0.14, 2.2];

/// A tuft of grass, with its height before it burnt.
#[derive(Component)]
struct Tuft(f32);

#[derive(Component)]
struct Can;

#[derive(Resource)]
struct CampMaterials {
    plain: Handle<StandardMaterial>,
    wood: Handle<StandardMaterial>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, add_land_meshes).add_systems(
        Update,
        (read_keys, add_prop_meshes, burn_tufts, carry_can, hide_barrel, write_status_line),
    );
}

fn add_land_meshes(
    mut commands: Commands,
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let matt =
        StandardMaterial { cull_mode: None, perceptual_roughness: 0.95, reflectance: 0.1, ..default() };
    let plain = materials.add(StandardMaterial {
        base_color_texture: Some(images.add(grit())),
        double_sided: true,
        ..matt.clone()
    });
    let grain = Some(images.add(paint(256, 1, |_, place| Vec3::splat(grain_at(place)))));
    let wood =
        materials.add(StandardMaterial { base_color: TINTS[1], base_color_texture: grain, ..matt.clone() });
    for mesh in [scenery::ground(), scenery::pines(), scenery::roof()] {
        commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(plain.clone())));
    }

    let (fuel, tuft, mut shades) =
        (meadow(), Mesh3d(meshes.add(scenery::tuft())), Vec::<(IVec3, Handle<_>)>::new());
    for n in 0..TUFTS {
        let place = (Vec2::new(draw((n, 0_u32)), draw((n, 1_u32))) - 0.5) * MEADOW;
        if fuel.covers(place) {
            let shade = (40.0 * scenery::grass_color(place)).round().as_ivec3();
            let known = shades.iter().position(|(other, _)| *other == shade).unwrap_or_else(|| {
                let base_color = LinearRgba::from_vec3(shade.as_vec3() / 40.0).into();
                shades.push((shade, materials.add(StandardMaterial { base_color, ..matt.clone() })));
                shades.len() - 1
            });
            let (height, turn) = (0.6 + 0.7 * draw((n, 2_u32)), Quat::from_rotation_y(2.0 * draw(n) - 1.0));
            let placed = Transform::from_xyz(place.x, 0.0, place.y)
                .with_rotation(turn)
                .with_scale(Vec3::ONE.with_y(height));
            commands.spawn((
                Tuft(height),
                tuft.clone(),
                MeshMaterial3d(shades[known].1.clone()),
                placed,
                NotShadowCaster,
            ));
        }
    }
    commands.spawn((
        Can,
        Mesh3d(meshes.add(scenery::can())),
        MeshMaterial3d(plain.clone()),
        Visibility::Hidden,
    ));
    commands.insert_resource(CampMaterials { plain, wood });
    commands.spawn(crate::hud::status_line());
}

fn add_prop_meshes(
    mut commands: Commands,
    props: Query<(Entity, &Prop), Added<Prop>>,
    (materials, mut meshes): (Res<CampMaterials>, ResMut<Assets<Mesh>>),
) {
    for (entity, &prop) in &props {
        let mesh = match prop {
            Prop::Crate => crate_mesh(),
            Prop::Hay => scenery::hay(),
            Prop::Tent => scenery::tent(),
            Prop::Campfire => scenery::campfire(),
            Prop::Torch => pieces::torch(),
            Prop::Barrel => scenery::barrel(),
            Prop::Masonry(size) => pieces::masonry(size),
        };
        let material = if prop == Prop::Crate { &materials.wood } else { &materials.plain };
        commands.entity(entity).insert((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone())));
    }
}

fn burn_tufts(welter: Welter, time: Res<Time>, tufts: Query<(&Tuft, &mut Transform)>) {
    for (&Tuft(whole), mut transform) in tufts {
        let burnt = (transform.scale.y - whole * time.delta_secs() / STUBBLE[1]).max(whole * STUBBLE[0]);
        let height = if welter.is_scorched(transform.translation) { burnt } else { whole };
        if transform.scale.y != height {
            transform.scale.y = height;
        }
    }
}

fn carry_can(pouring: Res<Pouring>, can: Single<(&mut Transform, &mut Visibility), With<Can>>) {
    let (mut transform, mut visibility) = can.into_inner();
    visibility.set_if_neq(if pouring.spout().is_some() { Visibility::Inherited } else { Visibility::Hidden });
    if let Some(spout) = pouring.spout() {
        *transform = Transform::from_translation(spout).with_rotation(Quat::from_rotation_z(0.6));
    }
}

fn hide_barrel(props: Query<(&Prop, Option<&Burnt>, &mut Visibility)>) {
    for (_, burnt, mut visibility) in props.into_iter().filter(|(prop, ..)| **prop == Prop::Barrel) {
        let is_gone = burnt.is_some_and(|burnt| burnt.share >= 1.0);
        visibility.set_if_neq(if is_gone { Visibility::Hidden } else { Visibility::Inherited });
    }
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut deeds: ResMut<Deeds>) {
    deeds.0.extend(keys.get_just_pressed().filter_map(|key| match key {
        KeyCode::KeyG => Some(Deed::Grenade),
        KeyCode::KeyB => Some(Deed::Blast),
        KeyCode::KeyD => Some(Deed::Douse),
        KeyCode::KeyW => Some(Deed::TurnWind),
        KeyCode::KeyN => Some(Deed::Rain),
        KeyCode::KeyP => Some(Deed::Petrol),
        KeyCode::KeyX => Some(Deed::LightBarrel),
        KeyCode::KeyR => Some(Deed::Restart),
        _ => None,
    }));
}

fn write_status_line(
    mut text: Single<&mut Text, With<crate::hud::StatusLine>>,
    state: Res<WelterState>,
    (budget, used, grids): (Res<Budget>, Res<BudgetUse>, Res<SmokeGrids>),
) {
    text.0 = format!(
        "{}{} flames   {} puffs   {} grids   {} {:.1} MB",
        crate::hud::help(HELP),
        state.fires().plumes().count(),
        state.smokes().puffs().len(),
        grids.running(),
        budget.tier.name(),
        used.gpu_memory.total() as f32 / 1.0e6,
    );
}
