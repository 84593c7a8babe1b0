//! Writes the components that Welter computes.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;

/// Inserts, updates or removes a computed component. One that already has the new value is not flagged as changed.
pub(crate) fn write_component<T: Component<Mutability = Mutable> + PartialEq>(
    commands: &mut Commands,
    entity: Entity,
    old: Option<Mut<T>>,
    new: Option<T>,
) {
    match (old, new) {
        (Some(mut old), Some(new)) => _ = old.set_if_neq(new),
        (None, Some(new)) => _ = commands.entity(entity).try_insert(new),
        (Some(_), None) => _ = commands.entity(entity).try_remove::<T>(),
        (None, None) => {}
    }
}
