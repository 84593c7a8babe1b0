//! Fixes the tier and its limits at the start of each frame.

use bevy::prelude::*;
use welter::{Limits, Tier};

use super::settings::{Budget, TierChanged};
use super::usage::BudgetUse;
use crate::metering::AddMetered;

/// The [`Budget`] as it stood at the start of this frame, so that all effects change together.
#[derive(Resource, Clone, Copy, PartialEq, Deref)]
pub struct Quality {
    pub tier: Tier,
    #[deref]
    pub limits: Limits,
}

/// Adds the part of the budget that every effect needs, even in an app that leaves `BudgetPlugin` out.
pub struct QualityPlugin;

impl Plugin for QualityPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Budget>()
            .init_resource::<BudgetUse>()
            .insert_resource(Quality { tier: Tier::High, limits: Tier::High.limits() })
            .add_message::<TierChanged>()
            .add_metered(First, begin_frame);
    }
}

pub(super) fn begin_frame(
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
