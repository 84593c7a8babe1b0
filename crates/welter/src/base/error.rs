//! Why an input was refused, and the checks that refuse it.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::Id;

/// How far from the origin a position may lie on each axis, in metres.
pub const MAX_DISTANCE: f32 = 1.0e7;

/// The limit, in a save, on positions that can rightly pass [`MAX_DISTANCE`], such as drifting smoke or the
/// corner of a huge shape.
pub(crate) const MAX_SAVED_DISTANCE: f32 = 1.0e14;

/// The result of a call that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or outside its range.
    #[error("`{field}` is {value}, but must be from {min} to {max}")]
    OutOfRange {
        /// The argument or setting at fault.
        field: &'static str,
        /// The number that was given.
        value: f32,
        /// The least value allowed.
        min: f32,
        /// The greatest value allowed.
        max: f32,
    },
    /// A list has too few or too many items.
    #[error("`{field}` counts {count}, but must count from {min} to {max}")]
    BadCount {
        /// The list at fault.
        field: &'static str,
        /// How many items the list has.
        count: usize,
        /// The fewest items allowed.
        min: usize,
        /// The most items allowed.
        max: usize,
    },
    /// A value makes no sense for another reason.
    #[error("`{field}` {problem}")]
    Invalid {
        /// The argument or setting at fault.
        field: &'static str,
        /// What is wrong with the value, as the rest of a sentence that starts with its name.
        problem: &'static str,
    },
    /// An id names nothing: it was removed, or never added.
    #[error("`{field}` {id} does not exist")]
    Unknown {
        /// The kind of thing that was looked for.
        field: &'static str,
        /// The id that was given.
        id: Id,
    },
    /// A pool has no room. What is already in it stays.
    #[error("`{field}` is {capacity}, and that many exist already")]
    Full {
        /// The setting that gives the pool its size.
        field: &'static str,
        /// The size of the pool.
        capacity: usize,
    },
}

impl Error {
    /// The name of the argument or setting at fault.
    pub fn field(&self) -> &'static str {
        match *self {
            Self::OutOfRange { field, .. }
            | Self::BadCount { field, .. }
            | Self::Invalid { field, .. }
            | Self::Unknown { field, .. }
            | Self::Full { field, .. } => field,
        }
    }
}

#[inline]
pub(crate) fn check_range(field: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    Err(Error::OutOfRange { field, value, min, max })
}

pub(crate) fn check_count(field: &'static str, count: usize, range: RangeInclusive<usize>) -> Result<()> {
    if range.contains(&count) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    Err(Error::BadCount { field, count, min, max })
}

/// Refuses a vector that has a component beyond `±limit`.
#[inline]
pub(crate) fn check_vector(field: &'static str, vector: Vec3, limit: f32) -> Result<()> {
    #[cold]
    fn refuse(field: &'static str, vector: Vec3, limit: f32) -> Result<()> {
        vector.to_array().into_iter().try_for_each(|part| check_range(field, part, -limit..=limit))
    }
    if vector.abs().cmple(Vec3::splat(limit)).all() { Ok(()) } else { refuse(field, vector, limit) }
}

#[inline]
pub(crate) fn check_point(field: &'static str, point: Vec3) -> Result<()> {
    check_vector(field, point, MAX_DISTANCE)
}

/// Refuses saved state that no game could have reached, which is when `holds` is false.
pub(crate) fn require(field: &'static str, holds: bool) -> Result<()> {
    holds.then_some(()).ok_or(Error::Invalid { field, problem: "does not fit the rest of the state" })
}
