//! Draws an effect into a camera's picture, with Bevy's lights, fog and tone mapping for that view.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::core_3d::main_opaque_pass_3d;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::ecs::system::SystemParam;
use bevy::mesh::{MeshVertexBufferLayout, MeshVertexBufferLayoutRef};
use bevy::pbr::{MeshPipeline, MeshPipelineKey, MeshViewBindGroup, ViewKeyCache, main_transmissive_pass_3d};
use bevy::platform::collections::HashMap;
use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_resource::{binding_types::*, *};
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::view::{ExtractedView, ViewDepthTexture, ViewTarget};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use bevy::shader::{ShaderDefVal, load_shader_library};

use super::texture::CANVAS_FORMAT;
use super::{Gpu, render_pass, tiling_sampler};
use crate::metering::AddMetered;
use crate::render::cover::{self, Cover, Covers};
use crate::render::idle::AddEffect;
use crate::render::warm_up::WarmViews;

/// A bind group that has not been used for this many frames is let go, and with it the textures that it holds.
const IDLE_FRAMES: u32 = 4;
/// Every effect's group starts with the view's depth, its smoke and a sampler: see `painter.wgsl`.
const SHARED_BINDINGS: usize = 3;
const MAX_BINDINGS: usize = SHARED_BINDINGS + 4;

/// What is laid on the opaque scene, in this order, before water and whatever is transparent.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decals {
    Scorch,
    Blood,
}

/// What is drawn after TAA and before bloom, in this order. None of it enters TAA's history, so none leaves a trail.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overdraw {
    Haze,
    Smoke,
    Flames,
    Droplets,
    Particles,
}

#[derive(Clone, Copy)]
pub enum Slot {
    Uniform,
    Storage,
    Image,
    /// An image that cannot be filtered.
    Data,
    Layers,
    Volume,
}

#[derive(Clone, Copy)]
pub enum Bound<'a> {
    Buffer(&'a Buffer),
    Image(&'a TextureView),
}

/// What a draw goes on. Its colour is premultiplied, and all but the last are blended.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The main pass, with its samples.
    Scene,
    /// The picture after TAA.
    Finished,
    /// A texture of the effect's own.
    Canvas,
    /// All of the picture's other half, in place of what it held.
    Flipped,
}

/// A pipeline. Its shader has the entry points `vertex` and `fragment`, and draws a triangle strip. Its label,
/// in capitals, is a shader def.
pub struct Recipe {
    pub label: &'static str,
    pub shader: fn(&AssetServer) -> Handle<Shader>,
    pub slots: &'static [Slot],
    pub target: Target,
}

impl Recipe {
    fn layout(&self, key: MeshPipelineKey) -> BindGroupLayoutDescriptor {
        let smooth = TextureSampleType::Float { filterable: true };
        let own = self.slots.iter().map(|slot| match slot {
            Slot::Uniform => uniform_buffer_sized(false, None),
            Slot::Storage => storage_buffer_read_only_sized(false, None),
            Slot::Image => texture_2d(smooth),
            Slot::Data => texture_2d(TextureSampleType::Float { filterable: false }),
            Slot::Layers => texture_2d_array(smooth),
            Slot::Volume => texture_3d(smooth),
        });
        let shared: [_; SHARED_BINDINGS] = [
            if key.msaa_samples() > 1 { texture_depth_2d_multisampled() } else { texture_depth_2d() },
            storage_buffer_read_only_sized(false, None),
            sampler(SamplerBindingType::Filtering),
        ];
        let entries =
            shared.into_iter().chain(own).zip(0..).map(|(it, n)| it.build(n, ShaderStages::VERTEX_FRAGMENT));
        BindGroupLayoutDescriptor::new(self.label, &entries.collect::<Vec<_>>())
    }

    /// Bevy's own pipeline for this view, with our shader.
    fn descriptor(
        &self,
        meshes: &MeshPipeline,
        key: MeshPipelineKey,
        assets: &AssetServer,
    ) -> Option<RenderPipelineDescriptor> {
        let no_mesh = MeshVertexBufferLayoutRef(Arc::new(MeshVertexBufferLayout::new(Vec::new(), default())));
        let mut descriptor = meshes.specialize(key, &no_mesh).ok()?;
        descriptor.layout[2] = self.layout(key);
        let (shader, mut shader_defs) = ((self.shader)(assets), descriptor.vertex.shader_defs);
        let own = self.label.to_uppercase().into();
        shader_defs.extend([
            ShaderDefVal::UInt("MATERIAL_BIND_GROUP".into(), 3),
            "WELTER_PAINTER".into(),
            own,
        ]);
        let targets = vec![Some(ColorTargetState {
            format: if self.target == Target::Canvas { CANVAS_FORMAT } else { key.target_format() },
            blend: (self.target != Target::Flipped).then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: ColorWrites::ALL,
        })];
        let count = if self.target == Target::Scene { key.msaa_samples() } else { 1 };
        Some(RenderPipelineDescriptor {
            label: Some(self.label.into()),
            layout: descriptor.layout,
            vertex: VertexState { shader: shader.clone(), shader_defs: shader_defs.clone(), ..default() },
            fragment: Some(FragmentState { shader, shader_defs, targets, ..default() }),
            primitive: PrimitiveState { topology: PrimitiveTopology::TriangleStrip, ..default() },
            multisample: MultisampleState { count, ..default() },
            ..default()
        })
    }
}

