//! A wounded deer runs off, and a wolf finds it by scent. It needs no window and no GPU.
//!
//! `cargo run -p bevy_welter --example tracker`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

#[derive(Component)]
struct Deer;

#[derive(Component)]
struct Wolf;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, |mut commands: Commands| {
            commands.spawn((Deer, Wound::shot(Vec3::Y, Vec3::NEG_X)));
            commands.spawn((Wolf, Transform::from_xyz(-3.0, 0.4, 0.0)));
        })
        .add_systems(FixedUpdate, (flee, track).chain())
        .run()
}

fn flee(time: Res<Time>, mut deer: Single<&mut Transform, With<Deer>>) {
    let seconds = time.elapsed_secs().min(5.0);
    deer.translation = Vec3::new(4.0 * seconds, 0.0, 0.5 * seconds * seconds);
}

fn track(
    (welter, time): (Welter, Res<Time>),
    mut wolf: Single<&mut Transform, With<Wolf>>,
    deer: Single<&Transform, (With<Deer>, Without<Wolf>)>,
    mut exit: MessageWriter<AppExit>,
) {
    if let Some(scent) = welter.scent(wolf.translation) {
        wolf.translation += scent.direction.with_y(0.0) * 2.0 * time.delta_secs();
    }
    if wolf.translation.distance(deer.translation) < 1.0 {
        println!("The wolf reaches the deer at {:.1} after {:.0} s.", wolf.translation, time.elapsed_secs());
        exit.write(AppExit::Success);
    }
}
