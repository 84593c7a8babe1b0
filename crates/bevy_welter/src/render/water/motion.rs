//! Draws the waters' motion vectors. The waters are in none of Bevy's prepasses.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::core_pipeline::prepass::{
    MOTION_VECTOR_PREPASS_FORMAT, PreviousViewData, PreviousViewUniformOffset, PreviousViewUniforms,
    ViewPrepassTextures,
};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::uniform_buffer, *};
use bevy::render::renderer::{RenderContext, RenderDevice, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewUniform, ViewUniformOffset, ViewUniforms};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::ShaderDefVal;

use super::buffers::{self, WaterBuffers};
use super::draw::{MeshDrawer, WaterDraws};
use super::ripples::RippleGrids;
use crate::render::gpu::render_pass;
use crate::render::kernel::{AddEffect, DrawOrder, EffectViews, add_draw};

const LABEL: &str = "welter_water_motion";

#[derive(Resource)]
struct MotionVectors {
    shader: Handle<Shader>,
    layouts: [BindGroupLayoutDescriptor; 2],
    /// The views' bind group, with the buffers that it was made for.
    view_group: Option<([BufferId; 2], BindGroup)>,
    /// This frame's draws, each as a view, a water, its mesh and its pipeline.
    draws: Vec<(Entity, Entity, AssetId<Mesh>, CachedRenderPipelineId)>,
}

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<SpecializedMeshPipelines<MotionVectors>>()
        .init_gpu_resource::<MotionVectors>()
        .add_effect(Render, (queue_draws, prepare_groups).chain().in_set(RenderSystems::PrepareBindGroups));
    add_draw(app, DrawOrder::Surface(400), &[], draw_motion);
}

impl FromWorld for MotionVectors {
    fn from_world(world: &mut World) -> Self {
        let views = ((0, uniform_buffer::<ViewUniform>(true)), (2, uniform_buffer::<PreviousViewData>(true)));
        let views = BindGroupLayoutEntries::with_indices(ShaderStages::VERTEX_FRAGMENT, views);
        Self {
            shader: load_embedded_asset!(world.resource::<AssetServer>(), "motion.wgsl"),
            layouts: [&views[..], &buffers::layout_entries()]
                .map(|entries| BindGroupLayoutDescriptor::new(LABEL, entries)),
            view_group: None,
            draws: Vec::new(),
        }
    }
}

impl SpecializedMeshPipeline for MotionVectors {
    /// The pipeline is specialized by the view's MSAA sample count.
    type Key = u32;

    fn specialize(
        &self,
        count: u32,
        mesh: &MeshVertexBufferLayoutRef,
    ) -> Result<RenderPipelineDescriptor, SpecializedMeshPipelineError> {
        let mut attributes =
            vec![Mesh::ATTRIBUTE_POSITION.at_shader_location(0), Mesh::ATTRIBUTE_UV_0.at_shader_location(2)];
        let mut shader_defs = vec![ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 1)];
        if mesh.0.contains(Mesh::ATTRIBUTE_NORMAL) {
            attributes.push(Mesh::ATTRIBUTE_NORMAL.at_shader_location(1));
            shader_defs.push("VERTEX_NORMALS".into());
        }
        let (shader, buffers) = (self.shader.clone(), vec![mesh.0.get_layout(&attributes)?]);
        Ok(RenderPipelineDescriptor {
            label: Some(LABEL.into()),
            layout: self.layouts.to_vec(),
            vertex: VertexState {
                shader: shader.clone(),
                shader_defs: shader_defs.clone(),
                buffers,
                ..default()
            },
            fragment: Some(FragmentState {
                shader,
                shader_defs,
                targets: vec![Some(MOTION_VECTOR_PREPASS_FORMAT.into())],
                ..default()
            }),
            depth_stencil: Some(DepthStencilState {
                format: CORE_3D_DEPTH_FORMAT,
                depth_write_enabled: Some(false),
                depth_compare: Some(CompareFunction::GreaterEqual),
                stencil: default(),
                // Another shader wrote the surface's depth, and may have rounded otherwise.
                bias: DepthBiasState { constant: 64, slope_scale: 0.25, clamp: 0.0 },
            }),
            multisample: MultisampleState { count, ..default() },
            ..default()
        })
    }
}

