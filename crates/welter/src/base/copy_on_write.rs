//! A large value that snapshots share until one of them changes it.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A value that clones share until one of them is changed. `clone_from` skips the copy when the two are known
/// to be equal.
#[derive(Debug)]
pub(crate) struct CopyOnWrite<T> {
    value: Arc<T>,
    /// Two values with the same version are equal. The version is not game state.
    version: u64,
}

fn new_version() -> u64 {
    static VERSIONS: AtomicU64 = AtomicU64::new(0);
    VERSIONS.fetch_add(1, Ordering::Relaxed)
}

impl<T: Clone> CopyOnWrite<T> {
    pub fn new(value: T) -> Self {
        Self { value: Arc::new(value), version: new_version() }
    }

    /// Gives the value to change. It is copied first if a clone shares it.
    pub fn make_mut(&mut self) -> &mut T {
        self.version = new_version();
        Arc::make_mut(&mut self.value)
    }
}

impl<T: Clone> Clone for CopyOnWrite<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), version: self.version }
    }

    fn clone_from(&mut self, source: &Self) {
        if std::mem::replace(&mut self.version, source.version) != source.version {
            match Arc::get_mut(&mut self.value) {
                Some(own) => own.clone_from(source),
                None => self.value = source.value.clone(),
            }
        }
    }
}

impl<T> Deref for CopyOnWrite<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
