//! What the player can do.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::SolidFilter;

use super::walking::walk;
use crate::actors::{PLAYERS, face};
use crate::saves::Slot;

pub(super) const EYE_HEIGHT: f32 = 1.62;
/// The speeds of a walk and of a sneak, in m/s.
const SPEEDS: [f32; 2] = [3.0, 1.5];
/// A foot comes down after this many metres.
const STRIDE: f32 = 0.8;
/// A lamp can be reached from this many metres, and a coin flies this many.
const REACH: f32 = 2.2;
const THROW: f32 = 16.0;
/// The loudness of a coin on stone, in decibels.
const COIN: f32 = 76.0;

/// The player.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Thief {
    /// How many coins are left to throw.
    pub coins: u32,
    /// The metres walked since a foot came down.
    stride: f32,
}

/// The player's input. A press is kept until a tick has acted on it.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Intent {
    /// The unit direction that the player looks in.
    pub gaze: Vec3,
    /// The way to walk, along the world's X and Z.
    pub walk: Vec2,
    /// Whether to crouch and tread softly.
    pub is_sneaking: bool,
    /// Whether to put out or light the lamp in reach.
    pub work_lamp: bool,
    /// Whether to throw a coin along the gaze.
    pub throw: bool,
    /// Whether to start again.
    pub restart: bool,
}

impl Default for Intent {
    fn default() -> Self {
        Self {
            gaze: Vec3::NEG_Z,
            walk: Vec2::ZERO,
            is_sneaking: false,
            work_lamp: false,
            throw: false,
            restart: false,
        }
    }
}

pub(super) fn spawn(mut commands: Commands) {
    // Darkness shortens the thief's sight too, so its range is long enough to see across the hall without a light.
    let sight = Sight::new(150.0).with_eye_height(EYE_HEIGHT);
    let thief = Thief { coins: 3, stride: 0.0 };
    commands.spawn((Slot(0), thief, sight, PLAYERS, Stance::Standing, Transform::from_xyz(3.2, 0.0, 14.6)));
}

pub(super) fn act(
    mut commands: Commands,
    (mut intent, state, time): (ResMut<Intent>, Res<WelterState>, Res<Time>),
    thief: Single<(Entity, &mut Thief, &mut Transform, &mut Stance)>,
    lamps: Query<(&Transform, &mut Lamp), Without<Thief>>,
) {
    let ((entity, mut thief, mut transform, mut stance), solids) = (thief.into_inner(), state.solids());
    let (before, speed) = (transform.translation, SPEEDS[usize::from(intent.is_sneaking)]);
    stance.set_if_neq(if intent.is_sneaking { Stance::Crouching } else { Stance::Standing });
    walk(solids, &mut transform.translation, intent.walk.normalize_or_zero() * speed, time.delta_secs());
    face(&mut transform, intent.gaze.xz());
    thief.stride += before.xz().distance(transform.translation.xz());
    if thief.stride > STRIDE {
        thief.stride = 0.0;
        commands.entity(entity).make_noise(if intent.is_sneaking { Noise::SNEAK } else { Noise::STEP });
    }

    let (eye, filter) = (transform.translation + Vec3::Y * EYE_HEIGHT, SolidFilter::new(Stops::ALL));
    if std::mem::take(&mut intent.work_lamp) {
        let is_in_reach =
            |place: Vec3| place.distance(eye) < REACH && solids.is_blocked(eye, place, &filter) == Ok(false);
        lamps
            .into_iter()
            .filter(|(at, _)| is_in_reach(at.translation))
            .for_each(|(_, mut lamp)| lamp.is_on ^= true);
    }
    if std::mem::take(&mut intent.throw) && thief.coins > 0 {
        thief.coins -= 1;
        let hit = solids.first_hit(eye, eye + intent.gaze * THROW, &filter).ok().flatten();
        let flight = hit.map_or(THROW, |hit| (hit.distance - 0.4).max(0.0));
        commands
            .make_noise(Noise::new(super::walking::floor_under(solids, eye + intent.gaze * flight), COIN));
    }
}
