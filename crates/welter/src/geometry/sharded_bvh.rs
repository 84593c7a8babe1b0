//! A tree of boxes for a whole world, made of small trees that are called shards.
//!
//! A change copies, splits or rebuilds one shard at most, so it costs the same in a world of any size. Snapshots share the
//! shards that have not changed.

use super::bvh::{Child, group};
use super::{Bounds, Bvh, BvhQuery};
use crate::base::{CopyOnWrite, Scratch, TrackedVec, clone_in_place};

/// A shard that is built in bulk has this many boxes, which fill three levels of nodes.
const FULL_SHARD: usize = 512;
/// A shard with more boxes than this is split.
const MAX_SHARD: usize = 768;
/// Fewer new boxes than this are never worth a rebuild.
const FEW: usize = 32;
/// One page of `shard_of` has this many slots.
const PAGE: usize = 256;
const NO_SLOT: u32 = u32::MAX;

#[derive(Debug, Default)]
struct Shard<P> {
    bvh: Bvh,
    /// The slot of each of the tree's boxes, or [`NO_SLOT`] for a number that is free.
    slots: Vec<u32>,
    /// What is kept beside each box.
    proxies: Vec<P>,
    len: usize,
    /// How many boxes have been added since the tree was built. Each makes it a little worse.
    added: usize,
}

clone_in_place!(Shard<P> { bvh, slots, proxies, len, added });

impl<P: Copy + Default> Shard<P> {
    /// Lists each box by its number, and the slot and the proxy for each number.
    fn list(&self, Listing { boxes, items }: &mut Listing<P>) {
        boxes.clear();
        boxes.extend(
            (0..self.slots.len())
                .filter(|&it| self.slots[it] != NO_SLOT)
                .map(|it| (it as u32, self.bvh.get(it))),
        );
        items.clear();
        items.extend(self.slots.iter().copied().zip(self.proxies.iter().copied()));
    }

    /// Builds the shard from boxes whose numbers are indices into `items`, and spoils the list of boxes.
    fn refill(&mut self, boxes: &mut [Child], items: &[(u32, P)]) {
        self.slots.clear();
        self.slots.extend(boxes.iter().map(|it| items[it.0 as usize].0));
        self.proxies.clear();
        self.proxies.extend(boxes.iter().map(|it| items[it.0 as usize].1));
        boxes.iter_mut().zip(0..).for_each(|(it, number)| it.0 = number);
        self.bvh.refill(boxes);
        (self.len, self.added) = (boxes.len(), 0);
    }

    fn insert(&mut self, slot: usize, bounds: Bounds, proxy: P) {
        if self.len == self.slots.len() {
            self.slots.push(NO_SLOT);
            self.proxies.push(proxy);
        }
        let number = self.slots.iter().rposition(|&other| other == NO_SLOT).expect("one is free");
        (self.slots[number], self.proxies[number], self.len) = (slot as u32, proxy, self.len + 1);
        self.bvh.insert(number, bounds);
    }

    fn remove(&mut self, slot: usize) {
        let number = self.slots.iter().position(|&other| other == slot as u32).expect("the shard has it");
        (self.slots[number], self.len) = (NO_SLOT, self.len - 1);
        self.bvh.remove(number);
    }
}

/// Boxes to build shards from. Each one's number is an index into `items`, which has its slot and its proxy.
#[derive(Debug, Default)]
struct Listing<P> {
    boxes: Vec<Child>,
    items: Vec<(u32, P)>,
}

#[derive(Debug, Default)]
pub(super) struct ShardedBvh<P: Default> {
    shards: TrackedVec<CopyOnWrite<Shard<P>>, true>,
    /// A tree of the shards that are not empty.
    top: Bvh,
    empty: Vec<u32>,
    shard_of: TrackedVec<CopyOnWrite<[u32; PAGE]>, true>,
    /// How many shards have been split since the top was built.
    splits: usize,
    listing: Scratch<Listing<P>>,
}

clone_in_place!(ShardedBvh<P: Default> { shards, top, empty, shard_of, splits, listing });

impl<P: Copy + Default> ShardedBvh<P> {
    /// Builds a tree of slots, each with its box and its proxy.
    pub fn new(all: impl Iterator<Item = (usize, Bounds, P)>) -> Self {
        let split = |((slot, bounds, proxy), number)| ((number, bounds), (slot as u32, proxy));
        let (mut boxes, items): (Vec<Child>, Vec<_>) = all.zip(0..).map(split).unzip();
        let mut tree = Self::default();
        group(&mut boxes, FULL_SHARD);
        for run in boxes.chunks_mut(FULL_SHARD) {
            let number = tree.take_empty_shard();
            tree.fill(number, run, &items);
            tree.shards[number].make_mut().bvh.shrink_to_fit();
        }
        tree.rebuild_top();
        tree
    }

    /// Adds a slot's box.
    pub fn insert(&mut self, slot: usize, bounds: Bounds, proxy: P) {
        self.place(slot, bounds, proxy, true);
    }

    /// As [`insert`](Self::insert), for a box that was just removed in order to move it.
    pub fn reinsert(&mut self, slot: usize, bounds: Bounds, proxy: P) {
        self.place(slot, bounds, proxy, false);
    }

