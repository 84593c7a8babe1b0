//! What every system stands on: identity, time, errors and storage.

mod clock;
mod error;
mod id;
mod roll;
mod scratch;
mod table;

pub use clock::{Clock, TICK_RATES, Tick};
pub use error::{Error, MAX_DISTANCE, Result};
pub(crate) use error::{check_count, check_point, check_range, check_vector};
pub use id::Id;
pub(crate) use roll::Roll;
pub(crate) use scratch::Scratch;
pub use table::PoolUse;
pub(crate) use table::Table;
