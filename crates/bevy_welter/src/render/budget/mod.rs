//! How much the picture may cost, the tier in force, and how much of its budget is used.

mod governor;
mod lines;
#[cfg(feature = "panel")]
mod panel;
mod screen;

use bevy::camera::CameraUpdateSystems;
use bevy::prelude::*;
use bevy::time::TimeSystems;
use welter::{GovernorSettings, GpuMemory, Limits, Tier};

pub use self::governor::FrameBusyTime;
pub use self::lines::{BudgetLine, OverBudget};
#[cfg(feature = "panel")]
pub use self::panel::{BudgetPanel, BudgetPanelPlugin};
pub(super) use self::screen::{ReadsScene, mesh_bytes};
use crate::metering::AddMetered;

/// How much the picture may cost. It changes only what is seen, from the next frame on.
///
/// By default it starts on the high tier, and a [`Governor`](welter::Governor) aims for 60 frames a second.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// The level of quality. Unless it is pinned, the governor changes it.
    pub tier: Tier,
    /// Whether the governor leaves the tier alone.
    pub is_pinned: bool,
    /// The highest tier that is used.
    pub cap: Tier,
    /// Each tier's budget, cheapest first. One that fails [`Limits::check`] is logged, and the built-in one is used.
    pub limits: [Limits; 3],
    /// What the governor aims for.
    pub governor: GovernorSettings,
}

impl Budget {
    /// Stays on one tier.
    pub const fn pinned(tier: Tier) -> Self {
        Self { tier, is_pinned: true, ..Self::up_to(Tier::High) }
    }

    /// Starts on a tier, and lets the governor go no higher.
    pub const fn up_to(cap: Tier) -> Self {
        let limits = [Tier::Performance.limits(), Tier::Balanced.limits(), Tier::High.limits()];
        Self { tier: cap, is_pinned: false, cap, limits, governor: GovernorSettings::new(60.0) }
    }

    /// Has the governor aim for this many frames a second.
    #[must_use]
    pub const fn with_frame_rate(mut self, frame_rate: f32) -> Self {
        self.governor.target = 1.0 / frame_rate;
        self
    }

    /// To adjust one tier's budget.
    pub const fn limits_mut(&mut self, tier: Tier) -> &mut Limits {
        &mut self.limits[tier as usize]
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::up_to(Tier::High)
    }
}

/// The tier in force has changed, by the governor or by the game.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct TierChanged {
    /// The one before.
    pub from: Tier,
    /// The one now.
    pub to: Tier,
}

/// The [`Budget`] as it stood at the start of this frame, so that all effects change together.
#[derive(Resource, Clone, Copy, PartialEq, Deref)]
pub(super) struct Quality {
    pub tier: Tier,
    #[deref]
    pub limits: Limits,
}

/// What the effects cost now. Each line is also a Bevy diagnostic, named `welter/` and its name.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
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
    pub(super) counts: Counts,
}

impl BudgetUse {
    /// One of the [`lines`](Self::lines).
    pub fn line(&self, name: &str) -> Option<&BudgetLine> {
        self.lines.iter().find(|line| line.name == name)
    }
}

/// What the effects tell of this frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub particles: u32,
    pub particles_lost: u64,
    pub fire_lights: usize,
    pub simulations: usize,
    /// Whether something that a higher tier began is still finishing or fading.
    pub is_winding_down: bool,
}

/// Effects write their part of [`BudgetUse`] in this set.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CountUse;

/// What every effect needs of the budget, even if [`BudgetPlugin`] is left out.
pub(super) struct QualityPlugin;

impl Plugin for QualityPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Budget>()
            .init_resource::<BudgetUse>()
            .insert_resource(Quality { tier: Tier::High, limits: Tier::High.limits() })
            .add_message::<TierChanged>()
            .add_metered(First, begin_frame);
    }
}

fn begin_frame(
    budget: Res<Budget>,
    (mut quality, mut used): (ResMut<Quality>, ResMut<BudgetUse>),
    mut changes: MessageWriter<TierChanged>,
    mut last: Local<Option<Tier>>,
) {
    (used.shows_effects, used.counts) = default();
    let tier = budget.tier.min(budget.cap);
    let limits = budget.limits[tier as usize];
    let limits = limits.check().map_or_else(
        |error| {
            error_once!("Welter takes the built-in limits of the {} tier: {error}", tier.name());
            tier.limits()
        },
        |()| limits,
    );
    quality.set_if_neq(Quality { tier, limits });
    if let Some(from) = last.replace(tier).filter(|&from| from != tier) {
        changes.write(TierChanged { from, to: tier });
    }
}

/// Governs the [`Budget`], keeps [`BudgetUse`], and reports what goes over.
#[derive(Clone, Copy, Debug, Default)]
pub struct BudgetPlugin;

impl Plugin for BudgetPlugin {
    fn build(&self, app: &mut App) {
        super::add_once(app, QualityPlugin);
        let judge =
            (screen::count_textures, lines::read_lines, lines::judge_lines, lines::publish_lines).chain();
        app.init_resource::<FrameBusyTime>()
            .add_plugins(lines::plugin)
            .add_systems(crate::game::AfterLoad, lines::adopt_refusals)
            .add_metered(First, governor::govern.after(TimeSystems).before(begin_frame))
            .add_metered(PostUpdate, judge.after(CountUse).after(CameraUpdateSystems));
    }
}
