//! Finds where the solids in an area differ from those that were there before.

use std::collections::BTreeMap;

use super::store::SolidInstance;
use super::{SolidFilter, Solids, Stops};
use crate::base::Id;
use crate::geometry::Bounds;
use crate::math::Checksum;

/// Remembers the solids with no owner in an area. Unlike the changes that a tick records, it can be compared with the solids
/// of any other time, as after a rollback or a load.
#[derive(Clone, Debug)]
pub(crate) struct SolidWatch {
    area: Bounds,
    stops: Stops,
    /// The checksum of all solids at the last look, which is cheap to compare.
    checksum: Checksum,
    /// The solids in the area at the last look. They share their shapes.
    seen: BTreeMap<Id, SolidInstance>,
}

impl SolidWatch {
    pub fn new(solids: &Solids, area: Bounds, stops: Stops) -> Self {
        let mut watch = Self { area, stops, checksum: solids.checksum(), seen: BTreeMap::new() };
        watch.look_at_all(solids, &mut |_| {});
        watch
    }

    /// Visits boxes outside which the area's solids are as they were at the last look.
    pub fn visit_changes(&mut self, solids: &Solids, mut visit: impl FnMut(Bounds)) {
        let last = std::mem::replace(&mut self.checksum, solids.checksum());
        match solids.touched_since(last) {
            _ if last == self.checksum => {}
            Some(touched) => touched.iter().for_each(|&id| self.look_at(solids, id, &mut visit)),
            None => self.look_at_all(solids, &mut visit),
        }
    }

    fn look_at_all(&mut self, solids: &Solids, visit: &mut impl FnMut(Bounds)) {
        let mut ids: Vec<_> = self.seen.keys().copied().collect();
        solids.any_solid(&SolidFilter::new(self.stops), &self.area, |it| (ids.push(it.id), false).1);
        ids.into_iter().for_each(|id| self.look_at(solids, id, visit));
    }

    fn look_at(&mut self, solids: &Solids, id: Id, visit: &mut impl FnMut(Bounds)) {
        let is_watched = |it: &&SolidInstance| {
            it.bounds.overlaps(self.area)
                && it.solid.owner.is_none()
                && SolidFilter::new(self.stops).meets(it)
        };
        let new = solids.find(id).map(|(_, instance)| instance).filter(is_watched);
        if new.map(|it| it.digest) == self.seen.get(&id).map(|it| it.digest) {
            return;
        }
        let old = match new {
            Some(new) => self.seen.insert(id, new.clone()),
            None => self.seen.remove(&id),
        };
        let is_edit = old.as_ref().zip(new).is_some_and(|(old, new)| {
            old.solid.pose == new.solid.pose
                && new.solid.shape.visit_edits(&old.solid.shape, |edit| visit(new.frame.outside(edit)))
        });
        if !is_edit {
            old.iter().chain(new).for_each(|instance| visit(instance.bounds));
        }
    }
}
