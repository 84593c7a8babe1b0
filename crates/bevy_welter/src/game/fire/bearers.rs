//! Finds who carries a fire, so that it does not light him.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Id;

use super::components::Flammable;
use crate::game::kernel::{Actors, Bodies, WelterId};

#[derive(SystemParam)]
pub(super) struct Bearers<'w, 's> {
    actors: Actors<'w, 's>,
    bodies: Bodies<'w, 's>,
    flammables: Query<'w, 's, &'static WelterId, With<Flammable>>,
}

impl Bearers<'_, '_> {
    /// A character carries all that is under it. A plain `Fire` that no character has is carried by its outermost flammable
    /// ancestor within one body.
    pub fn of(&self, entity: Entity, is_source: bool) -> Option<Id> {
        self.actors.bearer_of(entity).or_else(|| {
            let mut is_within = is_source;
            let lineage = self.bodies.lineage(entity).skip(1);
            let ancestors = lineage.take_while(|&it| {
                let goes_on = is_within && !self.bodies.is_body(it);
                std::mem::replace(&mut is_within, goes_on)
            });
            self.flammables.iter_many(ancestors).last().map(|id| id.0)
        })
    }
}
