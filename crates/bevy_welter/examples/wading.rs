//! A character with no rigid body walks down a beach until it must swim. No window and no physics.
//!
//! `cargo run -p bevy_welter --example wading`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        // One tick per frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, |mut commands: Commands| {
            commands.spawn(Water::ocean(SeaState::CALM));
            commands.spawn((WaterSensor::default(), Transform::from_xyz(0.0, 1.5, 0.0)));
        })
        .add_systems(FixedUpdate, (walk, tell).chain())
        .run()
}

fn walk(time: Res<Time>, walker: Single<(&mut Transform, Option<&InWater>), With<WaterSensor>>) {
    let (mut transform, wet) = walker.into_inner();
    // Water slows a walker, and carries them a little.
    let (submerged, flow) = wet.map_or((0.0, Vec3::ZERO), |wet| (wet.submerged, wet.flow));
    let downhill = Vec3::new(1.5, -0.3, 0.0) * (1.0 - 0.6 * submerged);
    transform.translation += (downhill + flow.with_y(0.0) * submerged) * time.delta_secs();
}

fn tell(
    welter: Welter,
    mut entries: MessageReader<EnteredWater>,
    wet: Query<&InWater>,
    mut exit: MessageWriter<AppExit>,
) {
    for entry in entries.read() {
        println!("tick {}: wet feet at x = {:.1} m", entry.tick, entry.position.x);
    }
    if let Some(wet) = wet.iter().find(|wet| wet.depth > 1.4) {
        println!("tick {}: swimming, {:.0}% under", welter.environment().tick(), 100.0 * wet.submerged);
        exit.write(AppExit::Success);
    }
}
