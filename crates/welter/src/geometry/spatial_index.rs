//! A table of items with ids, which can also be searched by position.
//!
//! Adding, moving or removing an item costs the same however many there are. A snapshot shares all that has not changed since
//! the last, and the memory of removed items is given back.

use super::sharded_bvh::ShardedBvh;
use super::{Bounds, BvhQuery, visit_sorted};
use crate::base::{CopyOnWrite, Error, Id, IdMap, PoolUse, Result, Slab, Table, clone_in_place};
use crate::math::Checksum;

/// An item that has moved gets a box in the tree that is this many metres too large, so that most later moves
/// leave the tree alone.
const MOVE_MARGIN: f32 = 0.5;
/// Fewer new items than this are never a new level.
const LEAST_BULK: usize = 64;

/// A small copy of what most queries need of an item. It lies in the tree beside its neighbours', so reading it misses the cache
/// less often than reading the item. It is made anew when an item is set, and not when one is changed in place.
pub(crate) trait Proxy<T>: Copy + Default + PartialEq {
    fn of(item: &T) -> Self;
}

impl<T> Proxy<T> for () {
    fn of(_: &T) {}
}

#[derive(Clone, Debug)]
struct Entry<T> {
    item: T,
    id: Id,
    /// The box that the tree holds for the item.
    room: Bounds,
}

/// Items that can be found by id or by position. When the index is full, a new item is refused and counted.
#[derive(Debug)]
pub(crate) struct SpatialIndex<T, P: Default = ()> {
    slot_of: CopyOnWrite<IdMap>,
    entries: Slab<Entry<T>>,
    tree: CopyOnWrite<ShardedBvh<P>>,
    usage: PoolUse,
    /// How many items have been added since [`end_tick`](Self::end_tick).
    added: usize,
}

clone_in_place!(SpatialIndex<T, P: Default> { slot_of, entries, tree, usage, added });

