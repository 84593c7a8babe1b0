//! Turns keys, the mouse and fingers into what the player means to do.

use bevy::prelude::*;
use bevy::ui::UiGlobalTransform;

use super::missiles::Kind;
use super::quay::TOP;
use super::{Intent, Progress, Screen};

/// A finger that has moved this many logical pixels walks at full speed.
pub const STICK_REACH: f32 = 45.0;

/// What a node does when it is clicked or tapped. Bevy's own buttons are not used, since they follow only one finger.
#[derive(Component, Clone, Copy, PartialEq)]
pub enum Action {
    Throw(Kind),
    ToggleMenu,
    Restart,
    Quit,
}

/// The on-screen joystick, with the id of the touch that holds it.
#[derive(Resource, Default)]
pub struct Stick(pub Option<u64>);

#[derive(bevy::ecs::system::SystemParam)]
pub struct Pointers<'w, 's> {
    mouse: Res<'w, ButtonInput<MouseButton>>,
    touches: Res<'w, Touches>,
    windows: Query<'w, 's, &'static Window>,
    camera: Single<'w, 's, (&'static Camera, &'static GlobalTransform)>,
    buttons: Query<
        'w,
        's,
        (&'static Action, &'static ComputedNode, &'static UiGlobalTransform, &'static InheritedVisibility),
    >,
}

impl Pointers<'_, '_> {
    fn button_at(&self, place: Vec2) -> Option<Action> {
        let pixel = place * self.camera.0.target_scaling_factor().unwrap_or(1.0);
        let mut shown = self.buttons.iter().filter(|(.., shown)| shown.get());
        shown.find(|(_, node, placed, _)| node.contains_point(**placed, pixel)).map(|(&action, ..)| action)
    }

    fn quay_at(&self, place: Vec2) -> Option<Vec2> {
        let ray = self.camera.0.viewport_to_world(self.camera.1, place).ok()?;
        Some(ray.get_point(ray.intersect_plane(Vec3::Y * TOP, InfinitePlane3d::new(Vec3::Y))?).xz())
    }

    /// Gives this frame's presses, each with where it aims.
    fn presses(&self, stick: &mut Stick) -> Vec<(Action, Option<Vec2>)> {
        let mut presses = Vec::new();
        stick.0 = stick.0.filter(|&finger| self.touches.get_pressed(finger).is_some());
        for touch in self.touches.iter_just_pressed() {
            match self.button_at(touch.start_position()) {
                Some(action) => presses.push((action, None)),
                None => _ = stick.0.get_or_insert(touch.id()),
            }
        }
        if let Some(cursor) = self.windows.iter().find_map(Window::cursor_position) {
            presses.extend(self.mouse.get_just_pressed().filter_map(|button| {
                match (button, self.button_at(cursor)) {
                    (MouseButton::Left, Some(action)) => Some((action, None)),
                    (MouseButton::Left, None) => Some((Action::Throw(Kind::SmokePot), self.quay_at(cursor))),
                    (MouseButton::Right, None) => Some((Action::Throw(Kind::Torch), self.quay_at(cursor))),
                    _ => None,
                }
            }));
        }
        presses
    }
}

pub fn read(
    (keys, pointers): (Res<ButtonInput<KeyCode>>, Pointers),
    (mut intent, mut stick, progress): (ResMut<Intent>, ResMut<Stick>, Res<Progress>),
    (screen, mut next): (Res<State<Screen>>, ResMut<NextState<Screen>>),
    mut exit: MessageWriter<AppExit>,
) {
    let is_in_menu = *screen.get() == Screen::Menu;
    let is_playing = !is_in_menu && progress.outcome.is_none();
    let typed = keys.get_just_pressed().filter_map(|key| match key {
        KeyCode::KeyQ => Some(Action::Throw(Kind::SmokePot)),
        KeyCode::KeyE => Some(Action::Throw(Kind::Torch)),
        KeyCode::Escape => Some(Action::ToggleMenu),
        KeyCode::Enter if is_in_menu => Some(Action::ToggleMenu),
        KeyCode::KeyR if !is_playing => Some(Action::Restart),
        _ => None,
    });
    for (action, aim) in typed.map(|action| (action, None)).chain(pointers.presses(&mut stick)) {
        match action {
            Action::Throw(kind) => intent.throw = is_playing.then_some((kind, aim)),
            Action::ToggleMenu => next.set(if is_in_menu { Screen::Playing } else { Screen::Menu }),
            Action::Restart => {
                intent.restart = true;
                next.set(Screen::Playing);
            }
            Action::Quit => _ = exit.write(AppExit::Success),
        }
    }
    let finger = stick.0.and_then(|finger| pointers.touches.get_pressed(finger));
    let way = finger.map_or(crate::controls::movement_input(&keys), |finger| finger.distance() / STICK_REACH);
    // The camera may have been turned from the command line.
    let right = pointers.camera.1.right().xz().normalize_or(Vec2::X);
    intent.walk = right.rotate(way.clamp_length_max(1.0));
}
