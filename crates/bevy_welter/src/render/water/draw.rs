//! Draws the waters, right after the opaque scene.
//!
//! Bevy queues each water's material in a sorted phase. Its item is taken out of that before any pass or texture is prepared for
//! it, and put back at the end of the frame. So Bevy makes no copy of the scene for it, and does not cull it by occlusion.

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::pbr::resources::AtmosphereTextures;
use bevy::pbr::{
    MaterialBindGroupAllocators, MeshViewBindGroup, PreparedMaterial, RenderMaterialInstances, Transmissive3d,
};
use bevy::prelude::*;
use bevy::render::erased_render_asset::ErasedRenderAssets;
use bevy::render::mesh::{RenderMesh, RenderMeshBufferInfo, allocator::MeshAllocator};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_phase::{
    CachedRenderPipelinePhaseItem, SortedPhaseItem, TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::texture::{FallbackImage, GpuImage};
use bevy::render::view::{ExtractedView, RetainedViewEntity, ViewDepthTexture, ViewTarget};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

use super::drawn::{DrawnWater, bounds};
use super::material::view_layout;
use super::underwater::UnderwaterOverlay;
use crate::game::WelterState;
use crate::render::gpu::{Binding, Gpu, render_pass};
use crate::render::kernel::{AddEffect, BindGroupCache, DrawOrder, EffectViews, add_draw, copy_picture};

const LABEL: &str = "welter_water";

/// A water's surface or its underwater overlay.
#[derive(Clone, Copy)]
pub(super) struct WaterMesh {
    pub id: AssetId<Mesh>,
    /// The lowest world Y of a surface. An overlay has none.
    pub lowest: Option<f32>,
}

/// One mesh in one view.
#[derive(Clone, Copy)]
pub(super) struct WaterDraw {
    pub view: RetainedViewEntity,
    /// The entity in the main world.
    pub entity: Entity,
    pub mesh: WaterMesh,
    pipeline: CachedRenderPipelineId,
}

#[derive(Resource, Default)]
pub(super) struct WaterDraws {
    meshes: EntityHashMap<WaterMesh>,
    pub list: Vec<WaterDraw>,
}

/// The items that have been taken out of a phase.
#[derive(Resource)]
struct TakenItems<I: SortedPhaseItem>(Vec<(RetainedViewEntity, I)>);

pub(super) fn plugin(app: &mut App) {
    add_draw(app, DrawOrder::Surface(300), &[], (copy_depth, copy_picture, draw_waters).chain());
    // A style that blends is queued with the transparent things.
    let take = (take_items::<Transmissive3d>, take_items::<Transparent3d>).chain();
    app.sub_app_mut(RenderApp)
        .init_resource::<WaterDraws>()
        .insert_resource(TakenItems::<Transmissive3d>(Vec::new()))
        .insert_resource(TakenItems::<Transparent3d>(Vec::new()))
        .add_effect(ExtractSchedule, extract_meshes)
        .add_effect(Render, take.after(RenderSystems::Queue).before(RenderSystems::PhaseSort))
        .add_effect(
            Render,
            (put_back::<Transmissive3d>, put_back::<Transparent3d>).in_set(RenderSystems::Cleanup),
        );
}

fn extract_meshes(
    (state, waters): (Extract<Res<WelterState>>, Extract<Query<(Entity, &DrawnWater)>>),
    overlays: Extract<Query<(Entity, &Mesh3d), With<UnderwaterOverlay>>>,
    mut draws: ResMut<WaterDraws>,
) {
    draws.list.clear();
    draws.meshes.clear();
    for (entity, drawn) in &waters {
        let lowest = state.waters().surface(drawn.id).map_or(f32::MAX, |surface| bounds(surface)[0].y);
        draws.meshes.insert(entity, WaterMesh { id: drawn.mesh.id(), lowest: Some(lowest) });
    }
    draws
        .meshes
        .extend(overlays.iter().map(|(entity, mesh)| (entity, WaterMesh { id: mesh.id(), lowest: None })));
}

fn take_items<I: SortedPhaseItem + CachedRenderPipelinePhaseItem>(
    (mut phases, mut taken): (ResMut<ViewSortedRenderPhases<I>>, ResMut<TakenItems<I>>),
    (draws, views): (ResMut<WaterDraws>, Res<EffectViews>),
) {
    let WaterDraws { meshes, list } = draws.into_inner();
    for (&view, phase) in phases.iter_mut().filter(|(_, phase)| !phase.items.is_empty()) {
        let cutoff = views.get(&view.main_entity.id()).map_or(f32::MIN, |view| view.media.cutoff);
        for (&entity, &mesh) in &*meshes {
            let Some(item) = phase.items.shift_remove(&(Entity::PLACEHOLDER, entity.into())) else {
                continue;
            };
            if mesh.lowest.is_none_or(|lowest| lowest <= cutoff) {
                list.push(WaterDraw { view, entity, mesh, pipeline: item.cached_pipeline() });
            }
            taken.0.push((view, item));
        }
    }
    // The overlays go under every surface.
    list.sort_unstable_by_key(|draw| (draw.mesh.lowest.is_some(), draw.entity));
}

fn put_back<I: SortedPhaseItem>(
    mut phases: ResMut<ViewSortedRenderPhases<I>>,
    mut taken: ResMut<TakenItems<I>>,
) {
    for (view, item) in taken.0.drain(..) {
        if let Some(phase) = phases.get_mut(&view) {
            phase.add_retained(item);
        }
    }
}

/// Draws meshes that Bevy has uploaded.
#[derive(SystemParam)]
pub(super) struct MeshDrawer<'w> {
    pub meshes: Res<'w, RenderAssets<RenderMesh>>,
    allocator: Res<'w, MeshAllocator>,
}

