//! Volumetric smoke: small fluid simulations that take over the puffs around the nearest sources.

mod gpu;
mod grid;
mod obstacles;
mod placement;

pub use self::gpu::{SmokeGridTextures, plugin};
pub use self::placement::{MAX_GRIDS, SmokeFocus, SmokeGrids, drop_grids, place_grids};
