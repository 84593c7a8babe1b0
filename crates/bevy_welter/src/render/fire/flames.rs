//! The one instanced draw of a camera's flames.

use bevy::asset::load_embedded_asset;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::*;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, RenderApp};
use bevy::shader::load_shader_library;

use super::billboards::{self, FlameBillboard, FlameBillboards};
use super::emitters::FireEmitters;
use super::enclosures::{FireEnclosures, MAX_FIRE_WALLS};
use super::flipbook;
use super::look::{FireLook, strength};
use crate::render::budget::Quality;
use crate::render::gpu::{Binding, BindingKind, ExtractEffects, Gpu, GpuArray, GpuTexture, shader_constants};
use crate::render::kernel::{
    AddEffect, CameraViews, DrawOrder, EffectPass, EffectViews, Geometry, PipelineDesc, Wall, add_draw,
};

/// A billboard is a strip with this many rows of two vertices, so that it can bend.
const ROWS: u32 = 7;
const FLAMES: PipelineDesc = PipelineDesc {
    label: "welter_flames",
    effect: "flames",
    shader: |assets| load_embedded_asset!(assets, "flames.wgsl"),
    bindings: &[
        BindingKind::Uniform,
        BindingKind::VertexStorage,
        BindingKind::Texture(TextureViewDimension::D2),
    ],
    geometry: Geometry::Strip(2 * ROWS),
    ..PipelineDesc::DEFAULT
};
const MIRRORED: PipelineDesc = PipelineDesc { shader_defs: &["MIRRORED"], ..FLAMES };

/// The fields of the WGSL struct `Look` that come before its walls.
#[derive(ShaderType)]
struct LookUniform {
    frames: Vec2,
    has_colors: u32,
    brightness: f32,
}

/// What all cameras' flames share.
struct Flipbook {
    look: GpuArray<Wall, LookUniform>,
    /// The generated flipbook, and a 2D view of its one layer.
    generated: (GpuTexture, TextureView),
    /// The game's own flipbook, which takes the place of the generated one.
    supplied: Option<TextureView>,
}

#[derive(Resource, Default)]
struct Flames {
    flipbook: Option<Flipbook>,
    /// The billboards from far to near, by main-world camera.
    views: EntityHashMap<GpuArray<FlameBillboard>>,
    /// Scratch space for sorting.
    sorted: Vec<(f32, FlameBillboard)>,
}

pub fn plugin(app: &mut App) {
    shader_constants!(app, "welter::flame_constants", { ROWS, MAX_FIRE_WALLS });
    load_shader_library!(app, "flames.wgsl");
    add_draw(app, DrawOrder::Blended(300), &[&FLAMES, &MIRRORED], draw_flames);
    app.sub_app_mut(RenderApp)
        .init_pooled_resource::<Flames>()
        .add_effect(ExtractSchedule, extract_flames.in_set(ExtractEffects));
}

impl Flipbook {
    fn new(gpu: &Gpu) -> Self {
        let texture = GpuTexture::from_data(gpu, FLAMES.label, &flipbook::TEXTURE);
        let view = texture.texture.create_view(&default());
        let look = GpuArray::with_header(gpu, FLAMES.label, BufferUsages::UNIFORM, MAX_FIRE_WALLS);
        Self { look, generated: (texture, view), supplied: None }
    }

    /// `supplied` is the game's own image, with its columns and rows of frames.
    fn update(&mut self, gpu: &Gpu, supplied: Option<(&GpuImage, UVec2)>, brightness: f32, walls: &[Wall]) {
        let supplied = supplied.filter(|&(image, frames)| is_usable(gpu, image, frames));
        self.supplied = supplied.map(|(image, _)| image.texture_view.clone());
        let frames = supplied.map_or(flipbook::FRAMES, |(_, frames)| frames).as_vec2();
        let has_colors = supplied.is_some_and(|(image, _)| image.texture_descriptor.format.components() > 1);
        let look = LookUniform { frames, has_colors: has_colors.into(), brightness };
        self.look.write_with_header(gpu, &look, walls.iter().copied());
    }
}

/// Whether the shader can bind a game's flipbook. If not, that is logged once.
fn is_usable(gpu: &Gpu, image: &GpuImage, frames: UVec2) -> bool {
    let TextureDescriptor { size, format, dimension, .. } = image.texture_descriptor;
    let is_usable = frames.min_element() > 0
        && (size.depth_or_array_layers, dimension) == (1, TextureDimension::D2)
        && format.sample_type(None, Some(gpu.features()))
            == Some(TextureSampleType::Float { filterable: true });
    if !is_usable {
        error_once!(
            "Welter draws its own flames: a `FlameFlipbook` needs a frame, and one flat image that can be filtered"
        );
    }
    is_usable
}

fn extract_flames(
    (all, look, quality): (Extract<Res<FlameBillboards>>, Extract<Res<FireLook>>, Extract<Res<Quality>>),
    (cameras, emitters, enclosures): (
        Extract<CameraViews>,
        Extract<Res<FireEmitters>>,
        Extract<Res<FireEnclosures>>,
    ),
    (mut flames, mut effects): (ResMut<Flames>, ResMut<EffectViews>),
    (gpu, images): (Gpu, Res<RenderAssets<GpuImage>>),
) {
    let (Flames { flipbook, views, sorted }, limit) = (&mut *flames, billboards::limit(&quality));
    views.retain(|&camera, list| {
        list.clear();
        cameras.contains(camera) && list.capacity() == limit
    });
    let brightness = strength("brightness", look.brightness);
    if all.is_empty() || brightness == 0.0 {
        // The view would keep the game's image on the GPU.
        flipbook.iter_mut().for_each(|flipbook| flipbook.supplied = None);
        return;
    }
    let supplied = look.flipbook.as_ref().and_then(|book| Some((images.get(&book.image)?, book.frames)));
    flipbook.get_or_insert_with(|| Flipbook::new(&gpu)).update(&gpu, supplied, brightness, &enclosures.list);

    for view in cameras.active() {
        let visible = all.iter().filter(|&&(it, layers, hidden)| {
            view.has_any_layer(layers) && view.shows(hidden) && view.sees(it.foot, 2.0 * it.height)
        });
        sorted.clear();
        sorted.extend(visible.map(|&(billboard, ..)| (view.sort_key(billboard.foot), billboard)));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(effects) = effects.get_mut(&view.entity).filter(|_| !sorted.is_empty()) {
            let on_layers = emitters.iter().filter(|emitter| emitter.is_shown_by(&view));
            on_layers.for_each(|emitter| effects.add_sphere(emitter.position, emitter.reach()));
        }
        let nearest = sorted[sorted.len().saturating_sub(limit)..].iter();
        let list = views.entry(view.entity).or_insert_with(|| GpuArray::new(&gpu, FLAMES.label, limit));
        list.write(
            &gpu,
            nearest.map(|&(_, it)| FlameBillboard { brightness: view.fog_visibility(it.foot), ..it }),
        );
    }
}

fn draw_flames(flames: Res<Flames>, mut pass: EffectPass) {
    if let (Some(flipbook), Some(list)) = (&flames.flipbook, flames.views.get(&pass.camera()))
        && list.count() > 0
    {
        let image = Binding::Texture(flipbook.supplied.as_ref().unwrap_or(&flipbook.generated.1));
        let bindings = [flipbook.look.binding(), list.binding(), image];
        if pass.has_mirror() {
            pass.draw(&MIRRORED, &bindings, 0..list.count());
        }
        pass.draw(&FLAMES, &bindings, 0..list.count());
    }
}
