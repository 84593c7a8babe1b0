//! The water's material.
//!
//! Changing a material asset makes Bevy build a new bind group. So the asset only names its water, whose
//! buffers live in the render world and are written in place. Bevy compiles the material's pipeline, and `draw.rs` draws with it.

use std::hash::Hash;

use bevy::ecs::system::{SystemParamItem, lifetimeless::SRes};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::shader::ShaderRef;

use super::buffers::{self, WaterBuffers};
use super::ripples::RippleGrids;
use crate::render::gpu::{BindingKind, layout_entries};
use crate::render::setup::keep_out_of_scenes;

/// Adds a material that Welter puts on waters, and keeps it out of scene files.
pub(super) fn plugin<M: Material<Data: Clone + Eq + Hash>>(app: &mut App) {
    app.add_plugins(MaterialPlugin::<M>::default());
    // The handle means nothing in a file. The material is made again after a load.
    keep_out_of_scenes::<MeshMaterial3d<M>>(app);
}

/// The layout of group 2, which `optics.wgsl` declares.
pub(super) fn view_layout(samples: u32) -> BindGroupLayoutDescriptor {
    use BindingKind::{Sampler, Texture, UnfilterableTexture, Uniform};
    use TextureViewDimension::{Cube, D2};
    let kinds =
        [BindingKind::depth(samples), UnfilterableTexture(D2), Sampler, Uniform, Texture(Cube), Texture(D2)];
    BindGroupLayoutDescriptor::new("welter_water_view", &layout_entries(ShaderStages::FRAGMENT, &kinds))
}

/// Draws one water's surface, or with `UNDERWATER` the view from inside it.
#[derive(Asset, TypePath, Clone, Debug)]
pub(super) struct WaterMaterial<const UNDERWATER: bool = false> {
    pub water: Entity,
}

impl<const UNDERWATER: bool> AsBindGroup for WaterMaterial<UNDERWATER> {
    type Data = ();
    type Param = (SRes<WaterBuffers>, SRes<RippleGrids>);

    fn label() -> &'static str {
        "welter_water"
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        (buffers, grids): &mut SystemParamItem<'_, '_, Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let bindings = buffers.bindings(self.water, grids).ok_or(AsBindGroupError::RetryNextUpdate)?;
        Ok(UnpreparedBindGroup { bindings: BindingResources(bindings) })
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        buffers::layout_entries()
    }
}

impl<const UNDERWATER: bool> Material for WaterMaterial<UNDERWATER> {
    fn vertex_shader() -> ShaderRef {
        if UNDERWATER {
            "embedded://bevy_welter/render/water/underwater.wgsl"
        } else {
            "embedded://bevy_welter/render/water/surface.wgsl"
        }
        .into()
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    /// This puts the material in a sorted phase, which it can be taken out of.
    fn reads_view_transmission_texture(&self) -> bool {
        true
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        (descriptor.label, descriptor.primitive.cull_mode) = (Some(Self::label().into()), None);
        // The shaders read no mesh's transform, so the view's inputs take that group's place.
        descriptor.layout[2] = view_layout(key.mesh_key.msaa_samples());
        if let Some(depth) = descriptor.depth_stencil.as_mut().filter(|_| UNDERWATER) {
            let has_atmosphere = key.mesh_key.contains(MeshPipelineKey::ATMOSPHERE);
            (depth.depth_write_enabled, depth.depth_compare) =
                (Some(has_atmosphere), Some(CompareFunction::Always));
        }
        Ok(())
    }
}
