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
        let is_actor = || self.groups.components(Group::Actor).iter().any(|&it| archetype.contains(it));
        part.map(|part| part.id).or_else(|| id.filter(|_| is_actor()).map(|id| id.0))
    }

    /// The id of the nearest actor among an entity and its ancestors. The search ends at a disabled one.
    pub fn owner_of(&self, entity: Entity) -> Option<Id> {
        let mut lineage =
            std::iter::successors(Some(entity), |&it| Some(self.entities.get(it).ok()?.3?.parent()));
        lineage.find_map(|it| self.actor_of(it))
    }
}
