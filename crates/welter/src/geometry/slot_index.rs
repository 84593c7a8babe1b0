//! A spatial index for a pool whose items are kept elsewhere, such as puffs. It holds only a loose box for each slot.

use glam::Vec3;

use super::{Bounds, Bvh, BvhQuery};
use crate::base::{clone_in_place, reserve_total};

#[derive(Debug, Default)]
pub(crate) struct SlotIndex {
    rooms: Vec<Option<Bounds>>,
    bvh: Bvh,
}

clone_in_place!(SlotIndex { rooms, bvh });

impl SlotIndex {
    pub fn reserve(&mut self, count: usize) {
        reserve_total(&mut self.rooms, count);
        self.bvh.reserve(count);
    }

    /// Adds or moves a slot's box. The tree is left alone until the box has moved or grown by `margin`.
    #[inline]
    pub fn set(&mut self, slot: usize, bounds: Bounds, margin: f32) {
        self.set_moving(slot, bounds, margin, Vec3::ZERO);
    }

    /// As [`set`](Self::set), for a box that is expected to move on by `lead`.
    #[inline]
    pub fn set_moving(&mut self, slot: usize, bounds: Bounds, margin: f32, lead: Vec3) {
        if self.rooms.len() <= slot {
            self.rooms.resize(slot + 1, None);
        }
        let is_new = self.rooms[slot].is_none();
        let room = self.rooms[slot].get_or_insert(Bounds::EMPTY);
        if room.follow_ahead(bounds, margin, lead) {
            if !is_new {
                self.bvh.remove(slot);
            }
            self.bvh.insert(slot, *room);
        }
    }

    pub fn remove(&mut self, slot: usize) {
        self.rooms[slot].take().into_iter().for_each(|_| self.bvh.remove(slot));
    }

    /// As [`Bvh::any`].
    #[inline]
    pub fn any(&self, query: &impl BvhQuery, visit: impl FnMut(usize) -> bool) -> bool {
        self.bvh.any(query, visit)
    }

    /// Visits, in no stated order, each slot whose box `query` may touch.
    #[inline]
    pub fn visit(&self, query: &impl BvhQuery, mut visit: impl FnMut(usize)) {
        self.any(query, |slot| {
            visit(slot);
            false
        });
    }
}
