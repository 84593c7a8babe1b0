//! What the renderer holds and does, as wgpu and Bevy tell it.

use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::{PipelineCache, PipelineDescriptor};
use bevy::render::renderer::RenderDevice;
use welter_demo::offscreen;

/// The label and bytes of every live buffer and texture, sorted.
pub fn allocations(app: &App) -> Vec<(String, u64)> {
    let report = app.world().resource::<RenderDevice>().wgpu_device().generate_allocator_report();
    let mut all: Vec<_> = report
        .expect("Vulkan and DX12 report")
        .allocations
        .into_iter()
        .map(|it| (it.name, it.size))
        .collect();
    all.sort();
    all
}

/// The label of every pipeline that has been asked for, oldest first.
pub fn pipelines(app: &App) -> Vec<String> {
    let all = app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines();
    let labels = all.map(|pipeline| match &pipeline.descriptor {
        PipelineDescriptor::RenderPipelineDescriptor(it) => &it.label,
        PipelineDescriptor::ComputePipelineDescriptor(it) => &it.label,
    });
    labels.map(|label| label.as_deref().unwrap_or_default().to_owned()).collect()
}

/// Which of Welter's passes run in the next frames. It needs `RenderDiagnosticsPlugin`.
pub fn passes(app: &mut App) -> Vec<String> {
    // They are reported a few frames late.
    for _ in 0..2 {
        app.world_mut().resource_mut::<DiagnosticsStore>().iter_mut().for_each(|line| line.clear_history());
        (0..4).for_each(|_| offscreen::frame(app, std::time::Duration::from_millis(34)).unwrap());
    }
    let run = app.world().resource::<DiagnosticsStore>().iter().filter(|line| line.value().is_some());
    let names =
        run.filter_map(|line| line.path().as_str().strip_prefix("render/")?.strip_suffix("/elapsed_cpu"));
    names.filter(|name| name.contains("welter")).map(String::from).collect()
}
