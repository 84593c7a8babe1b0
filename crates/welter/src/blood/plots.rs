//! The list of plots, which can be searched by solid and cell, and by place.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::Stain;
use super::plot::{CELL, END, Plot};
use crate::base::{Id, Result, TrackedVec, check_vector, clone_in_place};
use crate::geometry::{Bounds, SlotIndex, Solids, visit_sorted};
use crate::math::{Checksum, Pose};

/// A plot's box in the tree is this many metres too large, so that most new marks and moves leave the tree alone.
const MARGIN: f32 = 0.75;

#[derive(Debug, Default)]
pub(super) struct Plots {
    pub list: TrackedVec<Plot>,
    /// The plots in use, in the order of their solids and cells, and those that are not.
    order: Vec<u32>,
    free: Vec<u32>,
    places: SlotIndex,
    pub origin: DVec3,
    /// The checksum of the solids when the plots' poses were last taken from them.
    pub followed: Checksum,
}

clone_in_place!(Plots { list, order, free, places, origin, followed });

impl Plots {
    /// Sorts out a list from a save, whose marks have been linked.
    pub fn index_saved(&mut self) -> Result<()> {
        (self.free, self.order) =
            (0..self.list.len() as u32).partition(|&slot| self.list[slot as usize].is_empty());
        self.order
            .sort_unstable_by_key(|&slot| (self.list[slot as usize].solid, self.list[slot as usize].cell));
        for place in 0..self.order.len() {
            let Plot { pose: Pose { position, rotation }, bounds, .. } =
                self.list[self.order[place] as usize];
            // The ground plane's plots keep their places in the world, wherever the origin goes.
            check_vector("plot", position, 4.0e15)
                .and(Pose::new(Vec3::ZERO, rotation).check())
                .and(bounds.check())?;
            self.index(self.order[place] as usize);
        }
        Ok(())
    }

    pub fn preallocate(&mut self, most: usize) {
        self.list.reserve_total(most);
        for list in [&mut self.order, &mut self.free] {
            list.reserve_exact(most.saturating_sub(list.len()));
        }
        self.places.reserve(most / 8);
    }

    /// Visits the plots whose marks may touch a box, in the order of their oldest marks. Those are given by their indices.
    pub fn visit_first_marks(&self, area: Bounds, visit: impl FnMut(u32)) {
        visit_sorted::<_, 64>(
            |found| self.places.visit(&area, |slot| found.add(self.list[slot].ends[0])),
            visit,
        );
    }

    /// Visits, in no stated order, the plots whose marks may touch a box.
    pub fn visit_near(&self, area: Bounds, mut visit: impl FnMut(&Plot)) {
        self.places.visit(&area, |slot| visit(&self.list[slot]));
    }

    /// The slot of the plot at a place in the order. Unlike the slots, that order is the same after a load.
    pub fn slot_at(&self, place: usize) -> Option<usize> {
        self.order.get(place).map(|&slot| slot as usize)
    }

    /// Gives a stain's plot, and its place in the order. A plot that is new comes with the place that it would take.
    pub fn of(&self, stain: &Stain, solids: &Solids) -> (Plot, Result<usize, usize>) {
        let place = match stain.solid.and_then(|id| solids.get(id).ok()) {
            Some(solid) => solid.pose.inverse().transform_point(stain.position).as_dvec3(),
            None => stain.position.as_dvec3() + self.origin,
        };
        // Surfaces tend to lie at round numbers, so the cells are offset to keep their sides off those.
        let cell = place.to_array().map(|place| libm::floor(place / f64::from(CELL) + 0.37) as i64);
        let key = |&slot: &u32| (self.list[slot as usize].solid, self.list[slot as usize].cell);
        let found = self.order.binary_search_by_key(&(stain.solid, cell), key);
        let plot = found.map(|place| self.list[self.order[place] as usize]).unwrap_or_else(|_| {
            let (solid, pose, bounds) = (stain.solid, Pose::IDENTITY, Bounds::EMPTY);
            let mut plot = Plot { solid, pose, is_worn: false, cell, bounds, ends: [END; 2] };
            plot.follow(solids, self.origin);
            plot
        });
        (plot, found)
    }

    /// Gives the slot of a stain's plot, which is added if it is new.
    pub fn slot_for(&mut self, stain: &Stain, solids: &Solids) -> u32 {
        let (plot, found) = self.of(stain, solids);
        found.map(|place| self.order[place]).unwrap_or_else(|place| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.list.push(plot);
                self.list.len() as u32 - 1
            });
            self.list[slot as usize] = plot;
            self.order.insert(place, slot);
            slot
        })
    }

    /// Widens a plot's box to hold another, which is in its frame.
    #[inline]
    pub fn widen(&mut self, slot: u32, bounds: Bounds) {
        let own = self.list[slot as usize].bounds;
        if !own.contains(bounds) {
            self.list[slot as usize].bounds = own.union(bounds);
            self.index(slot as usize);
        }
    }

    fn index(&mut self, slot: usize) {
        let Plot { pose, bounds, .. } = self.list[slot];
        self.places.set(slot, bounds.mapped(&pose.basis(), pose.position).padded(), MARGIN);
    }

    /// Frees the plots that have lost their last mark.
    pub fn free_empty(&mut self) {
        for slot in self.order.extract_if(.., |slot| self.list[*slot as usize].is_empty()) {
            self.places.remove(slot as usize);
            self.free.push(slot);
        }
    }

    /// Moves the plots with their solids, and fills `lost` with the solids that have gone, in order.
    pub fn follow(&mut self, solids: &Solids, lost: &mut Vec<Id>) {
        lost.clear();
        let last = std::mem::replace(&mut self.followed, solids.checksum());
        if last == self.followed || self.order.is_empty() {
            return;
        }
        match solids.touched_since(last) {
            Some(touched) => touched
                .iter()
                .for_each(|&id| self.follow_places(self.places_of(id), solids, |id| lost.push(id))),
            None => self.follow_places(0..self.order.len(), solids, |id| lost.push(id)),
        }
        lost.sort_unstable();
        lost.dedup();
    }

    pub fn follow_all(&mut self, solids: &Solids) {
        self.follow_places(0..self.order.len(), solids, |_| {});
    }

    /// Where a solid's plots are in the order.
    fn places_of(&self, id: Id) -> Range<usize> {
        let solid_of = |&slot: &u32| self.list[slot as usize].solid;
        let first = self.order.partition_point(|slot| solid_of(slot) < Some(id));
        first..first + self.order[first..].iter().take_while(|slot| solid_of(slot) == Some(id)).count()
    }

    fn follow_places(&mut self, places: Range<usize>, solids: &Solids, mut lose: impl FnMut(Id)) {
        for place in places {
            let slot = self.order[place] as usize;
            if !self.list[slot].follow(solids, self.origin) {
                self.list[slot].solid.into_iter().for_each(&mut lose);
            }
            self.index(slot);
        }
    }
}
