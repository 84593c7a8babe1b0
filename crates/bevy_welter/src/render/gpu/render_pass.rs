//! Records render passes, and lets them read a camera's depth.

use bevy::camera::Viewport;
use bevy::prelude::*;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::render_phase::TrackedRenderPass;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderContext;

/// Records a render pass, which is timed where the GPU has timestamps.
pub fn render_pass<'a>(
    context: &'a mut RenderContext,
    label: &'static str,
    (color, depth_stencil_attachment): (RenderPassColorAttachment, Option<RenderPassDepthStencilAttachment>),
    viewport: Option<&Viewport>,
    record: impl FnOnce(&mut TrackedRenderPass<'a>),
) {
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let color_attachments = &[Some(color)];
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment,
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, label);
    if let Some(viewport) = viewport {
        pass.set_camera_viewport(viewport);
    }
    record(&mut pass);
    span.end(&mut pass);
}

/// Lets later passes bind these cameras' depth buffers as textures.
pub fn make_depth_readable<'a>(cameras: impl IntoIterator<Item = Mut<'a, Camera3d>>) {
    cameras.into_iter().for_each(|camera| add_depth_usage(camera, TextureUsages::TEXTURE_BINDING));
}

pub fn add_depth_usage(mut camera: Mut<Camera3d>, usage: TextureUsages) {
    let usages = TextureUsages::from(camera.depth_texture_usages);
    if !usages.contains(usage) {
        camera.depth_texture_usages = (usages | usage).into();
    }
}
