//! Who sees whom, what each team has explored, and the maths of the fog that shows it.
//!
//! A viewer sees a target that is within its range and cone if the line to one of a few points on it is clear of solids and
//! thick smoke. Allies share what they see. `step` has the order of a tick.

mod actor_state;
mod events;
mod eye;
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
mod silhouette;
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
