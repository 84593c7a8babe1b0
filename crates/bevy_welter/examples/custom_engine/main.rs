//! A physics engine of the game's own floats a crate, which the wind blows behind a rock and out of a lookout's sight. No
//! window. The engine and its `PhysicsBackend` are in `engine.rs`. A test would check that backend with
//! `adapter.rs` and the conformance suite.
//!
//! `cargo run -p bevy_welter --example custom_engine`

mod engine;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::physics::PhysicsBackendPlugin;
use bevy_welter::prelude::*;
use engine::{Body, Collider, TinyEngine};

fn main() -> AppExit {
    App::new()
        .add_plugins((
            MinimalPlugins,
            WelterPlugins::default(),
            PhysicsBackendPlugin::<TinyEngine>::default(),
        ))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(Wind::new(Vec3::X * 12.0))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, watch)
        .run()
}

fn spawn_scene(mut commands: Commands) {
    commands.spawn(Water::ocean(SeaState::CALM));
    commands.spawn((Sight::new(40.0), Team(0), Transform::from_xyz(0.0, 0.0, 10.0)));
    commands.spawn((
        Body::Static,
        Collider(Shape::cuboid(4.0, 8.0, 2.0)),
        Transform::from_xyz(5.0, 0.0, 5.0),
    ));
    commands.spawn((
        Body::Dynamic { mass: 300.0 },
        Collider(Shape::cuboid(1.0, 1.0, 1.0)),
        Windage::new(2.0),
        Sightable::new(0.5),
    ));
}

fn watch(
    time: Res<Time>,
    mut lost: MessageReader<LostSight>,
    crates: Query<(&Transform, &InWater)>,
    mut exit: MessageWriter<AppExit>,
) {
    for (transform, wet) in crates.iter_many(lost.read().map(|lost| lost.target)) {
        let (seconds, metres, under) = (time.elapsed_secs(), transform.translation.x, 100.0 * wet.submerged);
        println!("Hidden after {seconds:.1} s and {metres:.1} m, with the crate {under:.0}% under");
        exit.write(AppExit::Success);
    }
}
