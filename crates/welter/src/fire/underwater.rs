//! What fire needs to know about the waters. The environment supplies it, so that fire imports no water code.

use glam::Vec3;

/// A function that says whether a point is under water. It is `None` when water cannot douse anything.
pub(crate) type UnderwaterTest<'a> = Option<&'a dyn Fn(Vec3) -> bool>;
