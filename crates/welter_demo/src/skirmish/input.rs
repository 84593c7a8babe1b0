//! Turns the keys, the mouse and a finger into orders, and pans the camera.

use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::prelude::*;

use super::land::{SIDE, height};
use super::orders::{Order, Orders, Squad};
use crate::scenes::Orbit;

pub const HELP: &str = "WASD pan  wheel zoom  click march  Tab squad  right click or Space scan  R restart";

/// The squad that a click sends.
#[derive(Resource, Default)]
pub struct Selected(pub Squad);

/// The place on the land under a point of the screen.
fn pick((camera, placed): (&Camera, &GlobalTransform), point: Vec2) -> Option<Vec2> {
    let ray = camera.viewport_to_world(placed, point).ok()?;
    (0..1000).map(|n| ray.get_point(0.5 * n as f32)).find(|point| point.y < height(point.xz())).map(Vec3::xz)
}

pub(super) fn read(
    (keys, buttons, touches): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>, Res<Touches>),
    (scroll, time, window): (Res<AccumulatedMouseScroll>, Res<Time<Real>>, Single<&Window>),
    camera: Single<((&Camera, &GlobalTransform), &mut Orbit)>,
    (mut orders, mut selected): (ResMut<Orders>, ResMut<Selected>),
) {
    let (view, mut orbit) = camera.into_inner();
    let step = crate::controls::movement_input(&keys) * orbit.distance * time.delta_secs().min(0.1);
    let middle = (orbit.target.xz() + step).clamp(Vec2::splat(-0.5 * SIDE), Vec2::splat(0.5 * SIDE));
    orbit.target = middle.extend(orbit.target.y).xzy();
    orbit.distance = (orbit.distance * (1.0 - 0.1 * scroll.delta.y.clamp(-1.0, 1.0))).clamp(25.0, 200.0);

    let clicked = |button| window.cursor_position().filter(|_| buttons.just_pressed(button));
    let sent =
        clicked(MouseButton::Left).or(touches.iter_just_released().next().map(|touch| touch.position()));
    orders
        .given
        .extend(sent.and_then(|point| pick(view, point)).map(|place| Order::March(selected.0, place)));
    let scanned = clicked(MouseButton::Right).and_then(|point| pick(view, point));
    orders.given.extend(scanned.or(keys.just_pressed(KeyCode::Space).then_some(middle)).map(Order::Scan));
    orders.restart |= keys.just_pressed(KeyCode::KeyR);
    if keys.just_pressed(KeyCode::Tab) {
        selected.0 = if selected.0 == Squad::Army { Squad::Scouts } else { Squad::Army };
    }
}
