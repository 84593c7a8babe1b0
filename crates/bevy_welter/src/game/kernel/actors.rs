//! Finds the actor that an entity is a part of.

use bevy::ecs::archetype::Archetype;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Id;

use super::groups::{Group, Groups};
use super::ids::WelterId;

/// On the entities of a character other than the one that stands for it in game state: its body, or a child that has its eyes.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(immutable, clone_behavior = Ignore)]
pub(crate) struct PartOfActor {
    /// The entity that stands for the character, and its id.
    pub actor: Entity,
    pub id: Id,
    /// Whether this entity is a further pair of eyes, which game state knows under the entity's own id.
    pub is_extra_eyes: bool,
}

/// The id under which game state knows an entity as something that is seen.
pub(crate) fn target_id(own: &WelterId, part: Option<&PartOfActor>) -> Id {
    part.map_or(own.0, |part| part.id)
}

/// The id under which game state knows an entity as something that sees.
pub(crate) fn viewer_id(own: &WelterId, part: Option<&PartOfActor>) -> Id {
    target_id(own, part.filter(|part| !part.is_extra_eyes))
}

/// On a flammable thing that is an actor's whole body, and not something that the actor carries.
#[derive(Component)]
pub(crate) struct BurnsAsActor;

/// Finds the [actor](Group::Actor) that an entity is a part of.
#[derive(SystemParam)]
pub(crate) struct Actors<'w, 's> {
    groups: Res<'w, Groups>,
    entities: Query<
        'w,
        's,
        (
            &'static Archetype,
            Option<&'static WelterId>,
            Option<&'static PartOfActor>,
            Option<&'static ChildOf>,
        ),
    >,
}

impl Actors<'_, '_> {
    /// The id of the actor that an entity is, or is the body or the eyes of.
    pub fn actor_of(&self, entity: Entity) -> Option<Id> {
        let (archetype, id, part, _) = self.entities.get(entity).ok()?;
        part.map(|part| part.id).or_else(|| id.filter(|_| self.is_in(archetype, Group::Actor)).map(|id| id.0))
    }

    /// The id of the nearest actor among an entity and its ancestors. The search ends at a disabled one.
    pub fn owner_of(&self, entity: Entity) -> Option<Id> {
        self.lineage(entity).find_map(|it| self.actor_of(it))
    }

    /// The id of the [owner](Self::owner_of) of an entity, or else of the nearest [bearer](Group::Bearer) at or above it.
    pub fn bearer_of(&self, entity: Entity) -> Option<Id> {
        self.owner_of(entity).or_else(|| {
            let mut lineage = self.entities.iter_many(self.lineage(entity));
            Some(lineage.find(|(archetype, ..)| self.is_in(archetype, Group::Bearer))?.1?.0)
        })
    }

    /// Whether an entity or one of its ancestors is in a group.
    pub fn is_under(&self, entity: Entity, group: Group) -> bool {
        self.entities.iter_many(self.lineage(entity)).any(|(archetype, ..)| self.is_in(archetype, group))
    }

    /// Gives each entity the id of its [owner](Self::owner_of). One that has no owner, or whose owner has been spoken for, keeps its
    /// own id. `list` is only kept for its memory.
    pub fn representatives<'a, 'b>(
        &self,
        entities: impl Iterator<Item = (Entity, &'b WelterId)>,
        list: &'a mut Vec<(Id, Id, Entity)>,
    ) -> impl Iterator<Item = (Entity, Id)> + 'a {
        list.clear();
        list.extend(
            entities.map(|(entity, &WelterId(own))| (self.owner_of(entity).unwrap_or(own), own, entity)),
        );
        list.sort_unstable_by_key(|&(owner, own, _)| (owner, own != owner, own));
        let groups = list.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.iter().enumerate());
        groups.map(|(place, &(owner, own, entity))| (entity, if place == 0 { owner } else { own }))
    }

    fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |&it| Some(self.entities.get(it).ok()?.3?.parent()))
    }

    fn is_in(&self, archetype: &Archetype, group: Group) -> bool {
        self.groups.components(group).iter().any(|&it| archetype.contains(it))
    }
}
