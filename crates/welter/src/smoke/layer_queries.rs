//! How much smoke and heat the layers have at a point, and along a line.
//!
//! Sums are kept in fixed point, so that they do not depend on the order in which the layers are found.

use glam::Vec3;
use smallvec::SmallVec;

use super::{SmokeLayer, Smokes};
use crate::geometry::{Bounds, BvhQuery, Haze, count_test, segment_query};

/// Densities and optical depths are summed in whole units, of which this many make one.
const UNITS: f32 = 16_777_216.0;
/// More than this adds nothing that can be told, and could overflow a sum.
const MOST: f32 = 1.0e6;

impl Smokes {
    #[inline]
    fn sum_layers(&self, (place, query): (Vec3, &impl BvhQuery), of: impl Fn(&SmokeLayer) -> f32) -> f32 {
        let mut sum = 0_u64;
        self.layers.visit(query, |layer| {
            count_test(place);
            sum += (of(layer).min(MOST) * UNITS) as u64;
        });
        sum as f32 / UNITS
    }

    /// Gives where a line enters and leaves a layer, and the optical depth between, less what holes have cleared.
    #[inline]
    pub(super) fn cross_layer(
        &self,
        layer: &SmokeLayer,
        (from, direction): (Vec3, Vec3),
        length: f32,
    ) -> Option<([f32; 2], f32)> {
        let span @ [enter, exit] = layer.span(from, direction, length)?;
        let cuts = self.holes_of(layer.holes).filter_map(|hole| hole.span(from, direction));
        let left = cuts.fold(exit - enter, |left, [near, far]| {
            left * (1.0 - (far.min(exit) - near.max(enter)).max(0.0) / (exit - enter))
        });
        Some((span, layer.density() * left))
    }

    /// The optical depth of the layers along a segment.
    #[inline]
    pub(super) fn layers_depth(&self, from: Vec3, to: Vec3) -> f32 {
        if self.layers.all.len() == 0 {
            return 0.0;
        }
        let (direction, length) = (to - from).normalize_and_length();
        self.sum_layers((from, &segment_query(from, to, 0.0)), |layer| {
            self.cross_layer(layer, (from, direction), length).map_or(0.0, |(_, depth)| depth)
        })
    }

    /// Two bays may share a face, so it gives the greater value of those that hold a point.
    fn greatest_at(&self, point: Vec3, of: impl Fn(&SmokeLayer) -> f32) -> f32 {
        let mut greatest = 0.0_f32;
        self.layers.visit(&Bounds::around(point, Vec3::splat(0.01)), |layer| {
            if layer.bay.holds(point, 0.001) {
                greatest = greatest.max(of(layer));
            }
        });
        greatest
    }

    pub(super) fn layers_density(&self, point: Vec3) -> f32 {
        self.greatest_at(point, |layer| {
            let is_inside =
                point.y >= layer.bottom() && !self.holes_of(layer.holes).any(|hole| hole.holds(point));
            layer.density() * f32::from(is_inside)
        })
    }

    /// The heat that the layer over a point gives it, in kW/m².
    pub(crate) fn layers_heat(&self, point: Vec3) -> f32 {
        self.greatest_at(point, SmokeLayer::heat)
    }

    /// The most optical depth that the layers in a box could add up to.
    pub(super) fn most_layers_depth(&self, area: Bounds) -> f32 {
        self.sum_layers((area.center(), &area), |layer| {
            layer.density() * 2.0 * layer.bounds().half().length() * f32::from(layer.bounds().overlaps(area))
        })
    }

    /// The layers whose smoke is in a box, with the nearest to its middle first.
    pub(super) fn layers_in(&self, area: Bounds) -> SmallVec<[&SmokeLayer; 128]> {
        let mut slots = SmallVec::<[usize; 128]>::new();
        self.layers
            .all
            .any(&area, |slot, layer| (slots.extend(layer.bounds().overlaps(area).then_some(slot)), false).1);
        let mut near: SmallVec<_> = slots.into_iter().map(|slot| self.layers.all.at(slot)).collect();
        near.sort_unstable_by_key(|layer: &&SmokeLayer| {
            (layer.bounds().center().distance(area.center()).to_bits(), layer.key)
        });
        near
    }

    pub(super) fn add_layers_to(&self, haze: &mut Haze) {
        let eye = haze.eye;
        for layer in self.layers_in(Bounds::around(eye, Vec3::splat(haze.range))) {
            let bounds = layer.bounds();
            haze.add(bounds.center(), bounds.half().length(), |_, direction, length| {
                self.cross_layer(layer, (eye, direction), length)
            });
        }
    }
}
