//! Working memory that is kept from step to step, so that a step does not allocate.

use std::ops::{Deref, DerefMut};

/// A value that is not game state. A clone starts empty, and `clone_from` leaves the value alone.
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

/// Empties a list, and makes sure that it has room for `room` items. Memory that it has long outgrown is given back.
pub(crate) fn clear_and_reserve<T>(list: &mut Vec<T>, room: usize) {
    shrink_toward(list, list.len().max(room));
    list.clear();
    list.reserve(room);
}

/// Makes sure that a list has room for `count` items in all. Memory that it has long outgrown is given back.
#[inline]
pub(crate) fn reserve_total<T>(list: &mut Vec<T>, count: usize) {
    shrink_toward(list, list.len().max(count));
    list.reserve(count.saturating_sub(list.len()));
}

/// Gives back most of a list's memory if it has room for far more than it holds, as after a level has been unloaded.
pub(crate) fn give_back<T>(list: &mut Vec<T>) {
    shrink_toward(list, list.len());
}

#[inline]
fn shrink_toward<T>(list: &mut Vec<T>, need: usize) {
    /// A list always keeps room for this many bytes.
    const KEPT_BYTES: usize = 1 << 16;
    let need = need.max(KEPT_BYTES / size_of::<T>().max(1));
    if list.capacity() > 4 * need {
        list.shrink_to(2 * need);
    }
}
