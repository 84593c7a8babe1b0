//! How much of the budget is used.

use bevy::prelude::*;
use welter::GpuMemory;

/// One line of the budget.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[type_path = "bevy_welter::render::budget::lines"]
#[non_exhaustive]
pub struct BudgetLine {
    /// The name of the limit's field in [`Limits`](welter::Limits) or [`Settings`](welter::Settings).
    pub name: &'static str,
    /// How much is used, in the unit that its name gives, or as a count. CPU time is that of Welter's systems in a
    /// tick: the median of the last 63 frames that had one.
    pub used: f64,
    /// How much may be used, in the same unit.
    pub limit: f64,
    /// How many things a pool has turned away or replaced so far, if this line is about a pool.
    pub refused: u64,
}

/// What the effects cost now. Each line is also a Bevy diagnostic, named `welter/` and its name.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias("stats", "profiling", "VRAM"))]
pub struct BudgetUse {
    /// `cpu_milliseconds`, `gpu_bytes`, `particles`, `fire_lights` and `simulations`, and then each of game state's pools.
    pub lines: Vec<BudgetLine>,
    /// The names of those that are exceeded.
    pub exceeded: Vec<&'static str>,
    /// What Welter holds on the GPU, or makes Bevy hold.
    pub gpu_memory: GpuMemory,
    /// The CPU time that Welter's systems take to draw a frame: the median of the last 63. It has no limit.
    pub drawing_milliseconds: f32,
    /// The CPU time that they took in all of the last frame's ticks, with no smoothing.
    pub ticking_milliseconds: f32,
    /// Whether a camera has water, fire, smoke, blood or particles in view.
    pub shows_effects: bool,
    pub(in crate::render) counts: Counts,
}

impl BudgetUse {
    /// One of the [`lines`](Self::lines).
    pub fn line(&self, name: &str) -> Option<&BudgetLine> {
        self.lines.iter().find(|line| line.name == name)
    }
}

/// What the effects use of the tier's limits in this frame. It starts each frame at zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub particles: u32,
    pub particles_lost: u64,
    pub fire_lights: usize,
    pub simulations: usize,
    /// Whether something that a higher tier began is still finishing or fading.
    pub is_winding_down: bool,
}

/// The set in `PostUpdate` in which effects add their part to [`BudgetUse`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CountUse;

/// The part of [`CountUse`] in which effects take the simulations that they cannot do without. An effect that has a
/// cheaper fallback runs after this set, and takes what is left.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClaimSimulations;
