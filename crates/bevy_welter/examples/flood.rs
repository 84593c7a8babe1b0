//! A cellar floods. The water puts out the fire on the floor and washes the blood away, but spares the torch on the
//! wall. No window and no physics.
//!
//! `cargo run -p bevy_welter --example flood`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

const BLOODSTAIN: Vec3 = Vec3::new(2.0, 0.0, 0.0);

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn_cellar)
        .add_systems(FixedUpdate, (rise, tell, take_stock).chain())
        .run()
}

fn spawn_cellar(mut commands: Commands) {
    // It starts half a metre under the floor.
    commands.spawn((Water::lake(Region::rectangle(8.0, 8.0), 1.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Name::new("the hearth"), Fire::campfire(), Transform::from_xyz(-2.0, 0.0, 0.0)));
    commands.spawn((Name::new("the torch"), Fire::torch(), Transform::from_xyz(0.0, 2.0, -3.5)));
    commands.pour_blood(BLOODSTAIN, 0.5, 0.0);
}

fn rise(time: Res<Time>, mut water: Single<&mut Water>) {
    water.level += 0.1 * time.delta_secs();
}

fn tell(
    welter: Welter,
    mut doused: MessageReader<Extinguished>,
    names: Query<&Name>,
    mut was_bloody: Local<bool>,
) -> Result {
    for fire in doused.read() {
        println!("tick {}: {} goes out", fire.tick, names.get(fire.entity)?);
    }
    let is_bloody = welter.blood_at(BLOODSTAIN).is_some();
    if is_bloody != std::mem::replace(&mut *was_bloody, is_bloody) {
        let floor = if is_bloody { "bloody" } else { "clean" };
        println!("tick {}: the floor is {floor}", welter.environment().tick());
    }
    Ok(())
}

fn take_stock(welter: Welter, burning: Query<&Name, With<OnFire>>, mut exit: MessageWriter<AppExit>) {
    if welter.water_height(Vec3::ZERO).is_some_and(|height| height > 1.0) {
        assert!(burning.iter().map(Name::as_str).eq(["the torch"]));
        // The blood is in the water now, where a hound could still smell it.
        assert!(welter.blood_at(BLOODSTAIN).is_none() && welter.scent(BLOODSTAIN + Vec3::Y).is_some());
        println!("The water is a metre deep, and only the torch burns");
        exit.write(AppExit::Success);
    }
}
