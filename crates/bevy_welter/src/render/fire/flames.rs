//! The one instanced draw of a camera's flames.

use bevy::asset::load_embedded_asset;
use bevy::core_pipeline::Core3d;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderQueue;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use bevy::shader::load_shader_library;

use super::flipbook;
use super::hearths::layer_bits;
use super::look::{FireLook, strength};
use super::tongues::{self, Tongue, Tongues};
use crate::render::budget::Quality;
use crate::render::gpu::{
    Bound, Counted, DataTexture, ExtractEffects, Gpu, Overdraw, Painter, Recipe, Slot, Target, add_recipes,
};
use crate::render::idle::{AddEffect, LetGo, reset};
use crate::render::watcher::Watchers;

const FLAMES: Recipe = Recipe {
    label: "welter_flames",
    shader: |assets| load_embedded_asset!(assets, "flames.wgsl"),
    slots: &[Slot::Uniform, Slot::Storage, Slot::Image],
    target: Target::Finished,
};
/// Two for each of the `JOINTS` in the shader.
const VERTICES: u32 = 10;

struct Shared {
    /// The WGSL struct `Book`.
    book: Counted<Buffer>,
    /// With a view of its one layer.
    generated: (DataTexture, TextureView),
    supplied: Option<TextureView>,
}

#[derive(Resource, Default)]
struct Flames {
    shared: Option<Shared>,
    /// By main-world camera, each with its count in this frame.
    views: EntityHashMap<(Counted<Buffer>, u32)>,
    sorted: Vec<(f32, Tongue)>,
    packed: Vec<Tongue>,
}

pub(super) fn plugin(app: &mut App) {
    add_recipes(app, &[&FLAMES]);
    load_shader_library!(app, "flames.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Flames>()
        .add_effect(ExtractSchedule, extract_flames.in_set(ExtractEffects))
        .add_effect(ExtractSchedule, reset::<Flames>.in_set(LetGo))
        .add_effect(Core3d, draw_flames.in_set(Overdraw::Flames));
}

fn extract_flames(
    (tongues, look, quality): (Extract<Res<Tongues>>, Extract<Res<FireLook>>, Extract<Res<Quality>>),
    watchers: Extract<Watchers>,
    mut flames: ResMut<Flames>,
    (device, queue, images): (Gpu, Res<RenderQueue>, Res<RenderAssets<GpuImage>>),
) {
    let (Flames { shared, views, sorted, packed }, limit) = (&mut *flames, tongues::limit(&quality));
    let size = (limit * size_of::<Tongue>()) as u64;
    views.retain(|&camera, (buffer, count)| {
        *count = 0;
        watchers.contains(camera) && buffer.size() == size
    });
    let brightness = strength("brightness", look.brightness);
    if tongues.is_empty() || brightness == 0.0 {
        // The view would keep the game's image on the GPU.
        shared.iter_mut().for_each(|shared| shared.supplied = None);
        return;
    }
    let shared = shared.get_or_insert_with(|| {
        let painted = DataTexture::painted(&device, &queue, FLAMES.label, &flipbook::PAINTING);
        let book = device.uniform_buffer::<[f32; 4]>(FLAMES.label);
        let view = painted.texture.create_view(&default());
        Shared { book, generated: (painted, view), supplied: None }
    });
    let supplied = look.flipbook.as_ref().and_then(|book| Some((images.get(&book.image)?, book.frames)));
    let supplied = supplied.filter(|(image, frames)| {
        let TextureDescriptor { size, format, dimension, .. } = image.texture_descriptor;
        let is_sound = frames.min_element() > 0
            && (size.depth_or_array_layers, dimension) == (1, TextureDimension::D2)
            && format.sample_type(None, Some(device.features())) == Some(TextureSampleType::Float { filterable: true });
        if !is_sound {
            error_once!("Welter draws its own flames: a `FlameFlipbook` needs a frame, and one flat image that can be filtered");
        }
        is_sound
    });
    shared.supplied = supplied.map(|(image, _)| image.texture_view.clone());
    let frames = supplied.map_or(flipbook::FRAMES, |(_, frames)| frames).as_vec2();
    let has_colors = supplied.is_some_and(|(image, _)| image.texture_descriptor.format.components() > 1);
    queue.write_buffer(
        &shared.book,
        0,
        bytemuck::bytes_of(&[frames.x, frames.y, f32::from(has_colors), brightness]),
    );

    for watcher in watchers.active() {
        let layers = layer_bits(watcher.layers());
        let seen =
            tongues.iter().filter(|(it, own)| own & layers != 0 && watcher.sees(it.foot, 2.0 * it.height));
        sorted.clear();
        sorted.extend(seen.map(|&(tongue, _)| (watcher.order(tongue.foot), tongue)));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        packed.clear();
        for &(_, mut tongue) in &sorted[sorted.len().saturating_sub(limit)..] {
            tongue.brightness = watcher.clearness(tongue.foot);
            packed.push(tongue);
        }
        let make = || (device.buffer(FLAMES.label, size, BufferUsages::STORAGE | BufferUsages::COPY_DST), 0);
        let (buffer, count) = views.entry(watcher.entity).or_insert_with(make);
        *count = packed.len() as u32;
        if *count > 0 {
            queue.write_buffer(buffer, 0, bytemuck::cast_slice(packed));
        }
    }
}

fn draw_flames(flames: Res<Flames>, mut painter: Painter) {
    if let (Some(shared), Some((tongues, count @ 1..))) =
        (&flames.shared, flames.views.get(&painter.camera()))
    {
        let image = shared.supplied.as_ref().unwrap_or(&shared.generated.1);
        painter.draw(
            &FLAMES,
            &[Bound::Buffer(&shared.book), Bound::Buffer(tongues), Bound::Image(image)],
            None,
            VERTICES,
            0..*count,
        );
    }
}
