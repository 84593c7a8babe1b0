//! How much the picture may cost: the quality tiers, and the governor that chooses among them.
//!
//! Game state never reads any of this, so machines on different tiers have the same checksum.

mod governor;
mod gpu_memory;
mod tier;

pub use governor::{FrameTime, Governor, GovernorSettings};
pub use gpu_memory::GpuMemory;
pub use tier::{Limits, Tier};
