//! A thief runs past a guard in the dark, is heard, and is then found by the guard's lantern. No window and no physics.
//!
//! `cargo run -p bevy_welter --example stealth`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

#[derive(Component)]
struct Thief;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(Lighting::DARK)
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, (run_past, react))
        .run()
}

fn spawn_scene(mut commands: Commands) {
    commands.spawn((Sight::new(20.0).with_cone(1.0), Hearing::default(), Awareness::default(), Team(1)));
    commands.spawn((Thief, Team(0), Transform::from_xyz(-20.0, 0.0, -6.0)));
}

fn run_past(mut commands: Commands, thief: Single<(Entity, &mut Transform), With<Thief>>, time: Res<Time>) {
    let (thief, mut transform) = thief.into_inner();
    let before = transform.translation.x;
    transform.translation.x += 4.0 * time.delta_secs();
    // A foot comes down at every second metre.
    if (0.5 * before).floor() != (0.5 * transform.translation.x).floor() {
        commands.entity(thief).make_noise(Noise::RUN);
    }
    if transform.translation.x > 20.0 {
        commands.write_message(AppExit::Success);
    }
}

fn react(mut commands: Commands, mut changes: MessageReader<AlertnessChanged>, welter: Welter) {
    for change in changes.read() {
        let lux = change.target.and_then(|thief| welter.light_on(thief)).map_or(0.0, |light| light.lux);
        let (alertness, x) = (change.suspicion.alertness, change.suspicion.place.x);
        println!("The guard is {alertness:?}: the thief is at x = {x:.1} m, in {lux:.1} lux");
        if alertness == Alertness::Searching {
            commands
                .entity(change.viewer)
                .with_child((Lamp::new(2000.0), Transform::from_xyz(0.0, 1.8, 0.0)));
        }
    }
}
