//! What fire is told of the waters.

use glam::Vec3;

/// Says whether a point is under water.
pub(crate) type UnderwaterTest<'a> = Option<&'a dyn Fn(Vec3) -> bool>;
