//! The water's material, and a game's own extensions of it.
//!
//! Changing a material asset makes Bevy build a new bind group. So the asset only names its water, whose
//! buffers live in the render world and are written in place.

use std::hash::Hash;
use std::marker::PhantomData;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::Allow;
use bevy::ecs::system::{SystemParamItem, lifetimeless::SRes};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::*;
use bevy::render::renderer::RenderDevice;
use bevy::shader::ShaderRef;

use super::buffers::{self, WaterBuffers};
use super::ripples::RippleGrids;
use super::surfaces::{self, DrawnWater};
use crate::render::idle::AddEffect;

/// Draws one water's surface, or with `VEIL` the view from inside it.
#[derive(Asset, TypePath, Clone, Debug)]
pub(super) struct WaterMaterial<const VEIL: bool = false> {
    pub water: Entity,
}

impl<const VEIL: bool> AsBindGroup for WaterMaterial<VEIL> {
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

impl<const VEIL: bool> Material for WaterMaterial<VEIL> {
    fn vertex_shader() -> ShaderRef {
        if VEIL {
            "embedded://bevy_welter/render/water/veil.wgsl"
        } else {
            "embedded://bevy_welter/render/water/surface.wgsl"
        }
        .into()
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    /// The veil is sorted before every surface, and the surfaces before any glass.
    fn depth_bias(&self) -> f32 {
        if VEIL { -2.0e9 } else { -1.0e9 }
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
        (descriptor.label, descriptor.primitive.cull_mode) = (Some(Self::label().into()), None);
        if let Some(depth) = descriptor.depth_stencil.as_mut().filter(|_| VEIL) {
            (depth.depth_write_enabled, depth.depth_compare) = (Some(false), Some(CompareFunction::Always));
        }
        Ok(())
    }
}

/// On a [`Water`](crate::game::Water): draws it with a material of the game's own. Add its [`WaterStylePlugin`].
///
/// The extension's fragment shader takes a `Surface` from the import `welter::water`, and its bindings
/// start at 100. The mesh, the waves, motion vectors and the view from under water stay Welter's.
#[derive(Component, Clone, Debug)]
pub struct WaterStyle<E: MaterialExtension>(pub E);

/// On a water that has some [`WaterStyle`].
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct Styled;

/// Draws the waters that have a [`WaterStyle<E>`]. Add it after [`WelterPlugins`](crate::WelterPlugins).
#[derive(Debug)]
pub struct WaterStylePlugin<E>(PhantomData<E>);

impl<E> Default for WaterStylePlugin<E> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<E: MaterialExtension<Data: Copy + Eq + Hash>> Plugin for WaterStylePlugin<E> {
    fn build(&self, app: &mut App) {
        if crate::render::has_renderer(app) {
            app.add_plugins(MaterialPlugin::<ExtendedMaterial<WaterMaterial, E>>::default())
                .add_effect(Update, attach_style::<E>.after(surfaces::attach_meshes).before(attach_plain));
        }
    }
}

fn attach_style<E: MaterialExtension>(
    mut commands: Commands,
    mut materials: ResMut<Assets<ExtendedMaterial<WaterMaterial, E>>>,
    changed: Query<
        (Entity, &WaterStyle<E>),
        (With<DrawnWater>, Or<(Changed<DrawnWater>, Changed<WaterStyle<E>>)>),
    >,
    stale: Query<
        Entity,
        (
            With<MeshMaterial3d<ExtendedMaterial<WaterMaterial, E>>>,
            Or<(Without<DrawnWater>, Without<WaterStyle<E>>)>,
            Allow<Disabled>,
        ),
    >,
) {
    for (water, WaterStyle(extension)) in &changed {
        let material =
            materials.add(ExtendedMaterial { base: WaterMaterial { water }, extension: extension.clone() });
        commands
            .entity(water)
            .try_remove::<MeshMaterial3d<WaterMaterial>>()
            .try_insert((Styled, MeshMaterial3d(material)));
    }
    for water in &stale {
        commands.entity(water).try_remove::<(Styled, MeshMaterial3d<ExtendedMaterial<WaterMaterial, E>>)>();
    }
}

pub(super) fn attach_plain(
    mut commands: Commands,
    mut materials: ResMut<Assets<WaterMaterial>>,
    waters: Query<
        Entity,
        (
            With<DrawnWater>,
            Without<Styled>,
            Or<(Changed<DrawnWater>, Without<MeshMaterial3d<WaterMaterial>>)>,
        ),
    >,
) {
    for water in &waters {
        commands.entity(water).try_insert(MeshMaterial3d(materials.add(WaterMaterial { water })));
    }
}
