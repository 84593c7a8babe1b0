//! Lighting and dousing that a game asks for.

use bevy::prelude::*;
use welter::{FireOrder, Id};

use super::components::CanBurn;
use crate::game::kernel::{EntityMap, ErrorLog, WelterId, WelterState};

/// A variant of [`FireOrder`] that names an entity's id.
type MakeOrder = fn(Id) -> FireOrder;

/// The orders that were given to an entity before game state knew of it.
#[derive(Component, Clone, Default)]
pub(super) struct PendingOrders(Vec<MakeOrder>);

/// Puts an order in game state at once if that knows the entity, and otherwise keeps it for the next tick.
pub(crate) fn give<'a, 'c>(
    commands: &'a mut EntityCommands<'c>,
    make_order: MakeOrder,
) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        let id = entity.get::<WelterId>().map(|id| id.0);
        let given = entity.world_scope(|world| {
            let (id, fires) = (id?, world.get_resource_mut::<WelterState>()?.into_inner().fires_mut());
            fires.burn(id).and_then(|_| fires.order(make_order(id))).ok()
        });
        if given.is_none() {
            entity.entry::<PendingOrders>().or_default().get_mut().0.push(make_order);
        }
    })
}

/// Puts the pending orders in game state, in the order of their entities' ids.
pub(super) fn carry_out(
    mut commands: Commands,
    mut state: ResMut<WelterState>,
    (ordered, ids): (Query<(Entity, &PendingOrders)>, Query<&WelterId, CanBurn>),
    (mut errors, mut due): (ErrorLog, Local<EntityMap>),
) {
    for (entity, _) in &ordered {
        commands.entity(entity).try_remove::<PendingOrders>();
        if !ids.contains(entity) {
            errors.log(entity, "flammable", &"it was told to ignite or douse, and cannot burn");
        }
    }
    due.refill(ordered.iter().filter_map(|(entity, _)| Some((entity, ids.get(entity).ok()?.0))));
    for ((entity, orders), id) in ordered.iter_many(due.entities()).zip(ids.iter_many(due.entities())) {
        orders
            .0
            .iter()
            .for_each(|make_order| _ = errors.check(entity, state.fires_mut().order(make_order(id.0))));
    }
}
