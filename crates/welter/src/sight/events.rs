//! The events that say which team gained or lost sight of whom.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::base::{Id, Tick};

/// Which way a team's sight of a target changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::sight::perception")]
pub enum SightChange {
    /// The target came into view.
    Gained,
    /// The target went out of view.
    Lost,
}

/// A team gained or lost sight of a target that is not its ally.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::sight::perception")]
#[non_exhaustive]
pub struct SightEvent {
    /// Whether sight was gained or lost.
    pub change: SightChange,
    /// The team whose sight changed.
    pub team: Team,
    /// The actor that came into view or went out of it.
    pub target: Id,
    /// The tick whose step made the event.
    pub tick: Tick,
    /// Where the target was first or last seen, in metres.
    pub position: Vec3,
}
