//! The events that say what began or ceased to burn.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, Tick};

/// What happened to a thing or a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::fire")]
pub enum FireChange {
    /// The thing or patch caught fire.
    Ignited,
    /// The thing or patch was put out.
    Extinguished,
    /// The thing's fuel ran out, or the patch's fire found nowhere to go.
    BurntOut,
}

/// A thing or a patch began or ceased to burn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), type_path = "welter::fire")]
#[non_exhaustive]
pub struct FireEvent {
    /// The thing or the patch.
    pub id: Id,
    /// What happened to the thing or the patch.
    pub change: FireChange,
    /// The tick in which the change happened.
    pub tick: Tick,
    /// Where the change happened, in metres.
    pub position: Vec3,
}
