//! Describes the render pipelines that effects draw with, and compiles one for each kind of view.

use std::sync::Arc;

use bevy::core_pipeline::FullscreenShader;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{MeshVertexBufferLayout, MeshVertexBufferLayoutRef};
use bevy::pbr::{MeshPipeline, MeshPipelineKey, ViewKeyCache};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::render::view::ExtractedView;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::ShaderDefVal;

use crate::metering::AddMetered;
use crate::render::gpu::{BindingKind, DeviceSupport, OFFSCREEN_FORMAT, layout_entries};
use crate::render::warm_up::WarmViews;

/// Describes a render pipeline. Write one as a constant, with `..PipelineDesc::DEFAULT`.
pub struct PipelineDesc {
    /// Names the pipeline and its pass. The warm-up waits only for labels that start with `welter`.
    pub label: &'static str,
    /// Names the effect in the message for a device that cannot run it.
    pub effect: &'static str,
    /// The shader, whose entry points are `fragment` and, unless it is full-screen, `vertex`.
    pub shader: fn(&AssetServer) -> Handle<Shader>,
    pub shader_defs: &'static [&'static str],
    pub inputs: Inputs,
    /// The effect's own bindings, which follow those that [`inputs`](Self::inputs) gives.
    pub bindings: &'static [BindingKind],
    pub geometry: Geometry,
    pub target: Target,
    pub blend: Blend,
}

/// What a shader is given besides its own bindings.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    /// Bevy's view and lights in groups 0 and 1. Group 2 starts with the view's depths, its smoke and its media, as
    /// `effect_pass.wgsl` declares.
    LitView,
    /// The same without the smoke, which saves a storage buffer.
    LitSurface,
    /// Only the view's depth and its `effect_view`, at the start of group 0. Such a pipeline is not compiled again when a
    /// camera gains a prepass, fog or an environment map.
    Depth,
    None,
}

impl Inputs {
    pub(super) fn is_lit(self) -> bool {
        matches!(self, Self::LitView | Self::LitSurface)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Geometry {
    /// Bevy's full-screen triangle.
    FullScreen,
    /// A triangle strip of this many vertices for each instance.
    Strip(u32),
}

impl Geometry {
    pub const QUAD: Self = Self::Strip(4);
}

/// The texture that a pipeline draws to.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The main pass's, with its MSAA samples.
    MainPass,
    /// The camera's picture once it has been resolved.
    Resolved,
    /// A texture of the effect's own.
    Offscreen,
    /// The whole of the camera's other post-processing texture. The picture so far fills the last binding.
    PostProcess,
    /// The same, with the MSAA samples of the main pass.
    WriteBack,
    /// The camera's other post-processing texture, which is spare until the next swap. The picture fills the last binding.
    Spare,
    /// The main pass's, with the spare texture in the last binding.
    FromSpare,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    Premultiplied,
    /// Straight alpha, which leaves the target's own alpha as it is.
    ColorOnly,
    /// The next two leave it as it is too.
    Multiply,
    Add,
    Replace,
}

impl PipelineDesc {
    /// Lit quads with premultiplied alpha, drawn over the resolved picture. It lacks a label and a shader.
    pub const DEFAULT: Self = Self {
        label: "",
        effect: "",
        shader: |_| Handle::default(),
        shader_defs: &[],
        inputs: Inputs::LitView,
        bindings: &[],
        geometry: Geometry::QUAD,
        target: Target::Resolved,
        blend: Blend::Premultiplied,
    };

    /// Drops the bits of a view's key that this pipeline does not depend on.
    fn reduce(&self, key: MeshPipelineKey) -> MeshPipelineKey {
        if self.inputs.is_lit() {
            return key;
        }
        MeshPipelineKey::from_msaa_samples(key.msaa_samples())
            | MeshPipelineKey::from_target_format(key.target_format())
    }

    /// The layout of the last bind group, which is the effect's.
    fn layout(&self, key: MeshPipelineKey) -> BindGroupLayoutDescriptor {
        use BindingKind::{Sampler, Storage, Texture, Uniform};
        let (depth, haze) = (BindingKind::depth(key.msaa_samples()), Texture(TextureViewDimension::D3));
        let given: &[_] = match self.inputs {
            Inputs::LitView => &[depth, Storage, Sampler, Uniform, depth, haze],
            Inputs::LitSurface => &[depth, Uniform, Sampler, Uniform, depth, haze],
            Inputs::Depth => &[depth, Uniform],
            Inputs::None => &[],
        };
        let entries = layout_entries(ShaderStages::VERTEX_FRAGMENT, given.iter().chain(self.bindings));
        BindGroupLayoutDescriptor::new(self.label, &entries)
    }

