//! Lighting and dousing that a game asks for.

use bevy::prelude::*;
use welter::{FireOrder, Id};

use super::CanBurn;
use crate::game::ids::Roster;
use crate::game::tick::change_state;
use crate::game::{Complaints, WelterId, WelterState};

/// Orders about a [`Fire`](super::Fire), a [`Flammable`](super::Flammable) or [`GroundFuel`](super::GroundFuel).
/// They enter game state at once, so a snapshot holds them, and the next tick carries them out in the order given.
/// Those for an entity that has not had its first tick come last.
pub trait FireCommands {
    /// See [`Fires::ignite`](welter::Fires::ignite).
    fn ignite(&mut self) -> &mut Self;

    /// See [`Fires::douse`](welter::Fires::douse).
    fn douse(&mut self) -> &mut Self;
}

/// Orders about all that a ball touches. They take their turn with [`FireCommands`].
pub trait FireAreaCommands {
    /// See [`Fires::ignite_at`](welter::Fires::ignite_at).
    fn ignite_at(&mut self, center: Vec3, radius: f32);

    /// See [`Fires::douse_at`](welter::Fires::douse_at).
    fn douse_at(&mut self, center: Vec3, radius: f32);
}

type Verb = fn(Id) -> FireOrder;

/// Those for an entity that game state did not know when they were given.
#[derive(Component, Clone, Default)]
pub(crate) struct Orders(Vec<Verb>);

fn give<'a, 'c>(commands: &'a mut EntityCommands<'c>, verb: Verb) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        let id = entity.get::<WelterId>().map(|id| id.0);
        let given = entity.world_scope(|world| {
            let (id, fires) = (id?, world.get_resource_mut::<WelterState>()?.into_inner().fires_mut());
            fires.burn(id).and_then(|_| fires.order(verb(id))).ok()
        });
        if given.is_none() {
            entity.entry::<Orders>().or_default().get_mut().0.push(verb);
        }
    })
}

impl FireCommands for EntityCommands<'_> {
    fn ignite(&mut self) -> &mut Self {
        give(self, FireOrder::Ignite)
    }

    fn douse(&mut self) -> &mut Self {
        give(self, FireOrder::Douse)
    }
}

impl FireAreaCommands for Commands<'_, '_> {
    fn ignite_at(&mut self, center: Vec3, radius: f32) {
        change_state(self, "ignite_at", move |env| {
            env.fires_mut().order(FireOrder::IgniteAt(center, radius))
        });
    }

    fn douse_at(&mut self, center: Vec3, radius: f32) {
        change_state(self, "douse_at", move |env| env.fires_mut().order(FireOrder::DouseAt(center, radius)));
    }
}

pub(super) fn carry_out(
    mut commands: Commands,
    mut state: ResMut<WelterState>,
    (ordered, ids): (Query<(Entity, &Orders)>, Query<&WelterId, CanBurn>),
    (mut complaints, mut due): (Complaints, Local<Roster>),
) {
    for (entity, _) in &ordered {
        commands.entity(entity).try_remove::<Orders>();
        if !ids.contains(entity) {
            complaints.log(entity, "flammable", &"it was told to ignite or douse, and cannot burn");
        }
    }
    due.refill(ordered.iter().filter_map(|(entity, _)| Some((entity, ids.get(entity).ok()?.0))));
    for ((entity, orders), id) in ordered.iter_many(due.entities()).zip(ids.iter_many(due.entities())) {
        orders.0.iter().for_each(|verb| _ = complaints.check(entity, state.fires_mut().order(verb(id.0))));
    }
}
