//! Meshes and materials for the bodies.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use bevy::asset::AssetPath;
use bevy::prelude::*;
use welter::Shape;

use super::meshes::{merged, shaded};
use super::texture::paint;
use crate::noise::noise;
use crate::physics::Bodies;
use crate::scenes::{Look, Scene, draw};

pub const TINTS: [Color; 4] = [
    Color::srgb(0.86, 0.64, 0.38),
    Color::srgb(0.74, 0.5, 0.28),
    Color::srgb(0.9, 0.74, 0.5),
    Color::srgb(0.62, 0.42, 0.26),
];

pub fn add_body_meshes(
    mut commands: Commands,
    (scene, bodies, assets): (Res<Scene>, Res<Bodies>, Res<AssetServer>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut images: ResMut<Assets<Image>>,
) {
    let grain = images.add(paint(256, 1, |_, place| Vec3::splat(grain_at(place))));
    let pores = images
        .add(paint(256, 1, |_, place| Vec3::splat((2.4 * noise(place * 32.0, 32, 3) - 0.4).clamp(0.2, 1.0))));
    let mut material = |base_color, texture: &Handle<Image>| {
        let base_color_texture = Some(texture.clone());
        materials.add(StandardMaterial {
            base_color,
            base_color_texture,
            perceptual_roughness: 0.7,
            reflectance: 0.3,
            ..default()
        })
    };
    let (woods, cork) =
        (TINTS.map(|tint| material(tint, &grain)), material(Color::srgb(0.9, 0.66, 0.42), &pores));

    let mut built: Vec<(&Look, Handle<Mesh>)> = Vec::new();
    for (index, (body, &entity)) in
        scene.bodies.iter().zip(&bodies.0).enumerate().filter(|(_, (body, _))| body.look != Look::Own)
    {
        if let Look::Model(path, scene) = &body.look {
            let file = AssetPath::from_path_buf(path.file_name().unwrap_or_default().into());
            let file = if cfg!(target_arch = "wasm32") { file.with_source("embedded") } else { file };
            commands
                .entity(entity)
                .insert(WorldAssetRoot(assets.load(GltfAssetLabel::Scene(*scene).from_asset(file))));
            continue;
        }
        let mesh = built.iter().find(|(look, _)| **look == body.look).map(|(_, mesh)| mesh.clone());
        let mesh = mesh.unwrap_or_else(|| {
            meshes.add(match (&body.look, &body.shape) {
                (Look::Crate, Shape::Cuboid { size }) => crate_mesh().scaled_by(*size),
                (_, shape) => mesh_of(shape),
            })
        });
        built.push((&body.look, mesh.clone()));
        let wood = &woods[(draw(index) * TINTS.len() as f32) as usize];
        commands.entity(entity).insert((
            Mesh3d(mesh),
            MeshMaterial3d(if body.look == Look::Cork { &cork } else { wood }.clone()),
        ));
    }
}

/// Gives the brightness of wood grain, whose streaks run along the texture's U.
pub fn grain_at(place: Vec2) -> f32 {
    let bent = place.y + 0.03 * noise(place * 3.0, 3, 2);
    let streak = |across: i32, along: f32| noise(Vec2::new(along, bent * across as f32), across, 2);
    0.15 + 1.2 * streak(24, 0.0).lerp(streak(24, 7.0), noise(place * Vec2::new(2.0, 8.0), 2, 2))
}

/// Gives a piece of timber UVs in metres, with the grain along its X.
fn grained(mesh: Mesh, offset: f32) -> Mesh {
    let positions =
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).and_then(|values| values.as_float3()).unwrap_or_default();
    let uvs: Vec<_> =
        positions.iter().map(|[x, y, z]| [0.5 * x + offset, 1.2 * (y + z) + 3.0 * offset]).collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

fn board(size: Vec3, shade: f32, seed: u32) -> Mesh {
    shaded(
        grained(Cuboid::from_size(size).into(), draw(seed)),
        Vec3::splat(shade * (0.8 + 0.2 * draw(seed + 500))),
    )
}

/// A one-metre box: on each side four boards and a brace, inside a frame.
pub fn crate_mesh() -> Mesh {
    let sides = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].into_iter().zip(0..);
    let panels = sides.flat_map(|(side, n)| {
        let boards = (0..4).map(move |row| {
            board(Vec3::new(0.8, 0.185, 0.03), 1.0, 10 * n + row).translated_by(Vec3::new(
                0.0,
                0.2 * row as f32 - 0.3,
                0.45,
            ))
        });
        let brace =
            board(Vec3::new(1.12, 0.11, 0.03), 0.75, 10 * n + 5).rotated_by(Quat::from_rotation_z(FRAC_PI_4));
        boards
            .chain([brace.translated_by(Vec3::Z * 0.475)])
            .map(move |part| part.rotated_by(Quat::from_rotation_arc(Vec3::Z, side)))
    });
    let turns = [Quat::IDENTITY, Quat::from_rotation_y(FRAC_PI_2), Quat::from_rotation_z(FRAC_PI_2)];
    let frame = (0..12).map(|n| {
        let corner = Vec3::new(0.0, (n & 1) as f32 - 0.5, (n >> 1 & 1) as f32 - 0.5) * 0.88;
        let length = if n < 4 { 1.0 } else { 0.76 };
        board(Vec3::new(length, 0.12, 0.12), 0.62, 100 + n)
            .translated_by(corner)
            .rotated_by(turns[n as usize / 4])
    });
    merged(panels.chain(frame).chain([board(Vec3::splat(0.88), 0.08, 0)]))
}

pub fn mesh_of(shape: &Shape) -> Mesh {
    match shape {
        Shape::Sphere { radius } => Sphere::new(*radius).mesh().uv(32, 18),
        Shape::Cylinder { radius, height } => {
            let lying =
                Mesh::from(Cylinder::new(*radius, *height)).rotated_by(Quat::from_rotation_z(FRAC_PI_2));
            let log = shaded(grained(lying, 0.0), Vec3::new(0.55, 0.48, 0.42))
                .rotated_by(Quat::from_rotation_z(-FRAC_PI_2));
            let lashing = |y: f32| {
                let turn = Torus { minor_radius: 0.022, major_radius: *radius }
                    .mesh()
                    .minor_resolution(6)
                    .major_resolution(20);
                shaded(turn.build(), Vec3::new(1.1, 1.25, 1.4)).translated_by(Vec3::Y * y)
            };
            let ends = [-0.33, 0.33]
                .into_iter()
                .flat_map(|end| [-0.045, 0.0, 0.045].map(|turn| end * height + turn));
            merged(ends.map(lashing).chain([log]))
        }
        Shape::Compound { parts } => merged(
            parts
                .iter()
                .map(|(pose, part)| mesh_of(part).rotated_by(pose.rotation).translated_by(pose.position)),
        ),
        Shape::Cuboid { size } => board(*size, 1.0, 7),
        _ => unreachable!("no scene draws {shape:?} from its collider"),
    }
}
