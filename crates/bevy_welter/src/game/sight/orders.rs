//! Locks and reveals that a game asks for.

use bevy::prelude::*;

use super::Team;
use crate::game::{Complaints, WelterId, WelterState};

/// Orders about an actor. They enter game state at once, so a snapshot holds them, and show from the
/// next tick on. One for an actor that has not had its first tick waits for that.
pub trait SightCommands {
    /// Locks this viewer on a target, if it or its team sees that. See [`LockedTarget`](super::LockedTarget).
    fn lock_target(&mut self, target: Entity) -> &mut Self;

    /// Clears this viewer's lock.
    fn unlock_target(&mut self) -> &mut Self;

    /// Shows this actor to a team and its allies for some seconds, wherever it is.
    fn reveal_to(&mut self, team: Team, seconds: f32) -> &mut Self;
}

#[derive(Clone, Copy)]
enum Order {
    /// With its id if it had one, which outlasts a rollback that spawns it again.
    Lock(Entity, Option<WelterId>),
    Unlock,
    Reveal(Team, f32),
}

impl Order {
    fn named(self, id_of: impl Fn(Entity) -> Option<WelterId>) -> Self {
        if let Self::Lock(target, None) = self { Self::Lock(target, id_of(target)) } else { self }
    }

    fn apply(self, perception: &mut welter::Perception, id: welter::Id) -> welter::Result<()> {
        match self {
            // A target that is gone, or is no actor, is simply not visible.
            Self::Lock(_, target) => match target.filter(|target| perception.get(target.0).is_ok()) {
                Some(target) => perception.lock(id, target.0).map(drop),
                None => Ok(()),
            },
            Self::Unlock => perception.unlock(id),
            Self::Reveal(team, seconds) => perception.reveal(id, team.into(), seconds),
        }
    }
}

/// Those that could not be carried out when they were given.
#[derive(Component, Clone, Default)]
pub(crate) struct Orders(Vec<Order>);

fn give<'a, 'c>(commands: &'a mut EntityCommands<'c>, order: Order) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        let id = entity.get::<WelterId>().map(|id| id.0);
        let order = order.named(|target| entity.world().get(target).copied());
        let done = entity.world_scope(|world| {
            order.apply(world.get_resource_mut::<WelterState>()?.perception_mut(), id?).ok()
        });
        if done.is_none() {
            entity.entry::<Orders>().or_default().get_mut().0.push(order);
        }
    })
}

impl SightCommands for EntityCommands<'_> {
    fn lock_target(&mut self, target: Entity) -> &mut Self {
        give(self, Order::Lock(target, None))
    }

    fn unlock_target(&mut self) -> &mut Self {
        give(self, Order::Unlock)
    }

    fn reveal_to(&mut self, team: Team, seconds: f32) -> &mut Self {
        give(self, Order::Reveal(team, seconds))
    }
}

pub(super) fn carry_out(
    mut state: ResMut<WelterState>,
    mut ordered: Query<(Entity, Option<&WelterId>, &mut Orders)>,
    ids: Query<&WelterId>,
    mut complaints: Complaints,
) {
    let perception = state.perception_mut();
    for (entity, id, mut orders) in &mut ordered {
        for order in orders.0.drain(..) {
            let Some(&WelterId(id)) = id else {
                complaints.log(entity, "actor", &"it was told to lock or be revealed, and is no actor");
                break;
            };
            let result = order.named(|target| ids.get(target).ok().copied()).apply(perception, id);
            complaints.check(entity, result);
        }
    }
}
