//! The header that every version of the format shares: the magic number, the version, two lengths and a CRC.

use std::io::Read;

use super::error::LoadError;
use super::version::VERSION;

/// Like PNG's magic number, it shows up a file that was mangled as text.
const MAGIC: [u8; 8] = *b"\x89WLT\r\n\x1a\n";
const HEADER: usize = 32;

/// What follows a header that has been checked.
pub(super) struct Body {
    /// The version of the save's format, from 1 to [`VERSION`].
    pub version: u32,
    pub contents: Vec<u8>,
    /// The game's own bytes.
    pub extra: Vec<u8>,
}

fn crc(header: &[u8], contents: &[u8], extra: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    [&header[..HEADER - 4], contents, extra].into_iter().for_each(|bytes| hasher.update(bytes));
    hasher.finalize()
}

/// Gives a whole file of the current version.
pub(super) fn write(contents: &[u8], extra: &[u8]) -> Vec<u8> {
    let [first, second] = [contents, extra].map(|part| (part.len() as u64).to_le_bytes());
    let header = [&MAGIC[..], &VERSION.to_le_bytes(), &first, &second].concat();
    [&header, &crc(&header, contents, extra).to_le_bytes()[..], contents, extra].concat()
}

/// Reads a whole file. Memory is taken only as bytes arrive, whatever the header claims.
pub(super) fn read(mut source: impl Read) -> Result<Body, LoadError> {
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
    } else if header.len() >= 12 && number(8, 4) > VERSION.into() {
        return Err(LoadError::Newer(number(8, 4) as u32));
    } else if header.len() < HEADER {
        return Err(LoadError::Truncated { found: header.len() as u64, expected: HEADER as u64 });
    }
    let (version, lengths) = (number(8, 4) as u32, [number(12, 8), number(20, 8)]);
    let (contents, extra) = (take(lengths[0])?, take(lengths[1])?);
    let (found, expected) = (
        (HEADER + contents.len() + extra.len()) as u64,
        lengths.into_iter().fold(HEADER as u64, u64::saturating_add),
    );
    if found < expected {
        Err(LoadError::Truncated { found, expected })
    } else if version == 0 || u64::from(crc(&header, &contents, &extra)) != number(28, 4) {
        Err(LoadError::Corrupt("its checksum does not match"))
    } else if !take(1)?.is_empty() {
        Err(LoadError::Corrupt("more follows its end"))
    } else {
        Ok(Body { version, contents, extra })
    }
}
