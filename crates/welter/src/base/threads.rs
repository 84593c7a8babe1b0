//! Lets a step use the caller's threads. Welter starts none of its own.

use std::sync::{Mutex, PoisonError};

/// Threads that a step may split its large batches over. The result has the same bits as on one thread.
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
#[doc(alias("parallel", "multithreading", "thread pool", "job system"))]
pub trait Threads {
    /// Calls `work` on each thread at once, and returns when every call has. The calls share the work between
    /// them.
    fn run(&self, work: &(dyn Fn() + Sync));
}

/// Calls `work` on each batch, in any order, and on the given threads if there are any.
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
    // A pool with no threads has done none of the batches, so the caller's thread does whatever is left.
    drain();
}
