//! Splits a view's transparent things into layers.

use std::ops::Range;

use bevy::core_pipeline::core_3d::Transparent3d;
use bevy::math::Affine3A;
use bevy::pbr::Transmissive3d;
use bevy::prelude::*;
use bevy::render::render_phase::{SortedRenderPhase, ViewSortedRenderPhases};
use bevy::render::view::ExtractedView;

use super::super::effect_view::{EffectView, EffectViews, LAYER_BOXES, Layer, MAX_LAYERS, Stage};
use super::super::screen_bounds::{ScreenBounds, overlap};
use super::phases::{LayerItem, sort_into_layers};
use super::things::{Fogged, Things};

/// One item of a phase.
pub(super) struct Thing {
    /// Whether the item is in the transmissive phase, and its index there.
    place: (bool, usize),
    /// Bevy's sort key, which grows toward the camera.
    distance: f32,
    /// Its range of [`Things::pieces`].
    pieces: Range<usize>,
    rect: Rect,
    stage: Stage,
    /// Whether the fog of war hides it, which keeps it in the main pass.
    is_hidden: bool,
    is_fogged: bool,
    is_wet: bool,
    /// Whether it is wholly under water while the camera is not, and so behind all that is in the air.
    is_sunken: bool,
    covers_effects: bool,
    layer: usize,
}

impl Thing {
    fn new(
        place: (bool, usize),
        item: &impl LayerItem,
        view: &EffectView,
        (things, camera): (&mut Things, Entity),
    ) -> Self {
        let entity = item.main_entity().id();
        let ((bounds, pieces), fog) = (things.box_of(entity), things.fog_of(camera, entity));
        let screen = bounds.map_or(ScreenBounds::UNKNOWN, |bounds| ScreenBounds::of(&bounds, &view.matrices));
        let is_hidden = matches!(fog, Some(Fogged::Hidden | Fogged::BeforeClear));
        let is_fogged = matches!(fog, Some(Fogged::Partly | Fogged::BeforeClear));
        let covers_effects =
            !is_hidden && view.depths.as_ref().is_some_and(|depths| depths.reach_behind(&screen));
        let stage = match fog {
            _ if covers_effects => Stage::AmongEffects,
            Some(Fogged::Clear | Fogged::Partly) => Stage::OverFog,
            _ => Stage::MainPass,
        };
        let (mut is_wet, mut is_sunken) = (false, false);
        if let Some([low, high]) = bounds.as_ref().map(corners) {
            for water in view.media.waters() {
                let is_inside = low.cmplt(water.high).all() && high.xz().cmpgt(water.low.xz()).all();
                is_wet |= is_inside || view.media.is_submerged();
                is_sunken |= is_inside && high.y < water.low.y && !view.media.is_submerged();
            }
        }
        let (distance, rect) = (item.distance(), screen.rect);
        Self {
            place,
            distance,
            pieces,
            rect,
            stage,
            is_hidden,
            is_fogged,
            is_wet,
            is_sunken,
            covers_effects,
            layer: 0,
        }
    }

    /// Whether the thing can be drawn with a layer's. Where two overlap, an effect or some water may lie between them.
    fn can_join(&self, layer: &Layer) -> bool {
        let is_apart = layer.boxes().iter().all(|&(_, rect)| !overlap(rect, self.rect));
        self.stage == layer.stage
            && (self.is_wet, self.is_fogged) == (layer.is_wet, layer.is_fogged)
            && (is_apart || !self.needs_box())
    }

    fn needs_box(&self) -> bool {
        self.is_wet || self.is_fogged || self.covers_effects
    }
}

/// The least and the greatest corner of the box along the world's axes that holds another.
fn corners(bounds: &Affine3A) -> [Vec3; 2] {
    let (center, half) = (Vec3::from(bounds.translation), bounds.matrix3.abs() * Vec3::ONE);
    [center - half, center + half]
}

/// Adds a box to a layer. In a full layer it is merged with the one that is nearest.
fn add_box(layer: &mut Layer, bounds: Affine3A, rect: Rect) {
    let gap = |(other, _): &&mut (Affine3A, Rect)| other.translation.distance_squared(bounds.translation);
    if let Some(free) = layer.boxes.get_mut(layer.box_count) {
        (*free, layer.box_count) = ((bounds, rect), layer.box_count + 1);
    } else if let Some(nearest) = layer.boxes.iter_mut().min_by(|a, b| gap(a).total_cmp(&gap(b))) {
        let [a, b] = [&nearest.0, &bounds].map(corners);
        let (low, high) = (a[0].min(b[0]), a[1].max(b[1]));
        let both =
            Affine3A::from_mat3_translation(Mat3::from_diagonal(0.5 * (high - low)), low.midpoint(high));
        *nearest = (both, nearest.1.union(rect));
    }
}

