//! The game that the server and its clients share: a yard with a wall, a haystack and a guard who patrols with a torch.

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::RepliconRenetPlugins;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

const PLAYERS: Team = Team(0);
const GUARDS: Team = Team(1);

#[derive(Component)]
pub struct Haystack;

#[derive(Component, Serialize, Deserialize)]
pub struct Guard;

/// A client asks the server to set the haystack alight, or to throw a grenade to a place.
#[derive(Message, Clone, Copy, Serialize, Deserialize)]
pub enum Action {
    Kindle,
    Throw(Vec3),
}

pub fn plugin(app: &mut App) {
    app.add_plugins((
        StatesPlugin,
        RepliconPlugins,
        RepliconRenetPlugins,
        WelterPlugins::default(),
        WelterRepliconPlugin,
    ))
    .replicate::<Transform>()
    .replicate::<Guard>()
    .add_client_message::<Action>(Channel::Ordered)
    .add_systems(Startup, spawn_level)
    .add_systems(OnEnter(ServerState::Running), set_up_match)
    .add_systems(FixedUpdate, patrol.run_if(in_state(ServerState::Running)))
    .add_systems(Update, carry_out_actions)
    .add_observer(welcome);
}

/// Every machine spawns the level itself, with the same keys.
fn spawn_level(mut commands: Commands) {
    let solid = |x, y, z| Solid::new(Shape::cuboid(x, y, z));
    commands.spawn((WelterId::from_key(1), solid(80.0, 1.0, 80.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((WelterId::from_key(2), solid(0.5, 4.0, 10.0), Transform::from_xyz(10.0, 2.0, 0.0)));
    commands.spawn((
        WelterId::from_key(3),
        Haystack,
        Flammable::WOOD,
        solid(1.0, 1.0, 1.0),
        Transform::from_xyz(-6.0, 0.5, 0.0),
    ));
}

/// Only the server has the sea, the wind and the torch. A client learns of them from Welter, and of the guard from Replicon.
fn set_up_match(mut commands: Commands) {
    commands.insert_resource(Wind::new(Vec3::X * 2.0));
    commands.spawn((Water::ocean(SeaState::CALM), Transform::from_xyz(0.0, -3.0, 0.0)));
    let torch = (Fire::torch(), Transform::from_xyz(0.0, 1.5, 0.5));
    commands.spawn((Replicated, Guard, GUARDS, Transform::from_xyz(12.0, 0.0, 0.0), children![torch]));
}

/// Gives a new client a pair of eyes in the middle of the yard.
fn welcome(added: On<Add, AuthorizedClient>, mut commands: Commands) {
    commands.entity(added.entity).insert((Audience::from(PLAYERS), PLAYERS, Sight::new(60.0)));
}

/// The guard waits behind the wall, steps out, and goes back, once in 20 s.
fn patrol(time: Res<Time>, mut guard: Single<&mut Transform, With<Guard>>) {
    guard.translation.z = (14.0 - 2.0 * (time.elapsed_secs() % 20.0 - 10.0).abs()).max(0.0);
}

fn carry_out_actions(
    mut commands: Commands,
    mut actions: MessageReader<FromClient<Action>>,
    haystack: Single<Entity, With<Haystack>>,
) {
    for action in actions.read() {
        match action.message {
            Action::Kindle => _ = commands.entity(*haystack).ignite(),
            Action::Throw(place) => {
                _ = commands.spawn((Smoke::grenade(), Transform::from_translation(place)))
            }
        }
    }
}
