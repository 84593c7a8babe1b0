//! What the player throws: pots of smoke, and torches.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::quay::{EDGE, FRONTS};
use super::{Intent, Progress};
use crate::actors::{Floor, Player, heading};

/// How far a throw goes with no aim, and at most, in metres.
const RANGES: [f32; 2] = [8.0, 13.0];
const FLIGHT_TICKS: u32 = 45;
const LIFE_TICKS: u32 = 1800;
const COOLDOWN_TICKS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    SmokePot,
    Torch,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Missile {
    pub kind: Kind,
    way: [Vec3; 2],
    age: u32,
}

impl Missile {
    fn place(&self) -> Vec3 {
        let share = (self.age as f32 / FLIGHT_TICKS as f32).min(1.0);
        self.way[0].lerp(self.way[1], share) + Vec3::Y * 9.0 * share * (1.0 - share)
    }

    /// Gives an entity the place and the components that the missile has at its age.
    pub fn equip(self, entity: &mut EntityWorldMut) {
        entity.insert((self, Transform::from_translation(self.place())));
        match self.kind {
            Kind::Torch => _ = entity.insert(Fire::torch().with_fuel(12.0)),
            Kind::SmokePot if self.age >= FLIGHT_TICKS => _ = entity.insert(Smoke::grenade()),
            Kind::SmokePot => {}
        }
    }
}

pub fn throw(
    mut commands: Commands,
    (mut intent, mut progress, floor): (ResMut<Intent>, ResMut<Progress>, Res<Floor>),
    player: Single<(&Transform, &mut Player)>,
) {
    let (at, mut player) = player.into_inner();
    player.cooldown = player.cooldown.saturating_sub(1);
    let Some((kind, aim)) = intent.throw.take() else { return };
    let stock = if kind == Kind::Torch { &mut progress.torches } else { &mut progress.smoke_pots };
    if *stock == 0 || player.cooldown > 0 {
        return;
    }
    (*stock, player.cooldown) = (*stock - 1, COOLDOWN_TICKS);
    let here = at.translation.xz();
    let there = here + aim.map_or(heading(at) * RANGES[0], |aim| (aim - here).clamp_length_max(RANGES[1]));
    let there = there.with_y(there.y.max(FRONTS + 0.5));
    let is_at_sea = there.y > EDGE && floor.is_built_on(there);
    let landing = Vec3::new(there.x, if is_at_sea { -0.6 } else { (floor.height)(there) + 0.08 }, there.y);
    let missile = Missile { kind, way: [at.translation + Vec3::Y * 1.3, landing], age: 0 };
    commands.spawn_empty().queue(move |mut entity: EntityWorldMut| missile.equip(&mut entity));
}

pub fn fly(mut commands: Commands, missiles: Query<(Entity, &mut Missile)>) {
    for (entity, mut missile) in missiles {
        missile.age += 1;
        let now = *missile;
        match now.age {
            ..=FLIGHT_TICKS => {
                _ = commands.entity(entity).queue(move |mut it: EntityWorldMut| now.equip(&mut it))
            }
            LIFE_TICKS.. => commands.entity(entity).despawn(),
            _ => {}
        }
    }
}
