//! Saves: game state, whole or in part, as bytes for a file or for another machine. `docs/saves.md` has the format.
//!
//! A file is a `header` and then `sections`, one for each system, and each section is a `record` that names its fields.
//! A file of version 1 is read into the frozen records of `v1`, and `migrate` writes those out as sections.

mod contents;
mod error;
mod file;
mod header;
mod migrate;
mod record;
mod sections;
mod v1;
mod version;

pub use error::LoadError;
pub use file::Save;
pub use record::{from_record, to_record};
