//! An island with a beach, a pond, a river that carries crates to the sea, a swimmer, and a boat to steer.

mod island;
mod minimap;
mod play;
mod scenery;
mod view;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;

use self::island::Island;
pub(crate) use self::play::{HELP, Saved};
use crate::physics::{self, Bodies};
use crate::scenes::{Body, Look, Orbit, Scene, SceneDefinition, draw};
use crate::{boat, hud};

pub(crate) const DEFINITION: SceneDefinition = SceneDefinition {
    add_rules: |app, _| add_rules(app),
    add_autopilot: play::autopilot,
    add_view: |app, _, _| _ = app.add_plugins((view::plugin, minimap::plugin, hud::plugin)),
    ..SceneDefinition::new(|_| Ok(scene()))
};

/// The boat is the scene's first body, and the crates follow it.
const CRATES: usize = 12;
const CRATE_SIDE: f32 = 0.7;

fn scene() -> Scene {
    let island = Island::new();
    let boat = boat::body(Pose::at(Vec3::new(-8.0, 0.1, 66.0)).turned(Vec3::Y * -1.75));
    let crates = (0..CRATES).map(|n| Body {
        name: format!("crate {n}"),
        shape: Shape::Cuboid { size: Vec3::splat(CRATE_SIDE) },
        density: 220.0 + 150.0 * draw(n),
        pose: Pose::at(island.along_river(0.9 - 0.064 * n as f32) + Vec3::Y * 0.8).turned(Vec3::Y * n as f32),
        look: Look::Crate,
    });
    Scene {
        name: "coast",
        water: Some(welter::Water::ocean(SeaState::from_wind(7.0, Vec2::new(-0.35, -1.0)))),
        bodies: std::iter::once(boat).chain(crates).collect(),
        camera: Orbit { target: Vec3::new(17.0, 0.0, 52.0), yaw: 24.0, pitch: 14.0, distance: 35.0 },
    }
}

fn add_rules(app: &mut App) {
    let (world, island) = (app.add_plugins(play::plugin).world_mut(), Island::new());
    let ocean = world.query_filtered::<Entity, With<Water>>().single(world).expect("the ocean is there");
    world.entity_mut(ocean).insert((Shore::new(island::SIZE, island::SIZE), WaterLook::TROPICAL));
    let fresh = WaterLook::new(Color::linear_rgb(0.006, 0.05, 0.05), 5.0)
        .with_tint(Color::linear_rgb(0.03, 0.34, 0.3));
    world.spawn_batch([(Water(island::pond()), fresh), (Water(island::river()), fresh)]);

    let ground = island.ground();
    physics::spawn_static(world, &ground, Vec3::ZERO).insert(Name::new("ground"));
    for (place, radius) in island.rocks() {
        physics::spawn_static(world, &Shape::sphere(radius), place);
    }
    world.insert_resource(view::Ground(ground));

    let boat = world.resource::<Bodies>().0[0];
    world.entity_mut(boat).insert(boat::components());
    world.spawn((play::Swimmer, Transform::default()));
}