#[derive(Resource)]
pub struct Kept {
    sampler: Sampler,
    /// For a view with no smoke.
    clear: Option<Cover>,
    pipelines: HashMap<(&'static str, MeshPipelineKey), CachedRenderPipelineId>,
    /// By a hash of what they bind, each with the frames since its last use.
    groups: HashMap<(CachedRenderPipelineId, u64), (BindGroup, u32)>,
}

impl FromWorld for Kept {
    fn from_world(world: &mut World) -> Self {
        Self {
            sampler: tiling_sampler(world.resource()),
            clear: None,
            pipelines: default(),
            groups: default(),
        }
    }
}

impl Kept {
    fn pipeline(
        &mut self,
        recipe: &Recipe,
        key: MeshPipelineKey,
        (meshes, assets, cache): &Compiler,
    ) -> Option<CachedRenderPipelineId> {
        let queue = || Some(cache.queue_render_pipeline(recipe.descriptor(meshes, key, assets)?));
        let id = self.pipelines.get(&(recipe.label, key)).copied().or_else(queue)?;
        self.pipelines.insert((recipe.label, key), id);
        Some(id)
    }
}

type Compiler<'w> = (Res<'w, MeshPipeline>, Res<'w, AssetServer>, Res<'w, PipelineCache>);

#[derive(Resource, Default)]
struct Recipes(Vec<&'static Recipe>);

/// Has these compiled for each camera during the warm-up.
pub fn add_recipes(app: &mut App, recipes: &[&'static Recipe]) {
    app.sub_app_mut(RenderApp).world_mut().get_resource_or_init::<Recipes>().0.extend(recipes);
}

fn compile_ahead(views: Res<WarmViews>, recipes: Res<Recipes>, mut kept: ResMut<Kept>, compiler: Compiler) {
    for &key in views.due() {
        recipes.0.iter().for_each(|recipe| _ = kept.pipeline(recipe, key, &compiler));
    }
}

pub struct PainterPlugin;

impl Plugin for PainterPlugin {
    fn build(&self, app: &mut App) {
        crate::render::add_once(app, super::GpuPlugin);
        load_shader_library!(app, "painter.wgsl");
        let forget = |mut kept: ResMut<Kept>| {
            kept.groups.retain(|_, (_, idle)| {
                *idle += 1;
                *idle <= IDLE_FRAMES
            });
            if kept.groups.is_empty() {
                kept.clear = None;
            }
        };
        let order =
            (Overdraw::Haze, Overdraw::Smoke, Overdraw::Flames, Overdraw::Droplets, Overdraw::Particles)
                .chain();
        let decals = (Decals::Scorch, Decals::Blood)
            .chain()
            .after(main_opaque_pass_3d)
            .before(main_transmissive_pass_3d);
        app.add_plugins(cover::plugin)
            .sub_app_mut(RenderApp)
            .init_gpu_resource::<Kept>()
            .init_resource::<Recipes>()
            .add_metered(
                Render,
                compile_ahead.in_set(RenderSystems::Queue).run_if(resource_exists::<WarmViews>),
            )
            .add_effect(Render, forget.in_set(RenderSystems::Cleanup))
            .configure_sets(Core3d, decals.in_set(Core3dSystems::MainPass))
            .configure_sets(
                Core3d,
                order.after(Core3dSystems::EarlyPostProcess).before(Core3dSystems::PostProcess),
            );
    }
}

#[derive(SystemParam)]
pub struct Painter<'w, 's> {
    view: ViewQuery<'w, 's, Entity>,
    views: Query<
        'w,
        's,
        (
            (&'static ExtractedView, &'static ExtractedCamera, Option<&'static RenderLayers>),
            (&'static ViewTarget, &'static ViewDepthTexture, &'static MeshViewBindGroup),
        ),
    >,
    kept: ResMut<'w, Kept>,
    pub covers: Res<'w, Covers>,
    keys: Res<'w, ViewKeyCache>,
    compiler: Compiler<'w>,
    cache: Res<'w, PipelineCache>,
    device: Gpu<'w>,
    context: RenderContext<'w, 's>,
}

impl Painter<'_, '_> {
    /// The camera's entity in the main world.
    pub fn camera(&self) -> Entity {
        let view = self.views.get(self.view.entity());
        view.map_or(Entity::PLACEHOLDER, |((view, ..), _)| view.retained_view_entity.main_entity.id())
    }

    pub fn sees(&self, layers: &RenderLayers) -> bool {
        self.views
            .get(self.view.entity())
            .is_ok_and(|((.., own), _)| layers.intersects(own.unwrap_or_default()))
    }

    /// Whether this can be drawn now. The first time, it starts to compile.
    pub fn is_ready(&mut self, recipe: &Recipe) -> bool {
        self.pipeline(recipe).is_some()
    }

    fn pipeline(&mut self, recipe: &Recipe) -> Option<(CachedRenderPipelineId, MeshPipelineKey)> {
        let ((view, ..), (_, depth, _)) = self.views.get(self.view.entity()).ok()?;
        let key = *self.keys.get(&view.retained_view_entity)?;
        let id = self.kept.pipeline(recipe, key, &self.compiler)?;
        let is_readable = depth.texture.usage().contains(TextureUsages::TEXTURE_BINDING);
        (is_readable && self.cache.get_render_pipeline(id).is_some()).then_some((id, key))
    }

    /// `bound` fills the recipe's slots, but for the last of one that flips, which gets the picture so far.
    /// `canvas` is the texture of one that has its own, and whether to clear it first.
    pub fn draw(
        &mut self,
        recipe: &Recipe,
        bound: &[Bound],
        canvas: Option<(&TextureView, bool)>,
        vertices: u32,
        instances: Range<u32>,
    ) {
        let (Some((id, key)), main) = (self.pipeline(recipe), self.camera()) else { return };
        let (Ok(((_, camera, _), (target, depth, view_groups))), Some(pipeline)) =
            (self.views.get(self.view.entity()), self.cache.get_render_pipeline(id))
        else {
            return;
        };
        let flip = (recipe.target == Target::Flipped).then(|| target.post_process_write());
        let mut all = [Bound::Image(depth.view()); MAX_BINDINGS];
        let Kept { sampler, clear, groups, .. } = &mut *self.kept;
        let cover = self
            .covers
            .of(main)
            .unwrap_or_else(|| clear.get_or_insert_with(|| Cover::new(&self.device, "welter_smoke", 0)));
        all[1] = Bound::Buffer(&cover.0);
        let own = bound.iter().copied().chain(flip.as_ref().map(|flip| Bound::Image(flip.source)));
        all[SHARED_BINDINGS..].iter_mut().zip(own).for_each(|(slot, bound)| *slot = bound);
        let hash = FixedHasher.hash_one(all.map(|bound| match bound {
            Bound::Buffer(buffer) => (Some(buffer.id()), None),
            Bound::Image(image) => (None, Some(image.id())),
        }));

        let (group, idle) = groups.entry((id, hash)).or_insert_with(|| {
            let entry = |binding: usize| {
                let resource = match all[binding] {
                    _ if binding == SHARED_BINDINGS - 1 => BindingResource::Sampler(sampler),
                    Bound::Buffer(buffer) => buffer.as_entire_binding(),
                    Bound::Image(image) => BindingResource::TextureView(image),
                };
                BindGroupEntry { binding: binding as u32, resource }
            };
            let entries: Vec<_> = (0..SHARED_BINDINGS + recipe.slots.len()).map(entry).collect();
            let layout = self.cache.get_bind_group_layout(&recipe.layout(key));
            (self.device.create_bind_group(recipe.label, &layout, &entries), 0)
        });
        *idle = 0;

        let whole = canvas.or(flip.as_ref().map(|flip| (flip.destination, true)));
        let (view, clears) = whole.unwrap_or((target.main_texture_view(), false));
        let ops = Operations {
            load: if clears { LoadOp::Clear(default()) } else { LoadOp::Load },
            store: StoreOp::Store,
        };
        let color = match recipe.target {
            Target::Scene => target.get_color_attachment(),
            _ => RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops },
        };
        let viewport = camera.viewport.as_ref().filter(|_| whole.is_none());
        render_pass(&mut self.context, recipe.label, (color, None), viewport, |pass| {
            pass.set_render_pipeline(pipeline);
            pass.set_bind_group(0, &view_groups.main, &view_groups.main_offsets);
            pass.set_bind_group(1, &view_groups.binding_array, &[]);
            pass.set_bind_group(2, group, &[]);
            // The pass may still have to clear, and a browser warns of an empty draw.
            if !instances.is_empty() {
                pass.draw(0..vertices, instances);
            }
        });
    }
}
