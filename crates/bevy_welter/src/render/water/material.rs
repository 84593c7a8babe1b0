//! The water's material, and the uniform buffer that feeds it.
//!
//! Changing a material asset makes Bevy build a new buffer and bind group. So the asset only names
//! its water, and the buffer lives in the render world, where it is written in place.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::{SystemParamItem, lifetimeless::SRes};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{binding_types::uniform_buffer_sized, *};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Extract, RenderApp, RenderStartup};
use bevy::shader::{ShaderDefVal, ShaderRef};
use welter::{Surface, Tier, WaveUniform};

use super::{DrawnWater, WaterLook, chop, grid};
use crate::game::WelterId;
use crate::render::{Budget, frame::Frame};

/// The WGSL struct `Water`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct WaterUniform {
    waves: WaveUniform,
    chop: [WaveUniform; 2],
    color: [f32; 3],
    clarity: f32,
    steepness: f32,
    reach: f32,
    padding: [f32; 2],
}

pub(super) const UNIFORM_BYTES: u64 = size_of::<WaterUniform>() as u64;

#[derive(Asset, TypePath, Clone, Debug)]
pub(super) struct WaterMaterial {
    pub water: Entity,
}

/// By main-world entity.
#[derive(Resource, Default)]
pub(super) struct WaterBuffers(EntityHashMap<Buffer>);

#[derive(Resource)]
struct Chop([[welter::Water; 2]; Tier::ALL.len()]);

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(MaterialPlugin::<WaterMaterial>::default());
    app.sub_app_mut(RenderApp)
        .insert_resource(Chop(Tier::ALL.map(chop::seas)))
        .init_resource::<WaterBuffers>()
        // This runs again with a new device, to which the old buffers are no use.
        .add_systems(RenderStartup, |mut buffers: ResMut<WaterBuffers>| buffers.0.clear())
        .add_systems(ExtractSchedule, extract_waters);
}

fn extract_waters(
    frame: Extract<Frame>,
    waters: Extract<Query<(Entity, &WelterId, &WaterLook), With<DrawnWater>>>,
    (chop, budget): (Res<Chop>, Extract<Res<Budget>>),
    mut buffers: ResMut<WaterBuffers>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    buffers.0.retain(|&entity, _| waters.contains(entity));
    let (env, lead, chop) = (&frame.state, frame.lead_seconds(), &chop.0[budget.tier as usize]);
    for (entity, id, look) in &waters {
        let fine = |sea| Surface::new(sea, env.clock().seconds() + f64::from(lead), env.origin());
        let surfaces = (env.waters().surface_after(id.0, lead), fine(&chop[0]), fine(&chop[1]));
        let (Ok(surface), Ok(long_chop), Ok(short_chop)) = surfaces else { continue };
        let uniform = WaterUniform {
            waves: WaveUniform::new(&surface),
            chop: [&long_chop, &short_chop].map(WaveUniform::new),
            color: look.color.to_linear().to_f32_array_no_alpha().map(|channel| channel.max(0.0)),
            clarity: look.clarity.max(1.0e-3),
            steepness: surface.steepness(),
            reach: surface.reach(),
            padding: [0.0; 2],
        };
        let make = || crate::render::uniform_buffer::<WaterUniform>(&device, "welter_water");
        let buffer = buffers.0.entry(entity).or_insert_with(make);
        queue.write_buffer(buffer, 0, bytemuck::bytes_of(&uniform));
    }
}

impl AsBindGroup for WaterMaterial {
    type Data = ();
    type Param = SRes<WaterBuffers>;

    fn label() -> &'static str {
        "welter_water"
    }

    fn bind_group_data(&self) {}

    fn unprepared_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        buffers: &mut SystemParamItem<'_, '_, Self::Param>,
        _: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let buffer = buffers.0.get(&self.water).ok_or(AsBindGroupError::RetryNextUpdate)?;
        Ok(UnpreparedBindGroup {
            bindings: BindingResources(vec![(0, OwnedBindingResource::Buffer(buffer.clone()))]),
        })
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let buffer = uniform_buffer_sized(false, BufferSize::new(UNIFORM_BYTES));
        BindGroupLayoutEntries::single(ShaderStages::VERTEX_FRAGMENT, buffer).to_vec()
    }
}

impl Material for WaterMaterial {
    fn vertex_shader() -> ShaderRef {
        "embedded://bevy_welter/render/water/surface.wgsl".into()
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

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
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        let slack = ShaderDefVal::Int("SLACK_CELLS".into(), grid::SLACK_CELLS);
        descriptor.vertex.shader_defs.push(slack.clone());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.push(slack);
        }
        Ok(())
    }
}
