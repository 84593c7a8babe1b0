//! Gives each water's entity a mesh of its true outline at rest, so that ray casts against meshes and mesh picking hit the surface.
//!
//! The mesh that is drawn is placed by the vertex shader, and its vertices are not positions. The proxy has the same attributes,
//! since Bevy compiles the material for it.

use bevy::asset::RenderAssetUsages;
use bevy::math::Affine3A;
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use welter::{Extent, Region};

use super::drawn::DrawnWater;
use super::inner::InnerSurface;
use super::river_mesh;
use crate::game::WelterState;

/// An ocean's proxy reaches this many metres from its entity. A larger one would be hit less precisely.
const OCEAN_REACH: f32 = 2.0e4;
/// The corners of the polygon that stands for a circle.
const CIRCLE_CORNERS: u32 = 64;
/// The proxy is made again once the water has moved by this many metres, or turned by a tenth as many radians, against its entity.
const TOLERANCE: f32 = 0.01;

/// On a drawn water: what its `Mesh3d` was made from.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Proxy {
    extent: Extent,
    entity_from_water: Affine3A,
}

/// Cuts a polygon into strips along X between the heights of its corners, and gives their triangles. The even-odd rule says
/// what is inside.
fn triangulate(corners: &[Vec2]) -> Vec<Vec3> {
    let mut rows: Vec<f32> = corners.iter().map(|corner| corner.y).collect();
    rows.sort_unstable_by(f32::total_cmp);
    rows.dedup();
    let mut triangles = Vec::new();
    for &[near, far] in rows.array_windows() {
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let spanning = edges.filter(|(a, b)| a.y.min(b.y) <= near && a.y.max(b.y) >= far);
        let mut sides: Vec<_> = spanning
            .map(|(a, b)| [near, far].map(|z| Vec3::new(a.x.lerp(b.x, (z - a.y) / (b.y - a.y)), 0.0, z)))
            .collect();
        sides.sort_unstable_by(|a, b| (a[0].x + a[1].x).total_cmp(&(b[0].x + b[1].x)));
        for &[left, right] in sides.as_chunks().0 {
            triangles.extend([left[0], left[1], right[1], left[0], right[1], right[0]]);
        }
    }
    triangles
}

fn flat_mesh(extent: &Extent) -> Mesh {
    let rectangle = |[low, high]: [Vec2; 2]| vec![low, low.with_x(high.x), high, high.with_x(low.x)];
    let outline = match extent {
        Extent::Lake { outline: Region::Circle { center, radius }, .. } => {
            let step = std::f32::consts::TAU / CIRCLE_CORNERS as f32;
            (0..CIRCLE_CORNERS).map(|n| center + radius * Vec2::from_angle(step * n as f32)).collect()
        }
        Extent::Lake { outline, .. } if outline.corners().is_empty() => rectangle(outline.bounds()),
        Extent::Lake { outline, .. } => outline.corners().to_vec(),
        _ => rectangle([-OCEAN_REACH, OCEAN_REACH].map(Vec2::splat)),
    };
    // A ray cast skips the backs of triangles, so each is there twice, for a camera under water too.
    let upper = triangulate(&outline);
    let positions: Vec<_> = upper.iter().chain(upper.iter().rev()).copied().collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, vec![Vec2::ZERO; positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
}

pub(super) fn attach_proxies(
    mut commands: Commands,
    (state, mut meshes, poses): (Res<WelterState>, ResMut<Assets<Mesh>>, TransformHelper),
    waters: Query<(Entity, &DrawnWater, Option<&Proxy>, Option<&Mesh3d>), Without<InnerSurface>>,
) {
    for (entity, &DrawnWater { id, .. }, proxy, handle) in &waters {
        let (Ok(water), Ok(surface)) = (state.waters().get(id), state.waters().surface(id)) else {
            continue;
        };
        let turn = Quat::from_rotation_y(-water.direction.to_angle());
        let world_from_water =
            Affine3A::from_rotation_translation(turn, water.position.with_y(surface.level()));
        let entity_from_world = poses.compute_global_transform(entity).unwrap_or_default().affine().inverse();
        let entity_from_water =
            Some(entity_from_world * world_from_water).filter(Affine3A::is_finite).unwrap_or_default();
        let is_current = |proxy: &Proxy| {
            proxy.extent == water.extent
                && proxy.entity_from_water.translation.abs_diff_eq(entity_from_water.translation, TOLERANCE)
                && proxy.entity_from_water.matrix3.abs_diff_eq(entity_from_water.matrix3, 0.1 * TOLERANCE)
        };
        if proxy.is_some_and(is_current) && handle.is_some() {
            continue;
        }
        let mut mesh = if surface.river().is_empty() {
            flat_mesh(&water.extent)
        } else {
            river_mesh::mesh(surface.river())
        };
        if let Some(VertexAttributeValues::Float32x3(positions)) =
            mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
        {
            positions.iter_mut().for_each(|it| *it = entity_from_water.transform_point3((*it).into()).into());
        }
        let made = Proxy { extent: water.extent.clone(), entity_from_water };
        match handle.filter(|_| proxy.is_some()) {
            Some(handle) => _ = meshes.insert(handle, mesh),
            None => _ = commands.entity(entity).try_insert(Mesh3d(meshes.add(mesh))),
        }
        commands.entity(entity).try_insert(made);
    }
}
