//! Paints textures from functions.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDataOrder, TextureDimension, TextureFormat};

use crate::noise::noise;
use crate::scenes::draw;

/// Paints square layers with all their mips. `paint` takes the layer and a place in 0..1, and gives linear RGB.
pub fn paint(side: u32, layers: u32, paint: impl Fn(u32, Vec2) -> Vec3) -> Image {
    let places = |side: u32| {
        (0..side * side * layers).map(move |n| UVec3::new(n % side, n / side % side, n / side / side))
    };
    let blank = |width: u32, height: u32, depth_or_array_layers: u32| {
        let size = Extent3d { width, height, depth_or_array_layers };
        Image::new_fill(
            size,
            TextureDimension::D2,
            &[0; 8],
            TextureFormat::Rgba16Float,
            RenderAssetUsages::default(),
        )
    };
    let mut texels: Vec<Vec3> =
        places(side).map(|at| paint(at.z, (at.xy().as_vec2() + 0.5) / side as f32)).collect();
    let (mut data, mip_count) = (Vec::new(), side.ilog2() + 1);
    for side in (0..mip_count).map(|mip| side >> mip) {
        let mut mip = blank(side, side * layers, 1);
        for (at, texel) in places(side).zip(&texels) {
            mip.set_color_at(at.x, at.z * side + at.y, LinearRgba::from_vec3(*texel).into())
                .expect("it is in range");
        }
        data.extend(mip.data.unwrap_or_default());
        let quad =
            |at: UVec3| [0, 1, side, side + 1].map(|step| (at.z * side + 2 * at.y) * side + 2 * at.x + step);
        texels = places(side / 2)
            .map(|at| quad(at).iter().map(|&n| texels[n as usize]).sum::<Vec3>() / 4.0)
            .collect();
    }

    let mut image =
        Image { data: Some(data), data_order: TextureDataOrder::MipMajor, ..blank(side, side, layers) };
    image.texture_descriptor.mip_level_count = mip_count;
    let mut sampler = ImageSamplerDescriptor::linear();
    // Anisotropic filtering is off, because at a grazing angle it takes Mesa's software driver minutes a frame.
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// Courses of blocks with dark joints, `blocks` to a texture.
pub fn stonework(blocks: Vec2) -> Image {
    paint(256, 1, |_, place| {
        let course = (place.y * blocks.y).floor();
        let at = Vec2::new((place.x * blocks.x + 0.5 * (course % 2.0)) % blocks.x, place.y * blocks.y);
        let joint = ((0.5 - (at.fract() - 0.5).abs()) / blocks).min_element()
            + 0.008 * (noise(place * 16.0, 16, 2) - 0.5);
        let block = 0.72 + 0.28 * draw(at.floor());
        Vec3::splat(block * (0.55 + 0.7 * noise(place * 12.0, 12, 4)) * (0.3 + 80.0 * joint).clamp(0.3, 1.0))
    })
}

pub fn grit() -> Image {
    paint(256, 1, |_, at| Vec3::splat(0.35 + 0.7 * noise(at * 16.0, 16, 5) + 0.5 * noise(at * 128.0, 128, 1)))
}
