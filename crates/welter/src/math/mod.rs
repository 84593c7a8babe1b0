//! Arithmetic that gives the same bits on every CPU.
//!
//! Game code uses only `+ - * /`, square roots, `libm` and the functions here. The platform's own
//! trigonometry, and glam's SIMD types, round differently from one CPU to the next.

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
