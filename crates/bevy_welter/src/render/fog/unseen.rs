//! Lists, for each fogged camera, the entities of the actors that its team does not see.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::ghosts::Ghosts;
use super::settings::FogOfWar;
use crate::game::{Character, IsActor, PartOfActor, SeenBy, Team, WelterId, WelterState};
use crate::render::kernel::{AlwaysShown, FogFans, Unseen};

#[derive(SystemParam)]
pub(super) struct Actors<'w, 's> {
    state: Res<'w, WelterState>,
    ghosts: Res<'w, Ghosts>,
    all: Query<
        'w,
        's,
        (
            Entity,
            Option<&'static Character>,
            (Option<&'static SeenBy>, Option<&'static Team>, Option<&'static WelterId>),
        ),
        (IsActor, Without<PartOfActor>),
    >,
    parts: Query<'w, 's, &'static PartOfActor>,
    children: Query<'w, 's, (Option<&'static Children>, Has<AlwaysShown>)>,
}

impl Actors<'_, '_> {
    /// Gives `None` for an actor that the camera's team sees.
    fn judge(
        &self,
        (seen_by, own_team, id): (Option<&SeenBy>, Option<&Team>, Option<&WelterId>),
        fans: &FogFans,
    ) -> Option<Unseen> {
        let (perception, id) = (self.state.perception(), id.map(|id| id.0));
        let is_seen = match (fans.team, seen_by) {
            (Some(team), Some(seen_by)) => seen_by.contains(team),
            // An actor that has had no tick yet is known only to its allies.
            (Some(_), None) => own_team.is_some_and(|&team| fans.allies.contains(team.into())),
            (None, _) => fans.own.zip(id).is_some_and(|(viewer, id)| perception.sees(viewer, id)),
        };
        let is_as_remembered =
            || fans.team.zip(id).is_some_and(|(team, id)| self.ghosts.is_unchanged(id, team));
        (!is_seen).then(|| if is_as_remembered() { Unseen::Remembered } else { Unseen::Hidden })
    }

    fn add_hierarchy(&self, list: &mut EntityHashMap<Unseen>, entity: Entity, unseen: Unseen) {
        if let Ok((children, false)) = self.children.get(entity)
            && list.get(&entity) < Some(&unseen)
        {
            list.insert(entity, unseen);
            children.into_iter().flatten().for_each(|&child| self.add_hierarchy(list, child, unseen));
        }
    }
}

pub(super) fn find_unseen(actors: Actors, cameras: Query<(&FogOfWar, &mut FogFans)>) {
    for (fog, mut fans) in cameras {
        let own = actors.parts.get(fog.viewer).map_or(fog.viewer, |part| part.actor);
        fans.unseen.clear();
        for (actor, character, details) in actors.all.iter().filter(|&(actor, ..)| actor != own) {
            if let Some(unseen) = actors.judge(details, &fans) {
                actors.add_hierarchy(
                    &mut fans.unseen,
                    character.map_or(actor, |character| character.root),
                    unseen,
                );
            }
        }
        let team = fans.team;
        for ghost in actors.ghosts.shown().filter(|&(other, _)| Some(other) != team).map(|(_, ghost)| ghost) {
            actors.add_hierarchy(&mut fans.unseen, ghost, Unseen::Hidden);
        }
    }
}
