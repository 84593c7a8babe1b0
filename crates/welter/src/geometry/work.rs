//! Counts the exact tests that are made for queries near the origin, so that a test can show that far things add none.

use glam::Vec3;

#[cfg(feature = "test-support")]
mod counter {
    use std::cell::Cell;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    /// Nothing is counted until a test has asked, since the benchmarks are built with this feature too.
    pub static IS_ON: AtomicBool = AtomicBool::new(false);

    thread_local! {
        static TESTS: Cell<u64> = const { Cell::new(0) };
    }

    #[cold]
    pub fn add(place: super::Vec3) {
        TESTS.set(TESTS.get() + u64::from(place.x.abs() < 500.0 && place.z.abs() < 500.0));
    }

    /// Counts the exact tests that this thread has made for queries within 500 m of the origin along X and Z. Only the
    /// difference between two calls means anything.
    #[doc(hidden)]
    pub fn tests_near_origin() -> u64 {
        IS_ON.store(true, Relaxed);
        TESTS.get()
    }
}

#[cfg(feature = "test-support")]
pub use counter::tests_near_origin;

/// Notes one ray cast, or one test of an item that an index has offered, for a query at `place`.
#[inline]
pub(crate) fn count_test(_place: Vec3) {
    #[cfg(feature = "test-support")]
    if counter::IS_ON.load(std::sync::atomic::Ordering::Relaxed) {
        counter::add(_place);
    }
}
