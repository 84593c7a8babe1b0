//! Draws an effect into a camera's picture. It makes and caches the bind group, and records the pass.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::pbr::MeshViewBindGroup;
use bevy::platform::collections::HashMap;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::load_shader_library;

use super::activity::AddEffect;
use super::pipelines::{EffectPipelines, Geometry, Inputs, PipelineDesc, Target};
use super::smoke_buffer::{SmokeBuffer, ViewSmokeBuffers};
use crate::render::gpu::{Binding, Gpu, bind_group, render_pass, tiling_sampler};

/// A bind group that has not been used for this many frames is dropped, which frees what only it held.
const IDLE_FRAMES: u32 = 4;

/// The bind groups that effects have drawn with lately.
#[derive(Resource, Default)]
struct BindGroupCache {
    /// The bind groups, by pipeline and a hash of what is bound, each with the frames since its last use.
    groups: HashMap<(CachedRenderPipelineId, u64), (BindGroup, u32)>,
    /// The sampler and `no_smoke` fill the shared bindings of lit pipelines. `no_smoke` is bound for a view with no smoke.
    sampler: Option<Sampler>,
    no_smoke: Option<SmokeBuffer>,
    /// The frames since a lit pipeline was last drawn.
    unlit_frames: u32,
}

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "effect_pass.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<BindGroupCache>()
        .add_effect(Render, evict_bind_groups.in_set(RenderSystems::Cleanup));
}

fn evict_bind_groups(mut cache: ResMut<BindGroupCache>) {
    cache.groups.retain(|_, (_, idle)| {
        *idle += 1;
        *idle <= IDLE_FRAMES
    });
    cache.unlit_frames = cache.unlit_frames.saturating_add(1);
    if cache.unlit_frames > IDLE_FRAMES {
        cache.no_smoke = None;
    }
}

#[derive(QueryData)]
struct View {
    extracted: &'static ExtractedView,
    camera: &'static ExtractedCamera,
    layers: Option<&'static RenderLayers>,
    target: &'static ViewTarget,
    depth: &'static ViewDepthTexture,
    bind_groups: &'static MeshViewBindGroup,
}

/// Draws into the view that `Core3d` is running for. Add the system that takes it with `add_draw`.
#[derive(SystemParam)]
pub struct EffectPass<'w, 's> {
    current: ViewQuery<'w, 's, Entity>,
    views: Query<'w, 's, View>,
    pipelines: EffectPipelines<'w>,
    cache: ResMut<'w, BindGroupCache>,
    smoke: Res<'w, ViewSmokeBuffers>,
    gpu: Gpu<'w>,
    context: RenderContext<'w, 's>,
}

impl EffectPass<'_, '_> {
    /// The camera's entity in the main world.
    pub fn camera(&self) -> Entity {
        let view = self.views.get(self.current.entity());
        view.map_or(Entity::PLACEHOLDER, |view| view.extracted.retained_view_entity.main_entity.id())
    }

    /// Whether the camera shares one of these layers.
    pub fn sees(&self, layers: &RenderLayers) -> bool {
        self.views
            .get(self.current.entity())
            .is_ok_and(|view| layers.intersects(view.layers.unwrap_or_default()))
    }

    /// Whether this can be drawn now. The first call starts to compile its pipeline.
    pub fn is_ready(&mut self, desc: &PipelineDesc) -> bool {
        self.ready_pipeline(desc).is_some()
    }

    /// Draws into the camera's picture, if the pipeline is ready.
    pub fn draw(&mut self, desc: &PipelineDesc, bindings: &[Binding], instances: Range<u32>) {
        self.record(desc, bindings, None, instances);
    }

    /// Draws into `texture` with a pipeline whose target is [`Target::Offscreen`], and clears it first if asked to.
    pub fn draw_offscreen(
        &mut self,
        desc: &PipelineDesc,
        bindings: &[Binding],
        (texture, clears): (&TextureView, bool),
        instances: Range<u32>,
    ) {
        self.record(desc, bindings, Some(attachment(texture, clears)), instances);
    }

