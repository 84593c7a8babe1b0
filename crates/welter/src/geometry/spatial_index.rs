//! A table of items with ids, which can also be searched by position.
//!
//! Adding, moving or removing an item costs the same however many there are. A snapshot shares all that has not changed since
//! the last, and the memory of removed items is given back.

use super::sharded_bvh::ShardedBvh;
use super::{Bounds, BvhQuery, visit_sorted};
use crate::base::{
    CopyOnWrite, Error, Id, IdMap, PoolUse, Result, Slab, Table, clone_in_place, remove_unwanted,
};
use crate::math::Checksum;

/// An item that has moved gets a box in the tree that is this many metres too large, so that most later moves
/// leave the tree alone.
const MOVE_MARGIN: f32 = 0.5;
/// The box of an item that goes on moving also reaches ahead of it, by up to this many metres.
const MAX_LEAD: f32 = 3.0;
/// An item that is longer than this many metres, such as terrain, is kept apart. Among the others it would make each node above
/// it as wide as itself, and those would then attract all that is added.
const WIDE: f32 = 128.0;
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

/// The index of the tree that a box belongs in.
#[inline]
fn tree_for(room: Bounds) -> usize {
    usize::from((room.high - room.low).max_element() > WIDE)
}

/// Items that can be found by id or by position. When the index is full, a new item is refused and counted.
#[derive(Debug)]
pub(crate) struct SpatialIndex<T, P: Default = ()> {
    slot_of: CopyOnWrite<IdMap>,
    entries: Slab<Entry<T>>,
    /// The trees of the usual items and of the wide ones.
    trees: [CopyOnWrite<ShardedBvh<P>>; 2],
    usage: PoolUse,
    /// How many items have been added since [`end_tick`](Self::end_tick).
    added: usize,
}

clone_in_place!(SpatialIndex<T, P: Default> { slot_of, entries, trees, usage, added });

