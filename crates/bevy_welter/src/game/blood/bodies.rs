//! Finds the body that a wound is on, which its blood passes through.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Id;

use super::components::{Wound, WoundCarrier};
use crate::game::kernel::{Actors, Bodies, ColliderBox, IsSolid, WelterId};

#[derive(SystemParam)]
pub(crate) struct WoundedBodies<'w, 's> {
    carriers: Query<'w, 's, &'static ChildOf, With<WoundCarrier>>,
    disabled: Query<'w, 's, (), With<Disabled>>,
    actors: Actors<'w, 's>,
    bodies: Bodies<'w, 's>,
    solids: Query<'w, 's, (), IsSolid>,
    ids: Query<'w, 's, &'static WelterId>,
}

impl WoundedBodies<'_, '_> {
    /// Gives a wound on `entity` its body, unless the game has named one.
    pub(super) fn attach(&self, entity: Entity, wound: &Wound) -> welter::Wound {
        wound.with_body(wound.body.or_else(|| self.body_of(entity)))
    }

    /// The actor that a wounded entity is a part of, or else its moving body, or else its own solid. A large body counts only
    /// for its own entity and colliders, since it may be the deck that the wounded one stands on.
    fn body_of(&self, entity: Entity) -> Option<Id> {
        let entity = self.carried_by(entity).unwrap_or(entity);
        self.actors.owner_of(entity).or_else(|| {
            let is_solid = self.solids.contains(entity);
            let is_own = |&body: &Entity| {
                is_solid
                    || body == entity
                    || self.bodies.measure(body, ColliderBox::is_character) == Some(true)
            };
            let body = self.bodies.of(entity).filter(|&body| self.bodies.is_moving(body)).filter(is_own);
            Some(self.ids.get(body.or(is_solid.then_some(entity))?).ok()?.0)
        })
    }

    /// The wounded entity, if `entity` is a [`WoundCarrier`] on it.
    pub(super) fn carried_by(&self, entity: Entity) -> Option<Entity> {
        self.carriers.get(entity).ok().map(ChildOf::parent)
    }

    pub(super) fn is_disabled(&self, entity: Entity) -> bool {
        self.disabled.contains(entity)
    }
}
