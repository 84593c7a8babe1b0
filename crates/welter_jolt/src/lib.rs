//! Floats the bodies of a Jolt world that you own, on Welter's water. It needs no Bevy.
//!
//! ```
//! use welter::{Environment, SeaState, Shape, Water};
//! use welter_jolt::JoltBuoyancy;
//! use welter_jolt::oxijolt::{BodySettings, PhysicsWorld, WorldSettings};
//!
//! let mut world = PhysicsWorld::new(WorldSettings::default())?;
//! let mut env = Environment::default();
//! let ocean = env.new_id();
//! env.waters_mut().set(ocean, &Water::ocean(SeaState::MODERATE))?;
//!
//! let mut buoyancy = JoltBuoyancy::default();
//! let cube = Shape::cuboid(1.0, 1.0, 1.0);
//! let (id, _body) = buoyancy.create_body(&mut env, &mut world, &cube, 600.0, BodySettings::new_dynamic())?;
//!
//! for _ in 0..300 {
//!     buoyancy.apply(&mut env, &mut world)?;
//!     assert!(world.step(env.clock().step_seconds())?.is_complete());
//! }
//! assert!(env.buoyancy().in_water(id)?.is_some_and(|state| state.submerged < 0.8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Everything runs on the calling thread, which is the one that steps the world.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod buoyancy;
mod collider;
pub mod exchange;
mod hold;
mod part;
mod sector;
mod static_sectors;
mod terrain;

pub use oxijolt;

pub use buoyancy::JoltBuoyancy;
pub use collider::{ballasted, filled, moving_collider, static_collider};
pub use hold::Hold;
pub use part::{BodyCollider, BodyMass, MovingPart, faceted, moving_compound};
pub use static_sectors::StaticSectors;

/// Why a call was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Welter refused the call.
    #[error(transparent)]
    Welter(#[from] welter::Error),
    /// Jolt refused the call.
    #[error(transparent)]
    Jolt(#[from] oxijolt::error::Error),
}

macro_rules! from_jolt {
    ($($error:ident),*) => {$(
        impl From<oxijolt::$error> for Error {
            fn from(error: oxijolt::$error) -> Self {
                Self::Jolt(error.into())
            }
        }
    )*};
}

from_jolt!(BodyError, ShapeError, StepError, WorldError);

/// The result of a call that Welter or Jolt may refuse.
pub type Result<T, E = Error> = std::result::Result<T, E>;
