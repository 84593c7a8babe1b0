//! The header around a save's contents, and why one is refused.

use std::io::{self, Read};

use super::Save;
use crate::base::Error;

/// As PNG's does, it shows a file that was mangled as text.
const MAGIC: [u8; 8] = *b"\x89WLT\r\n\x1a\n";
const HEADER: usize = 32;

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
    /// It is some other kind of file.
    #[error("it is not a Welter save")]
    NotASave,
    /// A later release wrote it.
    #[error("the save has format version {0}, and this release reads up to version {latest}", latest = Save::VERSION)]
    Newer(u32),
    /// It ends early.
    #[error("the save is cut short: it has {found} of its {expected} bytes")]
    Truncated {
        /// How many bytes it has.
        found: u64,
        /// How many it should have, or at least have.
        expected: u64,
    },
    /// Its bytes are not those that were written.
    #[error("the save is corrupt: {0}")]
    Corrupt(&'static str),
    /// It holds something that no game could have come to.
    #[error("the save is corrupt: {0}")]
    Invalid(#[from] Error),
}

fn crc(header: &[u8], state: &[u8], extra: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    [&header[..HEADER - 4], state, extra].into_iter().for_each(|bytes| hasher.update(bytes));
    hasher.finalize()
}

pub(super) fn wrap(state: &[u8], extra: &[u8]) -> Vec<u8> {
    let [first, second] = [state, extra].map(|part| (part.len() as u64).to_le_bytes());
    let header = [&MAGIC[..], &Save::VERSION.to_le_bytes(), &first, &second].concat();
    [&header, &crc(&header, state, extra).to_le_bytes()[..], state, extra].concat()
}

/// Gives the state's bytes and the game's own. Memory is taken only as bytes arrive, whatever the header claims.
pub(super) fn unwrap(mut source: impl Read) -> Result<(Vec<u8>, Vec<u8>), LoadError> {
    let mut take = |count: u64| {
        let mut bytes = Vec::new();
        source.by_ref().take(count).read_to_end(&mut bytes).map(|_| bytes)
    };
    let header = take(HEADER as u64)?;
    let number = |at: usize, size: usize| {
        header[at..at + size].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
    };
    if header.is_empty() {
        return Err(LoadError::Empty);
    } else if header.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        return Err(LoadError::NotASave);
    } else if header.len() >= 12 && number(8, 4) > Save::VERSION.into() {
        return Err(LoadError::Newer(number(8, 4) as u32));
    } else if header.len() < HEADER {
        return Err(LoadError::Truncated { found: header.len() as u64, expected: HEADER as u64 });
    }
    let lengths = [number(12, 8), number(20, 8)];
    let (state, extra) = (take(lengths[0])?, take(lengths[1])?);
    let (found, expected) = (
        (HEADER + state.len() + extra.len()) as u64,
        lengths.into_iter().fold(HEADER as u64, u64::saturating_add),
    );
    if found < expected {
        Err(LoadError::Truncated { found, expected })
    } else if number(8, 4) == 0 || u64::from(crc(&header, &state, &extra)) != number(28, 4) {
        Err(LoadError::Corrupt("its checksum does not match"))
    } else if !take(1)?.is_empty() {
        Err(LoadError::Corrupt("more follows its end"))
    } else {
        Ok((state, extra))
    }
}
