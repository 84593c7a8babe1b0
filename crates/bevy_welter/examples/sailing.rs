//! A dinghy with no motor tacks to a mark that lies straight upwind. It needs no window.
//!
//! `cargo run -p bevy_welter --features avian --example sailing`

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_welter::prelude::*;

/// How far upwind the mark is, and how far to each side the boat goes, in metres.
const UPWIND: f32 = 60.0;
const LANE: f32 = 20.0;

/// 1 while it heads toward +X, and -1 toward -X.
#[derive(Component)]
struct Tack(f32);

impl Tack {
    /// No boat sails straight into the wind, so it heads 45° off.
    fn course(&self) -> Vec3 {
        Vec3::new(self.0, 0.0, -1.0).normalize()
    }
}

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .add_plugins((PhysicsPlugins::default(), WelterPlugins::default()))
        // One tick a frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        // It blows from -Z.
        .insert_resource(Wind::new(Vec3::Z * 7.0))
        .add_systems(Startup, launch)
        .add_systems(FixedUpdate, (steer, finish))
        .run()
}

fn launch(mut commands: Commands) {
    commands.spawn(Water::ocean(SeaState::CALM));
    let tack = Tack(1.0);
    // It must turn through the wind on the way that it has.
    let helm = Boat::new(Vec3::new(0.0, -0.6, 2.5)).with_turning_radius(3.0);
    commands.spawn((
        (RigidBody::Dynamic, Collider::cuboid(2.0, 1.0, 5.0), Hull::new(-0.41, 0.5)),
        Transform::from_xyz(0.0, 0.41, 0.0).looking_to(tack.course(), Vec3::Y),
        (helm, tack, Sail::new(16.0, Vec3::Y * 1.6)),
    ));
}

fn steer(welter: Welter, boat: Single<(&mut Boat, &mut Tack, &Position, &Rotation)>) {
    let (mut boat, mut tack, position, rotation) = boat.into_inner();
    if position.x * tack.0 > LANE {
        tack.0 = -tack.0;
        println!("Going about at {:.0}, in {:.1} m/s of wind", position.0, welter.wind(position.0).length());
    }
    boat.rudder = (3.0 * tack.course().dot(*rotation * Vec3::X)).clamp(-1.0, 1.0);
}

fn finish(time: Res<Time>, boat: Single<&Position, With<Boat>>, mut exit: MessageWriter<AppExit>) {
    assert!(time.elapsed_secs() < 180.0, "the boat has stalled at {}", boat.0);
    if boat.z < -UPWIND {
        println!("{UPWIND} m upwind in {:.0} s", time.elapsed_secs());
        exit.write(AppExit::Success);
    }
}
