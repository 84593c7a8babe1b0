//! Finds the entities that have moved with an ancestor, without walking up from each of them.

use std::marker::PhantomData;

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// On an entity that has had among its descendants one that the system named by `M` follows. That system watches this one too.
#[derive(Component)]
pub(crate) struct Carrier<M: Send + Sync + 'static>(PhantomData<M>);

/// A disabled entity still carries its descendants.
#[derive(SystemParam)]
pub(crate) struct Carriers<'w, 's, M: Send + Sync + 'static> {
    commands: Commands<'w, 's>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    families: Query<'w, 's, &'static Children, (With<Carrier<M>>, Allow<Disabled>)>,
}

impl<M: Send + Sync + 'static> Carriers<'_, '_, M> {
    /// Has an entity's ancestors watched from now on.
    pub fn mark_ancestors(&mut self, entity: Entity) {
        for ancestor in self.parents.iter_ancestors(entity).filter(|&it| !self.families.contains(it)) {
            self.commands.entity(ancestor).try_insert_if_new(Carrier::<M>(PhantomData));
        }
    }

    /// Adds the entities that a change of those in the list may have moved, or given to another owner.
    pub fn add_descendants(&self, changed: &mut Vec<Entity>) {
        changed.sort_unstable();
        changed.dedup();
        let mut next = 0;
        while let Some(&entity) = changed.get(next) {
            changed.extend(self.families.get(entity).into_iter().flatten());
            next += 1;
        }
    }
}
