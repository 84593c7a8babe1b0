//! The tier in force, and how much of its budget is used.

use bevy::camera::{CameraUpdateSystems, Hdr, RenderTarget};
use bevy::pbr::ScreenSpaceTransmission;
use bevy::prelude::*;
use welter::{GpuMemory, Tier};

/// How much the picture may cost. It changes only what is seen.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// The level of quality.
    pub tier: Tier,
}

impl Budget {
    /// A tier's budget.
    pub const fn new(tier: Tier) -> Self {
        Self { tier }
    }
}

/// What the effects cost now.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct BudgetUse {
    /// What Welter holds on the GPU, or makes Bevy hold.
    pub gpu_memory: GpuMemory,
    /// The names of the [`Limits`](welter::Limits) that are exceeded. Each is logged as it is crossed.
    pub exceeded: Vec<&'static str>,
}

/// Effects write their lines of [`BudgetUse`] in this set.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CountUse;

/// On a camera that sees an effect which reads the scene's colour and depth.
#[derive(Component, Default)]
#[require(bevy::core_pipeline::prepass::DepthPrepass)]
pub(super) struct ReadsScene {
    /// Whether it does so in this frame.
    pub now: bool,
}

pub(super) fn mesh_bytes(mesh: &Mesh) -> u64 {
    (mesh.get_vertex_buffer_size() + mesh.get_index_buffer_bytes().map_or(0, <[u8]>::len)) as u64
}

/// Keeps [`Budget`] and [`BudgetUse`].
#[derive(Clone, Copy, Debug, Default)]
pub struct BudgetPlugin;

impl Plugin for BudgetPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Budget>().init_resource::<BudgetUse>().add_systems(
            PostUpdate,
            (count_screen_textures, judge).chain().after(CountUse).after(CameraUpdateSystems),
        );
    }
}

fn count_screen_textures(
    cameras: Query<(Entity, &Camera, &RenderTarget, &ReadsScene, &Msaa, Has<Hdr>, &ScreenSpaceTransmission)>,
    mut used: ResMut<BudgetUse>,
) {
    let reading = || cameras.iter().filter(|(_, camera, _, reads, ..)| camera.is_active && reads.now);
    let (mut copies, mut prepass) = (0, 0);
    for (entity, camera, target, _, msaa, hdr, transmission) in reading() {
        // Cameras on one target share these textures.
        let place = |target: &RenderTarget| target.normalize(Some(Entity::PLACEHOLDER));
        if !reading().any(|other| other.0 < entity && place(other.2) == place(target)) {
            let pixels = camera.physical_target_size().unwrap_or_default().as_u64vec2().element_product();
            copies += pixels * if hdr { 8 } else { 4 } * u64::from(transmission.steps > 0);
            prepass += pixels * 4 * u64::from(msaa.samples());
        }
    }
    used.gpu_memory.set("scene copy", copies);
    used.gpu_memory.prepass_bytes = prepass;
}

fn judge(budget: Res<Budget>, mut used: ResMut<BudgetUse>) {
    const LINE: &str = "gpu_bytes";
    let limits = budget.tier.limits();
    if !used.gpu_memory.exceeds(&limits) {
        used.exceeded.retain(|&line| line != LINE);
    } else if !used.exceeded.contains(&LINE) {
        used.exceeded.push(LINE);
        let (bytes, tier) = (used.gpu_memory.total(), budget.tier.name());
        warn!("Welter holds {bytes} bytes on the GPU, over the {} of the {tier} tier", limits.gpu_bytes);
    }
}
