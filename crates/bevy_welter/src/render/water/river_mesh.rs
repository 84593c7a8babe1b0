//! A river's mesh: the very triangles that the game reads.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use welter::RiverSection;

/// Patterns are stretched or squeezed at most this much to keep pace with the stream.
const MAX_STRETCH: f32 = 3.0;

/// The speed at which patterns run along the mesh's U, in m/s.
pub(super) fn pace(sections: &[RiverSection]) -> f32 {
    sections.iter().map(|section| section.flow.length()).sum::<f32>() / sections.len().max(1) as f32
}

/// A vertex's normal holds the flow. Its U grows with the time that the stream takes to get there, so a
/// pattern that scrolls evenly moves at the stream's own speed everywhere. Its V is metres across.
pub(super) fn mesh(sections: &[RiverSection]) -> Mesh {
    let (mut positions, mut flows, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    let middle = |section: &RiverSection| section.ends[0].midpoint(section.ends[1]);
    let (pace, mut travel, mut last) = (pace(sections) + 1.0e-6, 0.0, middle(&sections[0]));
    for section in sections {
        let squeeze = (pace / (section.flow.length() + 1.0e-6)).clamp(1.0 / MAX_STRETCH, MAX_STRETCH);
        travel += std::mem::replace(&mut last, middle(section)).distance(middle(section)) * squeeze;
        let across = section.ends[1] - section.ends[0];
        // Even standing water must say which way is downstream.
        let flow = section.flow + 1.0e-4 * Vec3::Y.cross(across).normalize();
        positions.extend(section.ends);
        flows.extend([flow; 2]);
        uvs.extend([-0.5, 0.5].map(|side| [travel, side * across.length()]));
    }
    let quads = (0..positions.len() as u32 - 2).step_by(2);
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, flows)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(
            quads.flat_map(|n| [n, n + 1, n + 2, n + 2, n + 1, n + 3]).collect(),
        ))
}
