//! A bevy-tnua character walks down a beach, wades, and swims off. It has no window.
//!
//! `cargo run -p bevy_welter --example swimmer --features avian`

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_tnua::TnuaToggle;
use bevy_tnua::builtins::TnuaBuiltinWalkConfig;
use bevy_tnua::prelude::*;
use bevy_tnua_avian3d::prelude::*;
use bevy_welter::prelude::*;

/// How far the controller holds the capsule's middle over the ground, in metres.
const FLOAT_HEIGHT: f32 = 1.1;
/// The share of the body that is under water when it starts to swim.
const SWIMMING: f32 = 0.7;

#[derive(TnuaScheme)]
#[scheme(basis = TnuaBuiltinWalk)]
enum Moves {
    #[expect(dead_code, reason = "a scheme needs an action, and nobody presses a key here")]
    Jump(TnuaBuiltinJump),
}

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default()))
        .init_asset::<Mesh>()
        .add_plugins((PhysicsPlugins::default(), WelterPlugins::default()))
        .add_plugins((TnuaControllerPlugin::<Moves>::new(FixedUpdate), TnuaAvian3dPlugin::new(FixedUpdate)))
        // One tick per frame, as fast as the CPU goes.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, (steer.in_set(TnuaUserControlsSystems), tell))
        .run()
}

fn spawn(mut commands: Commands, mut configs: ResMut<Assets<MovesConfig>>) {
    commands.spawn(Water::ocean(SeaState::CALM));
    // The beach falls by 1 m in 5, and meets the sea at the origin.
    commands.spawn((RigidBody::Static, Collider::half_space(Vec3::new(0.2, 1.0, 0.0).normalize())));
    commands.spawn((
        Name::new("a lifeguard"),
        Sight::new(15.0),
        Team(1),
        Transform::from_xyz(-2.0, 0.4, 3.0),
    ));

    let walk = TnuaBuiltinWalkConfig { float_height: FLOAT_HEIGHT, speed: 2.0, ..default() };
    commands.spawn((
        // A little lighter than water, so the head stays out.
        (
            RigidBody::Dynamic,
            Collider::capsule(0.3, 1.2),
            ColliderDensity(850.0),
            LockedAxes::ROTATION_LOCKED,
        ),
        (TnuaController::<Moves>::default(), TnuaToggle::Enabled),
        TnuaConfig::<Moves>(configs.add(MovesConfig { basis: walk, jump: default() })),
        Transform::from_xyz(-5.0, 1.0 + FLOAT_HEIGHT, 0.0),
        (Team(0), Sightable::default().with_feet(-FLOAT_HEIGHT)),
        // A game would have its camera on this child.
        children![(Sight::new(30.0), Transform::from_xyz(0.0, 0.7, 0.0))],
    ));
}

fn steer(player: Single<(&mut TnuaController<Moves>, &mut TnuaToggle, Forces, Option<&InWater>)>) {
    let (mut controller, mut toggle, mut forces, wet) = player.into_inner();
    let submerged = wet.map_or(0.0, |wet| wet.submerged);
    // On foot the controller moves the body, and water slows it. Afloat, the water carries it and the strokes push it.
    controller.basis = TnuaBuiltinWalk { desired_motion: Vec3::X * (1.0 - 0.6 * submerged), ..default() };
    *toggle = if submerged > SWIMMING { TnuaToggle::SenseOnly } else { TnuaToggle::Enabled };
    if submerged > SWIMMING {
        forces.apply_linear_acceleration(Vec3::X * 1.5);
    }
}

fn tell(
    welter: Welter,
    player: Single<(&Transform, &SeenBy, Option<&InWater>), With<TnuaToggle>>,
    mut told: Local<&'static str>,
    mut exit: MessageWriter<AppExit>,
) {
    let (place, seen_by, wet) = player.into_inner();
    let submerged = wet.map_or(0.0, |wet| wet.submerged);
    let doing = match submerged {
        0.0 => "walking",
        ..=SWIMMING => "wading",
        _ => "swimming",
    };
    if std::mem::replace(&mut *told, doing) != doing {
        println!("tick {}: {doing} at x = {:.1} m", welter.environment().tick(), place.translation.x);
    }
    if !seen_by.contains(Team(1)) {
        println!(
            "Out of the lifeguard's sight at x = {:.0} m, {:.0}% under",
            place.translation.x,
            100.0 * submerged
        );
        exit.write(AppExit::Success);
    }
}
