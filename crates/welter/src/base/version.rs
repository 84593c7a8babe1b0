//! Version numbers, by which a snapshot knows what it need not copy again. They are not game state.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A number that no call has given before. It is never zero.
pub(crate) fn new_version() -> u64 {
    static VERSIONS: AtomicU64 = AtomicU64::new(1);
    VERSIONS.fetch_add(1, Relaxed)
}

/// Two values with the same version are equal. A value gets its number only when it is copied, so a change costs one store.
#[derive(Debug, Default)]
pub(crate) struct Version(AtomicU64);

impl Version {
    /// Call this for every change of the value.
    #[inline]
    pub fn renew(&mut self) {
        *self.0.get_mut() = 0;
    }

    /// Takes the version of `source`, and says whether the value has to be copied.
    #[inline]
    pub fn follow(&mut self, source: &Self) -> bool {
        let number = source.number();
        std::mem::replace(self.0.get_mut(), number) != number
    }

    #[inline]
    fn number(&self) -> u64 {
        // Two threads that copy at once may each give a number. Both then stand for the same value, which does no harm.
        if self.0.load(Relaxed) == 0 {
            self.0.store(new_version(), Relaxed);
        }
        self.0.load(Relaxed)
    }
}

impl Clone for Version {
    fn clone(&self) -> Self {
        Self(self.number().into())
    }
}
