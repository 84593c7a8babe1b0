//! The events that say what began or ceased to burn.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{Id, Tick};

/// What happened to a thing or a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum FireChange {
    /// It caught fire.
    Ignited,
    /// It was put out.
    Extinguished,
    /// Its fuel ran out, or a patch's fire found nowhere to go.
    BurntOut,
}

/// A thing or a patch began or ceased to burn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct FireEvent {
    /// Which one.
    pub id: Id,
    /// What happened.
    pub change: FireChange,
    /// The tick that it belongs to.
    pub tick: Tick,
    /// Where it happened, in metres.
    pub position: Vec3,
}
