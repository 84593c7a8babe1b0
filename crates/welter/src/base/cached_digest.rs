//! The digest of a part of a table, which is kept until that part changes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Zero says that the digest is not known.
#[derive(Debug, Default)]
pub(crate) struct CachedDigest(AtomicU64);

impl CachedDigest {
    /// Gives the digest. If it is not known, it becomes the sum of those of the items.
    pub fn get_or_sum(&self, items: impl Iterator<Item = u64>) -> u64 {
        if self.0.load(Relaxed) == 0 {
            self.0.store(items.fold(0, u64::wrapping_add), Relaxed);
        }
        self.0.load(Relaxed)
    }
}

impl Clone for CachedDigest {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}
