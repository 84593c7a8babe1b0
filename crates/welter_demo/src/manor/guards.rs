//! The guards. They know of the thief only what their `Suspicion` tells them.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::house::UPSTAIRS;
use super::walking::{floor_under, next_place, walk};
use crate::actors::{GUARDS, face, heading};
use crate::saves::Slot;

/// Each guard's round.
const ROUNDS: [&[[f32; 3]]; 2] = [
    &[[19.8, 0.0, 7.0], [19.8, 0.0, 12.0], [9.0, 0.0, 12.0], [10.6, 0.0, 7.0]],
    &[[9.0, UPSTAIRS, 1.6], [20.0, UPSTAIRS, 1.6]],
];
/// A guard's speed at each alertness, in m/s. One that is only suspicious stands and stares.
const SPEEDS: [f32; 4] = [1.0, 0.0, 1.9, 3.3];
/// The share of the way to a new heading that a guard turns in a tick.
const TURN: f32 = 0.08;

/// A guard.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guard {
    round: usize,
    /// The place of its round that it walks to.
    leg: usize,
}

pub(super) fn spawn(mut commands: Commands) {
    for (round, places) in ROUNDS.into_iter().enumerate() {
        let senses = (
            Sight::new(16.0).with_cone(1.0).with_eye_height(1.62),
            Hearing::default(),
            Awareness::default().with_drain_seconds(40.0),
        );
        let place = Transform::from_translation(places[0].into());
        commands.spawn((Slot(1 + round as u32), Guard { round, leg: 1 }, senses, GUARDS, place));
    }
}

pub(super) fn act(
    guards: Query<(&mut Guard, &mut Transform, Option<&Suspicion>)>,
    state: Res<WelterState>,
    time: Res<Time>,
) {
    let solids = state.solids();
    for (mut guard, mut transform, suspicion) in guards {
        let (here, round) = (transform.translation, ROUNDS[guard.round % ROUNDS.len()]);
        let post = Vec3::from(round[guard.leg % round.len()]);
        guard.leg += usize::from(here.distance(post) < 0.3);
        let (alertness, goal) = match suspicion.filter(|it| it.alertness > Alertness::Unaware) {
            Some(suspicion) => (suspicion.alertness, floor_under(solids, suspicion.place)),
            None => (Alertness::Unaware, post),
        };
        let has_arrived = alertness == Alertness::Searching && here.distance(goal) < 1.0;
        let next =
            next_place(solids, here, goal).filter(|_| !has_arrived && alertness != Alertness::Suspicious);
        let way = (next.unwrap_or(goal) - here).xz().normalize_or_zero();
        let speed = next.map_or(0.0, |_| SPEEDS[alertness as usize]);
        walk(solids, &mut transform.translation, way * speed, time.delta_secs());

        // A guard that has reached the place of its search looks around there. One that has to turn about does so to its right.
        let ahead = heading(&transform);
        let wanted = if has_arrived {
            ahead + 0.3 * ahead.perp()
        } else if ahead.dot(way) < -0.9 {
            ahead.perp()
        } else {
            way
        };
        face(&mut transform, ahead.lerp(wanted, TURN));
    }
}
