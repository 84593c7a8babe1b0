//! The view from under water.
//!
//! A veil is a mesh over the whole screen, drawn just before the surfaces. It colours the pixels whose
//! rays start under water, and is shown only while some camera is near enough for that.

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::material::WaterMaterial;
use super::surfaces::DrawnWater;
use crate::game::{WelterId, WelterState};
use crate::render::budget::{BudgetUse, mesh_bytes};
use crate::render::watcher::Watchers;

/// The most cameras that can be in one water at once.
pub(super) const MAX_DIVES: usize = 4;

/// For each camera at or under this water: its position and 1, then the level and slope there. One that
/// is under another water has -1, and is not shown this one, whose surface may run on beneath that.
#[derive(Component, Default)]
pub(super) struct Dives(pub [[[f32; 4]; 2]; MAX_DIVES]);

#[derive(Component)]
#[require(NoFrustumCulling, NotShadowCaster, RenderLayers)]
pub(super) struct Veil {
    water: Entity,
    bytes: u64,
}

pub(super) fn attach_veils(
    mut commands: Commands,
    waters: Query<(Entity, Ref<DrawnWater>)>,
    veils: Query<(Entity, &Veil, &Mesh3d)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<WaterMaterial<true>>>),
) {
    let mut shared = veils.iter().next().map(|(_, veil, mesh)| (veil.bytes, mesh.clone()));
    for (entity, ..) in
        veils.iter().filter(|(_, veil, _)| !waters.get(veil.water).is_ok_and(|(_, it)| !it.is_changed()))
    {
        commands.entity(entity).try_despawn();
    }
    // A game that clears its meshes away takes the veils too.
    let lacks_one = |water: Entity| veils.iter().all(|(_, veil, _)| veil.water != water);
    for (water, _) in waters.iter().filter(|(water, drawn)| drawn.is_changed() || lacks_one(*water)) {
        let (bytes, mesh) = shared.get_or_insert_with(|| {
            let mesh = Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(31).build();
            (mesh_bytes(&mesh), Mesh3d(meshes.add(mesh)))
        });
        let material = MeshMaterial3d(materials.add(WaterMaterial { water }));
        commands.spawn((
            Name::new("Under water"),
            Veil { water, bytes: *bytes },
            mesh.clone(),
            material,
            Visibility::Hidden,
        ));
    }
}

pub(super) fn find_dives(
    state: Res<WelterState>,
    watchers: Watchers,
    drawn: Query<(&WelterId, &InheritedVisibility, Option<&RenderLayers>), (With<DrawnWater>, Without<Veil>)>,
    mut waters: Query<(&WelterId, &mut Dives, &InheritedVisibility, Option<&RenderLayers>), Without<Veil>>,
    veils: Query<(&Veil, &mut Visibility, &mut RenderLayers), Without<Camera3d>>,
    (mut used, readiness): (ResMut<BudgetUse>, Res<crate::render::Readiness>),
) {
    used.gpu_memory.set("underwater_mesh", veils.iter().next().map_or(0, |(veil, ..)| veil.bytes));
    for (veil, mut visibility, mut layers) in veils {
        let Ok((id, mut dives, shown, own_layers)) = waters.get_mut(veil.water) else { continue };
        let found = watchers.active().filter_map(|watcher| {
            let eye = watcher.eye();
            let (water, surface) = state.waters().at(eye).ok()??;
            let (sample, corner) = (surface.sample(eye.xz()).ok()?, watcher.point_at(Vec3::ONE)?);
            // The frame is up to a tick from the game's surface.
            let margin = 2.0 * corner.distance(eye) + 0.1 + 0.1 * surface.reach();
            if water != id.0 {
                let (_, shown, layers) = drawn.iter().find(|(other, ..)| other.0 == water)?;
                let is_seen = shown.get() && watcher.layers().intersects(layers.unwrap_or_default());
                return (is_seen && eye.y < sample.height).then_some([[eye.x, eye.y, eye.z, -1.0], [0.0; 4]]);
            }
            let slope = -sample.normal.xz() / sample.normal.y;
            let is_river = f32::from(!surface.river().is_empty());
            (eye.y < sample.height + margin)
                .then_some([[eye.x, eye.y, eye.z, 1.0], [sample.height, slope.x, slope.y, is_river]])
        });
        *dives = default();
        dives.0.iter_mut().zip(found).for_each(|(slot, dive)| *slot = dive);
        // With no dive it draws nothing, but its pipeline is compiled.
        let is_entered = dives.0.iter().any(|[eye, _]| eye[3] > 0.0) || !readiness.is_ready();
        visibility.set_if_neq(if is_entered && shown.get() {
            Visibility::Visible
        } else {
            Visibility::Hidden
        });
        if *layers != *own_layers.unwrap_or_default() {
            layers.clone_from(own_layers.unwrap_or_default());
        }
    }
}