impl<T: Clone, P: Proxy<T>> SpatialIndex<T, P> {
    pub fn new(setting: &'static str, capacity: usize) -> Self {
        let (usage, (slot_of, entries, trees)) =
            (PoolUse { setting, used: 0, capacity, refused: 0 }, Default::default());
        Self { slot_of, entries, trees, usage, added: 0 }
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

    pub fn id_at(&self, slot: usize) -> Id {
        self.entries.at(slot).id
    }

    /// Gives an item to change. It must stay in the bounds that it was set with.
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
    pub fn next_unwanted(&self, last: Option<Id>, keep: impl FnMut(Id) -> bool) -> Option<Id> {
        self.slot_of.next_unwanted(last, keep)
    }

    /// Removes the items for which `keep` gives false.
    pub fn retain(&mut self, keep: impl FnMut(Id) -> bool) {
        remove_unwanted(self, keep, |it, last, keep| it.next_unwanted(last, keep), Self::remove);
    }

    /// Adds an item, or replaces and returns the one with this id.
    pub fn set(&mut self, id: Id, item: T, bounds: Bounds) -> Result<Option<T>> {
        let proxy = P::of(&item);
        if let Some(slot) = self.slot_of(id) {
            let entry = self.entries.at_mut(slot);
            let (old, old_room) = (std::mem::replace(&mut entry.item, item), entry.room);
            if entry.room.follow(bounds, MOVE_MARGIN) || proxy != P::of(&old) {
                Self::move_in(&mut self.trees, slot, [old_room, entry.room], proxy);
            }
            return Ok(Some(old));
        }
        if self.len() == self.usage.capacity {
            self.usage.refused += 1;
            return Err(Error::Full { field: self.usage.setting, capacity: self.usage.capacity });
        }
        let slot = self.entries.insert(Entry { item, id, room: bounds });
        self.slot_of.make_mut().insert(id, slot);
        self.trees[tree_for(bounds)].make_mut().insert(slot, bounds, proxy);
        (self.usage.used, self.added) = (self.slot_of.len(), self.added + 1);
        Ok(None)
    }

    /// Moves an item in a way that leaves its proxy as it is. `change` gives its new bounds, which are passed on.
    #[inline]
    pub fn update(&mut self, slot: usize, change: impl FnOnce(&mut T) -> Bounds) -> Bounds {
        let entry = self.entries.at_mut(slot);
        let (bounds, old_room) = (change(&mut entry.item), entry.room);
        let lead = || ((bounds.center() - old_room.center()) * 2.0).clamp_length_max(MAX_LEAD);
        if !entry.room.contains(bounds) && entry.room.follow_ahead(bounds, MOVE_MARGIN, lead()) {
            Self::move_in(&mut self.trees, slot, [old_room, entry.room], P::of(&entry.item));
        }
        bounds
    }

    fn move_in(trees: &mut [CopyOnWrite<ShardedBvh<P>>; 2], slot: usize, [old, new]: [Bounds; 2], proxy: P) {
        trees[tree_for(old)].make_mut().remove(slot);
        trees[tree_for(new)].make_mut().reinsert(slot, new, proxy);
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        self.slot_of(id)?;
        let slot = self.slot_of.make_mut().remove(id)?;
        let Entry { item, room, .. } = self.entries.remove(slot);
        self.trees[tree_for(room)].make_mut().remove(slot);
        self.usage.used -= 1;
        if self.len() == 0 && self.entries.is_large() {
            (self.slot_of, self.entries, self.trees) = Default::default();
        }
        Some(item)
    }

    /// Moves every item by about the same offset. `change` gives the item's new bounds.
    pub fn move_all(&mut self, mut change: impl FnMut(&mut T) -> Bounds) {
        let mut keep_their_trees = true;
        self.entries.for_each_mut(|entry| {
            let old = std::mem::replace(&mut entry.room, change(&mut entry.item));
            keep_their_trees &= tree_for(old) == tree_for(entry.room);
        });
        if !keep_their_trees {
            self.rebuild();
        } else if self.len() > 0 {
            let of = |slot| (self.entries.at(slot).room, P::of(&self.entries.at(slot).item));
            self.trees.iter_mut().for_each(|tree| tree.make_mut().move_all(of));
        }
    }

    /// Offers each item whose box `query` may touch, with its slot, in no stated order and until `visit` gives true. It returns
    /// whether that happened.
    #[inline]
    pub fn any(&self, query: &impl BvhQuery, mut visit: impl FnMut(usize, &T) -> bool) -> bool {
        self.any_slot(query, |&slot, _| visit(slot as usize, self.at(slot as usize)))
    }

    #[inline]
    fn any_slot(&self, query: &impl BvhQuery, mut visit: impl FnMut(&u32, &P) -> bool) -> bool {
        self.trees.iter().any(|tree| {
            tree.any(
                query,
                #[inline(always)]
                |slot, proxy| visit(slot, proxy),
            )
        })
    }

    /// As [`any`](Self::any), but each item's proxy is asked first, and the item only if that gives `None`.
    #[inline]
    pub fn any_by_proxy(
        &self,
        query: &impl BvhQuery,
        ask: impl Fn(&P) -> Option<bool>,
        mut visit: impl FnMut(&T) -> bool,
    ) -> bool {
        self.any_slot(query, |slot, proxy| ask(proxy).unwrap_or_else(|| visit(self.at(*slot as usize))))
    }

    /// Visits each item whose box may touch `area`, in id order.
    #[inline]
    pub fn visit_in_order(&self, area: Bounds, mut visit: impl FnMut(Id, &T)) {
        if self.len() > 0 {
            visit_sorted::<_, 16>(
                |found| {
                    self.any_slot(&area, |&slot, _| {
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
            self.trees[0].make_mut().preallocate();
        }
    }

    fn rebuild(&mut self) {
        if self.len() > 0 {
            let boxes = self
                .slot_of
                .after(None)
                .map(|(_, slot)| (slot, self.entries.at(slot).room, P::of(self.at(slot))));
            let tree = |index| ShardedBvh::new(boxes.clone().filter(|it| tree_for(it.1) == index));
            (self.trees, self.added) = ([0, 1].map(tree).map(CopyOnWrite::new), 0);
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
    fn a_long_journey_over_terrain_leaves_the_tree_nearly_as_good_as_a_new_one() {
        // Each run of 200 items lies in a tile of 125 m, and the tiles go round a square of 16 by 16.
        let item = |n: u32| {
            let place =
                Vec3::new((n / 200 % 16) as f32 + random(n), 0.0, (n / 3200 % 16) as f32 + random(!n));
            (Id::from_key(u64::from(n) + 1), Bounds::around(place * 125.0, Vec3::ONE))
        };
        let boxes_tried = |index: &SpatialIndex<()>| {
            let count = std::cell::Cell::new(0);
            for n in 0..2000 {
                let area = item(25 * n).1;
                index
                    .any(&|bounds: Bounds| (count.set(count.get() + 1), bounds.overlaps(area)).1, |_, ()| {
                        false
                    });
            }
            count.get()
        };
        let mut index = SpatialIndex::new("test", 1 << 20);
        index.set(Id::from_key(0), (), Bounds::around(Vec3::ZERO, Vec3::new(3000.0, 20.0, 3000.0))).unwrap();
        (0..50_000).map(item).for_each(|(id, bounds)| _ = index.set(id, (), bounds));
        index.end_tick();
        let fresh = boxes_tried(&index);
        for n in 0..150_000 {
            index.remove(item(n).0).unwrap();
            index.set(item(n + 50_000).0, (), item(n + 50_000).1).unwrap();
        }
        assert!(2 * boxes_tried(&index) < 3 * fresh, "{} after {fresh}", boxes_tried(&index));
    }

    #[test]
    fn it_agrees_with_a_plain_map_and_so_do_its_snapshots_while_it_grows_churns_and_empties() {
        let place = |n: u32| Vec3::from([0_u32, 1, 2].map(|axis| 300.0 * random([n, axis])));
        let (mut index, mut map) = (SpatialIndex::<_>::new("test", 1 << 20), BTreeMap::new());
        let mut ring = vec![(index.clone(), map.clone()); 3];
        for turn in 0..90_000_u32 {
            let id = Id::from_key((6000.0 * random([turn, 7])) as u64);
            if random([turn, 8]) < [0.9, 0.4, 0.0, 0.0, 0.0, 0.8][turn as usize / 15_000] {
                let bounds = Bounds::around(place(turn), Vec3::splat(0.3 / (0.002 + random(turn))));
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
