//! A playthrough that wins, for off-screen runs.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::missiles::Kind::{self, SmokePot, Torch};
use super::quay::HEALTH;
use super::{Intent, Play, Progress};
use crate::actors::{Health, Player};

#[derive(Clone, Copy)]
enum Step {
    Go(f32, f32),
    Wait(u32),
    Throw(Kind, f32, f32),
    GetShot,
    Board,
}

use Step::*;

const STEPS: &[Step] = &[
    // The player passes the first guard behind smoke.
    Go(-28.0, -0.5),
    Throw(SmokePot, -20.0, -3.0),
    Wait(35),
    Throw(SmokePot, -15.8, -3.2),
    Wait(130),
    Go(-24.0, 0.6),
    // The second guard's bolt draws blood, which the hound follows.
    Go(-7.0, 0.4),
    Throw(SmokePot, -0.5, -2.2),
    Go(-2.0, 0.4),
    GetShot,
    // The trail ends in the canal.
    Go(7.0, 0.8),
    Go(12.3, -6.5),
    Wait(30),
    Go(18.2, -5.4),
    // A fire draws the third guard away.
    Throw(Torch, 28.2, -5.8),
    Wait(330),
    Go(18.5, -1.0),
    Go(24.6, 1.2),
    Board,
    Go(28.0, 40.0),
];

/// The index of the script's current step, and the ticks spent on it.
#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cue(usize, u32);

pub(super) fn autopilot(app: &mut App) {
    app.add_systems(FixedUpdate, play.before(Play));
}

fn play(
    (mut cue, mut intent, progress): (ResMut<Cue>, ResMut<Intent>, Res<Progress>),
    player: Single<(&Transform, &Health), With<Player>>,
) {
    let toward = |x, z| Vec2::new(x, z) - player.0.translation.xz();
    let (walk, is_done) = match STEPS.get(cue.0).copied() {
        Some(Go(x, z)) => (toward(x, z), toward(x, z).length() < 0.2),
        Some(Wait(ticks)) => (Vec2::ZERO, cue.1 >= ticks),
        Some(Throw(kind, x, z)) => {
            intent.throw = Some((kind, Some(Vec2::new(x, z))));
            (Vec2::ZERO, true)
        }
        Some(GetShot) => (Vec2::ZERO, player.1.0 < HEALTH),
        Some(Board) => (toward(25.9, 11.3), progress.is_aboard),
        None => (Vec2::ZERO, false),
    };
    intent.walk = walk.normalize_or_zero();
    *cue = if is_done { Cue(cue.0 + 1, 0) } else { Cue(cue.0, cue.1.saturating_add(1)) };
}
