//! Game state: components in, components and messages out. It needs no renderer.

mod complaints;
mod floaters;
mod ids;
#[cfg(feature = "mesh")]
mod mesh;
mod placement;
mod queries;
mod tick;
mod water;
mod wetness;

pub(crate) use complaints::Complaints;
pub use floaters::{Buoyancy, ComputedDisplacement, NoBuoyancy, WaterSensor};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use floaters::{Floatable, FloaterRoster};
#[cfg(feature = "jolt")]
pub(crate) use ids::Roster;
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use ids::WantsId;
pub use ids::WelterId;
#[cfg(feature = "mesh")]
pub use mesh::shape_from_mesh;
#[cfg(feature = "jolt")]
pub(crate) use placement::{Placement, Placements};
pub use queries::Welter;
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use tick::Source;
#[cfg(any(feature = "avian", feature = "jolt", feature = "render"))]
pub(crate) use tick::TickSchedule;
pub use tick::{TickPlugin, WelterState, WelterSystems};
#[cfg(any(feature = "avian", feature = "jolt"))]
pub(crate) use water::WaterInUse;
pub use water::{Water, WaterPlugin};
pub use wetness::{EnteredWater, ExitedWater, InWater};
