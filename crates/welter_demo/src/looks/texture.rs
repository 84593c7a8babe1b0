//! Paints textures from functions.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDataOrder, TextureDimension, TextureFormat};

use crate::scenes::draw;

/// Square layers with all their mips. `paint` takes the layer and a place in 0..1, and gives linear RGB.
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
            RenderAssetUsages::RENDER_WORLD,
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
    sampler.set_address_mode(ImageAddressMode::Repeat).set_anisotropic_filter(if layers == 1 {
        8
    } else {
        1
    });
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}

/// Smooth noise in about 0..1: octaves of interpolated lattice values. It repeats every `period` units.
pub fn noise(point: Vec2, period: i32, octaves: u32) -> f32 {
    let octave = |octave: u32| {
        let point = point * (1 << octave) as f32;
        let (cell, inside) = (point.floor().as_ivec2(), point - point.floor());
        let value = |x: i32, y: i32| {
            let wrapped = (cell + IVec2::new(x, y)).rem_euclid(IVec2::splat(period << octave)).as_u64vec2();
            draw(wrapped.x << 36 | wrapped.y << 8 | u64::from(octave))
        };
        let blend = inside * inside * (3.0 - 2.0 * inside);
        value(0, 0).lerp(value(1, 0), blend.x).lerp(value(0, 1).lerp(value(1, 1), blend.x), blend.y) - 0.5
    };
    0.5 + (0..octaves).map(|n| octave(n) * 0.55_f32.powi(n as i32 + 1)).sum::<f32>()
}
