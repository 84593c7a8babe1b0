//! What every system stands on: identity, time, errors and storage.

mod catalogue;
mod clock;
mod error;
mod id;
mod reuse;
mod roll;
mod scratch;
mod shift;
mod table;
mod text;
mod threads;

pub(crate) use catalogue::{Catalogue, look_up};
pub use clock::{Clock, TICK_RATES, Tick};
pub use error::{Error, MAX_DISTANCE, Result};
pub(crate) use error::{FARTHEST_STRAY, check_count, check_point, check_range, check_vector, require};
pub use id::Id;
pub(crate) use reuse::{Shared, clone_in_place, clone_pairs};
pub(crate) use roll::Roll;
pub(crate) use scratch::{Scratch, reset};
pub(crate) use shift::Shift;
pub use table::PoolUse;
pub(crate) use table::{MAX_CAPACITY, Table};
pub use text::{RonError, from_ron};
pub use threads::Threads;
pub(crate) use threads::share_out;
