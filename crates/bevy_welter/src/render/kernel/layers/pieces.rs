//! Cuts a transparent mesh into a few tight boxes. A level's windows are often one mesh, whose own box holds the whole house.

use bevy::math::Affine3A;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

/// A mesh with more triangles or more pieces than these has one box.
const MAX_TRIANGLES: usize = 20_000;
const MAX_PIECES: usize = 256;
/// A connected part with from two to this many planes, such as a bay window, has a box for each.
const MAX_PLANES: usize = 5;
/// Corners that are about this many metres apart are one.
const WELD: f32 = 1.0e-3;

/// A box in its mesh's frame.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub mesh_from_axes: Affine3A,
    pub half: Vec3,
}

impl Piece {
    fn along(basis: Mat3, triangles: &[Triangle3d]) -> Self {
        let corners =
            triangles.iter().flat_map(|it| it.vertices).map(|corner| basis.mul_transpose_vec3(corner));
        let [low, high] = corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(it), high.max(it)]);
        Self {
            mesh_from_axes: Affine3A::from_mat3_translation(basis, basis * low.midpoint(high)),
            half: 0.5 * (high - low),
        }
    }

    /// The least of the boxes that lie along the mesh's axes, or along an edge of the largest triangle.
    fn around(triangles: &[Triangle3d]) -> Self {
        let largest = triangles.iter().max_by(|a, b| a.area().total_cmp(&b.area()));
        let bases = largest.into_iter().flat_map(|triangle @ &Triangle3d { vertices: [a, b, c] }| {
            [b - a, c - b, a - c].into_iter().filter_map(move |edge| {
                let (along, normal) = (edge.try_normalize()?, *triangle.normal().ok()?);
                Some(Mat3::from_cols(along, normal.cross(along), normal))
            })
        });
        let volume = |piece: &Self| (piece.half + WELD).element_product();
        let pieces = bases.map(|basis| Self::along(basis, triangles));
        pieces.fold(Self::along(Mat3::IDENTITY, triangles), |best, it| {
            if volume(&it) < volume(&best) { it } else { best }
        })
    }
}

fn triangles_of(mesh: &Mesh) -> Option<Vec<Triangle3d>> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let indices = mesh.try_indices_option().ok()?;
    let count = indices.map_or(positions.len(), Indices::len);
    if mesh.primitive_topology() != PrimitiveTopology::TriangleList || count > 3 * MAX_TRIANGLES {
        return None;
    }
    let corners: Vec<Vec3> = match indices {
        Some(indices) => {
            indices.iter().map(|index| positions.get(index).map(|&it| it.into())).collect::<Option<_>>()?
        }
        None => positions.iter().map(|&it| it.into()).collect(),
    };
    Some(corners.as_chunks().0.iter().map(|&vertices| Triangle3d { vertices }).collect())
}

/// Groups triangles by a key, in the order of their first members.
fn group_by<K: Eq + std::hash::Hash>(
    triangles: &[Triangle3d],
    mut key: impl FnMut(usize) -> K,
) -> Vec<Vec<Triangle3d>> {
    let (mut places, mut groups) = (HashMap::<K, usize>::default(), Vec::new());
    for (index, &triangle) in triangles.iter().enumerate() {
        let place = *places.entry(key(index)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(triangle);
    }
    groups
}

/// Groups the triangles that share corners, with a disjoint-set forest.
fn connected_parts(triangles: &[Triangle3d]) -> Vec<Vec<Triangle3d>> {
    let root = |parents: &mut [usize], mut index: usize| {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    };
    let (mut parents, mut firsts) = (Vec::from_iter(0..triangles.len()), HashMap::<IVec3, usize>::default());
    for (index, corner) in
        triangles.iter().enumerate().flat_map(|(index, it)| it.vertices.map(|corner| (index, corner)))
    {
        let first = *firsts.entry((corner / WELD).round().as_ivec3()).or_insert(index);
        let [own, other] = [index, first].map(|it| root(&mut parents, it));
        parents[own] = other;
    }
    group_by(triangles, |index| root(&mut parents, index))
}

/// Gives `None` for a mesh that cannot be read, or is too intricate.
pub(super) fn pieces_of(mesh: &Mesh) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for part in connected_parts(&triangles_of(mesh)?) {
        let planes = group_by(&part, |index| {
            part[index].normal().map(|normal| (normal * 50.0).round().as_ivec3()).ok()
        });
        let groups = if planes.len() <= MAX_PLANES { planes } else { vec![part] };
        pieces.extend(groups.iter().map(|group| Piece::around(group)));
    }
    (1..=MAX_PIECES).contains(&pieces.len()).then_some(pieces)
}
