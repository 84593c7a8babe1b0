//! The lighting, dousing and refuelling that a game asks for.

use bevy::prelude::*;
use welter::{FireOrder, Id};

use super::components::CanBurn;
use super::entities::FireEntities;
use crate::game::kernel::{Changes, EntityMap, ErrorLog, WelterId, WelterState};

/// A [`FireOrder`] for an entity, which may have no id yet.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    Ignite,
    Douse,
    Refuel(f32),
}

impl Order {
    fn with_id(self, id: Id) -> FireOrder {
        match self {
            Self::Ignite => FireOrder::Ignite(id),
            Self::Douse => FireOrder::Douse(id),
            Self::Refuel(seconds) => FireOrder::Refuel(id, seconds),
        }
    }
}

/// The orders that were given to an entity before game state knew of it.
#[derive(Component, Clone, Default)]
pub(super) struct PendingOrders(Vec<Order>);

/// Puts an order in game state at once if that knows the entity, and otherwise keeps it for the next tick.
pub(crate) fn give<'a, 'c>(commands: &'a mut EntityCommands<'c>, order: Order) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        let (own, id) = (entity.id(), entity.get::<WelterId>().map(|id| id.0));
        let given = entity.world_scope(|world| {
            // Refuelling makes no event, so nothing else would bring the `Burnt` of an unlit thing up to date.
            if matches!(order, Order::Refuel(_)) {
                world.get_resource_mut::<Changes<FireEntities>>()?.flag(own);
            }
            let (id, fires) = (id?, world.get_resource_mut::<WelterState>()?.into_inner().fires_mut());
            fires.burn(id).and_then(|_| fires.order(order.with_id(id))).ok()
        });
        if given.is_none() {
            entity.entry::<PendingOrders>().or_default().get_mut().0.push(order);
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
            errors.log(entity, "flammable", &"it was told to ignite, douse or refuel, and cannot burn");
        }
    }
    due.refill(ordered.iter().filter_map(|(entity, _)| Some((entity, ids.get(entity).ok()?.0))));
    for ((entity, orders), id) in ordered.iter_many(due.entities()).zip(ids.iter_many(due.entities())) {
        orders
            .0
            .iter()
            .for_each(|order| _ = errors.check(entity, state.fires_mut().order(order.with_id(id.0))));
    }
}
