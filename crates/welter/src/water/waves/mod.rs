//! The one wave model: a sum of Gerstner waves on deep water.

mod blend;
mod formula;
mod kernels;
mod sampling;
mod sea_state;
mod shader;
mod surface;

pub(crate) use blend::{SavedBlend, WaveBlend};
pub(super) use formula::shore_gain;
pub(crate) use kernels::{Probe, Reading};
pub use sampling::SurfaceSample;
pub use sea_state::{SeaState, Wave};
pub(super) use sea_state::{WAVE_GRAVITY, WaveSet, check_direction};
pub use shader::WaveUniform;
pub use surface::Surface;
