//! Reads settings from RON text.

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

/// Why a text could not be read as settings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
#[non_exhaustive]
pub struct RonError {
    /// The line of the fault, counted from 1.
    pub line: usize,
    /// The column of the fault, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub problem: String,
}

/// Reads any of the settings types from [RON](https://github.com/ron-rs/ron). A missing field takes its
/// default, and a misspelt one is named. The numbers are checked where the settings are used.
///
/// ```
/// # use welter::Settings;
/// let settings: Settings = welter::from_ron("(tick_rate: 30, couplings: (wind_drives_sea: true))")?;
/// assert_eq!((settings.tick_rate, settings.max_puffs), (30.0, 1024));
/// assert!(welter::from_ron::<Settings>("(tick_rat: 30)").unwrap_err().to_string().contains("tick_rat"));
/// # Ok::<(), welter::RonError>(())
/// ```
#[doc(alias("config", "deserialize"))]
pub fn from_ron<T: DeserializeOwned>(text: &str) -> Result<T, RonError> {
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    // Windows editors begin a file with a byte order mark.
    options.from_str(text.trim_start_matches('\u{feff}')).map_err(|error| RonError {
        line: error.span.start.line,
        column: error.span.start.col,
        problem: error.code.to_string(),
    })
}
