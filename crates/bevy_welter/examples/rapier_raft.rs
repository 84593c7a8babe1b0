//! A Rapier raft with a barrel on deck is paddled across the water. No window.
//!
//! `cargo run -p bevy_welter --features rapier --example rapier_raft`

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_rapier3d::prelude::*;
use bevy_welter::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin))
        .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), WelterPlugins::default()))
        // The frames stand for those of a 144 Hz screen, and do not wait for it.
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 144))
        .add_systems(Startup, launch)
        .add_systems(Update, land)
        .run()
}

fn launch(mut commands: Commands) {
    commands.spawn(Water::ocean(SeaState::CALM));
    // Rapier's sizes are halves. The paddles are its own `ExternalForce`, which the water's forces add to.
    commands.spawn((
        (RigidBody::Dynamic, Collider::cuboid(2.0, 0.2, 1.5), ColliderMassProperties::Density(300.0)),
        ExternalForce { force: Vec3::X * 1500.0, ..default() },
        Transform::IDENTITY,
    ));
    commands.spawn((
        (RigidBody::Dynamic, Collider::cylinder(0.4, 0.5), ColliderMassProperties::Mass(600.0)),
        Transform::from_xyz(0.0, 0.7, 0.0),
    ));
}

fn land(raft: Single<(&Transform, &InWater), With<ExternalForce>>, mut exit: MessageWriter<AppExit>) {
    if raft.0.translation.x > 10.0 {
        println!(
            "The raft lands {:.0}% under. It would be 30% under without the barrel",
            100.0 * raft.1.submerged
        );
        exit.write(AppExit::Success);
    }
}