    fn color_target(&self, key: MeshPipelineKey) -> ColorTargetState {
        let format = if self.target == Target::Offscreen { OFFSCREEN_FORMAT } else { key.target_format() };
        let sum = |src_factor, dst_factor| {
            let color = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
            (Some(BlendState { color, alpha: BlendComponent::REPLACE }), ColorWrites::COLOR)
        };
        let (blend, write_mask) = match self.blend {
            Blend::Premultiplied => (Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ColorWrites::ALL),
            Blend::ColorOnly => (Some(BlendState::ALPHA_BLENDING), ColorWrites::COLOR),
            Blend::Multiply => sum(BlendFactor::Zero, BlendFactor::Src),
            Blend::Add => sum(BlendFactor::One, BlendFactor::One),
            Blend::Replace => (None, ColorWrites::ALL),
        };
        ColorTargetState { format, blend, write_mask }
    }
}

/// The pipelines that the warm-up compiles for each kind of view.
#[derive(Resource, Default)]
pub(super) struct WarmUpPipelines(pub Vec<&'static PipelineDesc>);

/// The pipelines that have been queued on this device, by label, shader defs and kind of view. One that the device
/// cannot run is `None`.
#[derive(Resource, Default)]
struct Specialized(
    HashMap<(&'static str, &'static [&'static str], MeshPipelineKey), Option<CachedRenderPipelineId>>,
);

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<Specialized>()
        .init_resource::<WarmUpPipelines>()
        .add_metered(Render, warm_up.in_set(RenderSystems::Queue).run_if(resource_exists::<WarmViews>));
}

fn warm_up(views: Res<WarmViews>, all: Res<WarmUpPipelines>, mut pipelines: EffectPipelines) {
    for &key in views.due() {
        all.0.iter().for_each(|desc| _ = pipelines.specialize(desc, key));
    }
}

/// Finds or queues the pipeline that draws an effect in a view.
#[derive(SystemParam)]
pub struct EffectPipelines<'w> {
    specialized: ResMut<'w, Specialized>,
    view_keys: Res<'w, ViewKeyCache>,
    meshes: Res<'w, MeshPipeline>,
    full_screen: Res<'w, FullscreenShader>,
    assets: Res<'w, AssetServer>,
    device: Res<'w, RenderDevice>,
    support: Res<'w, DeviceSupport>,
    pub(super) cache: Res<'w, PipelineCache>,
}

impl EffectPipelines<'_> {
    /// Gives the pipeline's id. The first call for a kind of view starts to compile it.
    pub fn queue(&mut self, desc: &PipelineDesc, view: &ExtractedView) -> Option<CachedRenderPipelineId> {
        self.specialize(desc, *self.view_keys.get(&view.retained_view_entity)?)
    }

    /// The layout of the effect's bind group in a pipeline that has been compiled.
    pub(super) fn effect_layout(&self, id: CachedRenderPipelineId) -> BindGroupLayout {
        let layouts = &self.cache.get_render_pipeline_descriptor(id).layout;
        self.cache.get_bind_group_layout(layouts.last().expect("the effect's group is the last"))
    }

    fn specialize(&mut self, desc: &PipelineDesc, key: MeshPipelineKey) -> Option<CachedRenderPipelineId> {
        let key = desc.reduce(key);
        if let Some(&id) = self.specialized.0.get(&(desc.label, desc.shader_defs, key)) {
            return id;
        }
        let descriptor = self.descriptor(desc, key)?;
        let is_supported = self.support.check(&self.device, desc.effect, &descriptor.layout);
        let id = is_supported.then(|| self.cache.queue_render_pipeline(descriptor));
        self.specialized.0.insert((desc.label, desc.shader_defs, key), id);
        id
    }

    /// The layouts of the bind groups before the effect's, and the shader defs that go with them.
    fn view_inputs(
        &self,
        inputs: Inputs,
        key: MeshPipelineKey,
    ) -> Option<(Vec<BindGroupLayoutDescriptor>, Vec<ShaderDefVal>)> {
        if !inputs.is_lit() {
            let multisampled = (key.msaa_samples() > 1).then_some("MULTISAMPLED");
            return Some((
                Vec::new(),
                multisampled.into_iter().chain(["WELTER_DEPTH_INPUTS"]).map(Into::into).collect(),
            ));
        }
        // Bevy's lighting needs the layouts and the shader defs that a mesh would get in this view.
        let no_mesh = MeshVertexBufferLayoutRef(Arc::new(MeshVertexBufferLayout::new(Vec::new(), default())));
        let RenderPipelineDescriptor { mut layout, vertex, .. } =
            self.meshes.specialize(key, &no_mesh).ok()?;
        layout.truncate(2);
        let own = [ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 3), "WELTER_EFFECT_PASS".into()];
        Some((layout, vertex.shader_defs.into_iter().chain(own).collect()))
    }

    fn descriptor(&self, desc: &PipelineDesc, key: MeshPipelineKey) -> Option<RenderPipelineDescriptor> {
        let (mut layout, mut shader_defs) = self.view_inputs(desc.inputs, key)?;
        layout.push(desc.layout(key));
        shader_defs.extend(desc.shader_defs.iter().map(|&name| name.into()));
        let shader = (desc.shader)(&self.assets);
        let vertex = match desc.geometry {
            Geometry::FullScreen => self.full_screen.to_vertex_state(),
            Geometry::Strip(_) => {
                VertexState { shader: shader.clone(), shader_defs: shader_defs.clone(), ..default() }
            }
        };
        let targets = vec![Some(desc.color_target(key))];
        let is_sampled = matches!(desc.target, Target::MainPass | Target::WriteBack | Target::FromSpare);
        let count = if is_sampled { key.msaa_samples() } else { 1 };
        Some(RenderPipelineDescriptor {
            label: Some(desc.label.into()),
            layout,
            vertex,
            fragment: Some(FragmentState { shader, shader_defs, targets, ..default() }),
            primitive: PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..default() },
            multisample: MultisampleState { count, ..default() },
            ..default()
        })
    }
}
