//! Gives each water its mesh.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, NoFrustumCulling};
use bevy::ecs::entity_disabling::Disabled;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use welter::{DepthMap, Extent, Tier};

use super::material::WaterMaterial;
use super::veil::Dives;
use super::{WaterLook, grid, ripples::Lattice, strip};
use crate::game::{ErrorLog, Water, WelterId, WelterState};
use crate::render::budget::{BudgetUse, Quality, mesh_bytes};
use crate::render::{Readiness, watcher::Watchers};

/// On a water that is being drawn. It is replaced when what the water's material binds is.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
#[require(WaterLook, Dives, NoAutoAabb, NotShadowCaster)]
pub(super) struct DrawnWater {
    tier: Tier,
    ripples: Lattice,
    pub map: Option<DepthMap>,
    /// A river's extent, and the bytes of its mesh.
    river: Option<(Extent, u64)>,
    pub pace: f32,
}

/// What a water that is no longer drawn gives back, since its entity may go on as something else.
type Drawing = (
    (DrawnWater, Dives, Mesh3d, MeshMaterial3d<WaterMaterial>),
    (Aabb, NoAutoAabb, NoFrustumCulling, NotShadowCaster),
);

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
    (state, quality, mut readiness): (Res<WelterState>, Res<Quality>, ResMut<Readiness>),
    (mut grid, mut meshes): (ResMut<SharedGrid>, ResMut<Assets<Mesh>>),
    waters: Query<
        (Entity, Option<&WelterId>, Has<Water>, Has<Disabled>, Option<&DrawnWater>),
        Or<(With<Water>, With<DrawnWater>)>,
    >,
) {
    let (tier, ripples, mut grid_in_use) = (quality.tier, Lattice::of(&quality), false);
    grid.0.take_if(|grid| grid.0 != tier);
    // A disabled water's buffers are freed, so it needs a new material when it comes back.
    for (entity, id, is_water, is_disabled, drawn) in &waters {
        let found = |id: &WelterId| {
            Some((state.waters().get(id.0).ok()?, state.waters().surface(id.0).ok()?.river()))
        };
        let Some((water, sections)) =
            id.filter(|_| is_water && !is_disabled).and_then(found).filter(|(water, _)| !is_drained(water))
        else {
            if drawn.is_some() {
                commands.entity(entity).try_remove::<Drawing>();
            }
            continue;
        };
        let river = Some(&water.extent).filter(|_| !sections.is_empty());
        grid_in_use |= river.is_none();
        if drawn.is_some_and(|old| {
            (old.tier, old.ripples) == (tier, ripples)
                && old.map == water.depth_map
                && old.river.as_ref().map(|it| &it.0) == river
        }) {
            continue;
        }
        if drawn.is_none() {
            readiness.restart();
        }
        let mut add = |mesh: Mesh| (tier, mesh_bytes(&mesh), meshes.add(mesh));
        let (_, bytes, mesh) = match river {
            Some(_) => add(strip::mesh(sections)),
            None => grid.0.get_or_insert_with(|| add(grid::mesh(tier))).clone(),
        };
        let river = river.map(|extent| (extent.clone(), bytes));
        let drawn =
            DrawnWater { tier, ripples, map: water.depth_map.clone(), river, pace: strip::pace(sections) };
        commands.entity(entity).try_insert((drawn, Mesh3d(mesh), Aabb::default()));
    }
    grid.0.take_if(|_| !grid_in_use);
}

/// The shaders place the surface, so Bevy must be told where it is to cull it. It compiles only what it does not cull.
pub(super) fn bound_surfaces(
    mut commands: Commands,
    (state, readiness, watchers): (Res<WelterState>, Res<Readiness>, Watchers),
    waters: Query<(Entity, &WelterId, &GlobalTransform, &mut Aabb, Has<NoFrustumCulling>), With<DrawnWater>>,
) {
    for (entity, id, placed, mut aabb, unculled) in waters {
        let Ok(surface) = state.waters().surface(id.0) else { continue };
        let inverse = placed.affine().inverse();
        let bounds = surface.bounds().filter(|_| inverse.is_finite());
        if let Some([low, high]) = bounds {
            let center = inverse.transform_point3(low.midpoint(high)).into();
            aabb.set_if_neq(Aabb {
                center,
                half_extents: (inverse.matrix3.abs() * (0.5 * (high - low) + 0.1)).into(),
            });
        }
        let is_seen = || bounds.is_none() && watchers.likely().any(|watcher| watcher.sees_water(surface));
        match (unculled, !readiness.is_ready() || is_seen()) {
            (false, true) => _ = commands.entity(entity).try_insert(NoFrustumCulling),
            (true, false) => _ = commands.entity(entity).try_remove::<NoFrustumCulling>(),
            _ => {}
        }
    }
}

pub(super) fn check_looks(looks: Query<(Entity, &WaterLook), Changed<WaterLook>>, mut errors: ErrorLog) {
    looks.iter().for_each(|(entity, look)| _ = errors.check(entity, look.check()));
}

pub(super) fn count_memory(grid: Res<SharedGrid>, waters: Query<&DrawnWater>, mut used: ResMut<BudgetUse>) {
    let rivers: u64 = waters.iter().filter_map(|water| Some(water.river.as_ref()?.1)).sum();
    used.gpu_memory.set("water_mesh", rivers + grid.0.as_ref().map_or(0, |grid| grid.1));
}
