//! What every system is built on: ids, time, errors and storage. It imports nothing else of Welter's.

mod active_table;
mod clock;
mod copy_on_write;
mod error;
mod id;
mod id_map;
mod interner;
mod origin_shift;
mod reuse;
mod saveable;
mod scratch;
mod slab;
mod table;
mod text;
mod threads;

pub(crate) use active_table::ActiveTable;
pub use clock::{Clock, TICK_RATES, Tick};
pub(crate) use copy_on_write::{CopyOnWrite, new_version};
pub use error::{Error, MAX_DISTANCE, Result};
pub(crate) use error::{MAX_SAVED_DISTANCE, check_count, check_point, check_range, check_vector, require};
pub use id::Id;
pub(crate) use id_map::IdMap;
pub(crate) use interner::{Interner, look_up};
pub(crate) use origin_shift::OriginShift;
pub(crate) use reuse::{clone_in_place, clone_pairs};
pub(crate) use saveable::Saveable;
pub(crate) use scratch::{Scratch, clear_and_reserve, give_back};
pub(crate) use slab::Slab;
pub use table::PoolUse;
pub(crate) use table::{MAX_CAPACITY, Table};
pub use text::{RonError, from_ron};
pub use threads::Threads;
pub(crate) use threads::parallel_for_each;
