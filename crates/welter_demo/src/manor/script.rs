//! Plays for an off-screen run. It puts out the lamps on its way, and draws both guards off with a coin.

use bevy::prelude::*;

use super::game::Heist;
use super::thief::{EYE_HEIGHT, Intent, Thief};

#[derive(Clone, Copy)]
enum Step {
    Walk(f32, f32),
    Sneak(f32, f32),
    /// Looks at a point for some ticks.
    Watch([f32; 3], u32),
    Douse,
    Throw([f32; 3]),
}

const STEPS: &[Step] = {
    use Step::*;
    &[
        Walk(3.2, 9.6),
        Douse,
        Walk(2.7, 9.0),
        Walk(2.7, 6.8),
        Walk(5.2, 3.6),
        Douse,
        Walk(5.8, 1.6),
        Sneak(9.0, 1.6),
        Watch([15.0, 1.8, 12.0], 90),
        Sneak(13.9, 2.0),
        Douse,
        Sneak(17.0, 1.6),
        Throw([9.5, 0.0, 9.5]),
        Sneak(20.4, 1.6),
        Sneak(23.0, 0.9),
        Watch([12.0, 1.5, 8.0], 350),
        Sneak(20.4, 1.6),
        Sneak(20.5, 11.9),
        Sneak(22.7, 11.8),
        Douse,
        Sneak(22.7, 5.0),
        Walk(22.7, 1.6),
        Walk(16.0, 1.4),
        Douse,
        Walk(12.0, 2.3),
        Watch([16.0, 0.5, 11.0], 40),
        Walk(8.2, 1.6),
        Walk(5.5, 1.6),
        Walk(2.6, 4.0),
        Walk(2.7, 9.2),
        Walk(3.5, 15.0),
    ]
};

pub(super) fn play(
    mut heist: ResMut<Heist>,
    mut intent: ResMut<Intent>,
    thief: Single<&Transform, With<Thief>>,
) {
    let ((index, ticks), feet) = (heist.script, thief.translation);
    let toward =
        |point: [f32; 3]| (Vec3::from(point) - feet - Vec3::Y * EYE_HEIGHT).normalize_or(Vec3::NEG_Z);
    // The thief crouches whenever it is not walking.
    (intent.walk, intent.is_sneaking) = (Vec2::ZERO, true);
    let is_done = match STEPS.get(index).copied() {
        Some(step @ (Step::Walk(x, z) | Step::Sneak(x, z))) => {
            (intent.walk, intent.is_sneaking) =
                (Vec2::new(x, z) - feet.xz(), matches!(step, Step::Sneak(..)));
            intent.gaze = intent.walk.extend(0.0).xzy().normalize_or(intent.gaze);
            intent.walk.length() < 0.1
        }
        Some(Step::Watch(point, long)) => {
            intent.gaze = toward(point);
            ticks >= long
        }
        Some(Step::Douse) => {
            intent.work_lamp = true;
            true
        }
        Some(Step::Throw(point)) => {
            (intent.gaze, intent.throw) = (toward(point), true);
            true
        }
        None => false,
    };
    heist.script = if is_done { (index + 1, 0) } else { (index, ticks + 1) };
}
