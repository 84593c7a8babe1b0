//! What the drawing plugins use to set themselves up.

use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use bevy::reflect::{TypeRegistration, Typed};
use bevy::render::RenderApp;

/// Whether the app has Bevy's 3D renderer.
pub fn has_renderer(app: &App) -> bool {
    app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<bevy::pbr::PbrPlugin>()
}

/// Adds a plugin that several effects need, unless one of them has added it already.
pub fn add_once<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}

/// Has scenes pass over a component that Bevy reflects and cannot write, which would fail a game's whole scene.
pub fn keep_out_of_scenes<C: Component + Reflect + Typed>(app: &mut App) {
    // A scene takes only the types whose registrations have `ReflectComponent`, and this one has no type data.
    app.world().resource::<AppTypeRegistry>().write().overwrite_registration(TypeRegistration::of::<C>());
}

/// A component's `on_remove` hook that also removes `B`, which Welter derived from the component.
pub fn remove_derived<B: Bundle>(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<B>();
}
