//! The rules: two players on a pier, who can throw torches and knives. Every machine runs all of them.

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_welter::prelude::*;

/// One bit for each of right, left, down, up, torch and knife.
pub type Config = GgrsConfig<u8>;
pub const TORCH: u8 = 1 << 4;
pub const KNIFE: u8 = 1 << 5;
pub const PIER: Vec3 = Vec3::new(12.0, 3.0, 5.0);

#[derive(Component, Clone, Copy)]
#[require(Rollback)]
pub struct Player {
    pub handle: usize,
    cooldown: u8,
}

/// With its velocity.
#[derive(Component, Clone, Copy)]
#[require(Rollback)]
pub struct Torch(Vec3);

pub fn plugin(app: &mut App) {
    app.add_plugins((GgrsPlugin::<Config>::default(), WelterPlugins::new(GgrsSchedule), WelterGgrsPlugin))
        .rollback_component_with_copy::<Transform>()
        .rollback_component_with_copy::<Player>()
        .rollback_component_with_copy::<Torch>()
        .insert_resource(Wind::new(Vec3::X * 2.0))
        .add_systems(Startup, (spawn_level, spawn_players).chain())
        .add_systems(GgrsSchedule, (throw, walk, fly).chain().before(WelterSystems::Identify));
}

fn spawn_level(mut commands: Commands) {
    commands.spawn(Water::ocean(SeaState::CALM));
    commands.spawn((Solid::new(Shape::Cuboid { size: PIER }), Transform::from_xyz(0.0, -0.5, 0.0)));
    for x in [-1.0, 0.0, 1.0] {
        commands.spawn((
            Solid::new(Shape::cuboid(0.9, 1.4, 0.9)),
            Flammable::OIL,
            Transform::from_xyz(x, 1.7, -1.0),
        ));
    }
}

pub fn spawn_players(mut commands: Commands) {
    for (handle, x) in [-3.0, 3.0].into_iter().enumerate() {
        let eyes = (Sight::new(7.0), Team(handle as u8), WaterSensor::default());
        commands.spawn((Player { handle, cooldown: 0 }, eyes, Transform::from_xyz(x, 1.0, 0.0)));
    }
}

fn way(input: u8) -> Vec3 {
    let held = |bit: u8| f32::from(input >> bit & 1);
    Vec3::new(held(0) - held(1), 0.0, held(2) - held(3)).normalize_or_zero()
}

fn throw(
    mut commands: Commands,
    inputs: Res<PlayerInputs<Config>>,
    welter: Welter,
    mut players: Query<(Entity, &mut Player, &Transform)>,
) {
    // A query's order differs after a rollback, and the order of spawning decides ids.
    for (entity, mut player, at) in players.iter_mut().sort_by_key::<&Player, _>(|player| player.handle) {
        let (input, _) = inputs[player.handle];
        player.cooldown = player.cooldown.saturating_sub(1);
        if player.cooldown > 0 || input & (TORCH | KNIFE) == 0 {
            continue;
        }
        player.cooldown = 30;
        if input & TORCH != 0 {
            let flight = Torch(way(input).normalize_or(Vec3::NEG_Z) * 5.0 + Vec3::Y * 3.0);
            let hand = Transform::from_translation(at.translation + Vec3::Y);
            commands.spawn((flight, Fire::torch(), WaterSensor::new(Shape::sphere(0.15)), hand));
        } else if let Some(foe) = welter.nearest_target(entity) {
            let there = welter.last_known_position(Team(player.handle as u8), foe).unwrap_or_default();
            commands
                .entity(foe)
                .wound(Wound::shot(there + Vec3::Y, (there - at.translation).normalize_or(Vec3::X)));
        }
    }
}

fn walk(inputs: Res<PlayerInputs<Config>>, players: Query<(&Player, &mut Transform)>) {
    for (player, mut at) in players {
        at.translation += way(inputs[player.handle].0) * 4.0 / 60.0;
        let is_on_pier = at.translation.xz().abs().cmple(0.5 * PIER.xz()).all();
        at.translation.y = if is_on_pier { 1.0 } else { (at.translation.y - 0.08).max(-1.0) };
    }
}

fn fly(mut commands: Commands, torches: Query<(Entity, &mut Torch, &mut Transform)>) {
    for (entity, mut torch, mut at) in torches {
        torch.0.y -= 9.81 / 60.0;
        at.translation += torch.0 / 60.0;
        if at.translation.y < -2.0 {
            commands.entity(entity).despawn();
        }
    }
}
