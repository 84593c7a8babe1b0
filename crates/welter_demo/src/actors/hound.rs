//! The guards' hound. It is blind, and knows of the player only by the smell of blood.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Floor, Health, Player, face, hurt};

/// The hound's speeds are in m/s.
const PROWL_SPEED: f32 = 1.0;
const TRACK_SPEED: f32 = 3.0;
/// The height of its nose, and how near that must come to blood or to prey, in metres.
const NOSE: f32 = 0.4;
const REACH: f32 = 0.9;
const BITE_TICKS: u32 = 120;
/// The hound turns by at most the first number of radians in a tick, and by the second as it prowls.
const TURNS: [f32; 2] = [0.2, 0.02];

/// The hound.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Hound {
    /// Whether it smells any blood.
    pub is_tracking: bool,
    /// Ticks until it can bite again.
    cooldown: u32,
}

pub(crate) fn track(
    mut commands: Commands,
    (welter, floor, time): (Welter, Res<Floor>, Res<Time>),
    hounds: Query<(&mut Hound, &mut Transform), Without<Player>>,
    player: Single<(Entity, &Transform, &mut Health), With<Player>>,
    solids: Query<&Solid>,
) {
    let (player, prey, mut health) = player.into_inner();
    for (mut hound, mut transform) in hounds {
        let (here, ahead) = (transform.translation, super::heading(&transform));
        let scent = welter.scent(here + Vec3::Y * NOSE);
        // The hound turns toward a scent, and runs once it faces that. With nothing to smell it goes round in a small circle.
        let (turn, speed) = scent.map_or((TURNS[1], PROWL_SPEED), |scent| {
            let way = scent.direction.xz().normalize_or(ahead);
            let turn =
                if way.dot(ahead) < 0.0 { TURNS[0] } else { ahead.perp_dot(way).clamp(-TURNS[0], TURNS[0]) };
            (turn, TRACK_SPEED * way.dot(ahead).max(0.0) * f32::from(scent.source.distance(here) > 0.5))
        });
        floor.slide(&mut transform, ahead * speed * time.delta_secs(), &solids);
        face(&mut transform, ahead + turn * ahead.perp());

        *hound = Hound { is_tracking: scent.is_some(), cooldown: hound.cooldown.saturating_sub(1) };
        if hound.is_tracking && hound.cooldown == 0 && prey.translation.distance(here) < REACH {
            hound.cooldown = BITE_TICKS;
            let bite = Wound::cut(prey.translation + Vec3::Y * 0.6, here - prey.translation + Vec3::Y);
            hurt(commands.entity(player), &mut health, bite);
        }
    }
}
