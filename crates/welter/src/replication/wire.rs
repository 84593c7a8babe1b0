//! The bytes of an update and of an acknowledgement. Each is a CRC-32 and then values in postcard's format.

use serde::{Deserialize, Serialize};

use crate::base::Tick;

/// It seeds the CRC, so that a peer whose facts have another form is refused. Raise it with each change to any.
const VERSION: u32 = 1;
const CRC_BYTES: usize = 4;
/// No update is longer than this many bytes.
pub(super) const MAX_UPDATE: usize = 65_000;
/// A long fact is cut into pieces of this many bytes, so that each fits in the least budget with its headers.
pub(super) const PIECE: usize = 200;
pub(super) const MIN_BUDGET: usize = 256;

/// Why an update or an acknowledgement was refused. It has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UpdateError {
    /// It has this many bytes, which is more than any server sends.
    #[error("the message has {0} bytes, but may have at most {MAX_UPDATE}")]
    TooLong(usize),
    /// Its checksum is wrong or its contents cannot be read.
    #[error("the message is damaged, or is from another version of Welter")]
    Damaged,
    /// No client has this number.
    #[error("client {0} has not been added")]
    UnknownClient(u64),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// It goes up when the client has to forget all that it knows.
    pub epoch: u64,
    /// A server's updates are numbered from 1.
    pub sequence: u64,
    pub tick: Tick,
}

/// What a handle stands for from some tick on. With no bytes it stands for nothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<'a> {
    pub handle: u32,
    /// How many ticks before the update that was.
    pub age: u64,
    /// If the fact is cut up: the number of this piece, and how many there are.
    pub piece: Option<[u32; 2]>,
    pub bytes: &'a [u8],
}

impl<'a> Entry<'a> {
    /// The lowest bit beside the age says whether a piece's numbers follow.
    pub fn append_to(&self, update: &mut Vec<u8>) {
        append(update, &(self.handle, self.age << 1 | u64::from(self.piece.is_some())));
        self.piece.iter().for_each(|piece| append(update, piece));
        append(update, &self.bytes);
    }

    pub fn take_from(update: &mut &'a [u8]) -> Result<Self, UpdateError> {
        let (handle, age): (u32, u64) = take(update)?;
        let piece = (age & 1 == 1).then(|| take(update)).transpose()?;
        Ok(Self { handle, age: age >> 1, piece, bytes: take(update)? })
    }
}

/// Which updates a client has had: the latest, and one bit for each of the 64 before it that is missing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ack {
    pub latest: u64,
    pub missing: u64,
}

impl Ack {
    pub fn has(self, sequence: u64) -> bool {
        let back = self.latest.wrapping_sub(sequence);
        back == 0 || (back <= 64 && self.missing >> (back - 1) & 1 == 0)
    }

    pub fn add(&mut self, sequence: u64) {
        if sequence > self.latest {
            let gap = u32::try_from(sequence - self.latest).unwrap_or(u32::MAX);
            self.missing = self.missing.unbounded_shl(gap) | 1_u64.unbounded_shl(gap - 1).wrapping_sub(1);
            self.latest = sequence;
        } else if (1..=64).contains(&(self.latest - sequence)) {
            self.missing &= !(1 << (self.latest - sequence - 1));
        }
    }
}

/// Appends a value to a list of bytes.
pub(super) fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("every fact has a known length");
}

/// Starts a message with room for its CRC.
pub(super) fn begin(bytes: &mut Vec<u8>, first: &impl Serialize) {
    bytes.clear();
    bytes.extend([0; CRC_BYTES]);
    append(bytes, first);
}

fn crc_of(contents: &[u8]) -> [u8; CRC_BYTES] {
    let mut hasher = crc32fast::Hasher::new_with_initial(VERSION);
    hasher.update(contents);
    hasher.finalize().to_le_bytes()
}

pub(super) fn seal(bytes: &mut [u8]) {
    let (crc, contents) = bytes.split_at_mut(CRC_BYTES);
    crc.copy_from_slice(&crc_of(contents));
}

/// Checks a message, and gives its contents.
pub(super) fn open(bytes: &[u8]) -> Result<&[u8], UpdateError> {
    if bytes.len() > MAX_UPDATE {
        return Err(UpdateError::TooLong(bytes.len()));
    }
    let parts = bytes.split_first_chunk().filter(|&(crc, contents)| *crc == crc_of(contents));
    parts.map(|(_, contents)| contents).ok_or(UpdateError::Damaged)
}

/// Reads a value from the front of some bytes.
pub(super) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, UpdateError> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).map_err(|_| UpdateError::Damaged)?;
    Ok(value)
}
