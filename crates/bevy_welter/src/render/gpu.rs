//! GPU plumbing that several effects need.

use bevy::core_pipeline::schedule::camera_driver;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue};

/// A buffer for one `T`, to be written in place.
pub(super) fn uniform_buffer<T>(device: &RenderDevice, label: &'static str) -> Buffer {
    buffer(device, label, size_of::<T>() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
}

pub(super) fn buffer(device: &RenderDevice, label: &'static str, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

pub(super) fn compute_pipeline(
    cache: &PipelineCache,
    layout: BindGroupLayoutDescriptor,
    shader: &Handle<Shader>,
    entry: &'static str,
) -> CachedComputePipelineId {
    cache.queue_compute_pipeline(ComputePipelineDescriptor {
        label: Some(layout.label.clone()),
        layout: vec![layout],
        shader: shader.clone(),
        entry_point: Some(entry.into()),
        zero_initialize_workgroup_memory: true,
        ..default()
    })
}

/// Runs a pass once a frame, before any camera draws.
pub(super) fn add_simulation<M>(gpu: &mut SubApp, pass: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    gpu.add_systems(RenderGraph, pass.in_set(RenderGraphSystems::Render).before(camera_driver));
}

/// A trilinear sampler that repeats.
pub(super) fn tiling_sampler(device: &RenderDevice) -> Sampler {
    device.create_sampler(&SamplerDescriptor {
        address_mode_u: AddressMode::Repeat,
        address_mode_v: AddressMode::Repeat,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,

        ..default()
    })
}

/// Adds WGSL that was made in Rust, to be imported as `path`.
pub(super) fn add_shader_library(app: &mut App, path: &'static str, wgsl: &str) {
    #[derive(Resource, Default)]
    struct Libraries(Vec<Handle<Shader>>);
    let shader = Shader::from_wgsl(format!("#define_import_path {path}\n{wgsl}"), path);
    let handle = app.world_mut().resource_mut::<Assets<Shader>>().add(shader);
    app.world_mut().get_resource_or_init::<Libraries>().0.push(handle);
}

/// Makes a camera's depth buffer readable by a later pass.
pub(super) fn let_depth_be_read(camera: &mut Mut<Camera3d>) {
    let usages = TextureUsages::from(camera.depth_texture_usages);
    if !usages.contains(TextureUsages::TEXTURE_BINDING) {
        camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
    }
}

pub(super) struct DataTexture {
    pub texture: Texture,
    pub view: TextureView,
}

impl DataTexture {
    /// One layer, for the CPU to write.
    pub fn new(device: &RenderDevice, label: &'static str, size: UVec2, format: TextureFormat) -> Self {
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
    pub fn simulated(device: &RenderDevice, label: &'static str, side: u32, layers: u32) -> Self {
        let (size, usage) = (UVec3::new(side, side, layers), TextureUsages::STORAGE_BINDING);
        Self::make(device, label, size, 1, TextureFormat::Rgba16Float, usage, TextureViewDimension::D2Array)
    }

    /// Square layers with all their mips. `texels` are in 0..1, and `N` is 1 or 4.
    pub fn painted<const N: usize>(
        (device, queue): (&RenderDevice, &RenderQueue),
        label: &'static str,
        side: u32,
        mut texels: Vec<[f32; N]>,
    ) -> Self {
        let (layers, mips) = (texels.len() as u32 / (side * side), side.ilog2() + 1);
        let format = if N == 1 { TextureFormat::R8Unorm } else { TextureFormat::Rgba8Unorm };
        let size = UVec3::new(side, side, layers);
        let made = Self::make(
            device,
            label,
            size,
            mips,
            format,
            TextureUsages::COPY_DST,
            TextureViewDimension::D2Array,
        );
        for mip in 0..mips {
            let bytes: Vec<u8> =
                texels.as_flattened().iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
            made.write_mip(queue, mip, &bytes);
            let side = (side >> mip) as usize;
            let mean = |index: usize| {
                let first = index / (side / 2) * 2 * side + index % (side / 2) * 2;
                std::array::from_fn(|n| {
                    [0, 1, side, side + 1].iter().map(|step| texels[first + step][n]).sum::<f32>() / 4.0
                })
            };
            texels = (0..(side / 2).pow(2) * layers as usize).map(mean).collect();
        }
        made
    }

    /// What [`painted`](Self::painted) makes the GPU hold.
    pub const fn painted_bytes(side: u32, layers: u32, channels: u32) -> u64 {
        ((4 * side * side - 1) / 3 * layers * channels) as u64
    }

    fn make(
        device: &RenderDevice,
        label: &'static str,
        size: UVec3,
        mip_level_count: u32,
        format: TextureFormat,
        usage: TextureUsages,
        dimension: TextureViewDimension,
    ) -> Self {
        let texture = device.create_texture(&TextureDescriptor {
            label: Some(label),
            size: Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
            mip_level_count,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING | usage,
            view_formats: &[],
        });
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

    fn write_mip(&self, queue: &RenderQueue, mip_level: u32, bytes: &[u8]) {
        let size = self.texture.size().mip_level_size(mip_level, TextureDimension::D2);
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
