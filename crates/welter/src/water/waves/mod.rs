//! The one wave model: a sum of Gerstner waves on deep water, and the wakes that vessels add to it.

mod blend;
mod formula;
mod kelvin;
mod kernels;
mod sampling;
mod sea_state;
mod shader;
mod surface;
mod wake;
mod wakes;

pub(crate) use blend::{SavedBlend, WaveBlend};
pub(super) use formula::shore_gain;
pub(crate) use kernels::{Probe, Reading};
pub use sampling::SurfaceSample;
pub use sea_state::{SeaState, Wave};
pub(super) use sea_state::{WAVE_GRAVITY, WaveSet, check_direction};
pub use shader::WaveUniform;
pub use surface::Surface;
pub(super) use wake::{SavedWake, WakeSource};
pub use wake::{Wake, WakeNode};
