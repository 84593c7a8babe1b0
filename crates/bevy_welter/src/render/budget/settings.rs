//! What a game asks of the budget.

use bevy::prelude::*;
use welter::{GovernorSettings, Limits, Tier};

/// How much the picture may cost. It changes only what is seen, from the next frame on.
///
/// By default it starts on the high tier, and a [`Governor`](welter::Governor) aims for 60 frames a second.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_welter::render::budget"]
#[non_exhaustive]
#[doc(alias("quality", "graphics settings", "scalability", "LOD"))]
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

    /// Adjusts one tier's budget.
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
#[type_path = "bevy_welter::render::budget"]
#[non_exhaustive]
pub struct TierChanged {
    /// The tier before the change.
    pub from: Tier,
    /// The tier now in force.
    pub to: Tier,
}
