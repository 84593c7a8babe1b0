//! Compute shaders: their pipelines, bind groups and passes.

use bevy::prelude::*;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, RenderDevice};

use super::bindings::{Binding, BindingKind, bind_group, layout_entries};
use super::support::DeviceSupport;

/// Describes a compute shader, all of whose entry points share one layout in group 0.
pub struct ComputeDesc {
    /// Names the pipelines and the pass. The warm-up waits only for labels that start with `welter`.
    pub label: &'static str,
    /// Names the effect in the message for a device that cannot run it.
    pub effect: &'static str,
    pub shader: fn(&AssetServer) -> Handle<Shader>,
    pub shader_defs: &'static [&'static str],
    pub bindings: &'static [BindingKind],
    pub entry_points: &'static [&'static str],
}

/// A pipeline for each entry point of a [`ComputeDesc`].
pub struct ComputePipelines {
    desc: &'static ComputeDesc,
    pub layout: BindGroupLayout,
    ids: Vec<CachedComputePipelineId>,
}

impl ComputePipelines {
    /// Starts to compile the pipelines. It gives `None` if the device cannot run them.
    pub fn queue(
        desc: &'static ComputeDesc,
        (cache, assets): (&PipelineCache, &AssetServer),
        (device, support): (&RenderDevice, &DeviceSupport),
    ) -> Option<Self> {
        let layout =
            BindGroupLayoutDescriptor::new(desc.label, &layout_entries(ShaderStages::COMPUTE, desc.bindings));
        if !support.check(device, desc.effect, std::slice::from_ref(&layout)) {
            return None;
        }
        let queue = |&entry_point: &&'static str| {
            cache.queue_compute_pipeline(ComputePipelineDescriptor {
                label: Some(desc.label.into()),
                layout: vec![layout.clone()],
                shader: (desc.shader)(assets),
                shader_defs: desc.shader_defs.iter().map(|&def| def.into()).collect(),
                entry_point: Some(entry_point.into()),
                zero_initialize_workgroup_memory: true,
                ..default()
            })
        };
        let ids = desc.entry_points.iter().map(queue).collect();
        Some(Self { desc, layout: cache.get_bind_group_layout(&layout), ids })
    }

    /// As [`queue`](Self::queue), with the render world's resources.
    pub fn queue_in(desc: &'static ComputeDesc, world: &World) -> Option<Self> {
        Self::queue(desc, (world.resource(), world.resource()), (world.resource(), world.resource()))
    }

    /// Whether all the pipelines have been compiled.
    pub fn are_ready(&self, cache: &PipelineCache) -> bool {
        self.ids.iter().all(|&id| cache.get_compute_pipeline(id).is_some())
    }

    pub fn bind_group(&self, device: &RenderDevice, bindings: &[Binding]) -> BindGroup {
        bind_group(device, self.desc.label, &self.layout, bindings.iter().copied())
    }

    /// Records one pass, which is timed where the GPU has timestamps. Each dispatch is an entry point, its bind group
    /// and its count of workgroups. Nothing is recorded until all the pipelines are ready.
    pub fn run<'a>(
        &self,
        context: &mut RenderContext,
        cache: &PipelineCache,
        dispatches: impl IntoIterator<Item = (&'static str, &'a BindGroup, UVec3)>,
    ) {
        if !self.are_ready(cache) {
            return;
        }
        let (label, diagnostics) = (self.desc.label, context.diagnostic_recorder());
        let diagnostics = diagnostics.as_deref();
        let mut pass = context
            .command_encoder()
            .begin_compute_pass(&ComputePassDescriptor { label: Some(label), ..default() });
        let span = diagnostics.pass_span(&mut pass, label);
        for (entry_point, group, workgroups) in dispatches {
            let index = self.desc.entry_points.iter().position(|&name| name == entry_point);
            let pipeline = index.and_then(|index| cache.get_compute_pipeline(self.ids[index]));
            pass.set_pipeline(pipeline.expect("the entry point is listed in the `ComputeDesc`"));
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(workgroups.x, workgroups.y, workgroups.z);
        }
        span.end(&mut pass);
    }
}
