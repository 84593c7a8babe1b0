//! A cloaked raider and a tank close on a base that has a radar and a detector. No window and no physics.
//!
//! `cargo run -p bevy_welter --example radar`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

const BASE: Team = Team(0);
const RAIDERS: Team = Team(1);

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, (advance, watch))
        .run()
}

fn spawn_scene(mut commands: Commands) {
    commands.spawn((BASE, Sight::new(30.0), Radar::new(80.0), Detector::new(10.0)));
    commands.spawn((Name::new("tank"), RAIDERS, Transform::from_xyz(100.0, 0.0, 0.0)));
    commands.spawn((Name::new("raider"), RAIDERS, Cloaked, Transform::from_xyz(100.0, 0.0, 2.0)));
}

fn advance(mut commands: Commands, units: Query<&mut Transform, With<Name>>, time: Res<Time>) {
    for mut unit in units {
        unit.translation.x -= 10.0 * time.delta_secs();
        if unit.translation.x < 0.0 {
            commands.write_message(AppExit::Success);
        }
    }
}

fn watch(
    mut commands: Commands,
    welter: Welter,
    mut gained: MessageReader<GainedSight>,
    names: Query<&Name>,
    mut has_scanned: Local<bool>,
) {
    if let Some(blip) = welter.blips(BASE).next().filter(|_| !*has_scanned) {
        println!("A blip at {:.0} m. Scanning.", blip.x);
        commands.scan(BASE, blip, 10.0, 0.5);
        *has_scanned = true;
    }
    for seen in gained.read().filter(|seen| seen.team == BASE) {
        names
            .get(seen.target)
            .into_iter()
            .for_each(|name| println!("The {name} is seen at {:.0} m", seen.position.x));
    }
}
