//! Draws an effect into a camera's picture. It makes and caches the bind group, and records the pass.

use std::ops::Range;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::pbr::MeshViewBindGroup;
use bevy::pbr::resources::AtmosphereTextures;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::texture::FallbackImage;
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::shader::load_shader_library;

use super::bind_groups::BindGroupCache;
use super::effect_view::{EffectView, EffectViews};
use super::pipelines::{EffectPipelines, Geometry, Inputs, PipelineDesc, Target};
use super::smoke_buffer::ViewSmokeBuffers;
use crate::render::gpu::{Binding, Gpu, render_pass};

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "effect_pass.wgsl");
    load_shader_library!(app, "media.wgsl");
    load_shader_library!(app, "rain_rings.wgsl");
}

#[derive(QueryData)]
struct View {
    extracted: &'static ExtractedView,
    layers: Option<&'static RenderLayers>,
    target: &'static ViewTarget,
    depth: &'static ViewDepthTexture,
    bind_groups: &'static MeshViewBindGroup,
    atmosphere: Option<&'static AtmosphereTextures>,
}

/// Draws into the view that `Core3d` is running for. Add the system that takes it with `add_draw`.
#[derive(SystemParam)]
pub struct EffectPass<'w, 's> {
    current: ViewQuery<'w, 's, Entity>,
    views: Query<'w, 's, View>,
    effect_views: ResMut<'w, EffectViews>,
    pipelines: EffectPipelines<'w>,
    cache: ResMut<'w, BindGroupCache>,
    smoke: Res<'w, ViewSmokeBuffers>,
    fallback: Res<'w, FallbackImage>,
    gpu: Gpu<'w>,
    context: RenderContext<'w, 's>,
}

impl EffectPass<'_, '_> {
    /// The camera's entity in the main world.
    pub fn camera(&self) -> Entity {
        let view = self.views.get(self.current.entity());
        view.map_or(Entity::PLACEHOLDER, |view| view.extracted.retained_view_entity.main_entity.id())
    }

    pub fn view(&self) -> Option<&EffectView> {
        self.effect_views.get(&self.camera())
    }

    /// Whether the camera shares one of these layers.
    pub fn sees(&self, layers: &RenderLayers) -> bool {
        self.views
            .get(self.current.entity())
            .is_ok_and(|view| layers.intersects(view.layers.unwrap_or_default()))
    }

    /// Whether what is drawn now is in front of all transparent things.
    pub fn is_in_front(&self) -> bool {
        self.view().is_some_and(|view| view.layer.is_none())
    }

    /// Whether there is water in view that mirrors the effects.
    pub fn has_mirror(&self) -> bool {
        self.view().is_some_and(|view| {
            view.opaque_depth.is_some() && view.is_mirroring && !view.media.is_submerged()
        })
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
        let is_readable = desc.inputs == Inputs::None
            || view.depth.texture.usage().contains(TextureUsages::TEXTURE_BINDING);
        (is_readable && self.pipelines.cache.get_render_pipeline(id).is_some()).then_some(id)
    }

    /// Finds or creates the group that has the view's inputs and then the effect's `own` bindings.
    fn bind_group<'a>(
        &mut self,
        (desc, pipeline): (&PipelineDesc, CachedRenderPipelineId),
        own: &[Binding<'a>],
        picture: Option<&'a TextureView>,
    ) -> Option<BindGroup> {
        let (camera, view) = (self.camera(), self.views.get(self.current.entity()).ok()?);
        let effect_view = self.effect_views.get_mut(&camera)?;
        let (uniform, sampler) = (effect_view.uniform(&self.gpu), self.cache.sampler.clone());
        let smoke = (desc.inputs == Inputs::LitView).then(|| {
            self.smoke
                .get(camera)
                .map_or_else(|| self.cache.no_smoke(&self.gpu), |smoke| smoke.buffer().clone())
        });
        let [depth, opaque_depth, haze] = [
            view.depth.view(),
            effect_view.opaque_depth.as_ref().map_or(view.depth.view(), |copy| &copy.default_view),
            view.atmosphere.map_or(&self.fallback.d3.texture_view, |luts| &luts.aerial_view_lut.default_view),
        ]
        .map(Binding::Texture);
        // A decal has no use for smoke, and its layout has a uniform in that place.
        let [smoke, uniform] = [smoke.as_ref().unwrap_or(&uniform), &uniform].map(Binding::Buffer);
        let given: &[_] = match desc.inputs {
            Inputs::LitView | Inputs::LitSurface => {
                &[depth, smoke, Binding::Sampler(&sampler), uniform, opaque_depth, haze]
            }
            Inputs::Depth => &[depth, uniform],
            Inputs::None => &[],
        };
        let all = given.iter().chain(own).copied().chain(picture.map(Binding::Texture));
        Some(self.cache.get(&self.gpu, (desc.label, &self.pipelines.effect_layout(pipeline)), all))
    }

    fn record(
        &mut self,
        desc: &PipelineDesc,
        bindings: &[Binding],
        offscreen: Option<RenderPassColorAttachment>,
        instances: Range<u32>,
    ) {
        let Some(id) = self.ready_pipeline(desc).filter(|_| self.view().is_some()) else { return };
        let Ok(target) = self.views.get(self.current.entity()).map(|view| view.target.clone()) else {
            return;
        };
        let picture = match desc.target {
            Target::PostProcess | Target::WriteBack => Some(target.post_process_write().source),
            Target::Spare => Some(target.main_texture_view()),
            Target::FromSpare => Some(target.main_texture_other_view()),
            _ => None,
        };
        let (Some(group), camera) = (self.bind_group((desc, id), bindings, picture), self.camera()) else {
            return;
        };
        let (Ok(view), Some(effect_view), Some(pipeline)) = (
            self.views.get(self.current.entity()),
            self.effect_views.get(&camera),
            self.pipelines.cache.get_render_pipeline(id),
        ) else {
            return;
        };
        let color = offscreen.unwrap_or_else(|| match desc.target {
            Target::MainPass | Target::WriteBack | Target::FromSpare => target.get_color_attachment(),
            Target::Spare => attachment(target.main_texture_other_view(), false),
            _ => attachment(target.main_texture_view(), desc.target == Target::PostProcess),
        });
        // An offscreen or a swapped texture is drawn whole, and the camera's picture only inside its viewport and its layer.
        let is_whole = matches!(desc.target, Target::Offscreen | Target::PostProcess | Target::WriteBack);
        let viewport = effect_view.viewport.as_ref().filter(|_| !is_whole);
        let vertices = match desc.geometry {
            Geometry::FullScreen => 3,
            Geometry::Strip(vertices) => vertices,
        };
        render_pass(&mut self.context, desc.label, (color, None), viewport, |pass| {
            pass.set_render_pipeline(pipeline);
            if let Some(rect) = effect_view.scissor().filter(|_| !is_whole) {
                pass.set_scissor_rect(rect.min.x, rect.min.y, rect.width(), rect.height());
            }
            if desc.inputs.is_lit() {
                pass.set_bind_group(0, &view.bind_groups.main, &view.bind_groups.main_offsets);
                pass.set_bind_group(1, &view.bind_groups.binding_array, &[]);
            }
            pass.set_bind_group(if desc.inputs.is_lit() { 2 } else { 0 }, &group, &[]);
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