/// Draws a thing among the effects if one that is behind it is drawn there. The things are in order from far to near.
fn inherit_stages(things: &mut [Thing]) {
    let mut covered = Rect::EMPTY;
    for thing in things.iter_mut().filter(|thing| !thing.is_hidden) {
        if thing.covers_effects || overlap(covered, thing.rect) {
            (thing.stage, covered) = (Stage::AmongEffects, covered.union(thing.rect));
        }
    }
}

/// Gives each thing its layer. The things are in the order that they are drawn in.
fn fill_layers(things: &mut [Thing], pieces: &[Affine3A], view: &mut EffectView) {
    let EffectView { layers, matrices, .. } = view;
    // The part of the screen that the last layer's things without a box cover.
    let mut unboxed = Rect::EMPTY;
    for thing in things {
        let is_full = layers.iter().filter(|layer| layer.stage == thing.stage).count() == MAX_LAYERS;
        let is_clear = !(thing.covers_effects && overlap(unboxed, thing.rect));
        if !is_full && !layers.last().is_some_and(|last| is_clear && thing.can_join(last)) {
            let (stage, boxes) = (thing.stage, [(Affine3A::IDENTITY, Rect::EMPTY); LAYER_BOXES]);
            layers.push(Layer {
                stage,
                is_wet: false,
                is_fogged: false,
                covers_effects: false,
                boxes,
                box_count: 0,
            });
            unboxed = Rect::EMPTY;
        }
        thing.layer = layers.len() - 1;
        let layer = &mut layers[thing.layer];
        layer.is_wet |= thing.is_wet;
        layer.is_fogged |= thing.is_fogged;
        layer.covers_effects |= thing.covers_effects;
        if !thing.needs_box() || thing.pieces.is_empty() {
            unboxed = unboxed.union(thing.rect);
            continue;
        }
        for bounds in &pieces[thing.pieces.clone()] {
            let rect = ScreenBounds::of(bounds, matrices).rect;
            // A layer with no box would be taken for the one in front of all.
            if layer.box_count == 0 || overlap(rect, Rect::new(-1.0, -1.0, 1.0, 1.0)) {
                add_box(layer, *bounds, rect);
            }
        }
    }
}

fn sort_phase<I: LayerItem>(phase: &mut SortedRenderPhase<I>, is_transmissive: bool, list: &[Thing]) {
    let own = list.iter().filter(|thing| thing.place.0 == is_transmissive);
    sort_into_layers(phase, own.map(|thing| (thing.place.1, thing.layer)));
}

pub(super) fn plan_layers(
    (mut views, mut things): (ResMut<EffectViews>, ResMut<Things>),
    cameras: Query<&ExtractedView, With<Camera3d>>,
    mut transmissive: ResMut<ViewSortedRenderPhases<Transmissive3d>>,
    mut transparent: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut list: Local<Vec<Thing>>,
) {
    views.values_mut().for_each(|view| view.layers.clear());
    for extracted in &cameras {
        let key = &extracted.retained_view_entity;
        let (Some(view), Some(glass), Some(blended)) =
            (views.of(extracted), transmissive.get_mut(key), transparent.get_mut(key))
        else {
            continue;
        };
        let camera = key.main_entity.id();
        list.clear();
        list.extend(
            glass
                .items
                .values()
                .zip(0..)
                .map(|(it, n)| Thing::new((true, n), it, view, (&mut things, camera))),
        );
        list.extend(
            blended
                .items
                .values()
                .zip(0..)
                .map(|(it, n)| Thing::new((false, n), it, view, (&mut things, camera))),
        );
        if list.iter().all(|thing| thing.stage == Stage::MainPass && !thing.needs_box()) {
            continue;
        }
        let far_to_near = |a: &Thing, b: &Thing| {
            b.is_sunken.cmp(&a.is_sunken).then(a.distance.total_cmp(&b.distance)).then(a.place.cmp(&b.place))
        };
        list.sort_unstable_by(far_to_near);
        inherit_stages(&mut list);
        list.sort_unstable_by(|a, b| a.stage.cmp(&b.stage).then(far_to_near(a, b)));
        fill_layers(&mut list, things.pieces(), view);
        sort_phase(glass, true, &list);
        sort_phase(blended, false, &list);
    }
}
