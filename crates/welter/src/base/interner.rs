//! Removes duplicates from a save, which then lists a shape once however many things have it.

use std::collections::BTreeMap;

use super::{Result, require};

pub(crate) struct Interner<T> {
    pub items: Vec<T>,
    indices: BTreeMap<u64, usize>,
}

impl<T> Interner<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), indices: BTreeMap::new() }
    }

    /// Gives the index of the item with this digest. The item is made and listed if the digest is new.
    pub fn intern(&mut self, digest: u64, item: impl FnOnce() -> T) -> usize {
        *self.indices.entry(digest).or_insert_with(|| {
            self.items.push(item());
            self.items.len() - 1
        })
    }
}

pub(crate) fn look_up<T: Clone>(items: &[T], index: usize) -> Result<T> {
    require("shape", index < items.len()).map(|()| items[index].clone())
}
