//! A barge is holed, her cargo floats, and she is patched and pumped dry. It needs no renderer.
//!
//! `cargo run -p bevy_welter --features avian --example leaking_barge`

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .add_plugins((PhysicsPlugins::default(), WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .finish();
    let world = app.world_mut();
    world.spawn(Water::ocean(SeaState::CALM));
    // Her bottom, sides and ends. The hull displaces all that they enclose.
    let planks = [
        ([5.0, 0.2, 12.0], [0.0, -1.4, 0.0]),
        ([0.2, 3.0, 12.0], [-2.4, 0.0, 0.0]),
        ([0.2, 3.0, 12.0], [2.4, 0.0, 0.0]),
        ([5.0, 3.0, 0.2], [0.0, 0.0, -5.9]),
        ([5.0, 3.0, 0.2], [0.0, 0.0, 5.9]),
    ];
    let planks =
        planks.map(|([x, y, z], place)| (Vec3::from(place), Quat::IDENTITY, Collider::cuboid(x, y, z)));
    let barge =
        world.spawn((RigidBody::Dynamic, Collider::compound(planks.into()), Hull::new(0.0, 1.5))).id();
    let aboard = |x, y, z| (Transform::from_xyz(x, y, z), ChildOf(barge));
    world.spawn((Compartment::open(Shape::cuboid(4.6, 2.8, 11.6)), aboard(0.0, 0.1, 0.0)));
    world.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(1.0, 0.5, 1.0),
        ColliderDensity(300.0),
        Transform::from_xyz(0.0, -1.0, 0.0),
    ));
    run(&mut app, "Sound", 5)?;

    let hole = app.world_mut().spawn((Opening::hole(0.1), aboard(2.5, -1.0, 0.0))).id();
    run(&mut app, "Holed", 60)?;

    app.world_mut().despawn(hole);
    app.world_mut().spawn((Pump::new(0.5), aboard(0.0, 0.0, 0.0)));
    run(&mut app, "Pumped", 60)
}

fn run(app: &mut App, story: &str, seconds: u32) -> Result {
    // Bevy's fixed schedule runs 64 times a second.
    (0..64 * seconds).for_each(|_| app.update());
    println!("{story}: {}", app.world_mut().run_system_cached(sound_the_hold)?);
    Ok(())
}

fn sound_the_hold(hold: Single<(Entity, &Flooding)>, wet: Query<&InWater>) -> String {
    let (hold, flooding) = *hold;
    let cargo = if wet.iter().any(|wet| wet.water == hold) { "afloat" } else { "dry" };
    format!("{:.0} m³ in the hold, and the crate is {cargo}", flooding.volume)
}
