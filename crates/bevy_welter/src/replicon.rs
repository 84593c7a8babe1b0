//! A server and its clients under bevy_replicon.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Teams;

use crate::game::{Audience, OutgoingUpdate, Replica, Replicator, SeenBy, Sight, Sightable, Team, WelterId};

/// Sends each client what its team perceives, over whichever back end Replicon has. Give each client's entity an [`Audience`]: one
/// with none is told nothing.
///
/// A replicated actor, with all that is under it, exists only on the clients whose team sees it. [`WelterId`] is replicated too.
///
/// Add it on the server and on the clients, after `RepliconPlugins` and `WelterPlugins`.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias("Netcode", "Server", "InterestManagement"))]
pub struct WelterRepliconPlugin;

#[derive(Message, Serialize, Deserialize)]
struct Update(Vec<u8>);

#[derive(Message, Serialize, Deserialize)]
struct Acknowledgement(Vec<u8>);

/// On a replicated actor and its descendants: the teams that see it.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(immutable)]
struct ShownTo(Teams);

impl VisibilityFilter for ShownTo {
    type ClientComponent = Audience;
    type Scope = Entity;

    fn is_visible(&self, _: Entity, audience: Option<&Audience>) -> bool {
        audience.is_some_and(|audience| audience.is_among(self.0))
    }
}

impl Plugin for WelterRepliconPlugin {
    fn build(&self, app: &mut App) {
        let is_server = in_state(ServerState::Running);
        app.replicate::<WelterId>()
            .add_visibility_filter::<ShownTo>()
            .add_server_message::<Update>(Channel::Unreliable)
            .make_message_independent::<Update>()
            .add_client_message::<Acknowledgement>(Channel::Unreliable)
            .add_systems(OnEnter(ClientState::Connected), |mut commands: Commands| {
                commands.insert_resource(Replica::default());
            })
            .add_systems(OnExit(ClientState::Connected), |mut commands: Commands| {
                commands.remove_resource::<Replica>()
            })
            .add_systems(
                PreUpdate,
                receive_updates.after(ClientSystems::Receive).run_if(resource_exists::<Replica>),
            )
            .add_systems(
                PreUpdate,
                receive_acknowledgements.after(ServerSystems::Receive).run_if(resource_exists::<Replicator>),
            )
            .add_systems(
                PostUpdate,
                (follow_sight, send_updates).before(ServerSystems::Send).run_if(is_server),
            );
    }
}

fn send_updates(mut made: ResMut<Messages<OutgoingUpdate>>, mut sent: MessageWriter<ToClients<Update>>) {
    sent.write_batch(made.drain().map(|OutgoingUpdate { client, bytes }| ToClients {
        targets: SendTargets::Single(ClientId::Client(client)),
        message: Update(bytes),
    }));
}

fn receive_updates(
    (mut updates, mut replica): (MessageReader<Update>, ResMut<Replica>),
    mut acknowledgements: MessageWriter<Acknowledgement>,
) {
    if updates.is_empty() {
        return;
    }
    for error in updates.read().filter_map(|update| replica.receive(&update.0).err()) {
        error_once!("Welter refused an update from the server: {error}");
    }
    acknowledgements.write(Acknowledgement(replica.acknowledgement().to_vec()));
}

/// A bad one is dropped without a word, since any client could fill the log with those.
fn receive_acknowledgements(
    mut all: MessageReader<FromClient<Acknowledgement>>,
    mut replicator: ResMut<Replicator>,
) {
    for FromClient { client_id, message } in all.read() {
        client_id
            .entity()
            .into_iter()
            .for_each(|client| _ = replicator.acknowledge(client.to_bits(), &message.0));
    }
}

/// This runs in every frame, and not in the tick, so that an actor which has had no tick yet is sent to nobody.
fn follow_sight(
    mut commands: Commands,
    replicated: Query<(Entity, Option<&ShownTo>), With<Replicated>>,
    actors: Query<Option<&SeenBy>, Or<(With<SeenBy>, With<Team>, With<Sight>, With<Sightable>)>>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    unplaced: Query<(), (Or<(With<Team>, With<Sight>)>, Without<SeenBy>)>,
) {
    for (entity, shown) in &replicated {
        let actor =
            [entity].into_iter().chain(parents.iter_ancestors(entity)).find_map(|it| actors.get(it).ok());
        // A body whose eyes are on a child becomes an actor only in its first tick.
        let is_to_be_actor =
            || !unplaced.is_empty() && children.iter_descendants(entity).any(|it| unplaced.contains(it));
        let teams = actor.map(|seen| seen.map_or(Teams::NONE, |seen| seen.now));
        match teams.or_else(|| is_to_be_actor().then_some(Teams::NONE)).map(ShownTo) {
            due if due.as_ref() == shown => {}
            Some(due) => _ = commands.entity(entity).try_insert(due),
            None => _ = commands.entity(entity).try_remove::<ShownTo>(),
        }
    }
}
