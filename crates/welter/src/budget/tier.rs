//! The quality tiers and their budgets.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, check_count, check_range};

/// A level of picture quality. It changes only what is seen.
#[doc(alias("quality", "preset", "LOD"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum Tier {
    /// The cheapest tier, for phones and integrated GPUs.
    Performance,
    /// The middle tier, for laptops.
    Balanced,
    /// The best tier, for desktops.
    #[default]
    High,
}

/// A tier's budget, for one camera at 1920×1080.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// GPU time per frame for all fluids, in milliseconds.
    pub gpu_milliseconds: f32,
    /// CPU time per tick for fluids and buoyancy, in milliseconds.
    pub cpu_milliseconds: f32,
    /// The bytes that Welter may create on the GPU or make the engine create, apart from prepass textures.
    pub gpu_bytes: u64,
    /// The wave count for a game to choose if this tier is its weakest machine. Waves are game state, so a
    /// tier never changes them.
    pub waves: u32,
    /// The number of cells along a side of the ripple grid: a multiple of 16, from 64 to 2,048.
    pub ripple_grid: u32,
    /// The number of particles of all effects together: 256 to 1,048,576.
    pub particles: u32,
    /// The number of point lights for fires: up to 32.
    pub fire_lights: u32,
    /// The number of cells along a side of a smoke grid, if the tier has such grids: a multiple of 8, from 16
    /// to 128.
    pub smoke_grid: Option<u32>,
    /// The number of ripple and smoke grids that run at once: 1 to 4.
    pub simulations: u32,
}

impl Limits {
    /// The highest value that [`fire_lights`](Self::fire_lights) may have.
    pub const MAX_FIRE_LIGHTS: usize = 32;
    /// The highest value that [`simulations`](Self::simulations) may have.
    pub const MAX_SIMULATIONS: usize = 4;

    /// Refuses a limit that is outside the range that its field states.
    pub fn check(&self) -> Result<()> {
        check_range("gpu_milliseconds", self.gpu_milliseconds, 0.0..=f32::INFINITY)?;
        check_range("cpu_milliseconds", self.cpu_milliseconds, 0.0..=f32::INFINITY)?;
        check_count("particles", self.particles as usize, 256..=1 << 20)?;
        check_count("fire_lights", self.fire_lights as usize, 0..=Self::MAX_FIRE_LIGHTS)?;
        check_count("simulations", self.simulations as usize, 1..=Self::MAX_SIMULATIONS)?;
        check_count("ripple_grid", self.ripple_grid as usize, 64..=2048)?;
        check_count("smoke_grid", self.smoke_grid.unwrap_or(16) as usize, 16..=128)?;
        if !self.ripple_grid.is_multiple_of(16) {
            return Err(Error::Invalid { field: "ripple_grid", problem: "must be a multiple of 16" });
        }
        if self.smoke_grid.is_some_and(|side| !side.is_multiple_of(8)) {
            return Err(Error::Invalid { field: "smoke_grid", problem: "must be a multiple of 8" });
        }
        Ok(())
    }
}

impl Tier {
    /// Every tier, the cheapest first.
    pub const ALL: [Self; 3] = [Self::Performance, Self::Balanced, Self::High];

    /// The tier's name in lower case.
    pub const fn name(self) -> &'static str {
        ["performance", "balanced", "high"][self as usize]
    }

    /// The tier's budget.
    pub const fn limits(self) -> Limits {
        let column = self as usize;
        Limits {
            gpu_milliseconds: [0.8, 1.5, 2.5][column],
            cpu_milliseconds: [0.3, 0.4, 0.5][column],
            gpu_bytes: [24_000_000, 48_000_000, 96_000_000][column],
            waves: [4, 6, 8][column],
            ripple_grid: [256, 384, 512][column],
            particles: [16 << 10, 48 << 10, 128 << 10][column],
            fire_lights: [2, 4, 8][column],
            smoke_grid: [None, Some(32), Some(64)][column],
            simulations: [1, 2, 4][column],
        }
    }
}
