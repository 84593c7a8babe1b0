//! The player, the guards and the hound, which `dungeon` and `harbour` share.

mod floor;
pub mod guard;
pub mod hound;
pub mod looks;
mod saved;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::floor::{Floor, Footprint};
pub use self::saved::Cast;

/// The player's side.
pub const PLAYERS: Team = Team(0);
/// The guards' side.
pub const GUARDS: Team = Team(1);

/// The hits that an actor can still take.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Health(pub i32);

/// The player.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Player {
    /// Ticks until the next throw.
    pub(crate) cooldown: u32,
}

/// Turns an actor to face along the ground, in arithmetic that is the same on every CPU.
pub fn face(transform: &mut Transform, toward: Vec2) {
    if let Some(toward) = toward.try_normalize() {
        let halfway = Vec2::new(-toward.x, 1.0 - toward.y).try_normalize().unwrap_or(Vec2::X);
        transform.rotation = Quat::from_xyzw(0.0, halfway.x, 0.0, halfway.y);
    }
}

/// The way that an actor faces along the ground.
pub fn heading(transform: &Transform) -> Vec2 {
    -welter::Pose::new(Vec3::ZERO, transform.rotation).basis().z_axis.xz()
}

/// Takes one from an actor's health, and makes it bleed. The last hit leaves a pool where it fell.
pub fn hurt(mut actor: EntityCommands, health: &mut Health, wound: Wound) {
    health.0 -= 1;
    if health.0 > 0 {
        actor.wound(wound);
    } else {
        actor.commands().spatter(Wound::severance(wound.point, wound.direction).with_area(0.1));
        actor.commands().pour_blood(wound.point, 0.45, 0.0);
    }
}

/// Gives the exit wound of a shot from one actor at another. Both points are the actors' feet.
pub fn shot_wound(from: Vec3, to: Vec3) -> Wound {
    Wound::shot(to + Vec3::Y * 1.1, (to - from).normalize_or(Vec3::X) + Vec3::Y * 0.1)
}
