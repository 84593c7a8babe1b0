//! Pieces to build meshes from. Their colours are in their vertices, so their materials are plain.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use crate::noise::noise;

/// A grid of quads. `point` takes a node's column and row, and gives its position and colour.
pub fn sheet(nodes: UVec2, point: impl Fn(UVec2) -> (Vec3, Vec3)) -> Mesh {
    let (positions, colors): (Vec<_>, Vec<_>) =
        (0..nodes.element_product()).map(|n| point(UVec2::new(n % nodes.x, n / nodes.x))).unzip();
    let cells = (0..nodes.x * (nodes.y - 1)).filter(|n| n % nodes.x != nodes.x - 1);
    let uvs: Vec<_> = positions.iter().map(|at| 0.22 * (at.xz() + at.y)).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_COLOR,
            colors.iter().map(|color| [color.x, color.y, color.z, 1.0]).collect::<Vec<_>>(),
        )
        .with_inserted_indices(Indices::U32(
            cells.flat_map(|n| [n, n + nodes.x, n + 1, n + 1, n + nodes.x, n + nodes.x + 1]).collect(),
        ))
        .with_computed_area_weighted_normals()
}

/// A sheet over 0..1 on both axes.
pub fn patch(columns: u32, rows: u32, point: impl Fn(Vec2) -> (Vec3, Vec3)) -> Mesh {
    let cells = UVec2::new(columns, rows);
    sheet(cells + 1, |node| point(node.as_vec2() / cells.as_vec2()))
}

pub fn lump(center: Vec3, radius: f32, color: Vec3, roughness: f32) -> Mesh {
    patch(20, 12, |at| {
        let (around, down) = (Vec2::from_angle(-TAU * at.x), Vec2::from_angle(0.5 * TAU * at.y));
        let way = Vec3::new(around.x * down.y, down.x, around.y * down.y);
        let bump = noise((way.xz() + 0.7 * way.y) * 1.7 + center.xz() + 200.0, 1024, 3) - 0.5;
        (center + way * radius * (1.0 + roughness * bump), color * (1.0 + bump))
    })
}

pub fn block(size: Vec3, center: Vec3, color: Vec3) -> Mesh {
    shaded(Mesh::from(Cuboid::from_size(size)).translated_by(center), color)
}

pub fn shaded(mesh: Mesh, shade: Vec3) -> Mesh {
    let colors = vec![shade.extend(1.0).to_array(); mesh.count_vertices()];
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

pub fn merged(parts: impl IntoIterator<Item = Mesh>) -> Mesh {
    let join = |mut whole: Mesh, part: Mesh| {
        whole.merge(&part).expect("all parts have the same attributes");
        whole
    };
    parts.into_iter().reduce(join).expect("there is a part")
}

pub fn matte(base_color: Color) -> StandardMaterial {
    StandardMaterial { base_color, perceptual_roughness: 0.9, reflectance: 0.2, ..default() }
}

pub fn glowing(emissive: LinearRgba) -> StandardMaterial {
    StandardMaterial { emissive, ..matte(Color::BLACK) }
}

/// A box whose texture lies by its place in the world, so that it runs on from one box to the next.
pub fn tiled_box(size: Vec3, center: Vec3) -> Mesh {
    /// A texture repeats after this many metres.
    const TILE: f32 = 2.0;
    let mesh = Mesh::from(Cuboid::from_size(size));
    let vectors =
        |attribute| mesh.attribute(attribute).and_then(VertexAttributeValues::as_float3).unwrap_or_default();
    let uv = |(&corner, normal): (&[f32; 3], &[f32; 3])| match (
        (center + Vec3::from(corner)) / TILE,
        normal.map(|it| it != 0.0),
    ) {
        (place, [true, ..]) => place.zy(),
        (place, [_, true, _]) => place.xz(),
        (place, _) => place.xy(),
    };
    let uvs: Vec<_> =
        vectors(Mesh::ATTRIBUTE_POSITION).iter().zip(vectors(Mesh::ATTRIBUTE_NORMAL)).map(uv).collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs).translated_by(center)
}
