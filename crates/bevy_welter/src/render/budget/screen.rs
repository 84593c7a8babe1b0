//! The memory that Welter makes Bevy hold: screen-sized textures, and meshes.

use bevy::camera::{Hdr, RenderTarget};
use bevy::pbr::ScreenSpaceTransmission;
use bevy::prelude::*;

use super::usage::BudgetUse;

/// On a camera that may see an effect which reads the scene's colour and depth.
#[derive(Component)]
pub struct ReadsScene {
    /// Whether such an effect is on the camera's layers.
    pub is_on_layers: bool,
    /// Whether such an effect is in view in this frame.
    pub is_in_view: bool,
}

pub fn mesh_bytes(mesh: &Mesh) -> u64 {
    (mesh.get_vertex_buffer_size() + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len)) as u64
}

/// Counts the copy of the scene and the depth prepass that Bevy keeps for each render target with [`ReadsScene`].
pub(super) fn count_textures(
    cameras: Query<
        (Entity, &Camera, &RenderTarget, &ReadsScene, &Msaa, Has<Hdr>, &ScreenSpaceTransmission),
        With<Camera3d>,
    >,
    mut used: ResMut<BudgetUse>,
) {
    let reading =
        || cameras.iter().filter(|(_, camera, _, reads, ..)| camera.is_active && reads.is_on_layers);
    let (mut copies, mut prepass) = (0, 0);
    for (entity, camera, target, _, msaa, hdr, transmission) in reading() {
        // Cameras on one target share these textures.
        let place = |target: &RenderTarget| target.normalize(Some(Entity::PLACEHOLDER));
        let sharing = || reading().filter(|other| place(other.2) == place(target));
        if !sharing().any(|other| other.0 < entity) {
            let pixels = camera.physical_target_size().unwrap_or_default().as_u64vec2().element_product();
            let is_copied = transmission.steps > 0 && sharing().any(|other| other.3.is_in_view);
            copies += pixels * if hdr { 8 } else { 4 } * u64::from(is_copied);
            prepass += pixels * 4 * u64::from(msaa.samples());
        }
    }
    used.gpu_memory.set("scene_copy", copies);
    used.gpu_memory.prepass_bytes = prepass;
}
