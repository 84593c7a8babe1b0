//! Holds a phase's items back from Bevy's pass, and lends them to it one layer at a time.

use std::collections::VecDeque;

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::pbr::Transmissive3d;
use bevy::prelude::*;
use bevy::render::render_phase::{
    PhaseItemExtraIndex, SortedPhaseItem, SortedRenderPhase, ViewSortedRenderPhases,
};
use bevy::render::renderer::ViewQuery;
use bevy::render::view::{ExtractedView, RetainedViewEntity};

use super::super::effect_view::EffectViews;

/// An item of a phase that is drawn in layers. Once it is in one, its distance holds that layer's number, until Bevy works the
/// distances out again in the next frame.
pub(super) trait LayerItem: SortedPhaseItem {
    fn distance(&self) -> f32;

    fn set_distance(&mut self, distance: f32);

    /// An item that draws nothing, and keeps Bevy from batching the items on both sides of it.
    fn separator(&self, layer: usize) -> Self;
}

macro_rules! layer_item {
    ($($item:ty),*) => {$(
        impl LayerItem for $item {
            fn distance(&self) -> f32 {
                self.distance
            }

            fn set_distance(&mut self, distance: f32) {
                self.distance = distance;
            }

            fn separator(&self, layer: usize) -> Self {
                let key = Entity::from_raw_u32(layer as u32).unwrap_or(Entity::PLACEHOLDER);
                Self {
                    entity: (key, Entity::PLACEHOLDER.into()),
                    distance: layer as f32 - 0.5,
                    batch_range: 0..0,
                    extra_index: PhaseItemExtraIndex::None,
                    ..*self
                }
            }
        }
    )*};
}

layer_item!(Transmissive3d, Transparent3d);

/// Orders a phase by layer, before it is batched. `layers` has each item's index and its layer, in the order of the layers.
pub(super) fn sort_into_layers<I: LayerItem>(
    phase: &mut SortedRenderPhase<I>,
    layers: impl Iterator<Item = (usize, usize)>,
) {
    let mut last = None;
    for (index, layer) in layers {
        phase.items[index].set_distance(layer as f32);
        if last.replace(layer).is_some_and(|last| last != layer) {
            phase.add_transient(phase.items[index].separator(layer));
        }
    }
    phase.sort();
}

/// The items of the view that is being drawn.
#[derive(Resource)]
pub(super) struct HeldItems<I: LayerItem> {
    waiting: VecDeque<I>,
    drawn: Vec<I>,
}

impl<I: LayerItem> Default for HeldItems<I> {
    fn default() -> Self {
        Self { waiting: default(), drawn: default() }
    }
}

pub(super) fn hold_back<I: LayerItem>(
    view: ViewQuery<&ExtractedView>,
    views: Res<EffectViews>,
    (mut phases, mut held): (ResMut<ViewSortedRenderPhases<I>>, ResMut<HeldItems<I>>),
) {
    let key = view.into_inner().retained_view_entity;
    if views.get(&key.main_entity.id()).is_some_and(|view| !view.layers.is_empty())
        && let Some(phase) = phases.get_mut(&key)
    {
        let items = phase.items.drain(..).map(|(_, item)| item);
        held.waiting.extend(items.filter(|item| item.main_entity().id() != Entity::PLACEHOLDER));
    }
}

/// Bevy keeps a phase's items from frame to frame, so it must get them all back.
pub(super) fn give_back<I: LayerItem>(
    view: ViewQuery<&ExtractedView>,
    (mut phases, held): (ResMut<ViewSortedRenderPhases<I>>, ResMut<HeldItems<I>>),
) {
    let HeldItems { waiting, drawn } = held.into_inner();
    let items = drawn.drain(..).chain(waiting.drain(..));
    if let Some(phase) = phases.get_mut(&view.into_inner().retained_view_entity) {
        items.for_each(|item| phase.add_retained(item));
    }
}

/// Calls `draw` while one layer's items are in the phase, if it has any.
pub(super) fn lend_layer<I: LayerItem>(
    world: &mut World,
    key: &RetainedViewEntity,
    layer: usize,
    draw: impl FnOnce(&mut World),
) {
    world.resource_scope(|world, mut held: Mut<HeldItems<I>>| {
        let count = held.waiting.iter().take_while(|item| item.distance() <= layer as f32).count();
        let mut phases = world.resource_mut::<ViewSortedRenderPhases<I>>();
        let Some(phase) = phases.get_mut(key).filter(|_| count > 0) else { return };
        held.waiting.drain(..count).for_each(|item| phase.add_retained(item));
        draw(world);
        if let Some(phase) = world.resource_mut::<ViewSortedRenderPhases<I>>().get_mut(key) {
            held.drawn.extend(phase.items.drain(..).map(|(_, item)| item));
        }
    });
}
