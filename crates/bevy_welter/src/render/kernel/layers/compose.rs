//! Draws a view's layers and the blended effects between them.

use bevy::camera::MainPassResolutionOverride;
use bevy::core_pipeline::core_3d::{Transparent3d, main_transparent_pass_3d};
use bevy::core_pipeline::oit::resolve::node::oit_resolve;
use bevy::pbr::{Transmissive3d, main_transmissive_pass_3d};
use bevy::prelude::*;
use bevy::render::camera::TemporalJitter;
use bevy::render::renderer::CurrentView;
use bevy::render::view::{ExtractedView, RetainedViewEntity, ViewDepthTexture};

use super::super::draw_order::{DrawBlended, FadeByFog};
use super::super::effect_view::{EffectView, EffectViews, Layer, Stage};
use super::passes::{copy_picture, fade_by_water, remove_jitter, write_back};
use super::phases::lend_layer;

/// A point of the frame at which layers are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Point {
    /// The end of the main pass.
    MainPass,
    /// Just after the fog of war.
    BeforeTaa,
    AfterTaa,
}

/// The view that `Core3d` is running for.
#[derive(Clone, Copy)]
struct Current {
    entity: Entity,
    key: RetainedViewEntity,
    /// Whether it has TAA. An upscaler does not count, since after one the picture no longer fits the depth.
    has_taa: bool,
}

impl Current {
    fn of(world: &World) -> Option<Self> {
        let view = world.get_entity(world.get_resource::<CurrentView>()?.0).ok()?;
        let has_taa = view.contains::<TemporalJitter>() && !view.contains::<MainPassResolutionOverride>();
        Some(Self { entity: view.id(), key: view.get::<ExtractedView>()?.retained_view_entity, has_taa })
    }

    fn view(self, world: &World) -> Option<&EffectView> {
        world.get_resource::<EffectViews>()?.get(&self.key.main_entity.id())
    }

    fn point_of(self, stage: Stage) -> Point {
        match stage {
            Stage::MainPass => Point::MainPass,
            Stage::AmongEffects if self.has_taa => Point::AfterTaa,
            _ => Point::BeforeTaa,
        }
    }

    fn has_effects_at(self, world: &World, point: Point) -> bool {
        self.point_of(Stage::AmongEffects) == point && self.view(world).is_some_and(|view| view.has_effects)
    }

    fn set_layer(self, world: &mut World, layer: Option<usize>) {
        if let Some(view) = world.resource_mut::<EffectViews>().get_mut(&self.key.main_entity.id()) {
            view.layer = layer;
        }
    }

    /// Draws a layer's things with Bevy's passes.
    fn draw_things(self, world: &mut World, index: usize) {
        lend_layer::<Transmissive3d>(world, &self.key, index, |world| run(world, main_transmissive_pass_3d));
        lend_layer::<Transparent3d>(world, &self.key, index, |world| {
            run(world, main_transparent_pass_3d);
            run(world, oit_resolve);
        });
    }

    fn draw_layer(self, world: &mut World, index: usize, layer: &Layer) {
        self.set_layer(world, Some(index));
        if layer.covers_effects {
            world.run_schedule(DrawBlended);
            run(world, write_back);
        }
        let opaque_depth = self.view(world).and_then(|view| view.opaque_depth.clone());
        let opaque_depth = opaque_depth.filter(|_| layer.is_wet);
        if opaque_depth.is_some() || layer.is_fogged {
            run(world, copy_picture);
        }
        match opaque_depth {
            Some(opaque_depth) => {
                let with_water = self.swap_depth(world, ViewDepthTexture::new(opaque_depth, None));
                self.draw_things(world, index);
                with_water.into_iter().for_each(|depth| _ = self.swap_depth(world, depth));
                run(world, fade_by_water);
            }
            None => self.draw_things(world, index),
        }
        if layer.is_fogged {
            world.run_schedule(FadeByFog);
        }
        self.set_layer(world, None);
    }

    fn swap_depth(self, world: &mut World, depth: ViewDepthTexture) -> Option<ViewDepthTexture> {
        Some(std::mem::replace(&mut *world.get_mut::<ViewDepthTexture>(self.entity)?, depth))
    }
}

/// Runs a pass. It is skipped for a view that lacks what it draws with, as `oit_resolve` is for most.
fn run<M>(world: &mut World, pass: impl IntoSystem<(), (), M> + 'static) {
    world.run_system_cached(pass).ok();
}

/// Makes the run condition that the current view has something to draw at a point.
pub(super) fn is_due(point: Point) -> impl Fn(&World) -> bool + Clone {
    move |world| {
        Current::of(world).is_some_and(|current| {
            let layers = current.view(world).map_or(&[][..], |view| &view.layers);
            current.has_effects_at(world, point)
                || layers.iter().any(|layer| current.point_of(layer.stage) == point)
        })
    }
}

pub(super) fn compose(world: &mut World, point: Point) {
    let Some(current) = Current::of(world) else { return };
    let mut is_jittered = point == Point::AfterTaa;
    for index in 0.. {
        let Some(&layer) = current.view(world).and_then(|view| view.layers.get(index)) else { break };
        if current.point_of(layer.stage) == point {
            if std::mem::take(&mut is_jittered) {
                run(world, remove_jitter);
            }
            current.draw_layer(world, index, &layer);
        }
    }
    if current.has_effects_at(world, point) {
        world.run_schedule(DrawBlended);
    }
}
