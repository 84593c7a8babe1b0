//! Rooms, as smoke and wind need them: convex bays of air under a ceiling, and the vents between those.
//!
//! The lattice's vertical lines make columns of air, each up to a ceiling. The columns of a chunk that share a ceiling are cut into
//! bays, whose sides are the planes of the real walls. A doorway, a window, the edge of a stairwell and the seam between two bays
//! are all vents. A chunk is surveyed when it is first needed, and again once the solids in it have changed.

mod bay;
mod draught;
mod network;
mod plan;
mod survey;
mod view;

pub(crate) use self::bay::{Bay, BayPlace};
pub(crate) use self::plan::Vent;
pub(super) use self::survey::FILTER;
pub(crate) use self::view::{BayKey, Beyond, RoomView};
pub(super) use self::view::{HIGHEST_ROOF, Rooms};
