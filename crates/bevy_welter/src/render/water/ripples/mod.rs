//! Ripples: a heightfield that obeys the wave equation, in a few square windows near the cameras.
//!
//! It tilts the normals and holds the foam of wakes, and never moves the surface. A window keeps to whole
//! cells of a lattice that is fixed in the world, so it scrolls by copying and nothing smears.

mod gpu;
mod layout;
mod placement;
mod splat;
mod state;
mod window;

use bevy::prelude::*;

pub use self::gpu::RippleGrids;
pub use self::layout::{GpuWindow, MAX_WINDOWS};
pub use self::placement::{MakeSplats, RippleFocus};
pub use self::splat::Splat;
pub use self::state::Ripples;

pub fn plugin(app: &mut App) {
    app.add_plugins((placement::plugin, gpu::plugin));
}
