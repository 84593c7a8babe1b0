//! Working memory.

use std::ops::{Deref, DerefMut};

/// Kept between steps so that none allocates. It is not game state, and a clone starts empty.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T>(T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> Deref for Scratch<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Empties a list, and leaves it with room for this many.
pub(crate) fn clear_and_reserve<T>(list: &mut Vec<T>, room: usize) {
    list.clear();
    list.reserve(room);
}
