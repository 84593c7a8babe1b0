//! The one wave model: a sum of Gerstner waves on deep water.

mod blend;
mod formula;
mod kernels;
mod sea_state;
mod shader;
mod surface;

pub(crate) use blend::{SavedBlend, WaveBlend};
pub(super) use formula::shore_gain;
pub(crate) use kernels::{Probe, Reading};
pub(super) use sea_state::check_direction;
pub use sea_state::{SeaState, Wave};
pub use shader::WaveUniform;
pub use surface::{Surface, SurfaceSample};

/// The gravity that sets the waves' speed, in m/s². It does not follow the physics engine's.
pub(crate) const WAVE_GRAVITY: f32 = 9.81;

/// The most waves alive at once: those of two whole seas, while one blends into the other.
const MAX_LIVE_WAVES: usize = 2 * SeaState::MAX_WAVES;
