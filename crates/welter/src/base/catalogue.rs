//! Lists a shape once in a save, however many things have it.

use std::collections::BTreeMap;

use super::{Result, require};

pub(crate) struct Catalogue<T> {
    pub items: Vec<T>,
    places: BTreeMap<u64, usize>,
}

impl<T> Catalogue<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), places: BTreeMap::new() }
    }

    /// The place of the item with this digest, which is made if it is the first.
    pub fn place(&mut self, digest: u64, item: impl FnOnce() -> T) -> usize {
        *self.places.entry(digest).or_insert_with(|| {
            self.items.push(item());
            self.items.len() - 1
        })
    }
}

pub(crate) fn look_up<T: Clone>(items: &[T], place: usize) -> Result<T> {
    require("shape", place < items.len()).map(|()| items[place].clone())
}
