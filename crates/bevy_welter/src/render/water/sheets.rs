//! Hides a level's mesh that has become water, which would be drawn as a flat sheet over the waves.
//!
//! Its render layers are emptied. That takes its shadow with it and, unlike `Visibility`, leaves its children to be drawn.

use bevy::camera::visibility::RenderLayers;
use bevy::prelude::*;

use crate::game::{LevelPart, WaterSheet};

/// On a hidden sheet: the layers that it gets back, or `None` if it had no such component. A scene file holds the emptied
/// layers, so it has to hold these too.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
#[type_path = "bevy_welter::render::water::sheets"]
struct SheetLayers(Option<RenderLayers>);

pub(super) fn plugin(app: &mut App) {
    app.add_observer(hide).add_observer(show);
}

fn hide(inserted: On<Insert, WaterSheet>, mut commands: Commands) {
    commands.entity(inserted.entity).queue_silenced(|mut sheet: EntityWorldMut| {
        let own = sheet.get::<RenderLayers>().cloned();
        sheet.insert_if_new(SheetLayers(own)).insert(RenderLayers::none());
        // The water is drawn for the cameras that would have drawn the sheet.
        let Some(layers) = sheet.get::<SheetLayers>().and_then(|stored| stored.0.clone()) else { return };
        let children = sheet.get::<Children>().map_or(Vec::new(), |children| children.to_vec());
        let world = sheet.into_world_mut();
        for child in children {
            if world.get::<LevelPart>(child).is_some() && layers != RenderLayers::none() {
                world.entity_mut(child).insert_if_new(layers.clone());
            }
        }
    });
}

fn show(removed: On<Remove, WaterSheet>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut sheet: EntityWorldMut| match sheet.take() {
        Some(SheetLayers(Some(layers))) => _ = sheet.insert(layers),
        Some(SheetLayers(None)) => _ = sheet.remove::<RenderLayers>(),
        None => {}
    });
}
