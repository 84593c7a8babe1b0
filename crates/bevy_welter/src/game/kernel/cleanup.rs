//! Takes back what Welter put on an entity, once the component that it came from has gone. A plugin's own systems cannot do
//! that, because they stop running with its last user, and never see a disabled entity.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryFilter;
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use super::groups::{Group, Groups};

/// Finds the entities that need cleaning up, and cleans them up.
pub(super) struct CleanupRule(Box<dyn FnMut(&mut World) + Send + Sync>);

impl CleanupRule {
    /// Does `action` to each entity that a query matches. The query is built on the first run, so that it leaves out every
    /// disabling component that the game has registered.
    pub fn new<F: QueryFilter + 'static>(
        build_query: fn(&mut World) -> QueryState<Entity, F>,
        action: impl Fn(EntityWorldMut) + Send + Sync + 'static,
    ) -> Self {
        let (mut query, mut found) = (None, Vec::new());
        Self(Box::new(move |world| {
            found.extend(query.get_or_insert_with(|| build_query(world)).iter(world));
            for entity in found.drain(..) {
                // An earlier action may have despawned it.
                if let Ok(entity) = world.get_entity_mut(entity) {
                    action(entity);
                }
            }
        }))
    }

    /// Removes the [published](Group::Published) components from disabled entities.
    pub fn for_disabled(world: &World) -> Self {
        let published = world.resource::<Groups>().components(Group::Published).to_vec();
        let build_query = |world: &mut World| {
            let mut builder = QueryBuilder::<Entity, With<Disabled>>::new(world);
            Group::Published.restrict(&mut builder);
            builder.build()
        };
        Self::new(build_query, move |mut entity| _ = entity.remove_by_ids(&published))
    }
}

/// One system runs all the rules, since a system for each would cost an idle app more than the rules do.
pub(super) fn cleanup_system(mut rules: Vec<CleanupRule>) -> ScheduleConfigs<ScheduleSystem> {
    let clean_up = move |world: &mut World| rules.iter_mut().for_each(|rule| rule.0(world));
    // The cleanup only makes changes that commands could make, so a game's systems need not be ordered against it.
    clean_up.ambiguous_with_all()
}
