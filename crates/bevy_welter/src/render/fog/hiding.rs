//! Hides the entities that no fogged camera shows. Their render layers are emptied, which is the one thing that takes meshes,
//! shadows, lights and picking with it.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use crate::render::kernel::FogFans;

/// On a hidden entity: the layers that it gets back, or `None` if it had no such component.
#[derive(Component, Clone)]
pub(super) struct HiddenLayers(pub Option<RenderLayers>);

/// Empties the layers of the entities that no fogged camera shows, and restores those of the others.
pub(super) fn swap_layers(
    mut commands: Commands,
    cameras: Query<&FogFans>,
    // A camera's layers say what it sees, so one that rides a hidden actor keeps them.
    layers: Query<(Option<&RenderLayers>, Has<HiddenLayers>), Without<Camera>>,
    stored: Query<(Entity, &HiddenLayers, Option<&RenderLayers>)>,
) {
    let nowhere = RenderLayers::none();
    let is_hidden = |entity: Entity| !cameras.is_empty() && cameras.iter().all(|fans| fans.hides(entity));
    for entity in cameras.iter().take(1).flat_map(|fans| fans.unseen.keys().copied()) {
        // Layers that the game sets meanwhile are the ones to give back.
        if let Ok((now, is_stored)) = layers.get(entity)
            && (!is_stored || now != Some(&nowhere))
            && is_hidden(entity)
        {
            commands.entity(entity).try_insert((HiddenLayers(now.cloned()), nowhere.clone()));
        }
    }
    for (entity, HiddenLayers(before), now) in stored.iter().filter(|&(entity, ..)| !is_hidden(entity)) {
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
