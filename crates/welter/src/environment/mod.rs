//! The one value that holds all game state, the order in which it steps, and what its systems do to each other.
//!
//! `systems` lists the systems, and `tick` gives their order. Each coupling between two systems has a file of its own.

mod aboard;
mod beholding;
mod blast;
mod blast_cover;
mod blast_hits;
mod checksums;
mod couplings;
mod declare;
mod dousing;
mod exploding;
mod facts;
mod fire_smoke;
mod hearing;
mod heating;
mod history;
mod illumination;
mod lending;
mod origin;
mod parking;
mod queries;
mod restore;
mod saved;
mod settings;
mod state;
mod suffering;
mod suspicion;
mod systems;
mod tick;
mod usage;
mod veils;
mod visibility;
mod washing;
mod wind_effects;

pub(crate) use beholding::Beholders;
pub use checksums::Checksums;
pub use couplings::Couplings;
pub(crate) use facts::{AnyFact, Stamp};
pub use history::History;
pub(crate) use saved::SavedClock;
pub use settings::Settings;
pub use systems::{Environment, Subsystem};
pub use usage::Visits;
