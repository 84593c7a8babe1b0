//! Turns keys into what the player means to do.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::{Health, Mode, Play, Player, Stage};

pub const HELP: &str =
    "WASD walk  Tab lock  Space throw  E gate  C mop  I inventory  P photo  Esc menu  F fog  R rays  G lines";

/// The player's input. A press is kept until a tick has acted on it.
#[derive(Resource, Default)]
pub(super) struct Intent {
    pub walk: Vec2,
    pub mop: bool,
    pub lock: bool,
    pub throw: bool,
    pub work_gate: bool,
}

pub(super) fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    (mode, stage): (Res<State<Mode>>, Res<Stage>),
    mut next: ResMut<NextState<Mode>>,
    mut intent: ResMut<Intent>,
    mut exit: MessageWriter<AppExit>,
) {
    use KeyCode::*;
    intent.walk = crate::controls::movement_input(&keys);
    intent.mop = keys.pressed(KeyC);
    // A screen opened now would take the place of the transition that is due.
    for key in keys.get_just_pressed().filter(|_| stage.leaving.is_none()) {
        match (mode.get(), key) {
            (Mode::Playing, Tab) => intent.lock = true,
            (Mode::Playing, Space) => intent.throw = true,
            (Mode::Playing, KeyE) => intent.work_gate = true,
            (Mode::Playing, KeyI) => next.set(Mode::Inventory),
            (Mode::Playing, KeyP) => next.set(Mode::Photo),
            (Mode::Playing, Escape) => next.set(Mode::Menu),
            (Mode::Menu, KeyQ) if cfg!(not(target_arch = "wasm32")) => _ = exit.write(AppExit::Success),
            (Mode::Inventory, KeyI | Escape) | (Mode::Photo, KeyP | Escape) | (Mode::Menu, Escape) => {
                next.set(Mode::Playing)
            }
            _ => {}
        }
    }
}

/// Plays for an off-screen run: through the gate and on to kill a guard, then south to be shot by the next, and away
/// past the hound with a trail behind.
pub(super) fn autopilot(app: &mut App) {
    let play = |state: Res<WelterState>,
                mut intent: ResMut<Intent>,
                player: Single<(Has<LockedTarget>, &Transform, &Health), With<Player>>| {
        let (tick, (is_locked, &Transform { translation: at, .. }, health)) = (state.tick(), *player);
        let is_hurt = health.0 < 5;
        let walk = match tick {
            30..165 | 200..450 => Vec2::X,
            ..720 => Vec2::ZERO,
            _ if at.x > if is_hurt { 13.0 } else { 28.0 } => Vec2::NEG_X,
            _ if is_hurt => Vec2::NEG_Y * f32::from(at.z > 16.0),
            _ => Vec2::Y * f32::from(at.z < 23.0),
        };
        let (lock, throw) = (!is_locked && tick > 300, (621..720).contains(&tick));
        *intent = Intent { walk, work_gate: tick == 170, lock, throw, mop: false };
    };
    app.add_systems(FixedUpdate, play.before(Play));
}
