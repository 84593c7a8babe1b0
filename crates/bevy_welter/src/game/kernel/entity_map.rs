//! Finds the entity that has an id, and walks entities in id order.

use std::ops::DerefMut;

use bevy::ecs::{component::Mutable, query::QueryFilter};
use bevy::prelude::*;
use welter::Id;

use super::ids::WelterId;

/// The entities of one kind in this tick, in id order. Game state is changed in this order, never in a
/// query's, which differs between machines and after a rollback.
#[derive(Default)]
pub(crate) struct EntityMap(Vec<(Id, Entity)>);

impl EntityMap {
    pub fn refill(&mut self, members: impl Iterator<Item = (Entity, Id)>) {
        self.0.clear();
        self.0.extend(members.map(|(entity, id)| (id, entity)));
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, Id)> {
        self.0.iter().map(|&(id, entity)| (entity, id))
    }

    /// While the ids are consecutive, the first guess is right and nothing is searched.
    pub fn entity(&self, id: Id) -> Option<Entity> {
        let guess = id.to_bits().wrapping_sub(self.0.first()?.0.to_bits()) as usize;
        if let Some(&(_, entity)) = self.0.get(guess).filter(|row| row.0 == id) {
            return Some(entity);
        }
        self.0.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| self.0[index].1)
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().map(|&(_, entity)| entity)
    }
}

/// A map from ids to entities that can be filled anew.
pub(crate) trait Refill {
    fn refill(&mut self, members: impl Iterator<Item = (Entity, Id)>);
}

impl Refill for EntityMap {
    fn refill(&mut self, members: impl Iterator<Item = (Entity, Id)>) {
        self.refill(members);
    }
}

/// A system for `AfterLoad`, which fills a map with the entities that match a filter.
pub(crate) fn refill_entity_map<R, F>(mut by_id: ResMut<R>, members: Query<(Entity, &WelterId), F>)
where
    R: Resource<Mutability = Mutable> + DerefMut<Target: Refill>,
    F: QueryFilter,
{
    by_id.refill(members.iter().map(|(entity, id)| (entity, id.0)));
}
