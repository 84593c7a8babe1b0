//! A small stealth level that shows sight, the fog of war and blood. It uses no physics engine.

mod enemies;
mod hound;
mod input;
mod level;
mod player;
mod saved;
mod screens;
mod telemetry;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;

pub use self::enemies::{Enemy, GiveUp, Mind};
pub use self::hound::Hound;
pub(crate) use self::input::autopilot;
pub use self::level::{Gate, Stage};
pub use self::player::Player;
pub(crate) use self::saved::Saved;
pub use self::telemetry::{TargetTelemetry, Telemetry};
pub(crate) use self::view::{plugin as view_plugin, spawn_camera};

/// The player's side.
pub const PLAYERS: Team = Team(0);
/// The guards' side.
pub const GUARDS: Team = Team(1);
/// How far the player sees, in metres.
pub const PLAYER_RANGE: f32 = 14.0;
/// How far a guard sees, in metres.
pub const ENEMY_RANGE: f32 = 18.0;

/// What the game is doing. Only in play is there fog, and only then does anyone act.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Active play.
    #[default]
    Playing,
    /// The inventory and the map.
    Inventory,
    /// The pause menu.
    Menu,
    /// A still scene with nothing over it.
    Photo,
    /// Between two stages.
    Transition,
}

/// The hits that an actor can still take.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Health(pub i32);

/// How the scene's fog is drawn.
#[derive(Resource, Clone, Copy, Debug)]
pub(crate) struct FogChoice {
    pub look: crate::args::FogLook,
    pub rays: usize,
    pub lines: bool,
}

pub(crate) fn plugin(app: &mut App) {
    app.init_state::<Mode>()
        .init_resource::<Stage>()
        .init_resource::<input::Intent>()
        .init_resource::<ButtonInput<KeyCode>>()
        .init_resource::<Telemetry>()
        .add_plugins(FogInState(Mode::Playing))
        .add_systems(Startup, level::spawn_stage)
        .add_systems(PreUpdate, input::read_keys.after(bevy::input::InputSystems))
        .add_systems(
            FixedUpdate,
            (
                (player::walk, player::act, enemies::think, hound::track, enemies::die, level::end_stage)
                    .chain()
                    .in_set(Play),
                level::run_transition.run_if(in_state(Mode::Transition)),
            )
                .chain(),
        )
        // A change of state waits for the next frame, and a frame may hold several ticks.
        .configure_sets(
            FixedUpdate,
            Play.run_if(in_state(Mode::Playing).and_then(|stage: Res<Stage>| stage.leaving.is_none())),
        )
        .add_systems(Last, telemetry::gather);
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Play;

/// Turns an actor to face along the ground, in arithmetic that is the same on every CPU.
fn face(transform: &mut Transform, toward: Vec2) {
    if let Some(toward) = toward.try_normalize() {
        let halfway = Vec2::new(-toward.x, 1.0 - toward.y).try_normalize().unwrap_or(Vec2::X);
        transform.rotation = Quat::from_xyzw(0.0, halfway.x, 0.0, halfway.y);
    }
}

/// The way that an actor faces along the ground.
fn heading(transform: &Transform) -> Vec2 {
    -welter::Pose::new(Vec3::ZERO, transform.rotation).basis().z_axis.xz()
}

/// Takes a hit from an actor, and makes it bleed. The last hit leaves a pool where it fell.
fn hurt(mut actor: EntityCommands, health: &mut Health, wound: Wound) {
    health.0 -= 1;
    if health.0 > 0 {
        actor.wound(wound);
    } else {
        actor.commands().spatter(Wound::severance(wound.point, wound.direction).with_area(0.1));
        actor.commands().pour_blood(wound.point, 0.45, 0.0);
    }
}

/// The wound of something that flew from one actor's feet to another's, and came out on the far side.
fn pierced(from: Vec3, to: Vec3) -> Wound {
    Wound::shot(to + Vec3::Y * 1.1, (to - from).normalize_or(Vec3::X) + Vec3::Y * 0.1)
}
