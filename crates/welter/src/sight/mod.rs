//! Who sees whom, what each team has explored, and the maths of the fog that shows it.
//!
//! A viewer sees a target that is within its range and cone if the line to one of a few points on it is clear of solids and
//! thick smoke. Allies share what they see. `step` has the order of a tick.

mod actor_state;
mod crowds;
mod events;
mod eye;
mod fan;
mod fog;
mod fog_grid;
mod grid;
mod inspect;
mod look;
mod lookouts;
mod medium;
mod memories;
mod nearest;
mod pair;
mod pairs;
mod parking;
mod perception;
mod saved;
mod search;
mod sensors;
mod settings;
mod sightings;
mod silhouette;
mod step;
mod system;
mod team_search;
mod team_viewers;
mod teams;

pub(crate) use crowds::Turns;
pub use events::{SightChange, SightEvent};
pub use fan::Fan;
pub use fog::FogStyle;
pub use fog_grid::FogGrid;
pub use grid::{Exploration, GridSettings, TeamGrid};
pub(crate) use look::LEAST_TRANSMITTANCE;
pub use look::{Look, Unseen};
pub(crate) use lookouts::{Lookout, Lookouts};
pub(crate) use medium::{Air, CopyAir, Medium};
pub use memories::Memory;
pub use perception::Perception;
pub use sensors::Scan;
pub use settings::{Actor, Sight};
pub use teams::{Alliances, Team, Teams};
