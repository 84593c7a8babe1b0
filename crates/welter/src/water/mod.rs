//! Water: its waves, what a shape displaces, and how bodies float.

mod buoyancy;
mod displacement;
mod settings;
mod waters;
mod waves;

pub use buoyancy::{BodyMotion, Buoyancy, Crossing, Drag, InWater, MassProperties, Push, WaterEvent};
pub use displacement::{Displacement, Submerged};
pub use settings::Water;
pub use waters::Waters;
pub use waves::{SeaState, Surface, SurfaceSample, Wave, WaveUniform};

/// The densities that water and bodies may have, in kg/m³.
const DENSITIES: std::ops::RangeInclusive<f32> = 1.0e-3..=1.0e5;
