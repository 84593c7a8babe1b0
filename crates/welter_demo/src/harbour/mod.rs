//! A stealth level at dusk that uses every system: get past the guards and their hound, and escape by boat.

mod input;
mod missiles;
mod player;
mod quay;
mod saved;
mod scenery;
mod screens;
mod script;
mod town;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

pub(crate) use self::saved::Saved;
use crate::actors::guard::{self, Enemy};
use crate::actors::{Health, Player, hound};
use crate::args::TimeOfDay;
use crate::boat;
use crate::physics::Bodies;
use crate::saves::add_restart;
use crate::scenes::{Backdrop, Body, Look, Orbit, Scene, SceneDefinition, draw};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules: |app, _| add_rules(app),
    add_autopilot: script::autopilot,
    add_view: |app, args, has_window| _ = app.add_plugins(view::plugin(args, has_window)),
    backdrop: Backdrop::sky(TimeOfDay::Dusk),
    has_orbit_controls: false,
    has_point_lights: true,
    ..SceneDefinition::new(|_| Ok(scene()))
};

/// A guard notices burning cargo from this far, in metres.
const ALARM_RANGE: f32 = 22.0;

/// Which screen is shown. Only in play is there fog, and only then does anyone act.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Screen {
    /// The game, or how it ended.
    #[default]
    Playing,
    /// The title, which is the pause menu too.
    Menu,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The boat has left the harbour.
    Won,
    /// The player has no health left.
    Lost,
}

/// How the game stands.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// How the game ended, or `None` while it is in play.
    pub outcome: Option<Outcome>,
    /// Whether the player has reached the boat.
    pub is_aboard: bool,
    /// How many smoke pots are left to throw.
    pub smoke_pots: u32,
    /// How many torches are left to throw.
    pub torches: u32,
}

impl Default for Progress {
    fn default() -> Self {
        Self { outcome: None, is_aboard: false, smoke_pots: 3, torches: 2 }
    }
}

/// What the player means to do. A press is kept until a tick has acted on it.
#[derive(Resource, Default)]
struct Intent {
    /// The direction to walk in, with a length of up to 1.
    walk: Vec2,
    /// What to throw, and where it is aimed. With no aim it goes straight ahead.
    throw: Option<(missiles::Kind, Option<Vec2>)>,
    restart: bool,
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Play;

fn scene() -> Scene {
    let boat = boat::body(Pose::at(quay::BERTH).turned(Vec3::Y * std::f32::consts::PI));
    let flotsam = [[-21.0, 4.5], [-19.6, 5.6], [-5.0, 4.0], [18.5, 5.0], [20.5, 7.5]].into_iter().enumerate();
    let crates = flotsam.map(|(n, [x, z])| Body {
        name: format!("crate {n}"),
        shape: Shape::Cuboid { size: Vec3::splat(0.8) },
        density: 200.0 + 40.0 * draw(n),
        pose: Pose::at(Vec3::new(x, 0.2, z)).turned(Vec3::Y * n as f32),
        look: Look::Crate,
    });
    // The tide is coming in. It holds the boat in its berth, and carries blood up the canal.
    let sea =
        welter::Water::ocean(SeaState::from_wind(3.4, Vec2::new(0.6, -1.0))).with_current(Vec3::NEG_Z * 0.45);
    Scene {
        name: "harbour",
        water: Some(sea),
        bodies: std::iter::once(boat).chain(crates).collect(),
        camera: Orbit {
            target: Vec3::new(quay::START.x, quay::TOP, quay::START.y),
            yaw: 0.0,
            pitch: 29.0,
            distance: 24.0,
        },
    }
}

fn add_rules(app: &mut App) {
    let is_on = in_state(Screen::Playing).and_then(|progress: Res<Progress>| progress.outcome.is_none());
    let turn = (
        player::walk,
        player::sail,
        missiles::throw,
        player::take_fire_damage,
        raise_alarm,
        guard::think,
        hound::track,
        check_outcome,
    );
    app.init_state::<Screen>()
        .init_resource::<Progress>()
        .init_resource::<Intent>()
        .init_resource::<script::Cue>()
        .insert_resource(Wind::new(Vec3::new(1.3, 0.0, -0.5)))
        .add_plugins(FogInState(Screen::Playing))
        .configure_sets(FixedUpdate, Play.run_if(is_on))
        .add_systems(FixedUpdate, (turn.chain().in_set(Play), player::ride, missiles::fly).chain());
    add_restart(app, |world| std::mem::take(&mut world.resource_mut::<Intent>().restart));
    let world = app.world_mut();
    world.resource_mut::<BloodSettings>().ground = None;
    world.entity_mut(world.resource::<Bodies>().0[0]).insert(boat::components());
    quay::spawn(world);
}

fn raise_alarm(
    cargo: Query<(&WelterId, &Transform), (With<OnFire>, With<Flammable>)>,
    guards: Query<(&mut Enemy, &Transform)>,
) {
    let Some(fire) = cargo.iter().min_by_key(|&(&id, _)| id).map(|(_, at)| at.translation.xz()) else {
        return;
    };
    for (mut guard, _) in
        guards.into_iter().filter(|(_, at)| at.translation.xz().distance(fire) < ALARM_RANGE)
    {
        guard.alarm(fire);
    }
}

fn check_outcome(
    mut progress: ResMut<Progress>,
    player: Single<(&Health, &Transform), With<Player>>,
    mut boat: Single<&mut Boat>,
) {
    let (health, at) = *player;
    let has_escaped = at.translation.z > quay::MOUTH;
    progress.outcome = if health.0 <= 0 { Some(Outcome::Lost) } else { has_escaped.then_some(Outcome::Won) };
    if progress.outcome.is_some() {
        **boat = boat.with_helm(0.0, 0.0);
    }
}

/// Restarts the game after its next tick, as the button does.
pub fn ask_to_restart(world: &mut World) {
    world.resource_mut::<Intent>().restart = true;
}
