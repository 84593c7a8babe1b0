//! The orbit camera and the keys.

#![expect(clippy::disallowed_methods, reason = "the camera is only seen")]

use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::scenes::{Orbit, Scene};

pub const HELP: &str = "drag: orbit   wheel: zoom   0-5: sea   T: tier   F3: budget   Space: pause";

const DEGREES_PER_PIXEL: f32 = 0.25;
/// The camera stays this far over the waves, in metres, unless it is very close to its target.
const HEADROOM: f32 = 0.6;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (read_keys, read_mouse).before(place_camera));
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    scene: Res<Scene>,
    mut waters: Query<&mut Water>,
    mut budget: ResMut<Budget>,
    mut time: ResMut<Time<Virtual>>,
    mut exit: MessageWriter<AppExit>,
) {
    let mut ocean = waters.iter_mut().find(|water| water.extent == welter::Extent::Ocean);
    for key in keys.get_just_pressed() {
        let mut blend_to = |sea: SeaState| {
            let Some(water) = &mut ocean else { return };
            water.sea = match scene.water.as_ref().map(|water| &water.sea) {
                Some(&SeaState::Wind { direction, .. }) => sea.with_direction(direction),
                _ => sea,
            };
        };
        match key {
            KeyCode::Digit0 => blend_to(SeaState::STILL),
            KeyCode::Digit1 => blend_to(SeaState::CALM),
            KeyCode::Digit2 => blend_to(SeaState::SLIGHT),
            KeyCode::Digit3 => blend_to(SeaState::MODERATE),
            KeyCode::Digit4 => blend_to(SeaState::ROUGH),
            KeyCode::Digit5 => blend_to(SeaState::STORM),
            KeyCode::KeyT => {
                *budget = Budget::pinned(Tier::ALL[(budget.tier as usize + 1) % Tier::ALL.len()])
            }
            KeyCode::Space => time.toggle(),
            KeyCode::Escape if cfg!(not(target_arch = "wasm32")) => _ = exit.write(AppExit::Success),
            _ => {}
        }
    }
}

fn read_mouse(
    buttons: Res<ButtonInput<MouseButton>>,
    motion: Res<AccumulatedMouseMotion>,
    scroll: Res<AccumulatedMouseScroll>,
    touches: Res<Touches>,
    mut orbit: Single<&mut Orbit>,
    mut last_touch: Local<(usize, Vec2, f32)>,
) {
    // Drags and pinches are measured from the last frame's touches, because a resting finger keeps its last `delta`.
    let (fingers, places) = (touches.iter().count(), || touches.iter().map(|touch| touch.position()));
    let middle = places().sum::<Vec2>() / fingers.max(1) as f32;
    let span = places().map(|place| place.distance(middle)).sum::<f32>() + 1.0;
    let before = std::mem::replace(&mut *last_touch, (fingers, middle, span));
    let is_held = fingers > 0 && fingers == before.0;
    if is_held {
        orbit.distance *= before.2 / span;
    }
    let dragged = buttons.any_pressed([MouseButton::Left, MouseButton::Right]).then_some(motion.delta);
    if let Some(drag) = is_held.then(|| middle - before.1).or(dragged) {
        orbit.yaw -= drag.x * DEGREES_PER_PIXEL;
        orbit.pitch = (orbit.pitch + drag.y * DEGREES_PER_PIXEL).clamp(-60.0, 89.0);
    }
    let notches = scroll.delta.y / if scroll.unit == MouseScrollUnit::Pixel { 50.0 } else { 1.0 };
    orbit.distance =
        (orbit.distance * 0.9_f32.powf(notches)).clamp(*Orbit::DISTANCES.start(), *Orbit::DISTANCES.end());
}

pub fn place_camera(welter: Welter, camera: Single<(&Orbit, &mut Transform)>) {
    let (orbit, mut transform) = camera.into_inner();
    let turn = Quat::from_euler(EulerRot::YXZ, orbit.yaw.to_radians(), -orbit.pitch.to_radians(), 0.0);
    let mut eye = orbit.target + turn * Vec3::Z * orbit.distance;
    if orbit.pitch >= 0.0 && orbit.target.y >= 0.0 {
        eye.y = eye.y.max(welter.water_height(eye).unwrap_or_default() + HEADROOM.min(0.1 * orbit.distance));
    }
    *transform = Transform::from_translation(eye).with_rotation(turn);
}

/// Gives the direction held on WASD or the arrows. X is right, and Y is down the screen.
pub fn movement_input(keys: &ButtonInput<KeyCode>) -> Vec2 {
    use KeyCode::*;
    let held = |pair: [KeyCode; 2]| f32::from(keys.any_pressed(pair));
    Vec2::new(
        held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]),
        held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]),
    )
}
