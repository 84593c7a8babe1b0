//! Makes room for the shadow maps that keep a fire's light behind its walls.

use bevy::light::PointLightShadowMap;
use bevy::prelude::*;

use super::look::FireLook;
use crate::render::budget::Quality;
use crate::render::kernel::CameraViews;
use crate::render::warm_up::Readiness;

/// The side of the shadow maps while only fires have any. A flame is wide, and its shadows are soft.
const SMALL_MAP: usize = 256;
/// Walls may take this share of a tier's memory for their shadow maps. It has room for one of Bevy's default size on the balanced tier.
const MEMORY_SHARE: f64 = 0.53;

/// How many fire lights may cast shadows because of a wall.
#[derive(Resource, Default)]
pub(super) struct ShadowAllowance {
    pub maps: u64,
    pub bytes_each: u64,
    /// Whether Welter has made Bevy's shadow maps small.
    has_shrunk: bool,
}

/// On each point light of Welter's.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct OwnLight;

/// All point lights' shadow maps have one size, and one of Bevy's default size is larger than the lowest tier's whole budget. So
/// while the game has not chosen a size, and has no point light with shadows of its own, the maps are made small.
pub(super) fn allow_shadows(
    (mut allowance, mut map): (ResMut<ShadowAllowance>, ResMut<PointLightShadowMap>),
    (look, quality): (Res<FireLook>, Res<Quality>),
    (others, own): (Query<&PointLight, Without<OwnLight>>, Query<(), With<OwnLight>>),
) {
    let usual = PointLightShadowMap::default().size;
    let is_free =
        look.shadows == 0 && !own.is_empty() && !others.iter().any(|light| light.shadow_maps_enabled);
    allowance.has_shrunk &= map.size == SMALL_MAP;
    if is_free && map.size == usual {
        (map.size, allowance.has_shrunk) = (SMALL_MAP, true);
    } else if !is_free && std::mem::take(&mut allowance.has_shrunk) {
        map.size = usual;
    }
    // A point light's shadow map is six faces of four-byte depths.
    allowance.bytes_each = 6 * 4 * (map.size as u64).pow(2);
    allowance.maps = (MEMORY_SHARE * quality.gpu_bytes as f64) as u64 / allowance.bytes_each.max(1);
}

/// Bevy compiles a mesh's shadow pipeline when a point light with shadows first reaches it. So during the warm-up, a
/// light that is too dim to see reaches every mesh.
pub(super) fn warm_shadows(
    mut commands: Commands,
    (look, readiness, cameras): (Res<FireLook>, Res<Readiness>, CameraViews),
    mut light: Local<Option<Entity>>,
) {
    match (*light, cameras.primary().filter(|_| look.light > 0.0 && !readiness.is_ready())) {
        (None, Some(view)) => {
            let dark = PointLight { intensity: 1.0e-6, range: 1.0e3, shadow_maps_enabled: true, ..default() };
            *light = Some(commands.spawn((dark, OwnLight, Transform::from_translation(view.eye()))).id());
        }
        (Some(old), None) => {
            commands.entity(old).try_despawn();
            *light = None;
        }
        _ => {}
    }
}
