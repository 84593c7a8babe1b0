//! How a system gets into a save and back.

use glam::DVec3;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::clock::Clock;
use super::error::Result;

/// A system that has a section in a save.
///
/// The names of the fields and variants that `Saved` reaches are stored in users' files. Give a new field
/// `#[serde(default)]`, and never change the type of an old one. `docs/saves.md` has the rules.
pub(crate) trait Saveable: Sized {
    /// The system's state without its caches.
    type Saved: Serialize + DeserializeOwned;

    fn saved(&self) -> Self::Saved;

    /// Checks a record, which may have been forged, and rebuilds the caches. The clock and the origin are the save's.
    fn from_saved(saved: Self::Saved, clock: &Clock, origin: DVec3) -> Result<Self>;
}
