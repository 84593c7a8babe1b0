//! A sapper digs through a ridge on four square kilometres of terrain, until the guard behind it sees him. No window and no
//! physics.
//!
//! `cargo run -p bevy_welter --example digging`

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

/// The terrain has a node for each metre, and this one lies at the origin.
const MIDDLE: UVec2 = UVec2::splat(1024);

/// How far the ditch's floor is above the plain, in metres.
#[derive(Resource)]
struct DitchFloor(f32);

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, WelterPlugins::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(DitchFloor(6.0))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, (tell, dig).chain())
        .run()
}

fn ridge(node: UVec2) -> f32 {
    (6.0 - node.x.abs_diff(MIDDLE.x) as f32).max(0.0)
}

fn spawn_scene(mut commands: Commands) -> Result {
    let land = HeightField::from_fn(2 * MIDDLE + 1, Vec2::splat(2048.0), ridge)?;
    commands.spawn(Solid::new(Shape::HeightField(land)));
    commands.spawn((Sight::new(30.0), Team(0), Transform::from_xyz(-10.0, 0.0, 0.0)));
    commands.spawn((Team(1), Transform::from_xyz(10.0, 0.0, 0.0)));
    Ok(())
}

fn dig(time: Res<Time>, mut floor: ResMut<DitchFloor>, mut ground: Single<&mut Solid>) -> Result {
    floor.0 -= time.delta_secs();
    if let Some(Shape::HeightField(land)) = &mut ground.shape {
        let reach = UVec2::new(6, 1);
        land.set_heights([MIDDLE - reach, MIDDLE + reach], |node| ridge(node).min(floor.0))?;
    }
    Ok(())
}

fn tell(floor: Res<DitchFloor>, mut gained: MessageReader<GainedSight>, mut exit: MessageWriter<AppExit>) {
    if gained.read().next().is_some() {
        println!("The sapper is seen once the ditch is down to {:.1} m", floor.0);
        exit.write(AppExit::Success);
    }
}
