//! Gives each water its mesh, and each camera that sees one what it needs.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, NoFrustumCulling, RenderLayers};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use welter::{DepthMap, Extent, Tier};

use super::material::WaterMaterial;
use super::veil::Dives;
use super::{WaterLook, buffers, grid, strip};
use crate::game::{Complaints, Water, WelterId, WelterState};
use crate::render::budget::{Budget, BudgetUse, ReadsScene, mesh_bytes};

/// On a water that is being drawn. It is replaced when what the water's material binds is.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
#[require(WaterLook, Dives, NoAutoAabb, NotShadowCaster)]
pub(super) struct DrawnWater {
    tier: Tier,
    pub map: Option<DepthMap>,
    /// A river's extent, and the bytes of its mesh.
    river: Option<(Extent, u64)>,
    pub pace: f32,
}

/// The mesh that oceans and lakes share, while there is any.
#[derive(Resource, Default)]
pub(super) struct SharedGrid(Option<(Tier, u64, Handle<Mesh>)>);

fn is_drained(water: &welter::Water) -> bool {
    match &water.extent {
        Extent::Lake { depth, .. } => water.level <= -depth,
        Extent::River { path } => path.iter().all(|point| water.level <= -point.depth),
        _ => false,
    }
}

pub(super) fn attach_meshes(
    mut commands: Commands,
    (state, budget): (Res<WelterState>, Res<Budget>),
    (mut grid, mut meshes): (ResMut<SharedGrid>, ResMut<Assets<Mesh>>),
    waters: Query<
        (Entity, Option<&WelterId>, Has<Water>, Option<&DrawnWater>),
        Or<(With<Water>, With<DrawnWater>)>,
    >,
) {
    let (tier, mut grid_in_use) = (budget.tier, false);
    grid.0.take_if(|grid| grid.0 != tier);
    for (entity, id, is_water, drawn) in &waters {
        let found = |id: &WelterId| {
            Some((state.waters().get(id.0).ok()?, state.waters().surface(id.0).ok()?.river()))
        };
        let Some((water, sections)) =
            id.filter(|_| is_water).and_then(found).filter(|(water, _)| !is_drained(water))
        else {
            if drawn.is_some() {
                commands.entity(entity).try_remove::<(DrawnWater, Mesh3d, MeshMaterial3d<WaterMaterial>)>();
            }
            continue;
        };
        let river = Some(&water.extent).filter(|_| !sections.is_empty());
        grid_in_use |= river.is_none();
        if drawn.is_some_and(|old| {
            old.tier == tier && old.map == water.depth_map && old.river.as_ref().map(|it| &it.0) == river
        }) {
            continue;
        }
        let mut add = |mesh: Mesh| (tier, mesh_bytes(&mesh), meshes.add(mesh));
        let (_, bytes, mesh) = match river {
            Some(_) => add(strip::mesh(sections)),
            None => grid.0.get_or_insert_with(|| add(grid::mesh(tier))).clone(),
        };
        let river = river.map(|extent| (extent.clone(), bytes));
        let drawn = DrawnWater { tier, map: water.depth_map.clone(), river, pace: strip::pace(sections) };
        commands.entity(entity).try_insert((drawn, Mesh3d(mesh), Aabb::default()));
    }
    grid.0.take_if(|_| !grid_in_use);
}

/// The shaders place the surface, so Bevy must be told where it is to cull it.
pub(super) fn bound_surfaces(
    mut commands: Commands,
    state: Res<WelterState>,
    waters: Query<(Entity, &WelterId, &GlobalTransform, &mut Aabb, Has<NoFrustumCulling>), With<DrawnWater>>,
) {
    for (entity, id, placed, mut aabb, unculled) in waters {
        let Ok(surface) = state.waters().surface(id.0) else { continue };
        let inverse = placed.affine().inverse();
        match surface.bounds().filter(|_| inverse.is_finite()) {
            Some([low, high]) => {
                let center = inverse.transform_point3(low.midpoint(high)).into();
                aabb.set_if_neq(Aabb {
                    center,
                    half_extents: (inverse.matrix3.abs() * (0.5 * (high - low) + 0.1)).into(),
                });
                if unculled {
                    commands.entity(entity).try_remove::<NoFrustumCulling>();
                }
            }
            None if !unculled => _ = commands.entity(entity).try_insert(NoFrustumCulling),
            None => {}
        }
    }
}

pub(super) fn check_looks(
    looks: Query<(Entity, &WaterLook), Changed<WaterLook>>,
    mut complaints: Complaints,
) {
    looks.iter().for_each(|(entity, look)| _ = complaints.check(entity, look.check()));
}

/// Gives a depth prepass to each camera that sees water.
pub(super) fn equip_cameras(
    mut commands: Commands,
    mut cameras: Query<(Entity, Option<&RenderLayers>, Option<&mut ReadsScene>), With<Camera3d>>,
    waters: Query<(&InheritedVisibility, Option<&RenderLayers>), With<DrawnWater>>,
) {
    for (camera, layers, reads) in &mut cameras {
        let layers = layers.unwrap_or_default();
        let now =
            waters.iter().any(|(visible, own)| visible.get() && layers.intersects(own.unwrap_or_default()));
        match reads {
            Some(mut reads) => reads.now = now,
            None if now => _ = commands.entity(camera).try_insert(ReadsScene { now }),
            None => {}
        }
    }
}

pub(super) fn count_memory(grid: Res<SharedGrid>, waters: Query<&DrawnWater>, mut used: ResMut<BudgetUse>) {
    let rivers: u64 = waters.iter().filter_map(|water| Some(water.river.as_ref()?.1)).sum();
    let own: u64 = waters.iter().map(|water| buffers::bytes(water.map.as_ref())).sum();
    used.gpu_memory.set("water mesh", rivers + grid.0.as_ref().map_or(0, |grid| grid.1));
    used.gpu_memory.set("water data", own + buffers::SHARED_BYTES * u64::from(own > 0));
}
