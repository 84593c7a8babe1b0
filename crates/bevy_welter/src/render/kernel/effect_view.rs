//! What all effects of one camera share in a frame: its media, its layers, and the copy of its opaque depth.

use bevy::camera::{MainPassResolutionOverride, Viewport};
use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::texture::{CachedTexture, TextureCache};
use bevy::render::view::{ExtractedView, ViewDepthTexture};
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::load_shader_library;

use super::activity::AddEffect;
use super::cameras::CameraViews;
use super::media::{GpuBox, MAX_VOLUMES, Media, MediaSources};
use super::screen_bounds::{EffectDepths, ScreenBounds};
use crate::render::gpu::{ExtractEffects, Gpu, GpuUniform, shader_constants};

/// The most layers in one [`Stage`]. Further things join the last, and are not ordered against the effects between them.
pub const MAX_LAYERS: usize = 4;
/// The most boxes that stand for one layer's things. Further ones are merged with their nearest.
pub const LAYER_BOXES: usize = 16;
const MAX_BOXES: usize = MAX_LAYERS * LAYER_BOXES;

/// When a transparent thing is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// In the main pass, as it is without Welter.
    MainPass,
    /// Over the fog of war, which it is partly or wholly clear of.
    OverFog,
    /// Among the blended effects, some of which are behind it.
    AmongEffects,
}

/// A run of transparent things that are drawn together.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub stage: Stage,
    /// Whether some of the things may be seen through water.
    pub is_wet: bool,
    /// Whether some may be in thicker fog of war than they would be drawn under.
    pub is_fogged: bool,
    /// Whether some may have effects behind them, which are drawn just before the layer.
    pub covers_effects: bool,
    /// The boxes of those things, each as the map from the cube -1..1 to the world, with its part of the screen.
    pub boxes: [(Affine3A, Rect); LAYER_BOXES],
    pub box_count: usize,
}

impl Layer {
    pub fn boxes(&self) -> &[(Affine3A, Rect)] {
        &self.boxes[..self.box_count]
    }
}

/// The WGSL struct `EffectView`, which describes the fields.
#[derive(ShaderType, Default)]
struct ViewUniform {
    unjittered_clip_from_world: Mat4,
    viewport: Vec4,
    media: Media,
    boxes: [[GpuBox; LAYER_BOXES]; MAX_LAYERS],
    own_boxes: UVec2,
    wet_boxes: UVec2,
    is_under_fog: u32,
    slot: u32,
}

/// One camera's frame.
#[derive(Default)]
pub struct EffectView {
    pub media: Media,
    pub skybox: Option<AssetId<Image>>,
    /// The camera's depth as it was before any water was drawn. There is none while no water is in view.
    pub opaque_depth: Option<CachedTexture>,
    /// Where the main pass draws, unless that is the whole target.
    pub viewport: Option<Viewport>,
    /// Whether its waters mirror the scene, as they do on the upper tiers.
    pub is_mirroring: bool,
    pub(super) eye: Vec3,
    pub(super) matrices: (Affine3A, Mat4),
    /// Whether some blended effect may be in view.
    pub(super) has_effects: bool,
    /// How deep those reach. It is only kept while there are transparent things to order them against.
    pub(super) depths: Option<EffectDepths>,
    /// The layers in the order that they are drawn. There are none if Bevy's own order is right.
    pub(super) layers: Vec<Layer>,
    /// The layer that is being drawn, or `None` for what is in front of all.
    pub(super) layer: Option<usize>,
    pixels: Vec4,
    slot: u32,
    /// The uniform for what is in front and then one for each layer, each with whether it has been written in this frame.
    uniforms: Vec<Option<(GpuUniform<ViewUniform>, bool)>>,
}

impl EffectView {
    /// Says that a blended effect may be drawn anywhere in this sphere. Call it while extracting.
    pub fn add_sphere(&mut self, center: Vec3, radius: f32) {
        self.add_box([center - radius, center + radius]);
    }

    /// As [`add_sphere`](Self::add_sphere), for a box along the world's axes.
    pub fn add_box(&mut self, [low, high]: [Vec3; 2]) {
        self.has_effects = true;
        if let Some(depths) = &mut self.depths {
            let bounds =
                Affine3A::from_mat3_translation(Mat3::from_diagonal(0.5 * (high - low)), low.midpoint(high));
            depths.add(&ScreenBounds::of(&bounds, &self.matrices));
        }
    }

    /// The uniform for the layer that is being drawn. It is written at its first use in a frame.
    pub fn uniform(&mut self, gpu: &Gpu) -> Buffer {
        let slot = self.layer.map_or(0, |layer| layer + 1);
        self.uniforms.resize_with(self.uniforms.len().max(slot + 1), || None);
        let (mut uniform, is_written) =
            self.uniforms[slot].take().unwrap_or_else(|| (GpuUniform::new(gpu, "welter_view"), false));
        if !is_written {
            uniform.write(gpu, &self.describe_layer());
        }
        self.uniforms[slot].insert((uniform, true)).0.buffer().clone()
    }

