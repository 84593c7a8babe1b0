//! Lends a system a share of another's state, for the calls that a game makes between two steps.

use std::sync::OnceLock;

/// A value that is not game state. A copy has none, and `clone_from` ends the loan.
#[derive(Debug)]
pub(crate) struct Loan<T>(OnceLock<T>);

impl<T> Loan<T> {
    /// Lends a value, unless one is lent already.
    #[inline]
    pub fn lend(&self, value: impl FnOnce() -> T) {
        self.0.get_or_init(value);
    }

    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    #[inline]
    pub fn recall(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T> Default for Loan<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Loan<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
