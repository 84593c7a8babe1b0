//! A crate burns in a shut hut while a gale blows outside. The smoke banks down, a far chest catches from the heat, and an open
//! door lets the smoke out. No window and no physics.
//!
//! `cargo run -p bevy_welter --example house_fire`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

const HEAD: Vec3 = Vec3::new(0.0, 1.6, 0.0);

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(Wind::new(Vec3::X * 8.0));
    let world = app.world_mut();
    // The ground, the roof and four walls, one of which has a doorway. Nothing says that they make a room.
    for (size, place) in [
        ([40.0, 1.0, 40.0], [0.0, -0.5, 0.0]),
        ([6.4, 0.2, 4.4], [0.0, 2.7, 0.0]),
        ([6.4, 2.6, 0.2], [0.0, 1.3, -2.1]),
        ([6.4, 2.6, 0.2], [0.0, 1.3, 2.1]),
        ([0.2, 2.6, 4.0], [-3.1, 1.3, 0.0]),
        ([0.2, 2.6, 2.8], [3.1, 1.3, 0.6]),
    ] {
        world.spawn(block(size, place));
    }
    let door = world.spawn(block([0.2, 2.6, 1.2], [3.1, 1.3, -1.4])).id();
    let chest = world.spawn((block([1.0; 3], [2.3, 0.5, 1.3]), Flammable::WOOD)).id();
    world.commands().spawn((block([1.0; 3], [-2.3, 0.5, -1.3]), Flammable::WOOD.with_fuel(100.0))).ignite();
    world.flush();

    for seconds in [2, 20, 80] {
        run(&mut app, seconds)?;
    }
    println!(
        "The chest is {:.0}% burnt",
        100.0 * app.world().get::<Burnt>(chest).ok_or("it has not caught")?.share
    );
    println!("The door opens");
    app.world_mut().despawn(door);
    run(&mut app, 120)
}

fn block(size: [f32; 3], place: [f32; 3]) -> impl Bundle {
    (Solid::new(Shape::Cuboid { size: size.into() }), Transform::from_translation(place.into()))
}

fn run(app: &mut App, seconds: u32) -> Result {
    // Bevy's fixed schedule runs 64 times a second.
    (0..64 * seconds).for_each(|_| app.update());
    Ok(app.world_mut().run_system_cached(look)?)
}

fn look(welter: Welter) {
    let air = if welter.transmittance(HEAD - Vec3::X, HEAD + Vec3::X) > 0.5 { "clear" } else { "thick" };
    let (heat, shelter) = (welter.heat(HEAD), 100.0 * welter.shelter(HEAD).share);
    println!("  At head height the air is {air}, with {heat:.1} kW/m² and {shelter:.0}% shelter");
}
