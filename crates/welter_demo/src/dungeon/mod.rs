//! A small stealth level that shows sight, the fog of war and blood. It uses no physics engine.

mod input;
mod level;
mod player;
mod saved;
mod screens;
mod telemetry;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;

pub use self::level::{Gate, Stage};
pub(crate) use self::saved::Saved;
pub(crate) use self::telemetry::update_telemetry;
pub use self::telemetry::{TargetTelemetry, Telemetry};
use crate::Args;
pub use crate::actors::guard::{Enemy, GiveUp, Mind};
pub use crate::actors::hound::Hound;
use crate::actors::{Floor, guard, hound};
pub use crate::actors::{GUARDS, Health, PLAYERS, Player};
use crate::scenes::{Backdrop, Orbit, Scene, SceneDefinition};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules,
    add_autopilot: input::autopilot,
    add_view: |app, _, _| view::plugin(app),
    backdrop: Backdrop::Own { spawn_camera: view::spawn_camera },
    has_orbit_controls: false,
    has_point_lights: true,
    ..SceneDefinition::new(|_| Ok(scene()))
};

/// How far the player sees, in metres.
pub const PLAYER_RANGE: f32 = 14.0;
/// How far a guard sees, in metres.
pub const ENEMY_RANGE: f32 = 18.0;

/// What the game is doing. Only in play is there fog, and only then does anyone act.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The game is being played.
    #[default]
    Playing,
    /// The inventory and the map.
    Inventory,
    /// The pause menu.
    Menu,
    /// A still scene with nothing over it.
    Photo,
    /// The game is between two stages.
    Transition,
}

/// How the scene's fog is drawn.
#[derive(Resource, Clone, Copy, Debug)]
pub(crate) struct FogChoice {
    pub look: crate::args::FogLook,
    pub rays: usize,
    pub lines: bool,
}

fn scene() -> Scene {
    let camera = Orbit { target: Vec3::ZERO, yaw: 0.0, pitch: 62.0, distance: 30.0 };
    Scene { name: "dungeon", water: None, bodies: Vec::new(), camera }
}

fn add_rules(app: &mut App, args: &Args) {
    app.insert_resource(FogChoice { look: args.fog, rays: args.rays.into(), lines: args.sight_lines })
        .init_state::<Mode>()
        .init_resource::<Stage>()
        .init_resource::<Floor>()
        .init_resource::<input::Intent>()
        .init_resource::<ButtonInput<KeyCode>>()
        .init_resource::<Telemetry>()
        .add_plugins(FogInState(Mode::Playing))
        .add_systems(Startup, level::spawn_stage)
        .add_systems(PreUpdate, input::read_keys.after(bevy::input::InputSystems))
        .add_systems(
            FixedUpdate,
            (
                (player::walk, player::act, guard::think, hound::track, guard::die, level::end_stage)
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
        .add_systems(Last, update_telemetry);
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Play;
