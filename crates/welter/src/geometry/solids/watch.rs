//! Finds where the solids in an area differ from those that were there before.

use super::store::SolidInstance;
use super::{SolidFilter, Solids, Stops};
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
    /// The solids in the area at the last look, in the order of their ids. They share their shapes.
    seen: Vec<SolidInstance>,
}

impl SolidWatch {
    pub fn new(solids: &Solids, area: Bounds, stops: Stops) -> Self {
        let mut watch = Self { area, stops, checksum: solids.checksum(), seen: Vec::new() };
        watch.look(solids);
        watch
    }

    fn visit_solids(&self, solids: &Solids, mut visit: impl FnMut(&SolidInstance)) {
        solids.any_solid(&SolidFilter::new(self.stops), &self.area, |instance| {
            if instance.bounds.overlaps(self.area) && instance.solid.owner.is_none() {
                visit(instance);
            }
            false
        });
    }

    /// Remembers the solids as they are now, and gives those of the last look.
    fn look(&mut self, solids: &Solids) -> Vec<SolidInstance> {
        let mut seen = Vec::with_capacity(self.seen.len());
        self.visit_solids(solids, |instance| seen.push(instance.clone()));
        seen.sort_unstable_by_key(|instance| instance.id);
        std::mem::replace(&mut self.seen, seen)
    }

    /// Visits boxes outside which the area's solids are as they were at the last look.
    pub fn visit_changes(&mut self, solids: &Solids, mut visit: impl FnMut(Bounds)) {
        if std::mem::replace(&mut self.checksum, solids.checksum()) == self.checksum {
            return;
        }
        // Most changes are elsewhere, and this finds that out without allocating.
        let mut digest = self.seen.iter().fold(0_u64, |sum, old| sum.wrapping_add(old.digest));
        self.visit_solids(solids, |new| digest = digest.wrapping_sub(new.digest));
        if digest == 0 {
            return;
        }
        let before = self.look(solids);
        let place_in =
            |all: &[SolidInstance], one: &SolidInstance| all.binary_search_by_key(&one.id, |it| it.id);
        before.iter().filter(|old| place_in(&self.seen, old).is_err()).for_each(|gone| visit(gone.bounds));
        for new in &self.seen {
            let old = place_in(&before, new).ok().map(|index| &before[index]);
            let is_local = old.is_some_and(|old| {
                old.digest == new.digest
                    || (old.solid.pose == new.solid.pose
                        && new
                            .solid
                            .shape
                            .visit_edits(&old.solid.shape, |edit| visit(new.frame.outside(edit))))
            });
            if !is_local {
                old.into_iter().chain([new]).for_each(|instance| visit(instance.bounds));
            }
        }
    }
}
