//! Copies that reuse the memory of what they overwrite, so that a snapshot and a rewind allocate nothing.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Implements `Clone` with a `clone_from` that goes field by field, which the derived one does not. Lists of
/// pairs are named apart, since a tuple's does not either.
macro_rules! clone_in_place {
    ($name:ident $(<$item:ident>)? { $($field:ident),* $(; pairs $($list:ident),*)? }) => {
        impl$(<$item: Clone>)? Clone for $name$(<$item>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* $($($list: self.$list.clone(),)*)? }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
                $($(crate::base::clone_pairs(&mut self.$list, &source.$list);)*)?
            }
        }
    };
}

pub(crate) use clone_in_place;

pub(crate) fn clone_pairs<K: Copy, V: Clone>(target: &mut Vec<(K, V)>, source: &[(K, V)]) {
    target.truncate(source.len());
    for (own, other) in target.iter_mut().zip(source) {
        own.0 = other.0;
        own.1.clone_from(&other.1);
    }
    target.extend_from_slice(&source[target.len()..]);
}

/// Something large that seldom changes. Snapshots share it until it does, and from then on each keeps its own.
#[derive(Debug)]
pub(crate) struct CopyOnWrite<T> {
    value: Arc<T>,
    /// Two with the same edition are equal. It is not game state.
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
