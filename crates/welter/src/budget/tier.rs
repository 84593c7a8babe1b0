//! The quality tiers and their budgets.

/// A level of picture quality. It changes only what is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum Tier {
    /// For phones and integrated GPUs.
    Performance,
    /// For laptops.
    Balanced,
    /// For desktops.
    #[default]
    High,
}

/// A tier's budget, for one camera at 1920×1080.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Limits {
    /// GPU time per frame for all fluids, in milliseconds.
    pub gpu_milliseconds: f32,
    /// CPU time per tick for fluids and buoyancy, in milliseconds.
    pub cpu_milliseconds: f32,
    /// What Welter creates on the GPU or makes the engine create, prepass textures apart.
    pub gpu_bytes: u64,
    /// The wave count for a game to choose if this is its weakest machine. Waves are game state,
    /// so a tier never changes them.
    pub waves: u32,
    /// Cells along a side of the ripple grid.
    pub ripple_grid: u32,
    /// Particles of all effects together.
    pub particles: u32,
    /// Point lights for fires.
    pub fire_lights: u32,
    /// Cells along a side of a smoke grid, if the tier has them.
    pub smoke_grid: Option<u32>,
    /// Ripple and smoke grids running at once.
    pub simulations: u32,
}

impl Tier {
    /// Cheapest first.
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
