//! What the player can do.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::Gate;
use super::input::Intent;
use crate::actors::{Floor, Health, Player, face, hurt, shot_wound};

/// The player walks at this many m/s.
const SPEED: f32 = 4.5;
/// How near the gate one must be to work it, in metres, and how far from it to shut it.
const GATE_REACH: (f32, f32) = (3.5, 0.7);
/// The mop cleans this many metres around the player.
const MOP_REACH: f32 = 2.5;
pub(super) const THROW_TICKS: u32 = 40;

pub(super) fn walk(
    (intent, floor, time): (Res<Intent>, Res<Floor>, Res<Time>),
    mut player: Single<&mut Transform, With<Player>>,
    solids: Query<&Solid>,
) {
    floor.slide(&mut player, intent.walk.normalize_or_zero() * SPEED * time.delta_secs(), &solids);
    face(&mut player, intent.walk);
}

pub(super) fn act(
    mut commands: Commands,
    (mut intent, welter): (ResMut<Intent>, Welter),
    player: Single<(Entity, &Transform, &mut Player, Option<&LockedTarget>)>,
    gate: Single<(&Transform, &mut Solid), With<Gate>>,
    mut targets: Query<(Entity, &Transform, &mut Health)>,
) {
    let (entity, transform, mut player, locked) = player.into_inner();
    if std::mem::take(&mut intent.lock) {
        match welter.nearest_target(entity).filter(|_| locked.is_none()) {
            Some(target) => _ = commands.entity(entity).lock_target(target),
            None => _ = commands.entity(entity).unlock_target(),
        }
    }

    player.cooldown = player.cooldown.saturating_sub(1);
    let target = locked
        .map(|lock| lock.target)
        .filter(|&target| welter.look(entity, target).is_some_and(|look| look.visible));
    if std::mem::take(&mut intent.throw)
        && player.cooldown == 0
        && let Some((target, target_at, mut health)) = target.and_then(|target| targets.get_mut(target).ok())
    {
        player.cooldown = THROW_TICKS;
        hurt(commands.entity(target), &mut health, shot_wound(transform.translation, target_at.translation));
    }
    if intent.mop {
        commands.clean_blood_at(transform.translation, MOP_REACH);
    }

    let (gate_at, mut gate) = gate.into_inner();
    let away = (transform.translation - gate_at.translation).xz();
    if std::mem::take(&mut intent.work_gate)
        && away.length() < GATE_REACH.0
        && (gate.enabled || away.x.abs() > GATE_REACH.1)
    {
        gate.enabled = !gate.enabled;
    }
}
