//! A Jolt raft with a flag and a barrel on deck is paddled across the water. No window.
//!
//! `cargo run -p bevy_welter --features jolt --example jolt_raft`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

#[derive(Component)]
struct Raft;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default(), JoltPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, (paddle, arrive))
        .run()
}

fn spawn_scene(mut commands: Commands) {
    commands.spawn(Water::ocean(SeaState::CALM));
    let deck = JoltCollider::new(Shape::cuboid(4.0, 0.4, 3.0)).with_density(300.0);
    let sleek = Buoyancy::default().with_drag(WaterDrag::DEFAULT.with_linear(0.1));
    // A collider on a child is a part of the body above it. A flat one weighs nothing.
    let flag = JoltCollider::new(Shape::mesh([Vec3::ZERO, Vec3::Y, Vec3::NEG_X], [[0, 1, 2]]));
    commands.spawn((
        Raft,
        JoltBody::DYNAMIC,
        deck,
        sleek,
        children![(flag, Transform::from_xyz(-1.0, 1.0, 1.0))],
    ));
    commands.spawn((
        JoltBody::DYNAMIC,
        JoltCollider::new(Shape::cylinder(0.5, 1.0)),
        Transform::from_xyz(0.0, 0.8, 0.0),
    ));
}

/// Forces, like all of Jolt that has no component, go through the world.
fn paddle(mut world: ResMut<JoltWorld>, raft: Single<&JoltLink, With<Raft>>) -> Result {
    world.body_mut(raft.body())?.add_force(Vec3::new(400.0, 0.0, 0.0).into())?;
    Ok(())
}

fn arrive(
    time: Res<Time>,
    raft: Single<(&Transform, &InWater), With<Raft>>,
    mut exit: MessageWriter<AppExit>,
) {
    let (transform, wet) = *raft;
    if transform.translation.x > 20.0 {
        println!("20 m in {:.1} s, with the raft {:.0}% under", time.elapsed_secs(), 100.0 * wet.submerged);
        exit.write(AppExit::Success);
    }
}
