//! Finds the waters near a place, and the places where waters have changed.

use glam::{Vec3, Vec3Swizzles};

use super::{Entry, Waters};
use crate::base::{Clock, Id, MAX_CAPACITY};
use crate::geometry::{Bounds, SpatialIndex, count_test};
use crate::math::random;
use crate::water::instance::EVERYWHERE;

/// Up to this many waters are tried one by one, which is faster than a tree.
const FEW_WATERS: usize = 4;
/// What lies in a water is looked at this many times a second, for whether the water has come over it.
const FLOOD_CHECK_RATE: f64 = 4.0;
/// At most this many changed places are recorded in a tick. Any more are merged into the last.
pub(super) const MAX_CHANGES: usize = 1024;

impl Entry {
    /// The world Y that none of the water's waves passes now.
    pub fn crest(&self) -> f32 {
        self.surface.instance.levels()[1] + self.surface.reach()
    }

    /// The box that holds all of the water now.
    fn volume(&self) -> Bounds {
        let floor = self.surface.instance.lowest_edge().unwrap_or(f32::MIN).max(EVERYWHERE.low.y);
        Bounds { low: self.footprint.low.with_y(floor), high: self.footprint.high.with_y(self.crest()) }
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

    /// The row of the water that a point is in or over.
    #[inline]
    pub(in crate::water) fn row_at(&self, point: Vec3) -> Option<usize> {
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
    }

    /// Whether any water's waves may rise over a point of a box.
    pub(crate) fn may_cover(&self, area: Bounds) -> bool {
        self.any_near(area, |_, entry| area.low.y < entry.crest())
    }

    /// If a point is under water, gives that water and the world Y of its surface. For a point high over the
    /// waves it costs next to nothing.
    pub(crate) fn surface_above(&self, point: Vec3) -> Option<(Id, f32)> {
        let row = self.may_cover(Bounds::around(point, Vec3::ZERO)).then(|| self.row_at(point))??;
        let height = self.entries.row(row).surface.height_at(point.xz());
        (point.y < height).then(|| (self.entries.id_at(row), height))
    }

    /// Whether a point is under water. For one that lies under all of a water's waves, none is worked out.
    pub(crate) fn covers(&self, point: Vec3) -> bool {
        let is_deep = |_, Entry { surface, .. }: &Entry| {
            point.y < surface.instance.levels()[0] - surface.reach() && surface.instance.contains(point)
        };
        let area = Bounds::around(point, Vec3::ZERO);
        self.may_cover(area) && (self.any_near(area, is_deep) || self.surface_above(point).is_some())
    }

    /// Visits the boxes in which water may have come over something that does not move. A water gives its box in the tick
    /// in which it changes, and otherwise a few times a second.
    pub(crate) fn visit_flooded(&self, clock: &Clock, mut visit: impl FnMut(Bounds)) {
        for (id, entry) in self.entries.iter() {
            let turn = |seconds: f64| (seconds * FLOOD_CHECK_RATE + f64::from(random(id))) as u64;
            if turn(clock.seconds()) != turn(clock.seconds() + f64::from(clock.step_seconds()))
                || self.has_changed_near(entry.footprint)
            {
                visit(entry.volume());
            }
        }
    }

    /// The ground plans of the waters that came, went or changed in this tick.
    pub(in crate::water) fn changes(&self) -> &[Bounds] {
        &self.changes
    }

    /// Whether a water came, went or changed in this tick, over or under a box.
    #[inline]
    pub(in crate::water) fn has_changed_near(&self, area: Bounds) -> bool {
        self.changes.iter().any(|change| change.overlaps(area.flattened()))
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
