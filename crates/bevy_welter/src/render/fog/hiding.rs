//! Hides the actors that fogged cameras' teams do not see.
//!
//! An actor that no such team sees has the render layers of its whole hierarchy emptied, which is
//! the one thing that takes meshes, shadows, lights and picking with it. One that only some of them
//! see keeps its layers, and is culled from the other cameras' lists of what to draw.

use bevy::camera::visibility::{CascadesVisibleEntities, RenderLayers, VisibilitySystems, VisibleEntities};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::light::SimulationLightSystems;
use bevy::prelude::*;

use super::settings::FogOfWar;
use crate::game::{
    Character, IsActor, PartOfActor, SeenBy, SightSettings, Sightable, Team, WelterId, WelterState,
};
use crate::render::kernel::{AddEffect, FogFans};

/// On a hidden entity: the layers that it gets back, or `None` if it had no such component.
#[derive(Component, Clone)]
struct HiddenLayers(Option<RenderLayers>);

pub(super) fn plugin(app: &mut App) {
    let needed = any_with_component::<FogOfWar>.or_else(any_with_component::<HiddenLayers>);
    let split = |cameras: Query<(), With<FogOfWar>>| cameras.count() > 1;
    app.add_effect(
        PostUpdate,
        (
            swap_layers
                .run_if(needed)
                .before(VisibilitySystems::VisibilityPropagate)
                .before(VisibilitySystems::CheckVisibility),
            cull_from_views
                .run_if(split)
                .after(VisibilitySystems::CheckVisibility)
                .after(SimulationLightSystems::CheckLightVisibility),
        ),
    );
}

#[derive(SystemParam)]
struct Actors<'w, 's> {
    state: Res<'w, WelterState>,
    settings: Res<'w, SightSettings>,
    all: Query<'w, 's, (Entity, Option<&'static Character>), (IsActor, Without<PartOfActor>)>,
    parts: Query<'w, 's, &'static PartOfActor>,
    sightables: Query<'w, 's, &'static Sightable>,
    details: Query<
        'w,
        's,
        (
            Option<&'static SeenBy>,
            Option<&'static Team>,
            Option<&'static WelterId>,
            Option<&'static Character>,
        ),
    >,
    children: Query<'w, 's, &'static Children>,
}

impl Actors<'_, '_> {
    fn is_shown(&self, actor: Entity, (fog, fans): (&FogOfWar, &FogFans)) -> bool {
        let Ok((seen_by, own_team, id, character)) = self.details.get(actor) else { return true };
        let sightable =
            character.map_or(Some(actor), |it| it.sightable).and_then(|it| self.sightables.get(it).ok());
        let own = self.parts.get(fog.viewer).map_or(fog.viewer, |part| part.actor);
        let viewer = self.details.get(own).ok();
        let Some(team) = viewer.map_or(fans.team, |(_, team, ..)| team.copied()).map(welter::Team::from)
        else {
            let pair = viewer.and_then(|(_, _, viewer, _)| viewer).zip(id);
            return actor == own
                || pair.is_some_and(|(viewer, id)| self.state.perception().sees(viewer.0, id.0));
        };
        // An actor that has had no tick yet is known only to its allies.
        seen_by.map_or_else(
            || self.settings.alliances.of(own_team.map(|&own| own.into())).contains(team),
            |seen| {
                if sightable.is_some_and(|it| it.stays_shown) { seen.ever } else { seen.now }.contains(team)
            },
        )
    }

    /// Fills `set` with the actors that `is_hidden` picks, their bodies, and all under those.
    fn gather(&self, set: &mut EntityHashSet, is_hidden: impl Fn(Entity) -> bool) {
        set.clear();
        for (actor, character) in self.all.iter().filter(|&(actor, _)| is_hidden(actor)) {
            self.add_hierarchy(set, character.map_or(actor, |character| character.root));
        }
    }

    fn add_hierarchy(&self, set: &mut EntityHashSet, entity: Entity) {
        if set.insert(entity) {
            self.children.get(entity).into_iter().flatten().for_each(|&child| self.add_hierarchy(set, child));
        }
    }
}

/// Empties the layers of the actors that no fogged camera shows, and restores those of the others.
fn swap_layers(
    mut commands: Commands,
    actors: Actors,
    cameras: Query<(&FogOfWar, &FogFans)>,
    // A camera's layers say what it sees, so one that rides a hidden actor keeps them.
    layers: Query<(Option<&RenderLayers>, Has<HiddenLayers>), Without<Camera>>,
    stored: Query<(Entity, &HiddenLayers, Option<&RenderLayers>)>,
    mut hidden: Local<EntityHashSet>,
) {
    let nowhere = RenderLayers::none();
    actors.gather(&mut hidden, |actor| {
        !cameras.is_empty() && !cameras.iter().any(|view| actors.is_shown(actor, view))
    });
    for &entity in &*hidden {
        // Layers that the game sets meanwhile are the ones to give back.
        if let Ok((now, is_stored)) = layers.get(entity)
            && (!is_stored || now != Some(&nowhere))
        {
            commands.entity(entity).try_insert((HiddenLayers(now.cloned()), nowhere.clone()));
        }
    }
    for (entity, HiddenLayers(before), now) in stored.iter().filter(|(entity, ..)| !hidden.contains(entity)) {
        let mut commands = commands.entity(entity);
        commands.try_remove::<HiddenLayers>();
        if now == Some(&nowhere) {
            match before {
                Some(before) => commands.try_insert(before.clone()),
                None => commands.try_remove::<RenderLayers>(),
            };
        }
    }
}

/// With several fogged cameras, removes from each one's view and shadow cascades the actors that its team does not see.
fn cull_from_views(
    actors: Actors,
    mut cameras: Query<(Entity, &FogOfWar, &FogFans, &mut VisibleEntities)>,
    mut suns: Query<&mut CascadesVisibleEntities>,
    mut unseen: Local<EntityHashSet>,
) {
    for (camera, fog, fans, mut visible) in &mut cameras {
        actors.gather(&mut unseen, |actor| !actors.is_shown(actor, (fog, fans)));
        let cull = |list: &mut Vec<Entity>| list.retain(|entity| !unseen.contains(entity));
        visible.entities.values_mut().for_each(cull);
        for mut cascades in &mut suns {
            cascades
                .entities
                .get_mut(&camera)
                .into_iter()
                .flatten()
                .for_each(|cascade| cull(&mut cascade.entities));
        }
    }
}