impl<T: Clone, P: Proxy<T>> SpatialIndex<T, P> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        let (usage, (slot_of, entries, tree)) =
            (PoolUse { setting, used: 0, capacity, refused: 0 }, Default::default());
        Self { slot_of, entries, tree, usage, added: 0 }
    }

    /// The items by id, as for a save. Slots and the tree are not kept, since no result depends on them.
    pub fn mapped<U>(&self, mut item: impl FnMut(&T) -> U) -> Table<U> {
        Table::of(self.usage, self.iter().map(|(id, own)| (id, item(own))))
    }

    /// Builds an index from a saved table, which is checked as in [`Table::into_live`]. `item` turns each saved row into an
    /// item and its bounds.
    pub fn from_saved<U>(
        saved: Table<U>,
        setting: &'static str,
        mut item: impl FnMut(Id, U) -> Result<(T, Bounds)>,
    ) -> Result<Self> {
        let table = saved.into_live(setting, |id, saved| {
            item(id, saved).and_then(|(item, room)| room.check().map(|()| Entry { item, id, room }))
        })?;
        let mut index = Self { usage: table.usage(), ..Self::new(setting, 0) };
        table
            .into_rows()
            .for_each(|(id, entry)| index.slot_of.make_mut().insert(id, index.entries.insert(entry)));
        index.rebuild();
        Ok(index)
    }

    pub fn len(&self) -> usize {
        self.usage.used
    }

    pub fn usage(&self) -> PoolUse {
        self.usage
    }

    /// An id's slot, which stays the same until it is removed.
    #[inline]
    pub fn slot_of(&self, id: Id) -> Option<usize> {
        self.slot_of.get(id)
    }

    #[inline]
    pub fn at(&self, slot: usize) -> &T {
        &self.entries.at(slot).item
    }

    /// Gives an item to change. If it leaves the bounds that it was set with, call [`set_bounds`](Self::set_bounds).
    #[inline]
    pub fn at_mut(&mut self, slot: usize) -> &mut T {
        &mut self.entries.at_mut(slot).item
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.slot_of(id).map(|slot| self.at(slot))
    }

    /// The items in id order.
    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> + Clone {
        self.slot_of.after(None).map(|(id, slot)| (id, self.at(slot)))
    }

    /// The first id after `last` that `keep` turns down. A loop over this can remove each as it goes.
    pub fn next_unwanted(&self, last: Option<Id>, mut keep: impl FnMut(Id) -> bool) -> Option<Id> {
        self.slot_of.after(last).map(|(id, _)| id).find(|&id| !keep(id))
    }

    /// Removes the items for which `keep` gives false.
    pub fn retain(&mut self, mut keep: impl FnMut(Id) -> bool) {
        let mut last = None;
        while let Some(id) = self.next_unwanted(last, &mut keep) {
            last = self.remove(id).map(|_| id);
        }
    }

    /// Adds an item, or replaces and returns the one with this id.
    pub fn set(&mut self, id: Id, item: T, bounds: Bounds) -> Result<Option<T>> {
        let proxy = P::of(&item);
        if let Some(slot) = self.slot_of(id) {
            let entry = self.entries.at_mut(slot);
            let old = std::mem::replace(&mut entry.item, item);
            if entry.room.follow(bounds, MOVE_MARGIN) || proxy != P::of(&old) {
                self.tree.make_mut().move_to(slot, entry.room, proxy);
            }
            return Ok(Some(old));
        }
        if self.len() == self.usage.capacity {
            self.usage.refused += 1;
            return Err(Error::Full { field: self.usage.setting, capacity: self.usage.capacity });
        }
        let slot = self.entries.insert(Entry { item, id, room: bounds });
        self.slot_of.make_mut().insert(id, slot);
        self.tree.make_mut().insert(slot, bounds, proxy);
        (self.usage.used, self.added) = (self.slot_of.len(), self.added + 1);
        Ok(None)
    }

    /// Gives an item new bounds.
    #[inline]
    pub fn set_bounds(&mut self, slot: usize, bounds: Bounds) {
        let mut room = self.entries.at(slot).room;
        if room.follow(bounds, MOVE_MARGIN) {
            self.entries.at_mut(slot).room = room;
            self.tree.make_mut().move_to(slot, room, P::of(&self.entries.at(slot).item));
        }
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        self.slot_of(id)?;
        let slot = self.slot_of.make_mut().remove(id)?;
        self.tree.make_mut().remove(slot);
        let item = self.entries.remove(slot).item;
        self.usage.used -= 1;
        if self.len() == 0 && self.entries.is_large() {
            (self.slot_of, self.entries, self.tree) = Default::default();
        }
        Some(item)
    }

    /// Changes every item, and rebuilds the tree. `change` gives the item's new bounds.
    pub fn move_all(&mut self, mut change: impl FnMut(&mut T) -> Bounds) {
        self.entries.for_each_mut(|entry| entry.room = change(&mut entry.item));
        self.rebuild();
    }

    /// Offers each item whose box `query` may touch, with its slot, in no stated order and until `visit` gives true. It returns
    /// whether that happened.
    #[inline]
    pub fn any(&self, query: &impl BvhQuery, mut visit: impl FnMut(usize, &T) -> bool) -> bool {
        self.tree.any(query, |&slot, _| visit(slot as usize, self.at(slot as usize)))
    }

    /// As [`any`](Self::any), but each item's proxy is asked first, and the item only if that gives `None`.
    #[inline]
    pub fn any_by_proxy(
        &self,
        query: &impl BvhQuery,
        ask: impl Fn(&P) -> Option<bool>,
        mut visit: impl FnMut(&T) -> bool,
    ) -> bool {
        self.tree.any(query, |slot, proxy| ask(proxy).unwrap_or_else(|| visit(self.at(*slot as usize))))
    }

    /// Visits each item whose box may touch `area`, in id order.
    #[inline]
    pub fn visit_in_order(&self, area: Bounds, mut visit: impl FnMut(Id, &T)) {
        if self.len() > 0 {
            visit_sorted::<_, 16>(
                |found| {
                    self.tree.any(&area, |&slot, _| {
                        found.add((self.entries.at(slot as usize).id, slot as usize));
                        false
                    });
                },
                |(id, slot)| visit(id, self.at(slot)),
            );
        }
    }

    /// A digest of the capacity and of all items. Only those near a change are read, so `of` must be the same function in every
    /// call.
    pub fn digest(&self, of: impl Fn(&T) -> Checksum) -> Checksum {
        let sum = self.entries.digest(|entry| Checksum::of((entry.id, of(&entry.item))).to_bits());
        Checksum::of(([self.usage.capacity, self.len()], sum))
    }

    /// Whether [`end_tick`](Self::end_tick) has anything to do.
    pub fn has_grown(&self) -> bool {
        self.added > 0
    }

    /// Rebuilds the tree if a level has just been loaded. That takes less time than loading it did, and makes queries faster.
    pub fn end_tick(&mut self) {
        if std::mem::take(&mut self.added) >= LEAST_BULK.max(self.len() / 2) {
            self.rebuild();
        }
    }

    /// Makes room for a few items, so that adding them allocates nothing.
    pub fn preallocate(&mut self, example: T) {
        if !self.entries.has_pages() {
            let id = Id::from_key(0);
            let slot = self.entries.insert(Entry { item: example, id, room: Bounds::EMPTY });
            self.entries.remove(slot);
            self.slot_of.make_mut().insert(id, slot);
            self.slot_of.make_mut().remove(id);
            self.tree.make_mut().preallocate();
        }
    }

    fn rebuild(&mut self) {
        if self.len() > 0 {
            let boxes = self
                .slot_of
                .after(None)
                .map(|(_, slot)| (slot, self.entries.at(slot).room, P::of(self.at(slot))));
            (self.tree, self.added) = (CopyOnWrite::new(ShardedBvh::new(boxes)), 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use glam::Vec3;

    use super::*;
    use crate::math::random;

    #[test]
    fn it_agrees_with_a_plain_map_and_so_do_its_snapshots_while_it_grows_churns_and_empties() {
        let place = |n: u32| Vec3::from([0_u32, 1, 2].map(|axis| 300.0 * random([n, axis])));
        let (mut index, mut map) = (SpatialIndex::<_>::new("test", 1 << 20), BTreeMap::new());
        let mut ring = vec![(index.clone(), map.clone()); 3];
        for turn in 0..90_000_u32 {
            let id = Id::from_key((6000.0 * random([turn, 7])) as u64);
            if random([turn, 8]) < [0.9, 0.4, 0.0, 0.0, 0.0, 0.8][turn as usize / 15_000] {
                let bounds = Bounds::around(place(turn), Vec3::splat(0.3 / (0.02 + random(turn))));
                assert_eq!(index.set(id, bounds, bounds).unwrap(), map.insert(id, bounds));
            } else {
                assert_eq!(index.remove(id), map.remove(&id));
            }
            if turn == 74_000 {
                index.retain(|_| false);
                map.clear();
            }
            if turn % 500 == 0 {
                index.end_tick();
                let (copy, old) = &mut ring[turn as usize % 3];
                for (index, map) in [(&index, &map), (&*copy, &*old)] {
                    let (area, mut found) = (Bounds::around(place(!turn), Vec3::splat(60.0)), Vec::new());
                    index
                        .visit_in_order(area, |id, bounds| found.extend(bounds.overlaps(area).then_some(id)));
                    assert!(found.iter().eq(map.iter().filter(|it| it.1.overlaps(area)).map(|it| it.0)));
                    assert!(index.iter().eq(map.iter().map(|(&id, bounds)| (id, bounds))));
                    let fresh =
                        SpatialIndex::<_>::from_saved(index.mapped(|&it| it), "test", |_, it| Ok((it, it)));
                    assert_eq!(
                        index.digest(|it| Checksum::of(it)),
                        fresh.unwrap().digest(|it| Checksum::of(it))
                    );
                }
                copy.clone_from(&index);
                old.clone_from(&map);
            }
        }
    }
}
