//! Decides which cameras may show an effect, from where it is and whom it comes from.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::Id;

use super::fog_fans::{FogFans, HiddenFrom};
use crate::game::{Actors, WelterState};

/// This entity and all under it are drawn whatever a fogged camera's team perceives, and so are their smoke and flames. Use it for a
/// beacon, or for a column of smoke that is meant to be seen from afar. The fog still dims it, and the rules see no more of it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_welter::render::fog"]
#[doc(alias("AlwaysVisible", "IgnoreFog"))]
pub struct AlwaysShown;

/// What an effect comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A lasting part of the level, such as a torch on a wall, which gives nobody away.
    Scenery,
    Actor(Id, Option<welter::Team>),
    /// Something that has happened, such as a grass fire.
    Event,
}

impl Origin {
    /// Whether a camera shows the effect even where its team does not perceive it.
    pub fn is_known_to(self, fog: &FogFans) -> bool {
        match self {
            Self::Scenery => true,
            Self::Actor(id, team) => {
                fog.own == Some(id) || team.is_some_and(|team| fog.allies.contains(team))
            }
            Self::Event => false,
        }
    }
}

/// The fogged cameras, whether they draw in this frame or not.
#[derive(SystemParam)]
pub struct Fogs<'w, 's> {
    all: Query<'w, 's, (Entity, &'static FogFans)>,
    state: Res<'w, WelterState>,
    actors: Actors<'w, 's>,
    parents: Query<'w, 's, &'static ChildOf>,
    always_shown: Query<'w, 's, (), With<AlwaysShown>>,
}

impl Fogs<'_, '_> {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, &FogFans)> {
        self.all.iter()
    }

    pub fn get(&self, camera: Entity) -> Option<&FogFans> {
        self.all.get(camera).ok().map(|(_, fog)| fog)
    }

    /// The camera whose memory of the ground a camera shows. One that has no fog borrows that of the first fogged one.
    pub fn memory_of(&self, camera: Entity) -> Option<Entity> {
        self.all
            .get(camera)
            .ok()
            .or_else(|| self.iter().min_by_key(|(_, fog)| fog.slot))
            .map(|(camera, _)| camera)
    }

    /// Gives the cameras for which `is_shown` gives false.
    pub fn hide_unless(&self, is_shown: impl Fn(&FogFans) -> bool) -> HiddenFrom {
        let (mut bits, mut is_any_shown) = (0, false);
        for (_, fog) in &self.all {
            if is_shown(fog) {
                is_any_shown = true;
            } else {
                bits |= 1 << fog.slot.unwrap_or_default();
            }
        }
        HiddenFrom(if bits != 0 && !is_any_shown { u8::MAX } else { bits })
    }

    /// The origin of an entity's effects. `is_lasting` says whether they go on for as long as the level does.
    pub fn origin(&self, entity: Entity, is_lasting: bool) -> Origin {
        let mut lineage = std::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        match self.actors.owner_of(entity) {
            _ if lineage.any(|it| self.always_shown.contains(it)) => Origin::Scenery,
            Some(id) => Origin::Actor(id, self.state.perception().get(id).ok().and_then(|actor| actor.team)),
            None if is_lasting => Origin::Scenery,
            None => Origin::Event,
        }
    }

    /// Gives the cameras that must not show what an entity does in a ball. An actor's shows with the actor.
    pub fn hide_entity(
        &self,
        entity: Option<Entity>,
        is_lasting: bool,
        (center, radius): (Vec3, f32),
    ) -> HiddenFrom {
        if self.is_empty() {
            return HiddenFrom::NONE;
        }
        let origin = entity.map_or(Origin::Event, |entity| self.origin(entity, is_lasting));
        self.hide_unless(|fog| match origin {
            _ if origin.is_known_to(fog) => true,
            Origin::Event => fog.perceives_ball(center, radius),
            _ => entity.is_some_and(|entity| !fog.unseen.contains_key(&entity)),
        })
    }
}
