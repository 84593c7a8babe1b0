//! Turns an effect off, with one message, where the device cannot run it.

use std::sync::{Mutex, PoisonError};

use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;

/// This render-world resource lists the effects that have been turned off so far.
#[derive(Resource, Default)]
pub struct DeviceSupport(Mutex<Vec<&'static str>>);

impl DeviceSupport {
    /// Whether the device can bind a pipeline's layouts. If not, the effect is named in the log once.
    pub fn check(
        &self,
        device: &RenderDevice,
        effect: &'static str,
        layouts: &[BindGroupLayoutDescriptor],
    ) -> bool {
        let Some(lack) = first_lack(&device.limits(), layouts) else { return true };
        let mut named = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !named.contains(&effect) {
            named.push(effect);
            warn!("Welter turns off {effect}, for which this device has too few {lack}");
        }
        false
    }
}

/// Whether the device runs compute shaders as large as Welter's, which are within WebGPU's default limits.
pub fn has_compute(limits: &WgpuLimits) -> bool {
    let needed = WgpuLimits::downlevel_defaults();
    limits.max_compute_workgroup_size_x >= needed.max_compute_workgroup_size_x
        && limits.max_compute_invocations_per_workgroup >= needed.max_compute_invocations_per_workgroup
        && limits.max_compute_workgroups_per_dimension >= needed.max_compute_workgroups_per_dimension
        && limits.max_compute_workgroup_storage_size >= needed.max_compute_workgroup_storage_size
}

/// Names the first thing of which some shader stage needs more than the limits allow.
fn first_lack(limits: &WgpuLimits, layouts: &[BindGroupLayoutDescriptor]) -> Option<&'static str> {
    // Binding arrays have limits of their own.
    let entries = || layouts.iter().flat_map(|layout| &layout.entries).filter(|entry| entry.count.is_none());
    if entries().any(|entry| entry.visibility.contains(ShaderStages::COMPUTE)) && !has_compute(limits) {
        return Some("compute threads");
    }
    let limit_of = |kind: &BindingType| match kind {
        BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => {
            ("uniform buffers", limits.max_uniform_buffers_per_shader_stage)
        }
        BindingType::Buffer { .. } => ("storage buffers", limits.max_storage_buffers_per_shader_stage),
        BindingType::Sampler(_) => ("samplers", limits.max_samplers_per_shader_stage),
        BindingType::StorageTexture { .. } => {
            ("storage textures", limits.max_storage_textures_per_shader_stage)
        }
        _ => ("textures", limits.max_sampled_textures_per_shader_stage),
    };
    [ShaderStages::VERTEX, ShaderStages::FRAGMENT, ShaderStages::COMPUTE].into_iter().find_map(|stage| {
        let kinds =
            || entries().filter(|entry| entry.visibility.contains(stage)).map(|entry| limit_of(&entry.ty));
        kinds()
            .find(|&kind| kinds().filter(|&other| other == kind).count() > kind.1 as usize)
            .map(|kind| kind.0)
    })
}
