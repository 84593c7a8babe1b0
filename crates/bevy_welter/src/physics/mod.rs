//! Buoyancy through a physics engine.

#[cfg(feature = "avian")]
pub mod avian;
#[cfg(feature = "jolt")]
pub mod jolt;