    fn describe_layer(&self) -> ViewUniform {
        let (view_from_world, clip_from_view) = self.matrices;
        let mut uniform = ViewUniform {
            unjittered_clip_from_world: clip_from_view * view_from_world,
            viewport: self.pixels,
            media: self.media,
            slot: self.slot,
            is_under_fog: self.layer.is_some_and(|layer| self.layers[layer].stage == Stage::MainPass).into(),
            ..default()
        };
        let (earlier, rest) = self.layers.split_at(self.layer.unwrap_or(self.layers.len()));
        let earlier = earlier.iter().filter(|layer| layer.covers_effects).flat_map(Layer::boxes);
        let own = rest.first().map_or(&[][..], Layer::boxes);
        uniform.own_boxes = earlier.clone().count() as u32 + UVec2::new(0, own.len() as u32);
        let wet = self.layers.iter().filter(|layer| layer.is_wet).flat_map(Layer::boxes);
        uniform.wet_boxes = (uniform.own_boxes.y + UVec2::new(0, wet.clone().count() as u32))
            .min(UVec2::splat(MAX_BOXES as u32));
        for (slot, (bounds, _)) in uniform.boxes.iter_mut().flatten().zip(earlier.chain(own).chain(wet)) {
            *slot = GpuBox::new(bounds, self.eye);
        }
        uniform
    }

    /// The pixels that the boxes of the layer that is being drawn cover.
    pub(super) fn scissor(&self) -> Option<URect> {
        let ndc =
            self.layers[self.layer?].boxes().iter().fold(Rect::EMPTY, |all, &(_, rect)| all.union(rect));
        let (corner, size) = (self.pixels.xy(), self.pixels.zw());
        let pixel = |ndc: Vec2, margin: f32| {
            (corner + ((0.5 + Vec2::new(0.5, -0.5) * ndc) * size + margin).clamp(Vec2::ZERO, size)).as_uvec2()
        };
        let min = pixel(Vec2::new(ndc.min.x, ndc.max.y), -2.0);
        Some(URect { min, max: pixel(Vec2::new(ndc.max.x, ndc.min.y), 3.0).max(min) })
    }
}

/// This render-world resource holds the view of each camera that draws, by its entity in the main world.
#[derive(Resource, Default, Deref, DerefMut)]
pub struct EffectViews(EntityHashMap<EffectView>);

impl EffectViews {
    pub fn of(&mut self, view: &ExtractedView) -> Option<&mut EffectView> {
        self.0.get_mut(&view.retained_view_entity.main_entity.id())
    }
}

pub(super) fn plugin(app: &mut App) {
    shader_constants!(app, "welter::effect_view_constants", { MAX_BOXES, MAX_VOLUMES });
    load_shader_library!(app, "effect_view.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<EffectViews>()
        .add_effect(ExtractSchedule, extract_views.before(ExtractEffects))
        .add_effect(
            Render,
            prepare_views.after(RenderSystems::PrepareResources).before(RenderSystems::PrepareBindGroups),
        )
        .add_effect(Render, drop_unused.in_set(RenderSystems::Cleanup));
}

pub(super) fn extract_views(
    cameras: Extract<CameraViews>,
    sources: Extract<MediaSources>,
    mut views: ResMut<EffectViews>,
) {
    views.retain(|&entity, _| cameras.active().any(|camera| camera.entity == entity));
    for camera in cameras.active() {
        let view = views.entry(camera.entity).or_default();
        (view.media, view.skybox) = sources.of(&camera);
        view.slot = camera.slot() as u32;
        (view.eye, view.matrices, view.has_effects) = (camera.eye(), camera.matrices(), false);
    }
}

fn prepare_views(
    mut views: ResMut<EffectViews>,
    cameras: Query<(
        &ExtractedView,
        &ExtractedCamera,
        &ViewDepthTexture,
        Option<&MainPassResolutionOverride>,
    )>,
    (mut textures, device): (ResMut<TextureCache>, Res<RenderDevice>),
    mut copies: Local<Vec<CachedTexture>>,
) {
    for (extracted, camera, depth, resolution) in &cameras {
        let Some(view) = views.of(extracted) else { continue };
        view.media.haze_tint = device.features().contains(WgpuFeatures::DUAL_SOURCE_BLENDING).into();
        view.viewport = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution);
        view.pixels =
            UVec4::from((extracted.viewport.xy(), resolution.map_or(extracted.viewport.zw(), |it| it.0)))
                .as_vec4();
        if view.media.waters().is_empty() || !depth.texture.usage().contains(TextureUsages::COPY_SRC) {
            continue;
        }
        // Cameras draw one after another, so those whose depth is of one kind share a copy.
        let kind = |texture: &Texture| (texture.size(), texture.sample_count());
        let known = copies.iter().find(|copy| kind(&copy.texture) == kind(&depth.texture)).cloned();
        view.opaque_depth = known.or_else(|| {
            let descriptor = TextureDescriptor {
                label: Some("opaque_depth"),
                size: depth.texture.size(),
                mip_level_count: 1,
                sample_count: depth.texture.sample_count(),
                dimension: TextureDimension::D2,
                format: CORE_3D_DEPTH_FORMAT,
                usage: TextureUsages::COPY_DST
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            };
            copies.push(textures.get(&device, descriptor));
            copies.last().cloned()
        });
    }
    copies.clear();
}

/// Frees the uniforms of a view that has drawn nothing in this frame.
fn drop_unused(mut views: ResMut<EffectViews>) {
    for view in views.values_mut() {
        view.opaque_depth = None;
        if !view
            .uniforms
            .iter_mut()
            .flatten()
            .fold(false, |any, (_, is_written)| any | std::mem::take(is_written))
        {
            view.uniforms.clear();
        }
    }
}
