//! A large value that snapshots share until one of them changes it.

use std::ops::Deref;
use std::sync::Arc;

use super::Version;

/// A private copy is given up once `clone_from` has found it up to date this many times in a row.
pub(super) const IDLE_COPIES: u32 = 64;

/// A value that clones share until one of them is changed. `clone_from` skips the copy when the two are known
/// to be equal.
///
/// Each snapshot in a ring soon has its own copy of a value that changes in every tick, so that nothing is allocated. Once the
/// value has stopped changing, they share it again.
#[derive(Debug)]
pub(crate) struct CopyOnWrite<T> {
    value: Arc<T>,
    version: Version,
    idle_copies: u32,
}

impl<T: Clone> CopyOnWrite<T> {
    pub fn new(value: T) -> Self {
        Self { value: Arc::new(value), version: Version::default(), idle_copies: 0 }
    }

    /// Gives the value to change. It is copied first if a clone shares it.
    #[inline]
    pub fn make_mut(&mut self) -> &mut T {
        self.version.renew();
        self.idle_copies = 0;
        Arc::make_mut(&mut self.value)
    }
}

impl<T: Clone> Clone for CopyOnWrite<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), version: self.version.clone(), idle_copies: 0 }
    }

    fn clone_from(&mut self, source: &Self) {
        if self.version.follow(&source.version) {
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
