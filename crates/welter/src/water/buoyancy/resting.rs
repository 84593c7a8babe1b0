//! Remembers which bodies were found at rest, so that a step need not look at them while other water moves.
//!
//! It is a cache: a body that it does not offer is one for which [`Floater::rests`] would be true.

use super::floater::Floater;
use crate::base::{Id, MAX_CAPACITY, clone_in_place, reserve_total};
use crate::geometry::{Bounds, SpatialIndex};
use crate::water::Waters;

#[derive(Debug)]
pub(super) struct Resting {
    /// The bodies that may not be at rest, in no order and some of them twice.
    pub restless: Vec<Id>,
    /// The box around each body as it last came to rest.
    places: SpatialIndex<()>,
    /// Each water that moves, with a world Y that its waves have not passed since the bodies under it were looked at.
    crests: Vec<(Id, f32)>,
}

clone_in_place!(Resting { restless, places, crests });

impl Resting {
    /// A cache that knows nothing of these bodies.
    pub fn new(bodies: impl Iterator<Item = Id>) -> Self {
        Self {
            restless: bodies.collect(),
            places: SpatialIndex::new("max_bodies", MAX_CAPACITY),
            crests: Vec::new(),
        }
    }

    pub fn preallocate(&mut self, bodies: usize) {
        reserve_total(&mut self.restless, 3 * bodies);
        if bodies > 0 {
            self.places.preallocate(());
        }
    }

    pub fn remove(&mut self, id: Id) {
        self.places.remove(id);
    }

    /// Adds to the restless bodies those that the waters may have disturbed since the last step.
    pub fn follow(&mut self, waters: &Waters) {
        waters.changes().iter().for_each(|&change| self.disturb_under(change, f32::MAX));
        waters.stirred().for_each(|area| self.disturb_under(area, area.high.y));
        let moving = || waters.wavy_or_flowing().filter(|(_, entry)| entry.surface.moves());
        for (id, entry) in moving() {
            let old =
                self.crests.binary_search_by_key(&id, |old| old.0).ok().map(|index| self.crests[index].1);
            if old.is_none_or(|crest| crest < entry.crest()) {
                self.disturb_under(entry.footprint, entry.crest());
            }
        }
        self.crests.clear();
        self.crests.extend(moving().map(|(id, entry)| (id, entry.crest())));
    }

    fn disturb_under(&mut self, footprint: Bounds, top: f32) {
        let area = Bounds { low: footprint.low.with_y(f32::MIN), high: footprint.high.with_y(top) };
        self.places.any(&area, |slot, ()| {
            self.restless.push(self.places.id_at(slot));
            false
        });
    }

    /// Whether a body rests. If it does, its place is remembered.
    #[inline]
    pub fn settle(&mut self, id: Id, floater: &Floater, waters: &Waters) -> bool {
        let rests = floater.rests(waters);
        if let Some(reach) = floater.reach().filter(|_| rests) {
            self.places.set(id, (), reach).ok();
        }
        rests
    }

    pub fn end_tick(&mut self) {
        self.places.end_tick();
    }
}
