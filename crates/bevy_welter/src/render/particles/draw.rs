//! The one instanced draw of the particles.
//!
//! It comes after TAA and before bloom. No particle ever enters TAA's history, so none can leave a trail, and
//! that takes no mask and no second copy of the frame. It tests and fades against depth in the shader.

use std::sync::Arc;

use bevy::asset::load_embedded_asset;
use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::ecs::entity::EntityHashMap;
use bevy::mesh::{MeshVertexBufferLayout, MeshVertexBufferLayoutRef};
use bevy::pbr::{MeshPipeline, MeshPipelineKey, MeshViewBindGroup, ViewKeyCache};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::diagnostic::RecordDiagnostics;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::ShaderDefVal;

use super::pool::Pool;

const LABEL: &str = "welter_particles";

struct Binding {
    made_for: (TextureViewId, BufferId),
    pipeline: CachedRenderPipelineId,
    group: BindGroup,
}

#[derive(Resource)]
struct Draws {
    shader: Handle<Shader>,
    pipelines: HashMap<MeshPipelineKey, CachedRenderPipelineId>,
    views: EntityHashMap<Binding>,
}

impl FromWorld for Draws {
    fn from_world(world: &mut World) -> Self {
        let shader = load_embedded_asset!(world.resource::<AssetServer>(), "draw.wgsl");
        Self { shader, pipelines: default(), views: default() }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Draws>()
        .add_systems(Render, prepare_bindings.in_set(RenderSystems::PrepareBindGroups))
        .add_systems(
            Core3d,
            draw_particles.after(Core3dSystems::EarlyPostProcess).before(Core3dSystems::PostProcess),
        );
}

fn layout(key: MeshPipelineKey) -> BindGroupLayoutDescriptor {
    let entries = (
        uniform_buffer_sized(false, None),
        storage_buffer_read_only_sized(false, None),
        if key.msaa_samples() > 1 { texture_depth_2d_multisampled() } else { texture_depth_2d() },
        texture_2d_array(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
    );
    BindGroupLayoutDescriptor::new(
        LABEL,
        &BindGroupLayoutEntries::sequential(ShaderStages::VERTEX_FRAGMENT, entries),
    )
}

/// Bevy's own pipeline for this view, which brings its lights, fog and tone mapping, with our shader.
fn descriptor(
    meshes: &MeshPipeline,
    key: MeshPipelineKey,
    shader: &Handle<Shader>,
) -> Option<RenderPipelineDescriptor> {
    let no_mesh = MeshVertexBufferLayoutRef(Arc::new(MeshVertexBufferLayout::new(Vec::new(), default())));
    let mut descriptor = meshes.specialize(key, &no_mesh).ok()?;
    descriptor.layout[2] = layout(key);
    descriptor.vertex.shader_defs.push(ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 3));
    let (shader, shader_defs) = (shader.clone(), descriptor.vertex.shader_defs);
    let blend = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets =
        vec![Some(ColorTargetState { format: key.target_format(), blend, write_mask: ColorWrites::ALL })];
    Some(RenderPipelineDescriptor {
        label: Some(LABEL.into()),
        layout: descriptor.layout,
        vertex: VertexState { shader: shader.clone(), shader_defs: shader_defs.clone(), ..default() },
        fragment: Some(FragmentState { shader, shader_defs, targets, ..default() }),
        primitive: PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..default() },
        ..default()
    })
}

fn prepare_bindings(
    (mut draws, pool): (ResMut<Draws>, Res<Pool>),
    views: Query<(Entity, &ExtractedView, &ViewDepthTexture, Option<&RenderLayers>)>,
    (meshes, keys): (Res<MeshPipeline>, Res<ViewKeyCache>),
    (device, cache): (Res<RenderDevice>, Res<PipelineCache>),
) {
    let Draws { shader, pipelines, views: bindings } = &mut *draws;
    let sees = |view: Entity| {
        views.get(view).is_ok_and(|(_, _, depth, layers)| {
            depth.texture.usage().contains(TextureUsages::TEXTURE_BINDING)
                && pool.layers.intersects(layers.unwrap_or_default())
        })
    };
    bindings.retain(|&view, _| sees(view));
    let Some(buffers) = &pool.buffers else { return };
    for (entity, view, depth, _) in views.iter().filter(|&(view, ..)| sees(view)) {
        let Some(&key) = keys.get(&view.retained_view_entity) else { continue };
        let queue = || Some(cache.queue_render_pipeline(descriptor(&meshes, key, shader)?));
        let Some(pipeline) = pipelines.get(&key).copied().or_else(queue) else { continue };
        pipelines.insert(key, pipeline);
        let made_for = (depth.view().id(), buffers.particles.id());
        if bindings.get(&entity).is_none_or(|old| (old.made_for, old.pipeline) != (made_for, pipeline)) {
            let entries = BindGroupEntries::sequential((
                buffers.job.as_entire_binding(),
                buffers.particles.as_entire_binding(),
                depth.view(),
                &buffers.flipbooks.view,
                &buffers.sampler,
            ));
            let group = device.create_bind_group(LABEL, &cache.get_bind_group_layout(&layout(key)), &entries);
            bindings.insert(entity, Binding { made_for, pipeline, group });
        }
    }
}

fn draw_particles(
    view: ViewQuery<(&ExtractedCamera, &ViewTarget, &MeshViewBindGroup)>,
    (draws, pool, cache): (Res<Draws>, Res<Pool>, Res<PipelineCache>),
    mut context: RenderContext,
) {
    let (1.., Some(binding)) = (pool.live, draws.views.get(&view.entity())) else { return };
    let Some(pipeline) = cache.get_render_pipeline(binding.pipeline) else { return };
    let (camera, target, view_groups) = view.into_inner();
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let color_attachments = &[Some(RenderPassColorAttachment {
        view: target.main_texture_view(),
        depth_slice: None,
        resolve_target: None,
        ops: Operations { load: LoadOp::Load, store: StoreOp::Store },
    })];
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some(LABEL),
        color_attachments,
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, LABEL);
    if let Some(viewport) = &camera.viewport {
        pass.set_camera_viewport(viewport);
    }
    pass.set_render_pipeline(pipeline);
    pass.set_bind_group(0, &view_groups.main, &view_groups.main_offsets);
    pass.set_bind_group(1, &view_groups.binding_array, &[]);
    pass.set_bind_group(2, &binding.group, &[]);
    pass.draw(0..4, 0..pool.live);
    span.end(&mut pass);
}