    fn ready_pipeline(&mut self, desc: &PipelineDesc) -> Option<CachedRenderPipelineId> {
        let view = self.views.get(self.current.entity()).ok()?;
        let id = self.pipelines.queue(desc, view.extracted)?;
        // A `Camera3d` that was replaced late in this frame has its depth made readable in the next.
        let is_readable = view.depth.texture.usage().contains(TextureUsages::TEXTURE_BINDING);
        (is_readable && self.pipelines.cache.get_render_pipeline(id).is_some()).then_some(id)
    }

    fn record(
        &mut self,
        desc: &PipelineDesc,
        bindings: &[Binding],
        offscreen: Option<RenderPassColorAttachment>,
        instances: Range<u32>,
    ) {
        let (Some(id), smoke) = (self.ready_pipeline(desc), self.smoke.get(self.camera())) else { return };
        let (Ok(view), Some(pipeline)) =
            (self.views.get(self.current.entity()), self.pipelines.cache.get_render_pipeline(id))
        else {
            return;
        };
        let swap = (desc.target == Target::PostProcess).then(|| view.target.post_process_write());
        let own = bindings.iter().copied().chain(swap.as_ref().map(|swap| Binding::Texture(swap.source)));
        let group = self.cache.bind_group((&self.gpu, &self.pipelines), (desc, id), (view.depth, smoke), own);

        // An offscreen or a swapped texture is drawn whole, and the camera's picture only inside its viewport.
        let whole = offscreen.or(swap.as_ref().map(|swap| attachment(swap.destination, true)));
        let viewport = view.camera.viewport.as_ref().filter(|_| whole.is_none());
        let color = whole.unwrap_or_else(|| match desc.target {
            Target::MainPass => view.target.get_color_attachment(),
            _ => attachment(view.target.main_texture_view(), false),
        });
        let vertices = match desc.geometry {
            Geometry::FullScreen => 3,
            Geometry::Strip(vertices) => vertices,
        };
        render_pass(&mut self.context, desc.label, (color, None), viewport, |pass| {
            pass.set_render_pipeline(pipeline);
            if desc.inputs == Inputs::LitView {
                pass.set_bind_group(0, &view.bind_groups.main, &view.bind_groups.main_offsets);
                pass.set_bind_group(1, &view.bind_groups.binding_array, &[]);
                pass.set_bind_group(2, group, &[]);
            } else {
                pass.set_bind_group(0, group, &[]);
            }
            // A pass with no instances may still have to clear, but a browser warns of an empty draw.
            if !instances.is_empty() {
                pass.draw(0..vertices, instances);
            }
        });
    }
}

fn attachment(view: &TextureView, clears: bool) -> RenderPassColorAttachment<'_> {
    let load = if clears { LoadOp::Clear(default()) } else { LoadOp::Load };
    let ops = Operations { load, store: StoreOp::Store };
    RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

impl BindGroupCache {
    /// Finds or creates the group that has the view's inputs and then the effect's `own` bindings.
    fn bind_group<'a>(
        &'a mut self,
        (gpu, pipelines): (&Gpu, &EffectPipelines),
        (desc, pipeline): (&PipelineDesc, CachedRenderPipelineId),
        (depth, smoke): (&'a ViewDepthTexture, Option<&'a SmokeBuffer>),
        own: impl Iterator<Item = Binding<'a>> + Clone,
    ) -> &'a BindGroup {
        let Self { groups, sampler, no_smoke, unlit_frames } = self;
        let mut lit = None;
        if desc.inputs == Inputs::LitView {
            *unlit_frames = 0;
            let smoke =
                smoke.unwrap_or_else(|| no_smoke.get_or_insert_with(|| SmokeBuffer::for_view(gpu, 0)));
            lit =
                Some([smoke.binding(), Binding::Sampler(sampler.get_or_insert_with(|| tiling_sampler(gpu)))]);
        }
        let given = [Binding::Texture(depth.view())].into_iter().chain(lit.into_iter().flatten());
        let all = given.chain(own);

        let mut hasher = FixedHasher.build_hasher();
        all.clone().for_each(|binding| binding.hash(&mut hasher));
        let (group, idle) = groups
            .entry((pipeline, hasher.finish()))
            .or_insert_with(|| (bind_group(gpu, desc.label, &pipelines.effect_layout(pipeline), all), 0));
        *idle = 0;
        group
    }
}
