//! Finds the waters near a place, and the places where waters have changed.

use glam::{Vec3, Vec3Swizzles};

use super::{Entry, Waters};
use crate::base::{Clock, Id, MAX_CAPACITY};
use crate::geometry::{Bounds, SpatialIndex, count_test};
use crate::math::random;
use crate::water::compartments::DOORWAY;
use crate::water::instance::EVERYWHERE;

/// Up to this many waters are tried one by one, which is faster than a tree.
const FEW_WATERS: usize = 4;
/// What lies in a water is looked at this many times a second, for whether the water has come over it.
const FLOOD_CHECK_RATE: f64 = 4.0;
/// At most this many changed places are recorded in a tick. Any more are merged into the last.
pub(super) const MAX_CHANGES: usize = 1024;

/// Whether this tick is one of those in which what lies in a water is looked at.
pub(super) fn has_turn(water: Id, clock: &Clock) -> bool {
    let turn = |lead: f32| {
        ((clock.seconds() + f64::from(lead)) * FLOOD_CHECK_RATE + f64::from(random(water))) as i64
    };
    turn(0.0) != turn(clock.step_seconds())
}

impl Entry {
    /// The world Y that none of the water's waves passes now.
    pub fn crest(&self) -> f32 {
        self.surface.instance.levels()[1] + self.surface.reach()
    }

    /// The same with the wakes that are over or under a box.
    #[inline]
    pub fn crest_near(&self, area: Bounds) -> f32 {
        self.crest() + self.surface.wake_reach(area)
    }

    /// Whether a point lies in the water, under all of its waves.
    fn is_deep(&self, point: Vec3) -> bool {
        let Self { surface, .. } = self;
        let reach = surface.reach() + surface.wake_reach(Bounds::of(&[point]));
        point.y < surface.instance.levels()[0] - reach && surface.instance.contains(point)
    }

    /// The box that holds all of the water now.
    pub(super) fn volume(&self) -> Bounds {
        let floor = self.surface.instance.lowest_edge().unwrap_or(f32::MIN).max(EVERYWHERE.low.y);
        Bounds { low: self.footprint.low.with_y(floor), high: self.footprint.high.with_y(self.crest()) }
    }

    /// The part of the water between its troughs and its crests. While the waves are changing, or just have, it is all of it.
    fn wash(&self) -> Bounds {
        let (mut volume, surface) = (self.volume(), &self.surface);
        if !self.blend.is_blending(surface.seconds - 2.0 / FLOOD_CHECK_RATE) {
            volume.low.y = volume.low.y.max(surface.instance.levels()[0] - surface.reach());
        }
        volume
    }
}

impl Waters {
    /// Visits, in order, the rows of the waters whose ground plans may touch that of a box.
    #[inline]
    pub(in crate::water) fn visit_rows_near(&self, area: Bounds, mut visit: impl FnMut(usize)) {
        let area = area.flattened();
        let mut offer = |row: usize| {
            if self.entries.row(row).footprint.overlaps(area) {
                count_test(area.center());
                visit(row);
            }
        };
        if self.entries.len() <= FEW_WATERS {
            (0..self.entries.len()).for_each(offer);
        } else {
            self.places
                .visit_in_order(area, |id, ()| self.entries.index_of(id).into_iter().for_each(&mut offer));
        }
    }

    /// Whether any water that may touch the ground plan of a box passes a test.
    #[inline]
    pub(in crate::water) fn any_near(&self, area: Bounds, test: impl Fn(Id, &Entry) -> bool) -> bool {
        let mut found = false;
        self.visit_rows_near(area, |row| {
            found = found || test(self.entries.id_at(row), self.entries.row(row))
        });
        found
    }

    /// The row of the water that a point is in or over, as if there were no compartments.
    #[inline(always)]
    pub(in crate::water) fn outer_row_at(&self, point: Vec3) -> Option<usize> {
        let is_one_ocean = self.entries.len() == 1 && self.entries.row(0).surface.instance.is_endless();
        if is_one_ocean { Some(0) } else { self.search_row_at(point) }
    }

    fn search_row_at(&self, point: Vec3) -> Option<usize> {
        let (surface, mut best) = (|row: usize| &self.entries.row(row).surface, None);
        self.visit_rows_near(Bounds::around(point, Vec3::ZERO), |row| {
            let is_higher = |best: usize| surface(row).is_above(surface(best), point);
            if surface(row).instance.contains(point) && best.is_none_or(is_higher) {
                best = Some(row);
            }
        });
        best
    }

    /// Whether the surface, a side or the floor of any water but `except` can come within `radius` metres of a point.
    #[inline]
    pub(in crate::water) fn may_reach(&self, point: Vec3, radius: f32, except: Option<Id>) -> bool {
        let area = Bounds::around(point, Vec3::splat(radius));
        self.any_near(area, |id, entry| Some(id) != except && entry.surface.may_reach(point, radius))
            || self.any_flooded(area, |id, _| Some(id) != except)
    }

