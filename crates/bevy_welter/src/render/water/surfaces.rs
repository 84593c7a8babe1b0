//! Gives each water its mesh.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{NoAutoAabb, NoFrustumCulling};
use bevy::ecs::entity_disabling::Disabled;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use welter::{Extent, RiverSection, Tier};

use super::drawn::{DrawnWater, SubmergedCameras, bounds};
use super::inner::InnerSurface;
use super::look::WaterLook;
use super::material::WaterMaterial;
use super::proxy::Proxy;
use super::sky_cover::SkyCover;
use super::wakes::DrawnWakes;
use super::{clipmap, river_mesh};
use crate::game::{ErrorLog, Water, WelterId, WelterState};
use crate::render::budget::{BudgetUse, Quality, mesh_bytes};
use crate::render::warm_up::Readiness;

/// The components that are removed from a water that is no longer drawn, since its entity may go on as something else.
type DrawingComponents = (
    (DrawnWater, DrawnWakes, SubmergedCameras, SkyCover, Proxy, Mesh3d, MeshMaterial3d<WaterMaterial>),
    (Aabb, NoAutoAabb, NoFrustumCulling, NotShadowCaster),
);

/// The mesh that oceans and lakes share while there is any, with its tier and its bytes.
#[derive(Resource, Default)]
pub(super) struct SharedClipmap(Option<(Tier, u64, Handle<Mesh>)>);

fn is_drained(water: &welter::Water) -> bool {
    match &water.extent {
        Extent::Lake { depth, .. } => water.level <= -depth,
        Extent::River { path } => path.iter().all(|point| water.level <= -point.depth),
        _ => false,
    }
}

/// A water's settings and its river's sections, if the game has it and there is water in it.
fn wet_water(state: &welter::Environment, id: welter::Id) -> Option<(&welter::Water, &[RiverSection])> {
    let water = state.waters().get(id).ok().filter(|water| !is_drained(water))?;
    Some((water, state.waters().surface(id).ok()?.river()))
}

impl SharedClipmap {
    /// Gives a water its mesh, which for an ocean or a lake is the shared one.
    fn build(
        &mut self,
        id: welter::Id,
        (water, sections): (&welter::Water, &[RiverSection]),
        quality: &Quality,
        meshes: &mut Assets<Mesh>,
    ) -> DrawnWater {
        let (tier, is_river) = (quality.tier, !sections.is_empty());
        let mut add = |mesh: Mesh| (tier, mesh_bytes(&mesh), meshes.add(mesh));
        let (_, bytes, mesh) = if is_river {
            add(river_mesh::mesh(sections))
        } else {
            self.0.get_or_insert_with(|| add(clipmap::mesh(tier))).clone()
        };
        DrawnWater {
            id,
            inner: None,
            tier,
            mesh,
            ripple_size: [quality.ripple_grid, quality.simulations],
            map: water.depth_map.clone(),
            river: is_river.then(|| (water.extent.clone(), bytes)),
            pace: river_mesh::pace(sections),
        }
    }
}

/// Whether a water's mesh and bindings were made for its present settings and the present tier.
fn is_current(
    drawn: &DrawnWater,
    (water, sections): (&welter::Water, &[RiverSection]),
    quality: &Quality,
) -> bool {
    drawn.tier == quality.tier
        && drawn.ripple_size == [quality.ripple_grid, quality.simulations]
        && drawn.map == water.depth_map
        && drawn.river.as_ref().map(|it| &it.0) == (!sections.is_empty()).then_some(&water.extent)
}

pub(super) fn attach_meshes(
    mut commands: Commands,
    (state, quality, mut readiness): (Res<WelterState>, Res<Quality>, ResMut<Readiness>),
    (mut shared, mut meshes): (ResMut<SharedClipmap>, ResMut<Assets<Mesh>>),
    waters: Query<
        (Entity, Option<&WelterId>, Has<Water>, Has<Disabled>, Option<&DrawnWater>),
        (Or<(With<Water>, With<DrawnWater>)>, Without<InnerSurface>),
    >,
) {
    let mut is_shared_in_use = false;
    shared.0.take_if(|shared| shared.0 != quality.tier);
    for (entity, id, is_water, is_disabled, drawn) in &waters {
        // A disabled water's buffers are freed, so it stops being drawn and gets a new material when it comes back.
        let Some((id, water)) =
            id.filter(|_| is_water && !is_disabled).and_then(|id| Some((id.0, wet_water(&state, id.0)?)))
        else {
            if drawn.is_some() {
                commands.entity(entity).try_remove::<DrawingComponents>();
            }
            continue;
        };
        is_shared_in_use |= water.1.is_empty();
        if drawn.is_none() {
            readiness.restart();
        }
        if !drawn.is_some_and(|drawn| drawn.id == id && is_current(drawn, water, &quality)) {
            commands
                .entity(entity)
                .try_insert((shared.build(id, water, &quality, &mut meshes), Aabb::default()));
        }
    }
    shared.0.take_if(|_| !is_shared_in_use);
}

/// Tells Bevy where each surface is, since only the vertex shader places it. Culling is off during the warm-up, because
/// Bevy compiles only what it does not cull.
pub(super) fn bound_surfaces(
    mut commands: Commands,
    (state, readiness): (Res<WelterState>, Res<Readiness>),
    waters: Query<(Entity, &DrawnWater, &GlobalTransform, &mut Aabb, Has<NoFrustumCulling>)>,
) {
    for (entity, water, transform, mut aabb, is_unculled) in waters {
        let Ok(surface) = state.waters().surface(water.id) else { continue };
        let (inverse, [low, high]) = (transform.affine().inverse(), bounds(surface));
        if inverse.is_finite() {
            let center = inverse.transform_point3(low.midpoint(high)).into();
            aabb.set_if_neq(Aabb {
                center,
                half_extents: (inverse.matrix3.abs() * (0.5 * (high - low) + 0.1)).into(),
            });
        }
        match (is_unculled, !readiness.is_ready() || !inverse.is_finite()) {
            (false, true) => _ = commands.entity(entity).try_insert(NoFrustumCulling),
            (true, false) => _ = commands.entity(entity).try_remove::<NoFrustumCulling>(),
            _ => {}
        }
    }
}

pub(super) fn check_looks(looks: Query<(Entity, &WaterLook), Changed<WaterLook>>, mut errors: ErrorLog) {
    looks.iter().for_each(|(entity, look)| _ = errors.check(entity, look.check()));
}

pub(super) fn count_memory(
    shared: Res<SharedClipmap>,
    waters: Query<&DrawnWater>,
    mut used: ResMut<BudgetUse>,
) {
    let rivers: u64 = waters.iter().filter_map(|water| Some(water.river.as_ref()?.1)).sum();
    used.gpu_memory.set("water_mesh", rivers + shared.0.as_ref().map_or(0, |shared| shared.1));
}
