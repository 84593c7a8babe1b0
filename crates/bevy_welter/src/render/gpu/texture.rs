//! Textures that Welter makes and fills itself.

use std::ops::Range;

use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderQueue;

use super::{Counted, Gpu};

pub const CANVAS_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// Square layers with all their mips, ready to be sent.
pub struct Painting {
    size: UVec3,
    format: TextureFormat,
    mips: Vec<Vec<u8>>,
}

impl Painting {
    /// `texels` are in 0..1, and `N` is 1 or 4.
    pub fn new<const N: usize>(side: u32, mut texels: Vec<[f32; N]>) -> Self {
        let layers = texels.len() as u32 / (side * side);
        let mips = (0..=side.ilog2()).map(|mip| {
            let bytes = texels.as_flattened().iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
            let side = (side >> mip) as usize;
            let mean = |index: usize| {
                let first = index / (side / 2) * 2 * side + index % (side / 2) * 2;
                std::array::from_fn(|n| {
                    [0, 1, side, side + 1].iter().map(|step| texels[first + step][n]).sum::<f32>() / 4.0
                })
            };
            texels = (0..(side / 2).pow(2) * layers as usize).map(mean).collect();
            bytes
        });
        let format = if N == 1 { TextureFormat::R8Unorm } else { TextureFormat::Rgba8Unorm };
        Self { size: UVec3::new(side, side, layers), format, mips: mips.collect() }
    }
}

pub struct DataTexture {
    pub texture: Counted<Texture>,
    pub view: TextureView,
}

impl DataTexture {
    /// One layer, for the CPU to write.
    pub fn new(device: &Gpu, label: &'static str, size: UVec2, format: TextureFormat) -> Self {
        Self::make(
            device,
            label,
            size.extend(1),
            1,
            format,
            TextureUsages::COPY_DST,
            TextureViewDimension::D2,
        )
    }

    /// Square layers, for a compute shader to write.
    pub fn simulated(device: &Gpu, label: &'static str, side: u32, layers: u32) -> Self {
        let (size, usage) = (UVec3::new(side, side, layers), TextureUsages::STORAGE_BINDING);
        Self::make(device, label, size, 1, TextureFormat::Rgba16Float, usage, TextureViewDimension::D2Array)
    }

    /// A cube, for a compute shader or the CPU to write.
    pub fn volume(device: &Gpu, label: &'static str, side: u32, format: TextureFormat) -> Self {
        let usage = if format == TextureFormat::R8Unorm {
            TextureUsages::COPY_DST
        } else {
            TextureUsages::STORAGE_BINDING
        };
        Self::make(device, label, UVec3::splat(side), 1, format, usage, TextureViewDimension::D3)
    }

    /// One layer of [`CANVAS_FORMAT`], to draw on.
    pub fn canvas(device: &Gpu, label: &'static str, size: UVec2) -> Self {
        Self::make(
            device,
            label,
            size.extend(1),
            1,
            CANVAS_FORMAT,
            TextureUsages::RENDER_ATTACHMENT,
            TextureViewDimension::D2,
        )
    }

    pub fn painted(device: &Gpu, queue: &RenderQueue, label: &'static str, painting: &Painting) -> Self {
        let (Painting { size, format, mips }, usage) = (painting, TextureUsages::COPY_DST);
        let made = Self::make(
            device,
            label,
            *size,
            mips.len() as u32,
            *format,
            usage,
            TextureViewDimension::D2Array,
        );
        mips.iter().zip(0..).for_each(|(bytes, mip)| made.write_mip(queue, mip, bytes));
        made
    }

    fn make(
        device: &Gpu,
        label: &'static str,
        size: UVec3,
        mip_level_count: u32,
        format: TextureFormat,
        usage: TextureUsages,
        dimension: TextureViewDimension,
    ) -> Self {
        let texture = device.texture(
            label,
            &TextureDescriptor {
                label: None,
                size: Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
                mip_level_count,
                sample_count: 1,
                dimension: dimension.compatible_texture_dimension(),
                format,
                usage: TextureUsages::TEXTURE_BINDING | usage,
                view_formats: &[],
            },
        );
        Self {
            view: texture.create_view(&TextureViewDescriptor { dimension: Some(dimension), ..default() }),
            texture,
        }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture.width(), self.texture.height())
    }

    pub fn write(&self, queue: &RenderQueue, bytes: &[u8]) {
        self.write_mip(queue, 0, bytes);
    }

    /// Writes some whole rows of a texture that has one layer.
    pub fn write_rows(&self, queue: &RenderQueue, rows: Range<u32>, bytes: &[u8]) {
        let height = rows.len() as u32;
        queue.write_texture(
            TexelCopyTextureInfo {
                origin: Origin3d { x: 0, y: rows.start, z: 0 },
                ..self.texture.as_image_copy()
            },
            bytes,
            TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / height), ..default() },
            Extent3d { height, ..self.texture.size() },
        );
    }

    fn write_mip(&self, queue: &RenderQueue, mip_level: u32, bytes: &[u8]) {
        let size = self.texture.size().mip_level_size(mip_level, self.texture.dimension());
        let layout = TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(bytes.len() as u32 / (size.height * size.depth_or_array_layers)),
            rows_per_image: Some(size.height),
        };
        queue.write_texture(
            TexelCopyTextureInfo { mip_level, ..self.texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
    }
}
