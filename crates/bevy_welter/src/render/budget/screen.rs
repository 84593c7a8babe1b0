//! The memory that Welter makes Bevy hold: screen-sized textures, and meshes.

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

/// Counts the copies of the opaque scene's depth, which take the place of a depth prepass. Cameras whose depth has one size and
/// one count of samples share a copy.
pub(super) fn count_textures(
    cameras: Query<(Entity, &Camera, &ReadsScene, &Msaa)>,
    mut used: ResMut<BudgetUse>,
) {
    let reading = || {
        let in_view = cameras.iter().filter(|(_, camera, reads, _)| camera.is_active && reads.is_in_view);
        in_view.map(|(entity, camera, _, msaa)| {
            (entity, (camera.physical_target_size().unwrap_or_default(), msaa.samples()))
        })
    };
    let first =
        reading().filter(|&(entity, kind)| !reading().any(|other| other.0 < entity && other.1 == kind));
    used.gpu_memory.prepass_bytes =
        first.map(|(_, (size, samples))| size.as_u64vec2().element_product() * 4 * u64::from(samples)).sum();
}
