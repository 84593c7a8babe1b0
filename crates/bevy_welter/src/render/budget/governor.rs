//! Tells the core's governor about each frame.

use bevy::prelude::*;
use welter::{FrameTime, Governor, Tier};

use super::settings::Budget;
use super::usage::BudgetUse;

/// How long the CPU or the GPU was at work in this frame, whichever is more, in seconds.
///
/// Bevy does not know that. Set it in each frame if your platform or frame limiter does, and the governor raises the
/// tier as soon as there is room, and only then. Without it, under vsync, it finds out by trying.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct FrameBusyTime(pub Option<f32>);

pub(super) fn govern(
    (mut budget, mut busy): (ResMut<Budget>, ResMut<FrameBusyTime>),
    (time, used): (Res<Time<Real>>, Res<BudgetUse>),
    windows: Query<&Window>,
    mut governor: Local<Governor>,
) {
    // A window in the background is slowed down on purpose.
    let has_focus = windows.is_empty() || windows.iter().any(|window| window.focused);
    let frame = FrameTime::new(time.delta_secs(), used.shows_effects && has_focus).with_busy(busy.0.take());
    if !budget.is_pinned {
        match governor.observe(frame, budget.tier, Tier::Performance..=budget.cap, &budget.governor) {
            Ok(tier) => _ = budget.reborrow().map_unchanged(|budget| &mut budget.tier).set_if_neq(tier),
            Err(error) => error_once!("Welter's governor keeps the tier: {error}"),
        }
    }
}
