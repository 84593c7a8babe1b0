//! Lighting and dousing that a game asks for.

use bevy::prelude::*;

use crate::game::{Complaints, WelterId, WelterState};

/// Orders about a [`Fire`](super::Fire), a [`Flammable`](super::Flammable) or [`GroundFuel`](super::GroundFuel).
/// They are carried out in the next tick, in the order given, so the entity may be new.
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

#[derive(Clone, Copy)]
enum Target {
    One(Entity),
    Ball(Vec3, f32),
}

#[derive(Clone, Copy)]
enum Verb {
    Ignite,
    Douse,
}

#[derive(Resource, Default)]
pub(super) struct Orders(Vec<(Verb, Target)>);

impl Orders {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn give(commands: &mut Commands, verb: Verb, target: Target) {
    commands.queue(move |world: &mut World| match world.get_resource_mut::<Orders>() {
        Some(mut orders) => orders.0.push((verb, target)),
        None => error_once!("Nothing can be lit or doused without Welter's `FirePlugin`"),
    });
}

impl FireCommands for EntityCommands<'_> {
    fn ignite(&mut self) -> &mut Self {
        let target = Target::One(self.id());
        give(self.commands_mut(), Verb::Ignite, target);
        self
    }

    fn douse(&mut self) -> &mut Self {
        let target = Target::One(self.id());
        give(self.commands_mut(), Verb::Douse, target);
        self
    }
}

impl FireAreaCommands for Commands<'_, '_> {
    fn ignite_at(&mut self, center: Vec3, radius: f32) {
        give(self, Verb::Ignite, Target::Ball(center, radius));
    }

    fn douse_at(&mut self, center: Vec3, radius: f32) {
        give(self, Verb::Douse, Target::Ball(center, radius));
    }
}

pub(super) fn carry_out(
    (mut state, mut orders): (ResMut<WelterState>, ResMut<Orders>),
    ids: Query<&WelterId, super::CanBurn>,
    mut complaints: Complaints,
) {
    let fires = state.fires_mut();
    for (verb, target) in orders.0.drain(..) {
        match target {
            Target::One(entity) => match (ids.get(entity), verb) {
                (Ok(id), Verb::Ignite) => _ = complaints.check(entity, fires.ignite(id.0)),
                (Ok(id), Verb::Douse) => _ = complaints.check(entity, fires.douse(id.0)),
                (Err(_), _) => {
                    complaints.log(entity, "flammable", &"it was told to ignite or douse, and cannot burn")
                }
            },
            Target::Ball(center, radius) => {
                let done = match verb {
                    Verb::Ignite => fires.ignite_at(center, radius),
                    Verb::Douse => fires.douse_at(center, radius),
                };
                if let Err(error) = done {
                    error_once!("Welter skips an order to ignite or douse: {error}");
                }
            }
        }
    }
}
