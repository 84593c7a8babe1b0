//! Locks and reveals that a game asks for.

use bevy::prelude::*;

use super::Team;
use crate::game::{Complaints, WelterId, WelterState};

/// Orders about an actor. They take effect in the next tick.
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
    Lock(Entity),
    Unlock,
    Reveal(Team, f32),
}

#[derive(Component, Clone, Default)]
pub(super) struct Orders(Vec<Order>);

fn give<'a, 'c>(commands: &'a mut EntityCommands<'c>, order: Order) -> &'a mut EntityCommands<'c> {
    commands.queue_silenced(move |mut entity: EntityWorldMut| {
        entity.entry::<Orders>().or_default().get_mut().0.push(order)
    })
}

impl SightCommands for EntityCommands<'_> {
    fn lock_target(&mut self, target: Entity) -> &mut Self {
        give(self, Order::Lock(target))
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
            let result = match order {
                // A target that is gone, or is no actor, is simply not visible.
                Order::Lock(target) => {
                    match ids.get(target).ok().filter(|target| perception.get(target.0).is_ok()) {
                        Some(target) => perception.lock(id, target.0).map(drop),
                        None => Ok(()),
                    }
                }
                Order::Unlock => perception.unlock(id),
                Order::Reveal(team, seconds) => perception.reveal(id, team.into(), seconds),
            };
            complaints.check(entity, result);
        }
    }
}
