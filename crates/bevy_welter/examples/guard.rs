//! A thief creeps past a guard, behind a pillar and out again. No window and no physics.
//!
//! `cargo run -p bevy_welter --example guard`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

const THIEVES: Team = Team(0);
const GUARDS: Team = Team(1);

#[derive(Component)]
struct Thief;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, (creep, tell))
        .run()
}

fn spawn_scene(mut commands: Commands) {
    commands.spawn((Sight::new(18.0), GUARDS));
    commands.spawn((Solid::new(Shape::cylinder(1.0, 3.0)), Transform::from_xyz(0.0, 1.5, -4.0)));
    commands.spawn((Thief, Sight::new(14.0), THIEVES, Transform::from_xyz(-20.0, 0.0, -8.0)));
    // With a window, this camera would draw the thief's fog, and hide the guard while unseen:
    // commands.spawn((Camera3d::default(), FogOfWar::of(thief)));
}

fn creep(time: Res<Time>, mut thief: Single<&mut Transform, With<Thief>>, mut exit: MessageWriter<AppExit>) {
    thief.translation.x += 2.0 * time.delta_secs();
    if thief.translation.x > 20.0 {
        exit.write(AppExit::Success);
    }
}

fn tell(mut gained: MessageReader<GainedSight>, mut lost: MessageReader<LostSight>) {
    for seen in gained.read().filter(|seen| seen.team == GUARDS) {
        println!("tick {}: spotted at x = {:.1} m", seen.tick, seen.position.x);
    }
    for gone in lost.read().filter(|gone| gone.team == GUARDS) {
        println!("tick {}: last seen at x = {:.1} m", gone.tick, gone.position.x);
    }
}
