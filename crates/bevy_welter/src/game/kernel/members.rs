//! Ties the entities of one kind to their ids, at a cost that follows only those that come and go.

use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::Id;

use super::entity_map::{EntityMap, Refill};

/// The entities of a kind of which a level may have very many. They are in no order, so they can only be looked up.
#[derive(Default)]
pub(crate) struct Members {
    entities: HashMap<Id, Entity>,
    /// The id of each entity, which is needed once the entity is gone.
    ids: EntityHashMap<Id>,
    vacated: Vec<Id>,
}

impl Members {
    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// Adds an entity, in place of the one that had this id.
    pub fn insert(&mut self, entity: Entity, id: Id) {
        self.entities.insert(id, entity).into_iter().for_each(|old| _ = self.ids.remove(&old));
        self.ids.insert(entity, id);
    }

    /// Takes an entity out, and gives the id that it had.
    pub fn remove(&mut self, entity: Entity) -> Option<Id> {
        self.ids.remove(&entity).inspect(|id| _ = self.entities.remove(id))
    }

    /// Follows a change of some entities, of which those in `due` are members now. `vacate` gets, in order, each id that no entity
    /// has any longer. An entity that is spawned again with its old id takes that over.
    pub fn update(&mut self, changed: &[Entity], due: &EntityMap, vacate: impl FnMut(Id)) {
        for &entity in changed {
            if self.ids.get(&entity).is_some_and(|&id| due.entity(id) != Some(entity)) {
                let id = self.remove(entity);
                self.vacated.extend(id);
            }
        }
        self.vacated.sort_unstable();
        self.vacated.drain(..).filter(|&id| due.entity(id).is_none()).for_each(vacate);
        for (entity, id) in due.iter() {
            if self.entity(id) != Some(entity) {
                self.insert(entity, id);
            }
        }
        self.give_back();
    }

    /// Gives memory back once most members have gone, as after a level has been unloaded.
    pub fn give_back(&mut self) {
        let kept = 2 * self.len().max(4096);
        if self.ids.capacity() > 4 * kept {
            self.entities.shrink_to(kept);
            self.ids.shrink_to(kept);
        }
    }
}

impl Refill for Members {
    fn refill(&mut self, members: impl Iterator<Item = (Entity, Id)>) {
        self.entities.clear();
        self.ids.clear();
        members.for_each(|(entity, id)| self.insert(entity, id));
        self.give_back();
    }
}
