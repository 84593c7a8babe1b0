//! A server that tells its clients what their teams perceive, and a client that goes by that.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Checksum, Environment, Id, Subsystem, Teams};

use super::error_log::ErrorLog;
use super::load::{StateReplaced, adopt_settings};
use super::state::WelterState;

/// On a server's entity that stands for a client: what that client is told. Insert another to change it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(immutable)]
#[non_exhaustive]
pub enum Audience {
    /// What the team with this number and its allies perceive.
    Team(u8),
    /// Everything.
    Spectator,
}

impl Audience {
    /// Whether it is told of an actor that these teams see.
    pub fn is_among(self, teams: Teams) -> bool {
        match self {
            Self::Team(team) => teams.contains(welter::Team(team)),
            Self::Spectator => true,
        }
    }
}

/// Makes a server's [`OutgoingUpdate`]s. Welter adds it with the first [`Audience`]. Insert your own before that for other settings.
/// It knows a client by the [bits](Entity::to_bits) of its entity.
#[derive(Resource, Debug, Default, Deref, DerefMut)]
pub struct Replicator(pub welter::Replicator);

/// An update for a client, to be sent unreliably and given to its [`Replica`].
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutgoingUpdate {
    /// The entity with the client's [`Audience`].
    pub client: Entity,
    /// What to send.
    pub bytes: Vec<u8>,
}

/// While this is there the app is a client: its ticks go by the updates that this [receives](welter::Replica::receive), and decide
/// nothing themselves. The wind, the rain and the other settings of the whole world are the server's.
#[derive(Resource, Debug, Default, Deref, DerefMut)]
#[doc(alias("Client", "Netcode"))]
pub struct Replica {
    #[deref]
    inner: welter::Replica,
    /// The digest of the fires' layout before and after the last step, which makes and moves the fires that the server tells of.
    fire_layout: [Checksum; 2],
    has_new_settings: bool,
}

/// The systems that have a resource of settings which a server tells of.
const SETTINGS: [Subsystem; 5] =
    [Subsystem::Clock, Subsystem::Wind, Subsystem::Rain, Subsystem::Light, Subsystem::Blood];

impl Replica {
    pub(super) fn tick(&mut self, env: &mut Environment) {
        let settings = |env: &Environment| {
            let weather = (*env.winds().wind(), *env.weather().rain(), env.lights().lighting().copied());
            (weather, *env.couplings(), *env.blood().settings(), env.clock().rate())
        };
        let (before, layout) = (settings(env), env.fires().layout_checksum());
        self.inner.step(env);
        (self.has_new_settings, self.fire_layout) =
            (before != settings(env), [layout, env.fires().layout_checksum()]);
    }
}

/// What a client has from its server, and not from its own entities. On any other app that is nothing.
#[derive(SystemParam)]
pub(crate) struct Told<'w>(Option<Res<'w, Replica>>);

impl Told<'_> {
    pub fn has_made(&self, id: Id) -> bool {
        self.0.as_ref().is_some_and(|replica| replica.has_made(id))
    }

    pub fn has_water(&self, id: Id) -> bool {
        self.0.as_ref().is_some_and(|replica| replica.has_water(id))
    }

    /// What the last step has made of a layout of the fires.
    pub fn fire_layout_after(&self, before: Checksum) -> Checksum {
        self.0.as_ref().filter(|it| it.fire_layout[0] == before).map_or(before, |it| it.fire_layout[1])
    }
}

/// Writes what the server has set into the client's resources, or the next tick would put the old values back.
pub(super) fn take_settings(world: &mut World) {
    if world.get_resource::<Replica>().is_some_and(|replica| replica.has_new_settings) {
        adopt_settings(world, &SETTINGS);
        let rate = world.resource::<WelterState>().clock().rate();
        world
            .get_resource_mut::<Time<Fixed>>()
            .into_iter()
            .for_each(|mut time| time.set_timestep_hz(rate.into()));
    }
}

pub(super) fn add_replicator(_: On<Add, Audience>, mut commands: Commands) {
    commands.init_resource::<Replicator>();
}

pub(super) fn remove_client(removed: On<Remove, Audience>, replicator: Option<ResMut<Replicator>>) {
    replicator.into_iter().for_each(|mut it| _ = it.remove_client(removed.entity.to_bits()));
}

pub(super) fn start_over(_: On<StateReplaced>, replicator: Option<ResMut<Replicator>>) {
    replicator.into_iter().for_each(|mut it| it.start_over());
}

pub(super) fn make_updates(
    (state, mut replicator): (Res<WelterState>, ResMut<Replicator>),
    clients: Query<(Entity, &Audience)>,
    (mut updates, mut errors): (MessageWriter<OutgoingUpdate>, ErrorLog),
) {
    for (client, &audience) in &clients {
        let audience = match audience {
            Audience::Team(team) => welter::Audience::Team(welter::Team(team)),
            Audience::Spectator => welter::Audience::Spectator,
        };
        errors.check(client, replicator.set_client(client.to_bits(), audience));
    }
    let made =
        replicator.follow(&state).filter_map(|(bits, bytes)| Some((Entity::try_from_bits(bits)?, bytes)));
    updates.write_batch(made.map(|(client, bytes)| OutgoingUpdate { client, bytes: bytes.to_vec() }));
}
