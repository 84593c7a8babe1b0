//! A spatial index for a pool whose items are kept elsewhere, such as puffs. It holds only a loose box for each slot.

use super::{Bounds, Bvh, BvhQuery};
use crate::base::clone_in_place;

#[derive(Debug, Default)]
pub(crate) struct SlotIndex {
    rooms: Vec<Option<Bounds>>,
    bvh: Bvh,
}

clone_in_place!(SlotIndex { rooms, bvh });

impl SlotIndex {
    pub fn reserve(&mut self, count: usize) {
        self.rooms.reserve(count.saturating_sub(self.rooms.len()));
        self.bvh.reserve(count);
    }

    /// Adds or moves a slot's box. The tree is left alone until the box has moved or grown by `margin`.
    #[inline]
    pub fn set(&mut self, slot: usize, bounds: Bounds, margin: f32) {
        if self.rooms.len() <= slot {
            self.rooms.resize(slot + 1, None);
        }
        let is_new = self.rooms[slot].is_none();
        let room = self.rooms[slot].get_or_insert(Bounds::EMPTY);
        if room.follow(bounds, margin) {
            if !is_new {
                self.bvh.remove(slot);
            }
            self.bvh.insert(slot, *room);
        }
    }

    pub fn remove(&mut self, slot: usize) {
        self.rooms[slot].take().into_iter().for_each(|_| self.bvh.remove(slot));
    }

    /// Visits, in no stated order, each slot whose box `query` may touch.
    #[inline]
    pub fn visit(&self, query: &impl BvhQuery, mut visit: impl FnMut(usize)) {
        self.bvh.any(query, |slot| {
            visit(slot);
            false
        });
    }
}
