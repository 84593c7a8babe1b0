//! Turns the keys, the mouse and a finger into what the thief means to do.

#![expect(clippy::disallowed_methods, reason = "input is recorded, and need not be the same on every CPU")]

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_welter::render::SightGizmos;

use super::thief::Intent;

pub const HELP: &str =
    "WASD walk  mouse look  C crouch  E lamp  Q coin  G senses  R restart  Esc free the mouse";
const RADIANS_PER_PIXEL: f32 = 0.003;
/// The gaze goes no farther up or down than this many radians.
const STEEPEST: f32 = 1.4;

pub(super) fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut intent: ResMut<Intent>,
    mut gizmos: ResMut<GizmoConfigStore>,
) {
    let (held, ahead) = (crate::controls::movement_input(&keys), intent.gaze.xz().normalize_or(Vec2::NEG_Y));
    intent.walk = ahead.perp() * held.x - ahead * held.y;
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyC => intent.is_sneaking ^= true,
            KeyCode::KeyE => intent.work_lamp = true,
            KeyCode::KeyQ => intent.throw = true,
            KeyCode::KeyR => intent.restart = true,
            KeyCode::KeyG => gizmos.config_mut::<SightGizmos>().0.enabled ^= true,
            _ => {}
        }
    }
}

/// A click takes the mouse, and Esc gives it back. A drag turns the gaze too.
pub(super) fn look_around(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (motion, touches): (Res<AccumulatedMouseMotion>, Res<Touches>),
    mut cursor: Single<&mut CursorOptions>,
    mut intent: ResMut<Intent>,
    mut last_touch: Local<Option<(u64, Vec2)>>,
) {
    if keys.just_pressed(KeyCode::Escape) {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::None, true);
    } else if buttons.just_pressed(MouseButton::Left) && !crate::hud::is_touch() {
        (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false);
    }
    let touch = touches.iter().min_by_key(|touch| touch.id()).map(|touch| (touch.id(), touch.position()));
    let dragged =
        touch.zip(std::mem::replace(&mut *last_touch, touch)).filter(|(now, before)| now.0 == before.0);
    let moved = (!cursor.visible || buttons.pressed(MouseButton::Right)).then_some(motion.delta);
    if let Some(turn) =
        dragged.map(|(now, before)| 2.0 * (now.1 - before.1)).or(moved).map(|it| it * RADIANS_PER_PIXEL)
    {
        let (yaw, pitch) = (
            intent.gaze.xz().to_angle() + turn.x,
            (intent.gaze.y.asin() - turn.y).clamp(-STEEPEST, STEEPEST),
        );
        intent.gaze = (Vec2::from_angle(yaw) * pitch.cos()).extend(pitch.sin()).xzy();
    }
}
