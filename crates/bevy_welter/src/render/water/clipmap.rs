//! The mesh of oceans and lakes: square rings, each with cells twice the size of the one inside it
//! (Losasso and Hoppe, "Geometry Clipmaps", 2004).
//!
//! The vertex shader snaps each ring to a lattice that is fixed in the world, so the surface does
//! not swim as the camera moves. Toward its rim a ring's odd vertices slide onto the even ones, and
//! its spare outer rows fold onto the next ring's hole, so that rings meet vertex to vertex.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use welter::Tier;

/// A ring's centre is up to this many of its cells from that of the hole it fills.
pub(super) const SLACK_CELLS: i32 = 2;
/// How far the outermost ring reaches, in metres: within a pixel of the horizon from 2 km up.
const REACH: f32 = 2.0e6;

/// The smallest cell in metres, and the cells from centre to rim of the rings from the innermost
/// out. Cells are exact in binary, so that two rings compute the same bits for a vertex they share.
fn layout(tier: Tier) -> (f32, &'static [i32]) {
    match tier {
        Tier::Performance => (0.25, &[76, 56, 40, 36, 32, 28, 24, 20, 16]),
        Tier::Balanced => (0.1875, &[100, 72, 56, 48, 48, 48, 40, 32, 24, 20, 16]),
        Tier::High => (0.125, &[144, 104, 76, 64, 64, 64, 56, 48, 32, 24, 20, 16]),
    }
}

pub(super) fn smallest_cell(tier: Tier) -> f32 {
    layout(tier).0
}

/// A vertex's position holds its column, its cell size and its row. Its UV holds the distances,
/// in cells, at which the slide starts and at which the ring ends.
pub(super) fn mesh(tier: Tier) -> Mesh {
    let (mut cell, rims) = layout(tier);
    let (mut positions, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new());
    let mut hole = 0;
    for ring in 0.. {
        let rim = rims[ring.min(rims.len() - 1)];
        let slide_start = (hole + SLACK_CELLS).max(rim - rim / 5 - SLACK_CELLS - 1);
        let half = rim + SLACK_CELLS;
        let side = 2 * half + 1;
        let mut numbers = vec![None; (side * side) as usize];
        let mut vertex = |x: i32, z: i32| {
            *numbers[((z + half) * side + x + half) as usize].get_or_insert_with(|| {
                positions.push([x as f32, cell, z as f32]);
                uvs.push([slide_start as f32, rim as f32]);
                positions.len() as u32 - 1
            })
        };
        for (x, z) in (-half..half).flat_map(|z| (-half..half).map(move |x| (x, z))) {
            if !((-hole..hole).contains(&x) && (-hole..hole).contains(&z)) {
                let [a, b, c, d] = [vertex(x, z), vertex(x, z + 1), vertex(x + 1, z + 1), vertex(x + 1, z)];
                indices.extend([a, b, c, a, c, d]);
            }
        }
        if cell * rim as f32 > REACH {
            break;
        }
        (cell, hole) = (2.0 * cell, rim / 2);
    }
    // The performance tier's memory has no room for wide indices, so its rings are sized to fit short ones.
    let short: Result<_, _> = indices.iter().map(|&index| u16::try_from(index)).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(short.map_or(Indices::U32(indices), Indices::U16))
}

/// A ring of one cell, which covers 2 km all round the camera. The shader folds it onto its water's box, and gives it no waves.
pub(super) fn quad() -> Mesh {
    let corners = [[-1.5, -1.5], [-1.5, 1.5], [1.5, 1.5], [1.5, -1.5]].map(|[x, z]| [x, 4096.0, z]);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![[8.0, 16.0]; 4])
        .with_inserted_indices(Indices::U16(vec![0, 1, 2, 0, 2, 3]))
}
