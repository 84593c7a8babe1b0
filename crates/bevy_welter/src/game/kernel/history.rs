//! Keeps the last few ticks of game state for a server.

use bevy::prelude::*;
use welter::History;

use super::state::WelterState;

/// While a server has this resource, Welter keeps each recent tick, for [`Welter::saw`](crate::game::Welter::saw) and
/// [`Welter::past`](crate::game::Welter::past). That costs a snapshot in each tick. The default reaches back half a second.
#[derive(Resource, Clone, Debug, Deref)]
#[doc(alias("History", "Rewind"))]
pub struct LagCompensation(pub History);

impl Default for LagCompensation {
    fn default() -> Self {
        Self(History::new(0.5).expect("half a second is in range"))
    }
}

pub(super) fn record_history(state: Res<WelterState>, history: Option<ResMut<LagCompensation>>) {
    if let Some(mut history) = history {
        history.0.record(&state);
    }
}
