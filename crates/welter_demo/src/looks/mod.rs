//! What the scenes look like: the sky, the light, and the bodies' meshes. All of it is generated.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

mod atmosphere;
pub mod boat;
pub mod meshes;
pub mod pieces;
pub mod props;
mod sky;
pub mod soldier;
pub mod texture;

use bevy::camera::{Exposure, Hdr};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::{CascadeShadowConfigBuilder, Skybox};
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy_welter::prelude::Rain;

pub use self::atmosphere::{FEATURES as ATMOSPHERE_FEATURES, use_atmosphere};
pub use self::sky::Sky;
use crate::scenes::Scene;

/// Adds the sun, and the meshes of the scene's bodies.
pub fn plugin(min_shadow_distance: f32) -> impl Plugin {
    let spawn_sun = move |mut commands: Commands, scene: Res<Scene>, sky: Res<Sky>| {
        commands.spawn(sun(&sky, scene.camera.distance.max(min_shadow_distance)));
    };
    move |app: &mut App| {
        app.insert_resource(GlobalAmbientLight::NONE).add_systems(
            Startup,
            (spawn_sun, props::add_body_meshes.run_if(resource_exists::<crate::physics::Bodies>)),
        );
        app.add_systems(Update, cloud_over);
    }
}

/// Clouds hide the sun while it rains.
fn cloud_over(
    (rain, sky, time): (Res<Rain>, Res<Sky>, Res<Time>),
    mut sun: Single<&mut DirectionalLight>,
    mut cloud: Local<f32>,
) {
    let wanted = (rain.rate / Rain::MODERATE.rate).min(1.0);
    if *cloud != wanted {
        *cloud += (wanted - *cloud).clamp(-time.delta_secs(), time.delta_secs());
        sun.illuminance = sky.illuminance * (1.0 - if sky.is_night() { 0.3 } else { 0.85 } * *cloud);
    }
}

pub fn spawn_camera(world: &mut World) -> Entity {
    let (orbit, weather) = (world.resource::<Scene>().camera, *world.resource::<Sky>());
    let mut images = world.resource_mut::<Assets<Image>>();
    let [sky, reflection, glow] =
        [weather.backdrop(), weather.reflection(), weather.irradiance()].map(|image| images.add(image));
    world
        .spawn((
            (
                Camera3d::default(),
                Hdr,
                Tonemapping::AcesFitted,
                Exposure { ev100: 8.9 },
                IsDefaultUiCamera,
                bevy::camera::ShadowLodOrigin,
                orbit,
            ),
            Projection::from(PerspectiveProjection {
                near: (0.01 * orbit.distance).min(0.1),
                far: 1.0e6,
                ..default()
            }),
            Bloom { intensity: 0.06, ..Bloom::NATURAL },
            Skybox { image: Some(sky), brightness: sky::BRIGHTNESS, ..default() },
            EnvironmentMapLight {
                diffuse_map: glow,
                specular_map: reflection,
                intensity: sky::BRIGHTNESS,
                ..default()
            },
            DistanceFog {
                color: weather.haze(),
                falloff: FogFalloff::Exponential { density: 2.0e-4 },
                ..default()
            },
        ))
        .id()
}

/// The sun, with shadow maps that suit a camera at `distance` metres from what it looks at.
fn sun(sky: &Sky, distance: f32) -> impl Bundle + use<> {
    (
        DirectionalLight {
            color: LinearRgba::from_vec3(sky.sunlight).into(),
            illuminance: sky.illuminance,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            minimum_distance: 0.0,
            first_cascade_far_bound: 0.8 * distance,
            maximum_distance: 3.0 * distance,
            ..default()
        }
        .build(),
        Transform::default().looking_to(-sky.sun, Vec3::Y),
    )
}
