//! The one draw that blends a camera's fog over its main pass.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::core_3d::main_transparent_pass_3d;
use bevy::core_pipeline::{Core3d, Core3dSystems, FullscreenShader};
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::render::{GpuResourceAppExt, Render, RenderSystems};
use bevy::shader::ShaderDefVal;

use super::{FogOfWar, overlay::Overlays};
use crate::metering::AddMetered;
use crate::render::gpu::render_pass;
use crate::render::idle::AddEffect;
use crate::render::warm_up::WarmViews;

const LABEL: &str = "welter_fog";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    format: TextureFormat,
    samples: u32,
    grid: bool,
}

/// Kept until the camera's depth texture or the pipeline's key changes.
pub(super) struct Binding {
    made_for: (TextureViewId, Key),
    pipeline: CachedRenderPipelineId,
    group: BindGroup,
}

#[derive(Resource)]
struct FogPipeline {
    vertex: VertexState,
    shader: Handle<Shader>,
}

pub(super) fn add_to(app: &mut SubApp) {
    app.init_gpu_resource::<SpecializedRenderPipelines<FogPipeline>>()
        .init_gpu_resource::<FogPipeline>()
        .add_metered(Render, compile_ahead.in_set(RenderSystems::Queue).run_if(resource_exists::<WarmViews>))
        .add_effect(Render, prepare_bindings.in_set(RenderSystems::PrepareBindGroups))
        .add_effect(Core3d, draw_fog.after(main_transparent_pass_3d).in_set(Core3dSystems::MainPass));
}

impl FromWorld for FogPipeline {
    fn from_world(world: &mut World) -> Self {
        let shader = load_embedded_asset!(world.resource::<AssetServer>(), "overlay.wgsl");
        Self { vertex: world.resource::<FullscreenShader>().to_vertex_state(), shader }
    }
}

fn layout(key: Key) -> BindGroupLayoutDescriptor {
    let depth = if key.samples > 1 { texture_depth_2d_multisampled() } else { texture_depth_2d() };
    let data = texture_2d(TextureSampleType::Float { filterable: false });
    let entries = BindGroupLayoutEntries::sequential(
        ShaderStages::FRAGMENT,
        (uniform_buffer_sized(false, None), depth, data, data),
    );
    BindGroupLayoutDescriptor::new(LABEL, &entries[..3 + usize::from(key.grid)])
}

impl SpecializedRenderPipeline for FogPipeline {
    type Key = Key;

    fn specialize(&self, key: Key) -> RenderPipelineDescriptor {
        let flags = [("MULTISAMPLED", key.samples > 1), ("GRID", key.grid)].into_iter().filter(|&(_, on)| on);
        let most = ShaderDefVal::UInt("MAX_VIEWERS".into(), FogOfWar::MAX_VIEWERS as u32);
        let target = ColorTargetState {
            format: key.format,
            blend: Some(BlendState::ALPHA_BLENDING),
            write_mask: ColorWrites::COLOR,
        };
        RenderPipelineDescriptor {
            label: Some(LABEL.into()),
            layout: vec![layout(key)],
            vertex: self.vertex.clone(),
            multisample: MultisampleState { count: key.samples, ..default() },
            fragment: Some(FragmentState {
                shader: self.shader.clone(),
                shader_defs: flags.map(|(name, _)| name.into()).chain([most]).collect(),
                targets: vec![Some(target)],
                ..default()
            }),
            ..default()
        }
    }
}

fn compile_ahead(
    (views, cache, pipeline): (Res<WarmViews>, Res<PipelineCache>, Res<FogPipeline>),
    mut pipelines: ResMut<SpecializedRenderPipelines<FogPipeline>>,
) {
    for (view, grid) in views.due().flat_map(|view| [(view, false), (view, true)]) {
        pipelines.specialize(
            &cache,
            &pipeline,
            Key { format: view.target_format(), samples: view.msaa_samples(), grid },
        );
    }
}

fn prepare_bindings(
    mut overlays: ResMut<Overlays>,
    views: Query<(&ExtractedView, &ViewDepthTexture, &Msaa)>,
    (device, cache, pipeline): (Res<RenderDevice>, Res<PipelineCache>, Res<FogPipeline>),
    mut pipelines: ResMut<SpecializedRenderPipelines<FogPipeline>>,
) {
    for (view, depth, msaa) in &views {
        let Some(overlay) = overlays.0.get_mut(&view.retained_view_entity.main_entity.id()) else { continue };
        let key = Key { format: view.target_format, samples: msaa.samples(), grid: overlay.grid.is_some() };
        let made_for = (depth.view().id(), key);
        // A `Camera3d` that was replaced late in this frame is made readable in the next.
        if !depth.texture.usage().contains(TextureUsages::TEXTURE_BINDING) {
            overlay.binding = None;
        } else if overlay.binding.as_ref().is_none_or(|binding| binding.made_for != made_for) {
            let grid = overlay.grid.as_ref().map_or(&overlay.fans, |(grid, _)| grid);
            let entries = BindGroupEntries::sequential((
                overlay.uniform.as_entire_binding(),
                depth.view(),
                &overlay.fans.view,
                &grid.view,
            ));
            let group = device.create_bind_group(
                LABEL,
                &cache.get_bind_group_layout(&layout(key)),
                &entries[..3 + usize::from(key.grid)],
            );
            overlay.binding =
                Some(Binding { made_for, pipeline: pipelines.specialize(&cache, &pipeline, key), group });
        }
    }
}

fn draw_fog(
    view: ViewQuery<(&ExtractedView, &ExtractedCamera, &ViewTarget)>,
    (overlays, cache): (Res<Overlays>, Res<PipelineCache>),
    mut context: RenderContext,
) {
    let (view, camera, target) = view.into_inner();
    let overlay = overlays.0.get(&view.retained_view_entity.main_entity.id()).filter(|overlay| overlay.drawn);
    let Some(binding) = overlay.and_then(|overlay| overlay.binding.as_ref()) else { return };
    let Some(pipeline) = cache.get_render_pipeline(binding.pipeline) else { return };

    render_pass(
        &mut context,
        LABEL,
        (target.get_color_attachment(), None),
        camera.viewport.as_ref(),
        |pass| {
            pass.set_render_pipeline(pipeline);
            pass.set_bind_group(0, &binding.group, &[]);
            pass.draw(0..3, 0..1);
        },
    );
}
