//! The contents of a save of version 2: a byte that says whether it is whole, and then its sections.

use super::error::LoadError;
use super::record::Writer;

/// Writes contents, a section at a time.
pub(super) struct SectionWriter(pub Vec<u8>);

impl SectionWriter {
    pub fn new(is_whole: bool) -> Self {
        Self(vec![is_whole.into()])
    }

    /// Adds a section: its tag, the length of its record, and the record.
    pub fn add(&mut self, tag: &str, write: impl FnOnce(&mut Writer) -> postcard::Result<()>) {
        const FITS: &str = "every list in game state has a length, and a vector takes any number of bytes";
        let mut writer = Writer::default();
        write(&mut writer).expect(FITS);
        let record = writer.finish();
        self.0.extend(postcard::to_allocvec(&(tag, record.len())).expect(FITS));
        self.0.extend(record);
    }
}

/// Reads contents, a section at a time.
pub(super) struct SectionReader<'a> {
    /// Whether the save held every system of the release that wrote it.
    pub is_whole: bool,
    rest: &'a [u8],
}

impl<'a> SectionReader<'a> {
    pub fn new(contents: &'a [u8]) -> Result<Self, LoadError> {
        let (is_whole, rest) = postcard::take_from_bytes(contents).map_err(|_| LoadError::UNDECODABLE)?;
        Ok(Self { is_whole, rest })
    }

    /// The next section's tag and record, or `None` at the end.
    pub fn next_section(&mut self) -> Result<Option<(&'a str, &'a [u8])>, LoadError> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (section, rest) = postcard::take_from_bytes(self.rest).map_err(|_| LoadError::UNDECODABLE)?;
        self.rest = rest;
        Ok(Some(section))
    }
}
