//! How much the picture may cost. Game state never reads any of this.

mod governor;
mod gpu_memory;
mod tier;

pub use governor::{FrameTime, Governor, GovernorSettings};
pub use gpu_memory::GpuMemory;
pub use tier::{Limits, Tier};