    /// Visits, in order, each river that may be within `reach` metres of a point: the nearest place on it, and its speed there.
    pub(crate) fn visit_rivers_near(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Vec3, f32)) {
        self.visit_rows_near(Bounds::around(point, Vec3::splat(reach)), |row| {
            let instance = &self.entries.row(row).surface.instance;
            if let Some(mesh) = instance.river_mesh.as_ref().filter(|_| instance.animate) {
                let plan = instance.frame.inside(point.xz());
                let (place, speed) = mesh.nearest(Vec3::new(plan.x, point.y - instance.level, plan.y));
                let plan = instance.frame.outside(place.xz());
                visit(Vec3::new(plan.x, place.y + instance.level, plan.y), speed);
            }
        });
    }

    /// Whether any water's waves may rise over a point of a box.
    pub(crate) fn may_cover(&self, area: Bounds) -> bool {
        self.any_near(area, |_, entry| area.low.y < entry.crest_near(area))
            || self.any_flooded(area.grown(DOORWAY), |_, level| area.low.y < level)
    }

    /// If a point is under water, gives that water and the world Y of its surface. For a point high over the
    /// waves it costs next to nothing.
    pub(crate) fn surface_above(&self, point: Vec3) -> Option<(Id, f32)> {
        let row = self.may_cover(Bounds::around(point, Vec3::ZERO)).then(|| self.row_at(point))??;
        let height = self.surface_in(row).height_at(point.xz());
        (point.y < height).then(|| (self.id_in(row), height))
    }

    /// Whether a point is under water. For one that lies under all of a water's waves, none is worked out.
    pub(crate) fn covers(&self, point: Vec3) -> bool {
        if let Some(space) = self.space_at(point) {
            return space.level().is_some_and(|level| point.y < level);
        }
        let (mut may_cover, mut is_deep) = (false, false);
        self.visit_rows_near(Bounds::around(point, Vec3::ZERO), |row| {
            let entry = self.entries.row(row);
            may_cover |= point.y < entry.crest_near(Bounds::of(&[point]));
            is_deep = is_deep || entry.is_deep(point);
        });
        is_deep || (may_cover && self.surface_above(point).is_some())
    }

    /// Whether a point is under water, and will be until a water there changes or its waves grow.
    pub(crate) fn keeps_covered(&self, point: Vec3) -> bool {
        self.any_near(Bounds::around(point, Vec3::ZERO), |_, entry @ Entry { surface, .. }| {
            let is_under = || surface.instance.contains(point) && point.y < surface.height_at(point.xz());
            let is_flat = || surface.reach() + surface.wake_reach(Bounds::of(&[point])) == 0.0;
            entry.is_deep(point) || (is_flat() && is_under())
        }) && self.space_at(point).is_none()
    }

    /// The waters that have waves or a flow, and perhaps some others.
    pub(in crate::water) fn wavy_or_flowing(&self) -> impl Iterator<Item = (Id, &Entry)> {
        self.lively.iter().filter_map(|&id| Some((id, self.entries.get(id)?)))
    }

    pub(super) fn note_lively(lively: &mut Vec<Id>, id: Id) {
        if let Err(place) = lively.binary_search(&id) {
            lively.insert(place, id);
        }
    }

    /// Visits the boxes in which water may have come over something that does not move: wherever a water has changed in this
    /// tick, and a few times a second the layer that a water's waves wash. The boxes may overlap.
    pub(crate) fn visit_flooded(&self, clock: &Clock, mut visit: impl FnMut(Bounds)) {
        let wavy = self.wavy_or_flowing().filter(|(_, entry)| entry.surface.reach() > 0.0);
        wavy.filter(|&(id, _)| has_turn(id, clock)).for_each(|(_, entry)| visit(entry.wash()));
        self.flooded().filter(|&(id, _)| has_turn(id, clock)).for_each(|(_, area)| visit(area));
        self.visit_changed(visit);
    }

    /// As [`visit_flooded`](Self::visit_flooded), for something that may have been carried into any part of any water.
    pub(crate) fn visit_each_in_turn(&self, clock: &Clock, mut visit: impl FnMut(Bounds)) {
        self.entries
            .iter()
            .filter(|&(id, _)| has_turn(id, clock))
            .for_each(|(_, entry)| visit(entry.volume()));
        self.flooded().filter(|&(id, _)| has_turn(id, clock)).for_each(|(_, area)| visit(area));
        self.visit_changed(visit);
    }

    /// Visits the part of each water that lies under or over a change. A pond's change leaves the rest of an ocean alone.
    fn visit_changed(&self, mut visit: impl FnMut(Bounds)) {
        for &change in &self.changes {
            self.places.visit_in_order(change, |id, ()| {
                if let Some(entry) = self.entries.get(id).filter(|entry| change.overlaps(entry.footprint)) {
                    let Bounds { low, high } = entry.volume();
                    visit(Bounds {
                        low: low.max(change.low).with_y(low.y),
                        high: high.min(change.high).with_y(entry.crest_near(change)),
                    });
                }
            });
        }
    }

    /// The box that holds each water.
    pub(crate) fn volumes(&self) -> impl Iterator<Item = Bounds> {
        self.entries.iter().map(|(_, entry)| entry.volume()).chain(self.flooded().map(|(_, area)| area))
    }

    /// The ground plans of the waters that came, went or changed in this tick.
    pub(crate) fn changes(&self) -> &[Bounds] {
        &self.changes
    }

    /// Whether a water came, went or changed in this tick over or under a box, or a compartment's water has moved in it.
    #[inline]
    pub(in crate::water) fn has_changed_near(&self, area: Bounds) -> bool {
        self.changes.iter().any(|change| change.overlaps(area.flattened())) || self.is_stirred_in(area)
    }

    pub(super) fn record_change(changes: &mut Vec<Bounds>, footprint: Bounds) {
        let is_full = changes.len() == MAX_CHANGES;
        match changes.last_mut() {
            Some(last) if is_full || *last == footprint => *last = last.union(footprint),
            _ => changes.push(footprint),
        }
    }

    /// Builds the index of all waters' ground plans.
    pub(super) fn index_places(&mut self) {
        self.places = SpatialIndex::new("max_waters", MAX_CAPACITY);
        self.entries.iter().for_each(|(id, entry)| _ = self.places.set(id, (), entry.footprint));
    }
}
