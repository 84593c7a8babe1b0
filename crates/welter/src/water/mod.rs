//! Water: its waves, what a shape displaces, and how bodies float.
//!
//! A water is an ocean, a lake or a river, whose surface is a closed form of position and time. No fluid is
//! simulated, so any point can be asked about at any moment. A vessel's wake is a closed form too, of the track that it has sailed.
//! Compartments keep those waters out, and hold water of their own.

mod buoyancy;
mod compartments;
mod depth_bake;
mod depth_easing;
mod depth_map;
mod displacement;
mod edges;
mod enclosure;
mod extent;
mod frame;
mod hull;
mod instance;
mod queries;
mod settings;
mod waters;
mod waves;

pub use buoyancy::{Boat, Buoyancy, InWater, Push, WaterChange, WaterDrag, WaterEvent};
pub use compartments::{Compartment, CompartmentKind, Flooding, Opening, OpeningKind, Pump};
pub use depth_bake::DepthBaker;
pub use depth_map::DepthMap;
pub use displacement::{Displacement, Submerged};
pub use extent::{Extent, RiverPoint, RiverSection};
pub use hull::Hull;
pub use queries::{WaterHit, WaterSample};
pub use settings::Water;
pub use waters::Waters;
pub(crate) use waters::facts;
pub use waves::{SeaState, Surface, SurfaceSample, Wake, WakeNode, Wave, WaveUniform};

/// The densities that water and bodies may have, in kg/m³.
const DENSITIES: std::ops::RangeInclusive<f32> = 1.0e-3..=1.0e5;
