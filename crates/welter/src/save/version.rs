//! The version of the format.

/// The version that this release writes. A new system, field or variant does not change it.
pub(super) const VERSION: u32 = 2;
