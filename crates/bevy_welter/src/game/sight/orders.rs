//! Locks and reveals that a game asks for.

use bevy::prelude::*;

use super::components::Team;
use crate::game::kernel::{ErrorLog, PartOfActor, WelterId, WelterState, target_id, viewer_id};

#[derive(Clone, Copy)]
pub(crate) enum Order {
    /// The target, and its id once that is known. The id outlasts a rollback that spawns the target again.
    Lock(Entity, Option<WelterId>),
    Unlock,
    Reveal(Team, f32),
}

impl Order {
    /// Fills in the target's id, if it is still missing.
    fn with_target_id(self, id_of: impl Fn(Entity) -> Option<WelterId>) -> Self {
        if let Self::Lock(target, None) = self { Self::Lock(target, id_of(target)) } else { self }
    }

    fn apply(
        self,
        perception: &mut welter::Perception,
        own: &WelterId,
        part: Option<&PartOfActor>,
    ) -> welter::Result<()> {
        let id = viewer_id(own, part);
        match self {
            // A target that is gone, or is no actor, is simply not visible.
            Self::Lock(_, target) => match target.filter(|target| perception.get(target.0).is_ok()) {
                Some(target) => perception.lock(id, target.0).map(drop),
                None => Ok(()),
            },
            Self::Unlock => perception.unlock(id),
            Self::Reveal(team, seconds) => perception.reveal(target_id(own, part), team.into(), seconds),
        }
    }
}

/// The orders to this entity that could not be carried out when they were given.
#[derive(Component, Clone, Default)]
pub(super) struct PendingOrders(Vec<Order>);

/// Carries an order out at once if game state takes it, and otherwise keeps it for the next tick.
pub(crate) fn give<'a, 'c>(commands: &'a mut EntityCommands<'c>, order: Order) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        let (id, part) = (entity.get::<WelterId>().copied(), entity.get::<PartOfActor>().copied());
        let world = entity.world();
        let order =
            order.with_target_id(|target| Some(WelterId(target_id(world.get(target)?, world.get(target)))));
        let done = entity.world_scope(|world| {
            order.apply(world.get_resource_mut::<WelterState>()?.perception_mut(), &id?, part.as_ref()).ok()
        });
        if done.is_none() {
            entity.entry::<PendingOrders>().or_default().get_mut().0.push(order);
        }
    })
}

pub(super) fn carry_out(
    mut commands: Commands,
    mut state: ResMut<WelterState>,
    ordered: Query<(Entity, &PendingOrders)>,
    ids: Query<(&WelterId, Option<&PartOfActor>)>,
    mut errors: ErrorLog,
) {
    let perception = state.perception_mut();
    for (entity, orders) in &ordered {
        commands.entity(entity).try_remove::<PendingOrders>();
        for &order in &orders.0 {
            let Ok((own, part)) = ids.get(entity) else {
                errors.log(entity, "actor", &"it was told to lock or be revealed, and is no actor");
                break;
            };
            let id_of = |target| ids.get(target).ok().map(|(id, part)| WelterId(target_id(id, part)));
            let result = order.with_target_id(id_of).apply(perception, own, part);
            errors.check(entity, result);
        }
    }
}
