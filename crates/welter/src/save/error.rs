//! Why a save is refused.

use std::io;

use super::version::VERSION;
use crate::base::Error;

/// Why a save was refused. Nothing has been loaded from it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// There are no bytes at all.
    #[error("the save is empty")]
    Empty,
    /// The file is not a Welter save.
    #[error("it is not a Welter save")]
    NotASave,
    /// A later release wrote the save, in this version of the format.
    #[error("the save has format version {0}, and this release reads up to version {VERSION}")]
    Newer(u32),
    /// A later release wrote the save, and it holds something that this release would lose.
    #[error("the save holds the {kind} `{name}`, which this release does not know")]
    Unknown {
        /// The kind of thing that is unknown: `"system"`, `"field"` or `"variant"`.
        kind: &'static str,
        /// The unknown thing's name in the save, made safe to print.
        name: String,
    },
    /// The save ends early.
    #[error("the save is cut short: it has {found} of its {expected} bytes")]
    Truncated {
        /// How many bytes the save has.
        found: u64,
        /// How many bytes the save should have, or should at least have.
        expected: u64,
    },
    /// The save's bytes are not those that were written.
    #[error("the save is corrupt: {0}")]
    Corrupt(&'static str),
    /// The save holds a state that no game could have reached.
    #[error("the save is corrupt: {0}")]
    Invalid(#[from] Error),
}

impl LoadError {
    pub(super) const UNDECODABLE: Self = Self::Corrupt("its contents cannot be decoded");

    /// The name comes from the file, so it is cut short and escaped to keep the message on one line.
    pub(super) fn unknown(kind: &'static str, name: &str) -> Self {
        Self::Unknown { kind, name: name.chars().take(64).flat_map(char::escape_debug).collect() }
    }
}
