//! Who sees whom, what each team has explored, and the maths of the fog that shows it.
//!
//! A viewer sees a target if one point on the target is within its range and cone, and the line to that point
//! is clear of solids and thick smoke. Allies share what they see. A target has no size, so it is wholly seen
//! or wholly hidden. `step` has the order of a tick.

mod actor_state;
mod events;
mod fan;
mod fog;
mod grid;
mod look;
mod medium;
mod parking;
mod perception;
mod saved;
mod search;
mod settings;
mod sightings;
mod step;
mod system;
mod target_index;
mod teams;

pub use events::{SightChange, SightEvent};
pub use fan::Fan;
pub use fog::FogStyle;
pub use grid::{Exploration, GridSettings, TeamGrid};
pub(crate) use look::LEAST_TRANSMITTANCE;
pub use look::{Look, Unseen};
pub(crate) use medium::Medium;
pub use perception::Perception;
pub use settings::{Actor, Sight};
pub use teams::{Alliances, Team, Teams};
