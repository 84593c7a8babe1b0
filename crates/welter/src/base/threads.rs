//! Lends a step the caller's threads.

use std::sync::{Mutex, PoisonError};

/// Threads that a step may split its large batches over. The result has the same bits as on one.
///
/// ```
/// struct Scoped(usize);
///
/// impl welter::Threads for Scoped {
///     fn run(&self, work: &(dyn Fn() + Sync)) {
///         std::thread::scope(|scope| (0..self.0).for_each(|_| _ = scope.spawn(work)));
///     }
/// }
///
/// welter::Environment::default().step_on(&Scoped(4));
/// ```
pub trait Threads {
    /// Calls `work` on each thread at once, and returns when every call has. The calls share the work between them.
    fn run(&self, work: &(dyn Fn() + Sync));
}

/// Does the work on each batch, in any order.
pub(crate) fn parallel_for_each<T>(
    threads: Option<&dyn Threads>,
    batches: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let Some(threads) = threads else { return batches.for_each(work) };
    let batches = Mutex::new(batches);
    let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(&work);
    threads.run(&drain);
    // A pool with no threads has left it all.
    drain();
}
