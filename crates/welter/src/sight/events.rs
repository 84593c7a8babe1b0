//! The events that say which team gained or lost sight of whom.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Team;
use crate::base::{Id, Tick};

/// Which way a team's sight of a target changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum SightChange {
    /// It came into view.
    Gained,
    /// It went out of view.
    Lost,
}

/// A team gained or lost sight of a target that is not its ally.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct SightEvent {
    /// Which way.
    pub change: SightChange,
    /// Whose sight.
    pub team: Team,
    /// Of whom.
    pub target: Id,
    /// The tick whose step made the event.
    pub tick: Tick,
    /// Where the target was first or last seen, in metres.
    pub position: Vec3,
}
