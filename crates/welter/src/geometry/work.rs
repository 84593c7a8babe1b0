//! Counts the exact tests that are made for queries near the origin, so that a test can show that far things add none.

use glam::Vec3;

#[cfg(feature = "test-support")]
thread_local! {
    static TESTS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// Notes one ray cast, or one test of an item that an index has offered, for a query at `place`.
#[inline]
pub(crate) fn count_test(_place: Vec3) {
    #[cfg(feature = "test-support")]
    if _place.x.abs() < 500.0 && _place.z.abs() < 500.0 {
        TESTS.set(TESTS.get() + 1);
    }
}

/// How many exact tests this thread has made for queries within 500 m of the origin along X and Z.
#[cfg(feature = "test-support")]
#[doc(hidden)]
pub fn tests_near_origin() -> u64 {
    TESTS.get()
}
