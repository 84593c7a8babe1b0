//! Named sets of components. A system puts its own components in a group, and another system asks about the group, so
//! neither imports the other.

use bevy::ecs::component::ComponentId;
use bevy::ecs::query::{FilteredAccess, QueryData, QueryFilter};
use bevy::ecs::system::QueryParamBuilder;
use bevy::prelude::*;

/// An entity is in a group if it has any of the group's components.
#[derive(Clone, Copy)]
pub(crate) enum Group {
    /// The entity is a character. The solids among its descendants are its own, and its blood passes through them.
    Actor,
    /// The entity is not heated by the fires among its descendants, even if it is no actor.
    Bearer,
    /// The solids of the entity and its descendants stop no sight.
    SeeThrough,
    /// While such an entity exists, the solid world is kept up to date.
    NeedsSolids,
    /// While such an entity exists, the shapes of the physics engine's bodies are kept up to date.
    NeedsBodyShapes,
    /// A step may skip the entity, as it does a cold flammable, so the zone has to check its position separately.
    MayBeIdle,
    /// Welter spawned the entity.
    #[cfg(feature = "ggrs")]
    SpawnedByWelter,
    /// The component is a copy of game state. Game state drops a disabled entity, so the entity loses the component too.
    Published,
}

/// The components in each [`Group`]. It is complete once `TickPlugin` is built.
#[derive(Resource, Default)]
pub(crate) struct Groups([Vec<ComponentId>; Group::Published as usize + 1]);

impl Groups {
    pub(super) fn add(&mut self, group: Group, component: ComponentId) {
        self.0[group as usize].push(component);
    }

    pub fn components(&self, group: Group) -> &[ComponentId] {
        &self.0[group as usize]
    }
}

impl Group {
    /// Builds a system's `Query` that matches only this group. It costs what an `Or` of `With`s would.
    ///
    /// Make the system with `build_system` alone, which waits for its first run. A query that is built along with the plugin
    /// would not leave out the disabling components that the game registers later.
    pub fn query<D: QueryData, F: QueryFilter>(
        self,
    ) -> QueryParamBuilder<impl FnOnce(&mut QueryBuilder<D, F>)> {
        QueryParamBuilder::new(move |builder: &mut QueryBuilder<D, F>| self.restrict(builder))
    }

    pub fn restrict<D: QueryData, F: QueryFilter>(self, builder: &mut QueryBuilder<D, F>) {
        // `QueryBuilder::or` would apply `F` to the first alternative only, so the alternatives are joined here.
        let mut any = FilteredAccess::matches_nothing();
        for &component in builder.world().resource::<Groups>().components(self) {
            let mut one = FilteredAccess::matches_everything();
            one.and_with(component);
            any.append_or(&one);
        }
        builder.extend_access(any);
    }
}
