//! Two players under bevy_ggrs. WASD walks, Q throws a torch and E a knife; the arrows, comma and full stop do the same.
//!
//! With no arguments both share a keyboard, and every frame is rolled back and checked. Over a network, run
//! `two_players 0 7000 127.0.0.1:7001` and `two_players 1 7001 127.0.0.1:7000`: a player, a port, and the peer.
//!
//! `cargo run -p bevy_welter --features ggrs --example two_players`

mod game;

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers, ggrs::UdpNonBlockingSocket};
use bevy_welter::prelude::*;
use game::{Config, Player};

fn main() -> Result<AppExit> {
    let builder = SessionBuilder::<Config>::new().with_input_delay(2);
    let session = match &std::env::args().collect::<Vec<_>>()[1..] {
        [] => Session::SyncTest(builder.with_check_distance(4).start_synctest_session()?),
        [player, port, peer] => {
            let own = usize::from(player.parse::<u8>()? > 0);
            let builder = builder
                .add_player(PlayerType::Local, own)?
                .add_player(PlayerType::Remote(peer.parse()?), 1 - own)?;
            Session::P2P(builder.start_p2p_session(UdpNonBlockingSocket::bind_to_port(port.parse()?)?)?)
        }
        _ => return Err("expected no arguments, or a player, a port and the peer's address".into()),
    };
    Ok(App::new()
        .add_plugins((DefaultPlugins, game::plugin))
        .insert_resource(session)
        .add_systems(Startup, light)
        .add_systems(ReadInputs, read_keys)
        .add_systems(Update, dress)
        .add_systems(GgrsSchedule, tell.after(WelterSystems::Publish))
        .add_observer(|mismatch: On<SyncTestMismatch>| {
            error!("Desync in frames {:?}", mismatch.mismatched_frames)
        })
        .run())
}

fn read_keys(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, local: Res<LocalPlayers>) {
    use KeyCode::*;
    let layouts =
        [[KeyD, KeyA, KeyS, KeyW, KeyQ, KeyE], [ArrowRight, ArrowLeft, ArrowDown, ArrowUp, Comma, Period]];
    let bits = |layout: [KeyCode; 6]| {
        layout.into_iter().rev().fold(0, |bits, key| bits << 1 | u8::from(keys.pressed(key)))
    };
    commands.insert_resource(LocalInputs::<Config>(local.0.iter().copied().zip(layouts.map(bits)).collect()));
}

fn tell(welter: Welter) {
    if welter.is_replaying() && welter.environment().tick() >= 120 {
        info_once!("Tick {} has been rolled back and replayed", welter.environment().tick());
    }
}

fn light(mut commands: Commands) {
    commands.spawn((DirectionalLight::default(), Transform::default().looking_to(-Vec3::ONE, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 9.0, 12.0).looking_at(Vec3::Y, Vec3::Y)));
}

fn dress(
    mut commands: Commands,
    bare: Query<
        (Entity, Option<&Solid>, Option<&Player>),
        (Or<(With<Solid>, With<Player>)>, Without<Mesh3d>),
    >,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    for (entity, solid, player) in bare {
        let mesh = match solid.and_then(|solid| solid.shape.as_ref()) {
            Some(&Shape::Cuboid { size }) => Mesh::from(Cuboid::from_size(size)),
            _ => Mesh::from(Capsule3d::new(0.3, 1.1)).translated_by(Vec3::Y * 0.85),
        };
        let hue = player.map_or(30.0, |player| [210.0, 110.0][player.handle]);
        commands
            .entity(entity)
            .insert((Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(Color::hsl(hue, 0.4, 0.45)))));
    }
}
