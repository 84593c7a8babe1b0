//! With several fogged cameras, takes what only some of them show out of the others' lists of meshes, shadow casters and lights.

use bevy::camera::visibility::{
    CascadesVisibleEntities, CubemapVisibleEntities, VisibilitySystems, VisibleEntities, VisibleMeshEntities,
};
use bevy::light::SimulationLightSystems;
use bevy::light::cluster::{
    ClusterableObjects, Clusters, GlobalClusterGpuSettings, GlobalClusterSettings, ObjectsInClusterCpu,
};
use bevy::prelude::*;

use super::settings::FogOfWar;
use crate::render::kernel::{AddEffect, FogFans, HiddenFrom};

/// Bevy's settings for clustering lights on the GPU, while that is switched off.
#[derive(Resource)]
struct SuspendedClustering(GlobalClusterGpuSettings);

pub(super) fn plugin(app: &mut App) {
    let may_switch = is_split.or_else(resource_exists::<SuspendedClustering>);
    let cull = (cull_meshes, cull_lights, cull_lamp_shadows)
        .run_if(is_split)
        .after(VisibilitySystems::CheckVisibility)
        .after(SimulationLightSystems::AssignLightsToClusters)
        .after(SimulationLightSystems::CheckLightVisibility);
    let switch = switch_clustering.run_if(may_switch).before(SimulationLightSystems::AssignLightsToClusters);
    app.add_effect(PostUpdate, (switch, cull));
}

fn is_split(cameras: Query<(), With<FogOfWar>>) -> bool {
    cameras.count() > 1
}

/// Only when Bevy clusters lights on the CPU does each camera have a list of its own.
fn switch_clustering(
    mut commands: Commands,
    (settings, suspended): (Option<ResMut<GlobalClusterSettings>>, Option<Res<SuspendedClustering>>),
    cameras: Query<(), With<FogOfWar>>,
) {
    let Some(mut settings) = settings else { return };
    if is_split(cameras) {
        settings
            .gpu_clustering
            .take()
            .into_iter()
            .for_each(|it| commands.insert_resource(SuspendedClustering(it)));
    } else {
        settings.gpu_clustering = suspended.map(|it| it.0);
        commands.remove_resource::<SuspendedClustering>();
    }
}

fn cull_meshes(
    cameras: Query<(Entity, &FogFans, &mut VisibleEntities)>,
    mut suns: Query<&mut CascadesVisibleEntities>,
) {
    for (camera, fans, mut visible) in cameras {
        let cull = |list: &mut Vec<Entity>| list.retain(|&entity| !fans.hides(entity));
        visible.entities.values_mut().for_each(cull);
        for mut cascades in &mut suns {
            cascades
                .entities
                .get_mut(&camera)
                .into_iter()
                .flatten()
                .for_each(|cascade| cull(&mut cascade.entities));
        }
    }
}

fn hides_light(fans: &FogFans, light: Entity, marked: &Query<&HiddenFrom>) -> bool {
    fans.hides(light) || marked.get(light).ok().zip(fans.slot).is_some_and(|(hidden, slot)| hidden.has(slot))
}

fn cull_lights(
    cameras: Query<(&FogFans, &mut Clusters)>,
    marked: Query<&HiddenFrom>,
    mut kept: Local<ObjectsInClusterCpu>,
) {
    for (fans, mut clusters) in cameras {
        let ClusterableObjects::Cpu(clusters) = &mut clusters.clusterable_objects else { continue };
        for cluster in
            clusters.iter_mut().filter(|cluster| cluster.iter().any(|&it| hides_light(fans, it, &marked)))
        {
            // A cluster lists its objects kind by kind, in this order.
            let counts = cluster.counts;
            let kinds: [(u32, fn(&mut ObjectsInClusterCpu, Entity)); 5] = [
                (counts.point_lights, ObjectsInClusterCpu::add_point_light),
                (counts.spot_lights, ObjectsInClusterCpu::add_spot_light),
                (counts.reflection_probes, ObjectsInClusterCpu::add_reflection_probe),
                (counts.irradiance_volumes, ObjectsInClusterCpu::add_irradiance_volume),
                (counts.decals, ObjectsInClusterCpu::add_decal),
            ];
            let adders = kinds.into_iter().flat_map(|(count, add)| std::iter::repeat_n(add, count as usize));
            kept.clear();
            let shown =
                cluster.iter().zip(adders).filter(|&(&object, _)| !hides_light(fans, object, &marked));
            shown.for_each(|(&object, add)| add(&mut kept, object));
            std::mem::swap(cluster, &mut kept);
        }
    }
}

/// All cameras share a lamp's shadow map, so a mesh casts no shadow from a lamp that lights a picture which it is hidden from.
fn cull_lamp_shadows(
    (cameras, marked): (Query<&FogFans>, Query<&HiddenFrom>),
    (points, spots): (
        Query<(Entity, &mut CubemapVisibleEntities)>,
        Query<(Entity, &mut VisibleMeshEntities), With<SpotLight>>,
    ),
) {
    let cull = |light: Entity, casters: &mut VisibleMeshEntities| {
        for fans in cameras.iter().filter(|fans| !hides_light(fans, light, &marked)) {
            casters.entities.retain(|&entity| !fans.hides(entity));
        }
    };
    points.into_iter().for_each(|(light, mut faces)| faces.iter_mut().for_each(|face| cull(light, face)));
    spots.into_iter().for_each(|(light, mut casters)| cull(light, &mut casters));
}
