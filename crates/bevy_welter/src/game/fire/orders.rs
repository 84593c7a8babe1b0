//! Lighting and dousing that a game asks for.

use bevy::prelude::*;
use welter::{FireOrder, Id};

use super::CanBurn;
use crate::game::ids::EntityMap;
use crate::game::{ErrorLog, WelterId, WelterState};

type Verb = fn(Id) -> FireOrder;

/// Those for an entity that game state did not know when they were given.
#[derive(Component, Clone, Default)]
pub(crate) struct Orders(Vec<Verb>);

pub(in crate::game) fn give<'a, 'c>(
    commands: &'a mut EntityCommands<'c>,
    verb: Verb,
) -> &'a mut EntityCommands<'c> {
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

pub(super) fn carry_out(
    mut commands: Commands,
    mut state: ResMut<WelterState>,
    (ordered, ids): (Query<(Entity, &Orders)>, Query<&WelterId, CanBurn>),
    (mut errors, mut due): (ErrorLog, Local<EntityMap>),
) {
    for (entity, _) in &ordered {
        commands.entity(entity).try_remove::<Orders>();
        if !ids.contains(entity) {
            errors.log(entity, "flammable", &"it was told to ignite or douse, and cannot burn");
        }
    }
    due.refill(ordered.iter().filter_map(|(entity, _)| Some((entity, ids.get(entity).ok()?.0))));
    for ((entity, orders), id) in ordered.iter_many(due.entities()).zip(ids.iter_many(due.entities())) {
        orders.0.iter().for_each(|verb| _ = errors.check(entity, state.fires_mut().order(verb(id.0))));
    }
}
