//! Textures that Welter makes and fills itself.

use std::ops::Range;

use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;

use super::bindings::Binding;
use super::memory::{Gpu, Tracked};
use super::support::has_compute;

/// The format of the textures that effects draw to before they reach the picture.
pub const OFFSCREEN_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// Square layers with all their mips, ready to be uploaded.
pub struct TextureData {
    size: UVec3,
    format: TextureFormat,
    mips: Vec<Vec<u8>>,
}

impl TextureData {
    /// Quantises `texels`, which are in 0..1, and builds their mips with a box filter. `N` is 1 or 4.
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

/// A texture whose memory is counted, and a view of all of it.
pub struct GpuTexture {
    pub texture: Tracked<Texture>,
    pub view: TextureView,
}

impl GpuTexture {
    /// Creates one layer, for the CPU to write.
    pub fn new(gpu: &Gpu, label: &'static str, size: UVec2, format: TextureFormat) -> Self {
        Self::create(gpu, label, size.extend(1), 1, format, TextureUsages::COPY_DST, TextureViewDimension::D2)
    }

    /// Creates square layers, for a compute shader to write.
    pub fn storage_array(gpu: &Gpu, label: &'static str, side: u32, layers: u32) -> Self {
        let usage =
            if has_compute(&gpu.limits()) { TextureUsages::STORAGE_BINDING } else { TextureUsages::empty() };
        let size = UVec3::new(side, side, layers);
        Self::create(gpu, label, size, 1, TextureFormat::Rgba16Float, usage, TextureViewDimension::D2Array)
    }

    /// Creates a 3D texture. The CPU writes one of `R8Unorm`, and a compute shader any other.
    pub fn volume(gpu: &Gpu, label: &'static str, side: u32, format: TextureFormat) -> Self {
        let usage = if format == TextureFormat::R8Unorm {
            TextureUsages::COPY_DST
        } else {
            TextureUsages::STORAGE_BINDING
        };
        Self::create(gpu, label, UVec3::splat(side), 1, format, usage, TextureViewDimension::D3)
    }

    /// Creates one layer of [`OFFSCREEN_FORMAT`], to draw to.
    pub fn offscreen(gpu: &Gpu, label: &'static str, size: UVec2) -> Self {
        Self::create(
            gpu,
            label,
            size.extend(1),
            1,
            OFFSCREEN_FORMAT,
            TextureUsages::RENDER_ATTACHMENT,
            TextureViewDimension::D2,
        )
    }

    /// Creates an array texture, and uploads `data` to it.
    pub fn from_data(gpu: &Gpu, label: &'static str, data: &TextureData) -> Self {
        let (TextureData { size, format, mips }, usage) = (data, TextureUsages::COPY_DST);
        let made =
            Self::create(gpu, label, *size, mips.len() as u32, *format, usage, TextureViewDimension::D2Array);
        mips.iter().zip(0..).for_each(|(bytes, mip)| made.write_mip(gpu, mip, bytes));
        made
    }

    fn create(
        gpu: &Gpu,
        label: &'static str,
        size: UVec3,
        mip_level_count: u32,
        format: TextureFormat,
        usage: TextureUsages,
        dimension: TextureViewDimension,
    ) -> Self {
        let texture = gpu.texture(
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

    pub fn binding(&self) -> Binding<'_> {
        Binding::Texture(&self.view)
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture.width(), self.texture.height())
    }

    pub fn write(&self, gpu: &Gpu, bytes: &[u8]) {
        self.write_mip(gpu, 0, bytes);
    }

    /// Writes some whole rows of a texture that has one layer.
    pub fn write_rows(&self, gpu: &Gpu, rows: Range<u32>, bytes: &[u8]) {
        let height = rows.len() as u32;
        gpu.queue.write_texture(
            TexelCopyTextureInfo {
                origin: Origin3d { x: 0, y: rows.start, z: 0 },
                ..self.texture.as_image_copy()
            },
            bytes,
            TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / height), ..default() },
            Extent3d { height, ..self.texture.size() },
        );
    }

    fn write_mip(&self, gpu: &Gpu, mip_level: u32, bytes: &[u8]) {
        let size = self.texture.size().mip_level_size(mip_level, self.texture.dimension());
        let layout = TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(bytes.len() as u32 / (size.height * size.depth_or_array_layers)),
            rows_per_image: Some(size.height),
        };
        gpu.queue.write_texture(
            TexelCopyTextureInfo { mip_level, ..self.texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
    }
}

/// Creates a trilinear sampler that repeats.
pub fn tiling_sampler(device: &RenderDevice) -> Sampler {
    device.create_sampler(&SamplerDescriptor {
        address_mode_u: AddressMode::Repeat,
        address_mode_v: AddressMode::Repeat,
        address_mode_w: AddressMode::Repeat,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..default()
    })
}
