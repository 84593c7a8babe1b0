//! Ties a physics engine to Welter: its bodies float, catch the wind and are parked, and its colliders are solids.
//!
//! The features `avian`, `jolt` and `rapier` bring those engines' plugins. For any other engine, implement [`PhysicsBackend`] and add
//! a [`PhysicsBackendPlugin`], which needs no feature.

#[cfg(feature = "avian")]
pub mod avian;
mod backend;
mod bodies;
mod buoyancy;
mod colliders;
#[cfg(feature = "conformance")]
pub mod conformance;
#[cfg(feature = "jolt")]
pub mod jolt;
mod layers;
mod parking;
mod plugin;
#[cfg(feature = "rapier")]
pub mod rapier;
mod watch;
mod wind;

pub use self::backend::{BodyKind, ColliderInfo, PhysicsBackend, Refloat};
pub use self::layers::LayerStops;
pub use self::plugin::PhysicsBackendPlugin;
pub use self::watch::Watch;
