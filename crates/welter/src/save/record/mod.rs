//! Records: a serde format that is nearly as small as postcard, and in which a type can gain fields and variants.
//!
//! A record begins with a table of name lists: one for the fields of each kind of struct in it, and one for each variant
//! in it. The value follows as in postcard, except that a struct or a variant begins with the index of its list. So names
//! are stored once, and each struct costs one byte more than in postcard.
//!
//! Values carry no types, so a reader cannot skip a field that it does not know. It refuses the record instead, which
//! also means that nothing is lost unnoticed.

mod reader;
mod writer;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::reader::{Floats, Reader};
pub(super) use self::writer::Writer;
use super::error::LoadError;
use crate::base::{Error, Result};

/// Encodes a value as a save's own state is encoded, for [`Save::with_extra`](crate::Save::with_extra).
///
/// The bytes name each field once. So [`from_record`] still reads them after your types, or Welter's types within
/// them, have gained fields with defaults or new variants. Serde's `flatten`, `tag` and `untagged` are not supported.
///
/// A record names fields, not types, so a field whose type has changed is misread. Add one under a new name instead. To
/// drop a field, keep it with `#[serde(default, skip_serializing)]`.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// #[derive(Serialize)]
/// struct Released {
///     gold: u32,
/// }
///
/// #[derive(Deserialize)]
/// struct Patched {
///     #[serde(default)]
///     gems: u32,
///     gold: u32,
/// }
///
/// let Patched { gems, gold } = welter::from_record(&welter::to_record(&Released { gold: 7 })?)?;
/// assert_eq!((gems, gold), (0, 7));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("serialize", "encode"))]
pub fn to_record(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut writer = Writer::default();
    match value.serialize(&mut writer) {
        Ok(()) => Ok(writer.finish()),
        Err(_) => Err(Error::Invalid {
            field: "value",
            problem: "failed to serialize, or has a list or a map whose length is not known beforehand",
        }),
    }
}

/// Decodes what [`to_record`] wrote. A missing field takes its serde default, or is [`LoadError::Corrupt`] if it
/// has none. A field or a variant that `T` lacks is named in [`LoadError::Unknown`].
#[doc(alias("deserialize", "decode"))]
pub fn from_record<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, LoadError> {
    Reader::read(bytes, Floats::Any, |reader| T::deserialize(reader))
}
