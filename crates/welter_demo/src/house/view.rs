//! Gives the house its meshes, and reads its keys.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::{Burst, Particles};

use super::VIEWS;
use super::plan::{Fabric, Opening, Piece};
use super::play::{Built, Candle, Deed, Deeds, Leaf};
use crate::hud;
use crate::looks::meshes::{matte, merged, tiled_box};
use crate::looks::props::grain_at;
use crate::looks::texture::{grit, paint, stonework};
use crate::scenes::Orbit;

const HELP: &str =
    "V: view   E: parlour door   F: front door   W: windows   D: douse   N: rain   R: restart   drag: orbit";

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostStartup, dress).add_systems(Update, (read_keys, shatter, write_status_line));
}

fn mesh_of(piece: &Piece) -> Mesh {
    let block = |&[low, high]: &[Vec3; 2]| {
        tiled_box(high - low, piece.place + low.midpoint(high)).translated_by(-piece.place)
    };
    match piece.fabric {
        Fabric::Tiles => {
            let [a, b, c, ..] = Piece::gables().map(|corner| corner.zy());
            let roof = Mesh::from(Extrusion::new(Triangle2d::new(a, b, c), 2.0 * Piece::gables()[3].x));
            roof.rotated_by(Quat::from_xyzw(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2))
        }
        // A curtain hangs in pleats.
        Fabric::Curtain => {
            let [low, high] = piece.blocks[0];
            let pleat = |n: u32| {
                let mesh = Mesh::from(Cylinder::new(0.05, high.y - low.y).mesh().resolution(10));
                mesh.scaled_by(Vec3::new(1.1, 1.0, 0.7))
                    .translated_by(Vec3::X * low.x.lerp(high.x, (n as f32 + 0.5) / 8.0))
            };
            merged((0..8).map(pleat))
        }
        _ => merged(piece.blocks.iter().map(block)),
    }
}

fn dress(
    mut commands: Commands,
    (pieces, candle): (Query<(Entity, &Built)>, Single<Entity, With<Candle>>),
    (mut meshes, mut materials, mut images): (
        ResMut<Assets<Mesh>>,
        ResMut<Assets<StandardMaterial>>,
        ResMut<Assets<Image>>,
    ),
) {
    let [grain, grit, stone, tiles] = [
        paint(256, 1, |_, place| Vec3::splat(grain_at(place))),
        grit(),
        stonework(Vec2::new(3.0, 6.0)),
        stonework(Vec2::new(16.0, 22.0)),
    ]
    .map(|image| images.add(image));
    let textured = |[r, g, b]: [f32; 3], image: &Handle<Image>| StandardMaterial {
        base_color_texture: Some(image.clone()),
        ..matte(Color::srgb(r, g, b))
    };
    let glass = StandardMaterial {
        alpha_mode: AlphaMode::Blend,
        perceptual_roughness: 0.1,
        ..Color::srgba(0.6, 0.75, 0.8, 0.12).into()
    };
    for (fabric, material) in [
        (Fabric::Stone, textured([0.8, 0.75, 0.66], &stone)),
        (Fabric::Plaster, textured([0.9, 0.86, 0.76], &grit)),
        (Fabric::Boards, textured([0.72, 0.58, 0.42], &grain)),
        (Fabric::Tiles, textured([0.6, 0.3, 0.22], &tiles)),
        (Fabric::Glass, glass),
        (Fabric::Wood, textured([0.6, 0.38, 0.22], &grain)),
        (Fabric::Curtain, textured([0.7, 0.16, 0.16], &grit)),
        (Fabric::Upholstery, textured([0.25, 0.42, 0.5], &grit)),
    ] {
        let material = MeshMaterial3d(materials.add(material));
        for (entity, piece) in pieces.iter().filter(|(_, piece)| piece.fabric == fabric) {
            let look = (Mesh3d(meshes.add(mesh_of(piece))), material.clone());
            commands.entity(entity).insert(look).insert_if(NotShadowCaster, || fabric == Fabric::Glass);
        }
    }
    let lawn = tiled_box(Vec3::new(2000.0, 1.0, 2000.0), Vec3::NEG_Y * 0.5);
    commands.spawn((
        Mesh3d(meshes.add(lawn)),
        MeshMaterial3d(materials.add(textured([0.36, 0.46, 0.24], &grit))),
    ));
    let wax = Mesh::from(Cylinder::new(0.018, 0.18)).translated_by(Vec3::NEG_Y * 0.09);
    commands.entity(*candle).insert((
        Mesh3d(meshes.add(wax)),
        MeshMaterial3d(materials.add(matte(Color::srgb(0.95, 0.92, 0.8)))),
    ));
    commands.spawn(hud::status_line());
}

fn shatter(leaves: Query<(&Built, &Leaf, &mut Visibility)>, mut particles: Option<ResMut<Particles>>) {
    for (piece, leaf, mut visibility) in leaves {
        let wanted = if leaf.is_broken() { Visibility::Hidden } else { Visibility::Inherited };
        if let (true, true, Some(particles)) =
            (visibility.set_if_neq(wanted), leaf.is_broken(), &mut particles)
        {
            let mut shards =
                Burst::new(piece.place + Vec3::new(0.65, 0.7, 0.15), 150).with_ring(0.4, 0.3).with_floor(0.0);
            (shards.velocity, shards.spread, shards.seconds) = (Vec3::Z * 2.0, Vec3::splat(1.5), 1.6);
            particles.emit(shards);
        }
    }
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut deeds: ResMut<Deeds>,
    mut orbit: Single<&mut Orbit>,
    mut view: Local<usize>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyV => {
                *view = (*view + 1) % VIEWS.len();
                **orbit = VIEWS[*view];
            }
            KeyCode::KeyE => deeds.0.push(Deed::Swing(Opening::ParlourDoor)),
            KeyCode::KeyF => deeds.0.push(Deed::Swing(Opening::FrontDoor)),
            KeyCode::KeyW => deeds.0.extend([Opening::Window, Opening::BedroomWindow].map(Deed::Swing)),
            KeyCode::KeyD => deeds.0.push(Deed::Douse),
            KeyCode::KeyN => deeds.0.push(Deed::Rain),
            KeyCode::KeyR => deeds.0.push(Deed::Restart),
            _ => {}
        }
    }
}

fn write_status_line(
    mut text: Single<&mut Text, With<hud::StatusLine>>,
    welter: Welter,
    eye: Single<&Transform, With<Orbit>>,
) {
    let (heat, smoke) = (welter.heat(eye.translation), welter.smoke(eye.translation));
    text.0 = format!("{}heat here {heat:.1} kW/m2   smoke {smoke:.2} per m", hud::help(HELP));
}
