//! Bevy's atmosphere, in place of the painted sky.

use bevy::light::atmosphere::ScatteringMedium;
use bevy::light::{Atmosphere, Skybox};
use bevy::pbr::AtmosphereSettings;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;

use super::Sky;
use crate::scenes::Orbit;

/// What a device needs to draw the atmosphere.
pub const FEATURES: wgpu::Features = wgpu::Features::FLOAT32_FILTERABLE;

/// Gives the main camera an atmosphere by day, if the device can draw one.
pub fn use_atmosphere(
    mut commands: Commands,
    (device, sky, mut media): (Res<RenderDevice>, Res<Sky>, ResMut<Assets<ScatteringMedium>>),
    (camera, mut sun): (Single<Entity, With<Orbit>>, Single<&mut DirectionalLight>),
) {
    if !device.features().contains(FEATURES) || sky.is_night() {
        return;
    }
    // The atmosphere colours and dims the sunlight itself.
    (sun.color, sun.illuminance) = (Color::WHITE, 4200.0);
    commands.spawn(Atmosphere::earth(media.add(ScatteringMedium::default())));
    commands
        .entity(*camera)
        .remove::<(Skybox, EnvironmentMapLight, DistanceFog)>()
        .insert((AtmosphereSettings::default(), sky.ambient_light()));
}
