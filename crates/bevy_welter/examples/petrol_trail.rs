//! A torch falls on a trail of petrol. The fire runs along it to a barrel, whose explosion hits one guard, and not the one behind a
//! wall. Then rain soaks them both. No window and no physics.
//!
//! `cargo run -p bevy_welter --example petrol_trail`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

#[derive(Component)]
struct Barrel;

fn main() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, lay_trail)
        .add_systems(FixedUpdate, (burst_barrel, deal_damage, tell_suffering));
    // Bevy's fixed schedule runs 64 times a second.
    (0..64 * 20).for_each(|_| app.update());
    app.insert_resource(Rain::HEAVY);
    (0..64 * 20).for_each(|_| app.update());
}

fn lay_trail(mut commands: Commands) {
    commands.spawn((Solid::new(Shape::cuboid(60.0, 1.0, 60.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Solid::new(Shape::cuboid(0.3, 3.0, 6.0)), Transform::from_xyz(12.0, 1.5, 0.0)));
    commands.spawn((Barrel, Flammable::OIL, Transform::from_xyz(10.0, 0.5, 0.0)));
    for (name, x, z) in [("The guard in the open", 10.0, 3.0), ("The guard behind the wall", 13.0, 0.0)] {
        commands.spawn((Name::new(name), ElementSensor::default(), Transform::from_xyz(x, 0.0, z)));
    }
    (0..100).for_each(|step| commands.pour_fuel(Vec3::new(0.1 * step as f32, 0.5, 0.0), 0.05));
    commands.spawn((Fire::torch(), Transform::default()));
}

fn burst_barrel(
    mut commands: Commands,
    time: Res<Time>,
    barrels: Query<Entity, (With<Barrel>, With<OnFire>)>,
) {
    for barrel in &barrels {
        println!("The barrel explodes after {:.0} s", time.elapsed_secs());
        commands.entity(barrel).explode(8.0).despawn();
    }
}

fn deal_damage(mut hits: MessageReader<ExplosionHit>, names: Query<&Name>) {
    for hit in hits.read() {
        if let Ok(name) = names.get(hit.entity) {
            println!("{name} takes {:.0} damage", 100.0 * hit.strength);
        }
    }
}

fn tell_suffering(mut changes: MessageReader<ExposureChanged>, names: Query<&Name>) {
    for changed in changes.read() {
        if let Ok(name) = names.get(changed.entity) {
            println!("{name}: {:?}", changed.change);
        }
    }
}
