//! The small passes that go round a layer.

use bevy::asset::load_embedded_asset;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::TextureViewDimension::D2;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewUniformOffset, ViewUniforms};
use bevy::shader::load_shader_library;

use super::super::effect_pass::EffectPass;
use super::super::effect_view::EffectViews;
use super::super::pipelines::{Blend, Geometry, Inputs, PipelineDesc, Target, WarmUpPipelines};
use crate::render::gpu::{BindingKind, Gpu};

const COPY: PipelineDesc = PipelineDesc {
    label: "welter_copy",
    effect: "water",
    shader: |assets| load_embedded_asset!(assets, "copy.wgsl"),
    inputs: Inputs::None,
    bindings: &[BindingKind::UnfilterableTexture(D2)],
    geometry: Geometry::FullScreen,
    target: Target::Spare,
    blend: Blend::Replace,
    ..PipelineDesc::DEFAULT
};
const WRITE_BACK: PipelineDesc =
    PipelineDesc { label: "welter_write_back", target: Target::WriteBack, ..COPY };
/// These two mix the picture with its copy by a share for each colour, which one blend cannot do on every device.
const KEEP_THINGS: PipelineDesc = PipelineDesc {
    label: "welter_wet_layer",
    effect: "transparent things under water",
    shader: |assets| load_embedded_asset!(assets, "wet.wgsl"),
    inputs: Inputs::LitSurface,
    target: Target::FromSpare,
    blend: Blend::Multiply,
    ..COPY
};
const ADD_WATER: PipelineDesc =
    PipelineDesc { shader_defs: &["ADD_WATER"], blend: Blend::Add, ..KEEP_THINGS };

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "copy.wgsl");
    load_shader_library!(app, "wet.wgsl");
    let mut warm_up = app.sub_app_mut(RenderApp).world_mut().resource_mut::<WarmUpPipelines>();
    warm_up.0.extend([&COPY, &WRITE_BACK, &KEEP_THINGS, &ADD_WATER]);
}

/// Copies the picture to the camera's spare post-processing texture, for the layer that is being drawn or the water in view.
pub fn copy_picture(mut pass: EffectPass) {
    if pass.view().is_some_and(|view| view.opaque_depth.is_some() || view.layer.is_some()) {
        pass.draw(&COPY, &[], 0..1);
    }
}

/// Effects are drawn on the resolved picture. This puts that in the MSAA samples, which the next layer is drawn on.
pub(super) fn write_back(view: ViewQuery<&Msaa>, mut pass: EffectPass) {
    if view.into_inner().samples() > 1 {
        pass.draw(&WRITE_BACK, &[], 0..1);
    }
}

/// Fades what has been drawn since [`copy_picture`] by the water in front of it.
pub(super) fn fade_by_water(mut pass: EffectPass) {
    if [&COPY, &KEEP_THINGS, &ADD_WATER].map(|desc| pass.is_ready(desc)) == [true; 3] {
        pass.draw(&KEEP_THINGS, &[], 0..1);
        pass.draw(&ADD_WATER, &[], 0..1);
    }
}

/// Takes TAA's jitter out of the view's matrix, which is the first field of its uniform. What is drawn after TAA would shake.
pub(super) fn remove_jitter(
    view: ViewQuery<(&ExtractedView, &ViewUniformOffset)>,
    (mut views, uniforms): (ResMut<EffectViews>, Res<ViewUniforms>),
    (gpu, mut context): (Gpu, RenderContext),
) {
    let (extracted, offset) = view.into_inner();
    if let (Some(view), Some(buffer)) = (views.of(extracted), uniforms.uniforms.buffer()) {
        let size = size_of::<Mat4>() as u64;
        context.command_encoder().copy_buffer_to_buffer(
            &view.uniform(&gpu),
            0,
            buffer,
            offset.offset.into(),
            size,
        );
    }
}
