//! Shapes from Bevy's meshes.

use bevy::mesh::{Mesh, MeshAccessError, PrimitiveTopology};
use welter::{Error, Shape};

/// A triangle mesh as a [`Shape`]. It need not be watertight: it displaces water as its convex hull.
///
/// The mesh's data must still be in the main world. For a whole scene, use [`LevelFromMeshes`](crate::game::LevelFromMeshes).
pub fn shape_from_mesh(mesh: &Mesh) -> welter::Result<Shape> {
    let shape = unchecked_shape(mesh)?;
    shape.leaves()?;
    Ok(shape)
}

pub(super) fn is_made_of_triangles(mesh: &Mesh) -> bool {
    matches!(mesh.primitive_topology(), PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip)
}

/// As [`shape_from_mesh`], but the shape may have bad corners, or no triangles at all.
pub(super) fn unchecked_shape(mesh: &Mesh) -> welter::Result<Shape> {
    let invalid = |problem| Error::Invalid { field: "mesh", problem };
    let positions = match mesh.try_attribute(Mesh::ATTRIBUTE_POSITION) {
        Err(MeshAccessError::ExtractedToRenderWorld) => {
            return Err(invalid(
                "has no positions in the main world, since the renderer has taken them; add `MAIN_WORLD` to its \
                 `RenderAssetUsages`",
            ));
        }
        found => found.ok().and_then(|values| values.as_float3()).ok_or(invalid("has no positions"))?,
    };
    let indices: Vec<u32> = match mesh.try_indices() {
        Ok(indices) => indices.iter().map(|index| index as u32).collect(),
        Err(_) => (0..positions.len() as u32).collect(),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let unwind = |(n, &[a, b, c]): (usize, &[u32; 3])| if n % 2 == 0 { [a, b, c] } else { [b, a, c] };
            indices.array_windows().enumerate().map(unwind).collect()
        }
        _ => return Err(invalid("is not made of triangles")),
    };
    Ok(Shape::mesh(positions.iter().map(|&position| position.into()), triangles))
}