fn queue_draws(
    (mut motion, mut pipelines): (ResMut<MotionVectors>, ResMut<SpecializedMeshPipelines<MotionVectors>>),
    views: Query<(Entity, &ExtractedView, &ViewPrepassTextures, &Msaa)>,
    (draws, buffers): (Res<WaterDraws>, Res<WaterBuffers>),
    (drawer, cache): (MeshDrawer, Res<PipelineCache>),
) {
    motion.draws.clear();
    for (entity, view, _, msaa) in views.iter().filter(|(_, _, prepass, _)| prepass.motion_vectors.is_some())
    {
        for draw in draws.list.iter().filter(|draw| draw.view == view.retained_view_entity) {
            if buffers.waters.contains_key(&draw.entity)
                && let Some(mesh) = drawer.meshes.get(draw.mesh.id)
                && let Ok(pipeline) = pipelines.specialize(&cache, &motion, msaa.samples(), &mesh.layout)
            {
                motion.draws.push((entity, draw.entity, draw.mesh.id, pipeline));
            }
        }
    }
}

fn prepare_groups(
    (mut motion, mut buffers, grids): (ResMut<MotionVectors>, ResMut<WaterBuffers>, Res<RippleGrids>),
    (now, before): (Res<ViewUniforms>, Res<PreviousViewUniforms>),
    (device, cache): (Res<RenderDevice>, Res<PipelineCache>),
) {
    let (Some(a), Some(b), Some(grid)) = (now.uniforms.buffer(), before.uniforms.buffer(), grids.view())
    else {
        return;
    };
    if motion.view_group.as_ref().is_none_or(|(made_for, _)| *made_for != [a.id(), b.id()]) {
        let entries = BindGroupEntries::with_indices(((0, &now.uniforms), (2, &before.uniforms)));
        let group =
            device.create_bind_group(LABEL, &cache.get_bind_group_layout(&motion.layouts[0]), &entries);
        motion.view_group = Some(([a.id(), b.id()], group));
    }
    for &(_, water, ..) in &motion.draws {
        if buffers.waters[&water].motion_group.as_ref().is_none_or(|(made_for, _)| *made_for != grid.id())
            && let Some(bindings) = buffers.bindings(water, &grids)
            && let Some(water) = buffers.waters.get_mut(&water)
        {
            let entries: Vec<_> = bindings
                .iter()
                .map(|(binding, owned)| BindGroupEntry { binding: *binding, resource: owned.get_binding() })
                .collect();
            let layout = cache.get_bind_group_layout(&motion.layouts[1]);
            water.motion_group = Some((grid.id(), device.create_bind_group(LABEL, &layout, &entries)));
        }
    }
}

fn draw_motion(
    view: ViewQuery<(
        &ExtractedView,
        &ViewPrepassTextures,
        &ViewDepthTexture,
        &ViewUniformOffset,
        &PreviousViewUniformOffset,
    )>,
    (motion, buffers, cache): (Res<MotionVectors>, Res<WaterBuffers>, Res<PipelineCache>),
    (drawer, mut views): (MeshDrawer, ResMut<EffectViews>),
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (extracted, prepass, depth, now, before) = view.into_inner();
    let mut draws = motion.draws.iter().filter(|draw| draw.0 == entity).peekable();
    let (Some(_), Some(target), Some((_, view_group))) =
        (draws.peek(), &prepass.motion_vectors, &motion.view_group)
    else {
        return;
    };

    let attachments = (target.get_attachment(), Some(depth.get_attachment(StoreOp::Store)));
    let viewport = views.of(extracted).and_then(|view| view.viewport.as_ref());
    render_pass(&mut context, LABEL, attachments, viewport, |pass| {
        pass.set_bind_group(0, view_group, &[now.offset, before.offset]);
        for (_, water, mesh, pipeline) in draws {
            if let Some(pipeline) = cache.get_render_pipeline(*pipeline)
                && let Some((_, group)) = &buffers.waters[water].motion_group
            {
                pass.set_render_pipeline(pipeline);
                pass.set_bind_group(1, group, &[]);
                drawer.draw(pass, mesh);
            }
        }
    });
}
