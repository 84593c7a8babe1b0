//! A large value that snapshots share until one of them changes it.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A private copy is given up once `clone_from` has found it up to date this many times in a row.
const IDLE_COPIES: u32 = 64;

/// A value that clones share until one of them is changed. `clone_from` skips the copy when the two are known
/// to be equal.
///
/// Each snapshot in a ring soon has its own copy of a value that changes in every tick, so that nothing is allocated. Once the
/// value has stopped changing, they share it again.
#[derive(Debug)]
pub(crate) struct CopyOnWrite<T> {
    value: Arc<T>,
    /// Two values with the same version are equal. The version is not game state.
    version: u64,
    idle_copies: u32,
}

/// A number that no call has given before.
pub(crate) fn new_version() -> u64 {
    static VERSIONS: AtomicU64 = AtomicU64::new(0);
    VERSIONS.fetch_add(1, Ordering::Relaxed)
}

impl<T: Clone> CopyOnWrite<T> {
    pub fn new(value: T) -> Self {
        Self { value: Arc::new(value), version: new_version(), idle_copies: 0 }
    }

    /// Gives the value to change. It is copied first if a clone shares it.
    pub fn make_mut(&mut self) -> &mut T {
        (self.version, self.idle_copies) = (new_version(), 0);
        Arc::make_mut(&mut self.value)
    }
}

impl<T: Clone> Clone for CopyOnWrite<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), version: self.version, idle_copies: 0 }
    }

    fn clone_from(&mut self, source: &Self) {
        if std::mem::replace(&mut self.version, source.version) != source.version {
            match Arc::get_mut(&mut self.value) {
                Some(own) => own.clone_from(source),
                None => self.value = source.value.clone(),
            }
            self.idle_copies = 0;
        } else if !Arc::ptr_eq(&self.value, &source.value) {
            self.idle_copies += 1;
            if self.idle_copies == IDLE_COPIES {
                *self = source.clone();
            }
        }
    }
}

impl<T: Clone + Default> Default for CopyOnWrite<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for CopyOnWrite<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
