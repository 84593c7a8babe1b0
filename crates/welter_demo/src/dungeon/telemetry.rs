//! What sight is doing, for the screen, the report and the tests.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::Serialize;
use welter::Unseen;

use super::{ENEMY_RANGE, Enemy, FogChoice, GiveUp, Health, PLAYERS, Player};

/// The state of sight in this frame.
#[derive(Resource, Clone, Debug, Default, Serialize)]
pub struct Telemetry {
    /// Whether fog is drawn.
    pub fog_enabled: bool,
    /// How many rays each fan has.
    pub rays: usize,
    /// How far the player sees, in metres.
    pub player_range: f32,
    /// How far a guard sees, in metres.
    pub enemy_range: f32,
    /// How many guards the player sees.
    pub visible_enemies: usize,
    /// The guard that is locked on, or else the nearest.
    pub target: Option<TargetTelemetry>,
}

/// Sight between the player and one guard.
#[derive(Clone, Debug, Serialize)]
pub struct TargetTelemetry {
    /// The guard's name.
    pub name: String,
    /// Whether the player is locked on the guard.
    pub locked: bool,
    /// Whether the player sees the guard.
    pub visible: bool,
    /// Why the player does not see the guard: `out_of_range`, `outside_cone`, `blocked` or `smoke`.
    pub why_not: Option<&'static str>,
    /// Whether the guard sees the player.
    pub sees_player: bool,
    /// Whether no solid is between the player and the guard.
    pub line_of_sight: bool,
    /// The distance between the player and the guard, in metres.
    pub distance: f32,
    /// Why it ended its last chase.
    pub gave_up: Option<GiveUp>,
    /// The hits that it can still take.
    pub health: i32,
}

pub(crate) fn update_telemetry(
    mut telemetry: ResMut<Telemetry>,
    (welter, enabled, choice): (Welter, Res<FogEnabled>, Res<FogChoice>),
    player: Single<(Entity, &Sight, Option<&LockedTarget>), With<Player>>,
    guards: Query<(Entity, &Name, &Enemy, &Health)>,
) {
    let (player, sight, lock) = *player;
    let targets = guards.iter().filter_map(|(guard, name, enemy, health)| {
        let look = welter.look(player, guard)?;
        Some(TargetTelemetry {
            name: name.into(),
            locked: lock.is_some_and(|lock| lock.target == guard),
            visible: look.visible,
            why_not: look.reason.map(|reason| match reason {
                Unseen::OutOfRange => "out_of_range",
                Unseen::OutsideCone => "outside_cone",
                Unseen::Blocked(_) => "blocked",
                _ => "smoke",
            }),
            sees_player: welter.sees(guard, player),
            line_of_sight: look.line_of_sight_clear,
            distance: look.distance,
            gave_up: enemy.gave_up,
            health: health.0,
        })
    });
    *telemetry = Telemetry {
        fog_enabled: enabled.0,
        rays: welter::Fan::new(choice.rays).rays(),
        player_range: sight.range,
        enemy_range: ENEMY_RANGE,
        visible_enemies: welter.visible_enemies(PLAYERS).count(),
        target: targets.min_by(|a, b| b.locked.cmp(&a.locked).then(a.distance.total_cmp(&b.distance))),
    };
}