impl MeshDrawer<'_> {
    pub fn draw<'a>(&'a self, pass: &mut TrackedRenderPass<'a>, mesh: &AssetId<Mesh>) {
        if let Some(&RenderMeshBufferInfo::Indexed { count, index_format }) =
            self.meshes.get(*mesh).map(|mesh| &mesh.buffer_info)
            && let (Some(vertices), Some(indices)) =
                (self.allocator.mesh_vertex_slice(mesh), self.allocator.mesh_index_slice(mesh))
        {
            pass.set_vertex_buffer(0, vertices.buffer.slice(..));
            pass.set_index_buffer(indices.buffer.slice(..), index_format);
            pass.draw_indexed(
                indices.range.start..indices.range.start + count,
                vertices.range.start as i32,
                0..1,
            );
        }
    }
}

#[derive(SystemParam)]
struct Materials<'w> {
    instances: Res<'w, RenderMaterialInstances>,
    prepared: Res<'w, ErasedRenderAssets<PreparedMaterial>>,
    allocators: Res<'w, MaterialBindGroupAllocators>,
}

impl Materials<'_> {
    fn bind_group(&self, entity: Entity) -> Option<&BindGroup> {
        let asset = self.instances.instances.get(&MainEntity::from(entity))?.asset_id;
        self.allocators.get(&asset.type_id())?.get(self.prepared.get(asset)?.binding.group)?.bind_group()
    }
}

/// The waters write depth, so what they read is a copy.
fn copy_depth(
    view: ViewQuery<(&ExtractedView, &ViewDepthTexture)>,
    mut views: ResMut<EffectViews>,
    mut context: RenderContext,
) {
    let (extracted, ViewDepthTexture { texture, .. }) = view.into_inner();
    if let Some(copy) = views.of(extracted).and_then(|view| view.opaque_depth.as_ref()) {
        context.command_encoder().copy_texture_to_texture(
            texture.as_image_copy(),
            copy.texture.as_image_copy(),
            texture.size(),
        );
    }
}

fn draw_waters(
    view: ViewQuery<(
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        &MeshViewBindGroup,
        Option<&AtmosphereTextures>,
    )>,
    (draws, mut views, mut groups): (Res<WaterDraws>, ResMut<EffectViews>, ResMut<BindGroupCache>),
    (drawer, materials, pipelines): (MeshDrawer, Materials, Res<PipelineCache>),
    (images, fallback): (Res<RenderAssets<GpuImage>>, Res<FallbackImage>),
    (gpu, mut context): (Gpu, RenderContext),
) {
    let (extracted, target, depth, view_groups, atmosphere) = view.into_inner();
    let mut own = draws.list.iter().filter(|draw| draw.view == extracted.retained_view_entity).peekable();
    let Some(view) = views.of(extracted).filter(|view| view.opaque_depth.is_some() && own.peek().is_some())
    else {
        return;
    };

    let (uniform, sampler) = (view.uniform(&gpu), groups.sampler.clone());
    let is_cube = |image: &&GpuImage| {
        image
            .texture_view_descriptor
            .as_ref()
            .is_some_and(|it| it.dimension == Some(TextureViewDimension::Cube))
    };
    let skybox = view.skybox.and_then(|id| images.get(id)).filter(is_cube).unwrap_or(&fallback.cube);
    let bindings = [
        Binding::Texture(view.opaque_depth.as_ref().map_or(depth.view(), |copy| &copy.default_view)),
        Binding::Texture(target.main_texture_other_view()),
        Binding::Sampler(&sampler),
        Binding::Buffer(&uniform),
        Binding::Texture(&skybox.texture_view),
        Binding::Texture(
            atmosphere.map_or(&fallback.d2.texture_view, |luts| &luts.sky_view_lut.default_view),
        ),
    ];
    let layout = pipelines.get_bind_group_layout(&view_layout(depth.texture.sample_count()));
    let group = groups.get(&gpu, (LABEL, &layout), bindings.into_iter());

    let attachments = (target.get_color_attachment(), Some(depth.get_attachment(StoreOp::Store)));
    render_pass(&mut context, LABEL, attachments, view.viewport.as_ref(), |pass| {
        for draw in own {
            if let (Some(pipeline), Some(material)) =
                (pipelines.get_render_pipeline(draw.pipeline), materials.bind_group(draw.entity))
            {
                pass.set_render_pipeline(pipeline);
                pass.set_bind_group(0, &view_groups.main, &view_groups.main_offsets);
                pass.set_bind_group(1, &view_groups.binding_array, &[]);
                pass.set_bind_group(2, &group, &[]);
                pass.set_bind_group(3, material, &[]);
                drawer.draw(pass, &draw.mesh.id);
            }
        }
    });
}
