//! Compartments: spaces that keep the outer waters out, and hold water of their own.
//!
//! The water in one is level, and is told only by its volume. It runs through openings, over rims and through pumps. Air is taken to
//! escape freely, and the outer waters to be endless.

mod fitting;
mod interior;
mod locate;
mod network;
mod saved;
mod settings;
mod space;
mod step;
mod table;

pub(super) use locate::DOORWAY;
pub(super) use saved::SavedCompartments;
pub use settings::{Compartment, CompartmentKind, Flooding, Opening, OpeningKind, Pump};
pub(super) use space::{InnerWater, Space};
pub(super) use step::{Carriers, OuterWater, Outside};
pub(super) use table::{Compartments, FloodLoad};
