//! Waits for the warm-up, shows the budget, and walks an active zone along a row of fires. The governor picks the tier.
//!
//! `cargo run -p bevy_welter --features panel --example budget`

use bevy::prelude::*;
use bevy_welter::prelude::*;
use bevy_welter::render::BudgetPanelPlugin;

#[derive(Component)]
struct LoadingScreen;

fn main() {
    let mut budget = Budget::up_to(Tier::High).with_frame_rate(60.0);
    budget.limits_mut(Tier::Performance).fire_lights = 3;
    App::new()
        .add_plugins((DefaultPlugins, WelterPlugins::default(), BudgetPanelPlugin))
        .insert_resource(budget)
        .add_systems(Startup, light_the_road)
        .add_systems(Update, (lift_curtain, tell))
        .add_systems(FixedUpdate, walk.run_if(effects_are_ready))
        .run();
}

fn light_the_road(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for step in 0..1000 {
        commands.spawn((
            Fire::campfire(),
            Transform::from_xyz(4.0 * (step % 2) as f32 - 2.0, 0.0, -5.0 * step as f32),
        ));
    }
    let road = meshes.add(Plane3d::default().mesh().size(30.0, 10_000.0));
    commands.spawn((Mesh3d(road), MeshMaterial3d(materials.add(Color::srgb(0.4, 0.4, 0.35)))));
    // Only the fires within 40 m of this cost any time.
    commands.spawn((Camera3d::default(), ZoneAnchor::sphere(40.0), Transform::from_xyz(0.0, 2.0, 6.0)));
    let whole = Node { width: percent(100), height: percent(100), ..default() };
    commands.spawn((LoadingScreen, Text::default(), whole, BackgroundColor(Color::BLACK)));
}

fn lift_curtain(
    mut commands: Commands,
    readiness: Res<Readiness>,
    screen: Single<(Entity, &mut Text), With<LoadingScreen>>,
) {
    let (entity, mut text) = screen.into_inner();
    text.0 = format!("Loading: {:.0}%", 100.0 * readiness.progress());
    if readiness.is_ready() {
        info!("The game begins");
        commands.entity(entity).despawn();
    }
}

fn walk(time: Res<Time>, mut walker: Single<&mut Transform, With<ZoneAnchor>>) {
    walker.translation.z -= 3.0 * time.delta_secs();
}

fn tell(
    mut changes: MessageReader<TierChanged>,
    mut overs: MessageReader<OverBudget>,
    parked: Query<(), With<Parked>>,
) {
    for TierChanged { from, to, .. } in changes.read() {
        info!("The tier went from {from:?} to {to:?}, with {} fires parked", parked.count());
    }
    for line in overs.read() {
        info!("{} is {:.2}, and may be {:.2}", line.name, line.used, line.limit);
    }
}
