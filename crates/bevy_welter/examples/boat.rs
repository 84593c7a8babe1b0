//! A boat runs down a river and out to sea. It needs no renderer.
//!
//! `cargo run -p bevy_welter --features avian --example boat`

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .add_plugins((PhysicsPlugins::default(), WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, (steer, watch))
        .run()
}

fn set_up(mut commands: Commands) {
    commands.spawn((Name::new("the sea"), Water::ocean(SeaState::SLIGHT)));
    let path = [[0.0, 3.0, 5.0], [10.0, 1.5, -40.0], [0.0, -0.5, -90.0]];
    commands
        .spawn((Name::new("the river"), Water::river(path.map(|at| RiverPoint::new(at.into(), 14.0, 1.5)))));
    commands.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(2.0, 1.0, 5.0),
        // It floats with the water 0.2 m under its middle, whatever its collider's density.
        Hull::new(-0.2, 0.5),
        Boat::new(Vec3::new(0.0, -0.6, 2.5)),
        Transform::from_xyz(1.0, 3.2, 0.0),
    ));
}

/// Heads downstream.
fn steer(boat: Single<(&mut Boat, &Rotation, &InWater)>) {
    let (mut boat, rotation, water) = boat.into_inner();
    boat.throttle = 0.5;
    boat.rudder = 3.0 * water.flow.normalize_or_zero().dot(*rotation * Vec3::X);
}

fn watch(
    mut entries: MessageReader<EnteredWater>,
    names: Query<&Name>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    for entry in entries.read() {
        let name = names.get(entry.water)?;
        println!("tick {}: into {name} at {:.1}", entry.tick, entry.position);
        if name.as_str() == "the sea" {
            exit.write(AppExit::Success);
        }
    }
    Ok(())
}
