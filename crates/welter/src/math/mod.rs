//! Arithmetic that gives the same bits on every CPU.

mod hash;
mod pose;
mod real;
mod simd;

pub use hash::{Checksum, Hashable, random};
pub use pose::Pose;
pub(crate) use pose::{outer, rotation_matrix};
pub(crate) use real::{Lanes, Real};
pub(crate) use simd::Kernel;
pub use simd::SimdLevel;
