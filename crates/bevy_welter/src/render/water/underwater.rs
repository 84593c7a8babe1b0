//! The view from under water.
//!
//! Each water has an overlay: a mesh over the whole screen, drawn just before the surfaces. It colours the pixels
//! whose rays start under water, and is shown only while some camera is near enough for that.

use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::drawn::{DrawnWater, SubmergedCamera, SubmergedCameras};
use super::material::WaterMaterial;
use crate::game::WelterState;
use crate::render::budget::{BudgetUse, mesh_bytes};
use crate::render::kernel::{CameraViewItem, CameraViews};
use crate::render::warm_up::Readiness;

#[derive(Component)]
#[require(NoFrustumCulling, NotShadowCaster, RenderLayers)]
pub struct UnderwaterOverlay {
    water: Entity,
    /// The size of the mesh that all overlays share.
    bytes: u64,
}

pub fn spawn_overlays(
    mut commands: Commands,
    waters: Query<(Entity, Ref<DrawnWater>)>,
    overlays: Query<(Entity, &UnderwaterOverlay, &Mesh3d)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<WaterMaterial<true>>>),
) {
    let mut shared = overlays.iter().next().map(|(_, overlay, mesh)| (overlay.bytes, mesh.clone()));
    let is_current = |water: Entity| waters.get(water).is_ok_and(|(_, drawn)| !drawn.is_changed());
    for (entity, ..) in overlays.iter().filter(|(_, overlay, _)| !is_current(overlay.water)) {
        commands.entity(entity).try_despawn();
    }
    // A game that despawns all its meshes takes the overlays with them, so a missing one is spawned again.
    let lacks_one = |water: Entity| overlays.iter().all(|(_, overlay, _)| overlay.water != water);
    for (water, _) in waters.iter().filter(|(water, drawn)| drawn.is_changed() || lacks_one(*water)) {
        let (bytes, mesh) = shared.get_or_insert_with(|| {
            let mesh = Plane3d::new(Vec3::Y, Vec2::ONE).mesh().subdivisions(31).build();
            (mesh_bytes(&mesh), Mesh3d(meshes.add(mesh)))
        });
        commands.spawn((
            Name::new("Under water"),
            UnderwaterOverlay { water, bytes: *bytes },
            mesh.clone(),
            MeshMaterial3d(materials.add(WaterMaterial { water })),
            Visibility::Hidden,
        ));
    }
}

/// A camera's entry in a water's list, if it is at or under that water or under another one that it draws. From inside a compartment it is
/// also in the water outside, which it may see through a window.
fn submersion(
    view: &CameraViewItem,
    &DrawnWater { id, inner, .. }: &DrawnWater,
    state: &welter::Environment,
    is_drawn: impl Fn(welter::Id) -> bool,
) -> Option<SubmergedCamera> {
    let eye = view.eye();
    let (water, surface) =
        if inner.is_some() { state.waters().at(eye) } else { state.waters().outer_at(eye) }.ok()??;
    let (sample, corner) = (surface.sample(eye.xz()).ok()?, view.ndc_to_world(Vec3::ONE)?);
    if water != id {
        let is_under = inner.is_none() && eye.y < sample.height && is_drawn(water);
        return is_under.then_some(SubmergedCamera {
            eye,
            state: SubmergedCamera::IN_OTHER_WATER,
            ..default()
        });
    }
    // The margin covers the near plane, and the surface's motion between the tick and this frame.
    let margin = 2.0 * corner.distance(eye) + 0.1 + 0.1 * surface.reach();
    (eye.y < sample.height + margin).then(|| SubmergedCamera {
        eye,
        state: SubmergedCamera::IN_THIS_WATER,
        slope: -sample.normal.xz() / sample.normal.y,
        height: sample.height,
        is_river: u32::from(!surface.river().is_empty()),
    })
}

pub fn find_submerged_cameras(
    (state, cameras): (Res<WelterState>, CameraViews),
    drawn: Query<(&DrawnWater, &InheritedVisibility, Option<&RenderLayers>)>,
    waters: Query<(&DrawnWater, &mut SubmergedCameras)>,
) {
    let is_drawn = |view: &CameraViewItem, water: welter::Id| {
        drawn.iter().find(|(it, ..)| it.id == water).is_some_and(|(_, visible, layers)| {
            visible.get() && view.layers().intersects(layers.unwrap_or_default())
        })
    };
    for (water, mut submerged) in waters {
        let found =
            cameras.active().filter_map(|view| submersion(&view, water, &state, |it| is_drawn(&view, it)));
        *submerged = default();
        submerged.0.iter_mut().zip(found).for_each(|(slot, camera)| *slot = camera);
    }
}

/// Shows each overlay, on its water's layers, while a camera is in that water.
pub fn show_overlays(
    waters: Query<
        (&SubmergedCameras, &InheritedVisibility, Option<&RenderLayers>),
        Without<UnderwaterOverlay>,
    >,
    overlays: Query<(&UnderwaterOverlay, &mut Visibility, &mut RenderLayers)>,
    (mut used, readiness): (ResMut<BudgetUse>, Res<Readiness>),
) {
    used.gpu_memory.set("underwater_mesh", overlays.iter().next().map_or(0, |(overlay, ..)| overlay.bytes));
    for (overlay, mut visibility, mut layers) in overlays {
        let Ok((submerged, visible, own_layers)) = waters.get(overlay.water) else { continue };
        let is_entered = submerged.0.iter().any(|camera| camera.state == SubmergedCamera::IN_THIS_WATER);
        // During the warm-up the overlay is shown so that Bevy compiles it, though it draws nothing.
        let is_shown = visible.get() && (is_entered || !readiness.is_ready());
        visibility.set_if_neq(if is_shown { Visibility::Visible } else { Visibility::Hidden });
        if *layers != *own_layers.unwrap_or_default() {
            layers.clone_from(own_layers.unwrap_or_default());
        }
    }
}