    pub fn remove(&mut self, slot: usize) {
        let number = self.shard_of[slot / PAGE][slot % PAGE] as usize;
        self.edit(number, |shard| shard.remove(slot));
        if self.shards[number].len == 0 {
            self.empty.push(number as u32);
            if self.shards.len() > 1 {
                self.shards[number] = CopyOnWrite::default();
            }
        } else if self.shards[number].slots.len() > 8 * self.shards[number].len.max(FEW) {
            // Most of it has been unloaded.
            self.rebuild_shard(number);
            let Shard { bvh, slots, proxies, .. } = self.shards[number].make_mut();
            bvh.shrink_to_fit();
            slots.shrink_to_fit();
            proxies.shrink_to_fit();
        }
    }

    /// Gives each slot the box and the proxy that `of` gives, and leaves it among the same neighbours.
    pub fn move_all(&mut self, of: impl Fn(usize) -> (Bounds, P)) {
        for shard in self.shards.edit_all().iter_mut().filter(|shard| shard.len > 0) {
            let Shard { bvh, slots, proxies, .. } = shard.make_mut();
            bvh.move_all(|number| {
                let bounds;
                (bounds, proxies[number]) = of(slots[number] as usize);
                bounds
            });
        }
        self.rebuild_top();
    }

    /// As [`Bvh::any`], with slots and their proxies. A slot is a reference, so that it is not even loaded unless it is used.
    #[inline]
    pub fn any(&self, query: &impl BvhQuery, mut visit: impl FnMut(&u32, &P) -> bool) -> bool {
        let mut search = |number: usize| {
            let shard = &*self.shards[number];
            shard.bvh.any(query, |number| visit(&shard.slots[number], &shard.proxies[number]))
        };
        if self.shards.len() == 1 { search(0) } else { self.top.any(query, search) }
    }

    fn place(&mut self, slot: usize, bounds: Bounds, proxy: P, is_new: bool) {
        let number = self.top.closest(bounds).unwrap_or_else(|| self.take_empty_shard());
        self.set_shard_of(slot, number);
        self.edit(number, |shard| {
            shard.insert(slot, bounds, proxy);
            shard.added += usize::from(is_new);
        });
        let Shard { len, added, .. } = *self.shards[number];
        if len > MAX_SHARD || added > FEW + len / 4 {
            self.rebuild_shard(number);
        }
    }

    /// Builds a shard anew, or two if it has grown too large.
    fn rebuild_shard(&mut self, number: usize) {
        let mut listing = std::mem::take(&mut *self.listing);
        self.shards[number].list(&mut listing);
        let Listing { boxes, items } = &mut listing;
        let kept = if boxes.len() > MAX_SHARD { boxes.len().div_ceil(2) } else { boxes.len() };
        group(boxes, kept);
        let (kept, moved) = boxes.split_at_mut(kept);
        self.fill(number, kept, items);
        if !moved.is_empty() {
            let other = self.take_empty_shard();
            self.fill(other, moved, items);
            self.splits += 1;
        }
        *self.listing = listing;
        if 4 * self.splits > self.shards.len() {
            self.rebuild_top();
        }
    }

    fn rebuild_top(&mut self) {
        let boxes =
            self.shards.iter().enumerate().filter_map(|(number, it)| Some((number, it.bvh.bounds()?)));
        (self.top, self.splits) = (Bvh::new(boxes), 0);
    }

    fn take_empty_shard(&mut self) -> usize {
        self.empty.pop().map(|number| number as usize).unwrap_or_else(|| {
            self.shards.push(CopyOnWrite::default());
            self.empty.reserve(self.shards.len());
            self.shards.len() - 1
        })
    }

    fn fill(&mut self, number: usize, boxes: &mut [Child], items: &[(u32, P)]) {
        boxes.iter().for_each(|it| self.set_shard_of(items[it.0 as usize].0 as usize, number));
        self.edit(number, |shard| shard.refill(boxes, items));
    }

    /// Changes a shard, and its box in the top tree.
    fn edit(&mut self, number: usize, change: impl FnOnce(&mut Shard<P>)) {
        let shard = self.shards[number].make_mut();
        let before = shard.bvh.bounds();
        change(shard);
        let after = shard.bvh.bounds();
        if before != after {
            before.into_iter().for_each(|_| self.top.remove(number));
            after.into_iter().for_each(|bounds| self.top.insert(number, bounds));
        }
    }

    fn set_shard_of(&mut self, slot: usize, number: usize) {
        if self.shard_of.len() <= slot / PAGE {
            let blank = CopyOnWrite::new([0; PAGE]);
            (self.shard_of.len()..=slot / PAGE).for_each(|_| self.shard_of.push(blank.clone()));
        }
        if self.shard_of[slot / PAGE][slot % PAGE] != number as u32 {
            self.shard_of[slot / PAGE].make_mut()[slot % PAGE] = number as u32;
        }
    }

    /// Makes room for a few boxes, so that adding them allocates nothing.
    pub fn preallocate(&mut self) {
        if self.shards.is_empty() {
            let number = self.take_empty_shard();
            let shard = self.shards[number].make_mut();
            shard.bvh.reserve(2 * FEW);
            shard.slots.reserve(2 * FEW);
            shard.proxies.reserve(2 * FEW);
            self.top.reserve(1);
            self.listing.boxes.reserve(2 * FEW);
            self.listing.items.reserve(2 * FEW);
            self.set_shard_of(0, number);
            self.empty.push(number as u32);
        }
    }
}
