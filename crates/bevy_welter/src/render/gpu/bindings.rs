//! Bind groups whose bindings are numbered in order from 0, for compute and render pipelines alike.

use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::RenderDevice;

/// What a shader declares at one binding.
#[derive(Clone, Copy)]
pub enum BindingKind {
    Uniform,
    /// A uniform for the vertex shader alone. Bevy's view leaves few to a fragment shader.
    VertexUniform,
    /// A storage buffer that is only read.
    Storage,
    /// The same, for the vertex shader alone. Bevy's lights and order-independent transparency leave few to a fragment shader.
    VertexStorage,
    WritableStorage,
    Sampler,
    Depth,
    MultisampledDepth,
    Texture(TextureViewDimension),
    UnfilterableTexture(TextureViewDimension),
    /// A flat texture of unsigned integers.
    UintTexture,
    /// A storage texture that is only written.
    StorageTexture(TextureViewDimension, TextureFormat),
}

impl BindingKind {
    /// The kind of a depth texture that has this many samples.
    pub fn depth(samples: u32) -> Self {
        if samples > 1 { Self::MultisampledDepth } else { Self::Depth }
    }

    fn builder(self) -> BindGroupLayoutEntryBuilder {
        let texture = |view_dimension, filterable| {
            let sample_type = TextureSampleType::Float { filterable };
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
                .into_bind_group_layout_entry_builder()
        };
        match self {
            Self::Uniform => uniform_buffer_sized(false, None),
            Self::VertexUniform => Self::Uniform.builder().visibility(ShaderStages::VERTEX),
            Self::Storage => storage_buffer_read_only_sized(false, None),
            Self::VertexStorage => Self::Storage.builder().visibility(ShaderStages::VERTEX),
            Self::WritableStorage => storage_buffer_sized(false, None),
            Self::Sampler => sampler(SamplerBindingType::Filtering),
            Self::Depth => texture_depth_2d(),
            Self::MultisampledDepth => texture_depth_2d_multisampled(),
            Self::Texture(dimension) => texture(dimension, true),
            Self::UnfilterableTexture(dimension) => texture(dimension, false),
            Self::UintTexture => texture_2d(TextureSampleType::Uint),
            Self::StorageTexture(view_dimension, format) => BindingType::StorageTexture {
                access: StorageTextureAccess::WriteOnly,
                format,
                view_dimension,
            }
            .into_bind_group_layout_entry_builder(),
        }
    }
}

pub fn layout_entries<'a>(
    stages: ShaderStages,
    kinds: impl IntoIterator<Item = &'a BindingKind>,
) -> Vec<BindGroupLayoutEntry> {
    kinds.into_iter().zip(0..).map(|(kind, binding)| kind.builder().build(binding, stages)).collect()
}

/// The resource that fills one binding. Its hash is that of the resource's id.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Buffer(&'a Buffer),
    Texture(&'a TextureView),
    Sampler(&'a Sampler),
}

impl std::hash::Hash for Binding<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match self {
            Self::Buffer(buffer) => buffer.id().hash(state),
            Self::Texture(view) => view.id().hash(state),
            Self::Sampler(sampler) => sampler.id().hash(state),
        }
    }
}

pub fn bind_group<'a>(
    device: &RenderDevice,
    label: &'static str,
    layout: &BindGroupLayout,
    bindings: impl IntoIterator<Item = Binding<'a>>,
) -> BindGroup {
    let resources = bindings.into_iter().map(|binding| match binding {
        Binding::Buffer(buffer) => buffer.as_entire_binding(),
        Binding::Texture(view) => BindingResource::TextureView(view),
        Binding::Sampler(sampler) => BindingResource::Sampler(sampler),
    });
    let entries: Vec<_> =
        resources.zip(0..).map(|(resource, binding)| BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(label, layout, &entries)
}
