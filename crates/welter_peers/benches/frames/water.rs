//! An open sea over a sandy bed, with foam, refraction, caustics and a reflected sky.

use bevy::core_pipeline::prepass::DepthPrepass;
use bevy::prelude::*;
use bevy_aqua::{AquaPlugin, AquaSettings, Ocean, ReflectionMode};
use bevy_welter::prelude::*;

use crate::Stage;
use crate::contest::Contest;

pub const PERFORMANCE: Contest = Contest {
    name: "water_frame",
    work: "An ocean on the performance tier, which like the peer's reflects only the sky",
    peer: "bevy-aqua 0.1, with analytic waves",
    goal_ratio: Some(1.5),
    view,
    ours: |stage| add_ocean(stage, Tier::Performance),
    theirs,
    check: |stage| assert!(stage.app.world().resource::<WelterState>().tick() > 0, "the waves stand still"),
};

pub const HIGH: Contest = Contest {
    name: "water_frame_high",
    work: "The same on the high tier, which also mirrors the scene and has a finer mesh",
    goal_ratio: None,
    ours: |stage| add_ocean(stage, Tier::High),
    ..PERFORMANCE
};

fn view(stage: &mut Stage) {
    let world = stage.app.insert_resource(ClearColor(Color::srgb(0.53, 0.75, 0.92))).world_mut();
    let [top, middle, bottom] =
        [[0.2, 0.4, 0.9], [0.6, 0.75, 0.9], [0.1; 3]].map(LinearRgba::from_f32_array_no_alpha);
    let sky = EnvironmentMapLight::hemispherical_gradient(&mut world.resource_mut(), top, middle, bottom);
    let place = Transform::from_xyz(18.0, 8.0, 22.0).looking_at(Vec3::ZERO, Vec3::Y);
    world.entity_mut(stage.camera).insert((place, EnvironmentMapLight { intensity: 900.0, ..sky }));
    world.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(0.4, -0.8, -0.5), Vec3::Y),
    ));
    let bed = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Plane3d::default().mesh().size(160.0, 160.0)));
    let sand = world.resource_mut::<Assets<StandardMaterial>>().add(Color::srgb(0.42, 0.35, 0.22));
    world.spawn((bed, MeshMaterial3d(sand), Transform::from_xyz(0.0, -4.0, 0.0)));
}

fn add_ocean(stage: &mut Stage, tier: Tier) {
    stage.app.add_plugins(WelterPlugins::default()).insert_resource(Budget::pinned(tier));
    stage.app.world_mut().spawn(Water::ocean(SeaState::MODERATE));
}

/// The peer gets its cheaper waves and its cheaper reflection, and answers no wave queries.
fn theirs(stage: &mut Stage) {
    let settings = AquaSettings { reflections: ReflectionMode::Cubemap, ..default() };
    stage.app.insert_resource(Ocean::default()).insert_resource(settings).add_plugins(AquaPlugin);
    stage.app.world_mut().entity_mut(stage.camera).insert(DepthPrepass);
}
