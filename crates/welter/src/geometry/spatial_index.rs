//! A table of items with ids, which can also be searched by position.
//!
//! Each item has a slot that never moves, and a box in a [`Bvh`]. A change to one item updates only its
//! branch of the tree. That slowly makes the tree worse, so it is built afresh each time the number of items
//! doubles.

use super::{Bounds, Bvh, BvhQuery};
use crate::base::{Id, Result, Table, clone_in_place};

/// An item that has moved gets a box in the tree that is this many metres too large, so that most later moves
/// leave the tree alone.
const MOVE_MARGIN: f32 = 0.5;

/// Items that can be found by id or by position. When the index is full, a new item is refused and counted.
#[derive(Debug)]
pub(crate) struct SpatialIndex<T> {
    slot_of: Table<usize>,
    /// Each item, and the box that the tree holds for it. The tree's leaves are numbered by these slots.
    slots: Vec<Option<(T, Bounds)>>,
    free: Vec<usize>,
    bvh: Bvh,
    /// How many items the tree had when it was last built whole.
    built_with: usize,
}

clone_in_place!(SpatialIndex<T> { slot_of, slots, free, bvh, built_with });

impl<T> SpatialIndex<T> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        let slot_of = Table::new(setting, capacity);
        Self { slot_of, slots: Vec::new(), free: Vec::new(), bvh: Bvh::default(), built_with: 0 }
    }

    /// The items by id, as for a save. Slots and the tree are not kept, since no result depends on them.
    pub fn mapped<U>(&self, mut item: impl FnMut(&T) -> U) -> Table<U> {
        self.slot_of.mapped(|&slot| item(self.at(slot)))
    }

    /// Builds an index from a saved table, which is checked as in [`Table::into_live`]. `item` turns each saved row into an
    /// item and its bounds.
    pub fn from_saved<U>(
        saved: Table<U>,
        setting: &'static str,
        mut item: impl FnMut(Id, U) -> Result<(T, Bounds)>,
    ) -> Result<Self> {
        let mut slots = Vec::new();
        let slot_of = saved.into_live(setting, |id, saved| {
            let (item, bounds) = item(id, saved)?;
            slots.push(Some((item, bounds)));
            bounds.check().map(|()| slots.len() - 1)
        })?;
        let mut spatial_index = Self { slot_of, slots, ..Self::new(setting, 0) };
        spatial_index.rebuild();
        Ok(spatial_index)
    }

    /// Each id's slot, which stays the same until it is removed.
    pub fn slots(&self) -> &Table<usize> {
        &self.slot_of
    }

    pub fn at(&self, slot: usize) -> &T {
        &self.slots[slot].as_ref().expect("the slot is in use").0
    }

    /// Gives an item to change. If it leaves the bounds that it was set with, call [`set_bounds`](Self::set_bounds).
    pub fn at_mut(&mut self, slot: usize) -> &mut T {
        &mut self.slots[slot].as_mut().expect("the slot is in use").0
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.slot_of.get(id).map(|&slot| self.at(slot))
    }

    /// Adds an item, or replaces and returns the one with this id.
    pub fn set(&mut self, id: Id, item: T, bounds: Bounds) -> Result<Option<T>> {
        let slot = match self.slot_of.get(id) {
            Some(&slot) => slot,
            None => self.claim_slot(id)?,
        };
        let old = match &mut self.slots[slot] {
            Some((old, _)) => Some(std::mem::replace(old, item)),
            empty => {
                *empty = Some((item, bounds));
                self.bvh.insert(slot, bounds);
                None
            }
        };
        self.set_bounds(slot, bounds);
        // Inserting items one by one makes a poorer tree, so a growing tree is rebuilt each time it doubles.
        if self.slot_of.len() >= 2 * self.built_with.max(32) {
            self.rebuild();
        }
        Ok(old)
    }

    /// Gives an item new bounds. It keeps its box in the tree while it still fits in that, unless the box has become much too large.
    pub fn set_bounds(&mut self, slot: usize, bounds: Bounds) {
        let room = &mut self.slots[slot].as_mut().expect("the slot is in use").1;
        if !(room.contains(bounds) && bounds.grown(4.0 * MOVE_MARGIN).contains(*room)) {
            *room = bounds.grown(MOVE_MARGIN);
            self.bvh.remove(slot);
            self.bvh.insert(slot, *room);
        }
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        let slot = self.slot_of.remove(id)?;
        self.bvh.remove(slot);
        self.free.push(slot);
        // The count is lowered only when most items are gone. A new level then causes rebuilds as it loads,
        // and items that come and go do not.
        if self.slot_of.len() < self.built_with / 4 {
            self.built_with = self.slot_of.len();
        }
        self.slots[slot].take().map(|(item, _)| item)
    }

    /// Changes every item, and rebuilds the tree. `change` gives the item's new bounds.
    pub fn move_all(&mut self, mut change: impl FnMut(&mut T) -> Bounds) {
        self.slots.iter_mut().flatten().for_each(|(item, room)| *room = change(item));
        self.rebuild();
    }

    /// As [`Bvh::any`], with each item's slot.
    #[inline]
    pub fn any(&self, query: &impl BvhQuery, mut visit: impl FnMut(usize, &T) -> bool) -> bool {
        self.bvh.any(query, |slot| self.slots[slot].as_ref().is_some_and(|(item, _)| visit(slot, item)))
    }

    fn claim_slot(&mut self, id: Id) -> Result<usize> {
        let slot = self.free.last().copied().unwrap_or(self.slots.len());
        self.slot_of.insert(id, slot)?;
        if self.free.pop().is_none() {
            self.slots.push(None);
        }
        Ok(slot)
    }

    /// Whether the index has grown enough since it was built whole that queries would gain from a
    /// [`rebuild`](Self::rebuild).
    pub fn needs_rebuild(&self) -> bool {
        self.slot_of.len() > 64 + self.built_with + self.built_with / 16
    }

    pub fn rebuild(&mut self) {
        self.bvh =
            Bvh::new(self.slots.iter().enumerate().filter_map(|(slot, it)| Some((slot, it.as_ref()?.1))));
        self.built_with = self.slot_of.len();
    }
}
