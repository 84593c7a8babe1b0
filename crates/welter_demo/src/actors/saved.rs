//! What the actors remember.

use bevy::prelude::*;
use bevy_welter::game::WoundCarrier;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::guard::Enemy;
use super::hound::Hound;
use super::{Health, Player};
use crate::saves::{Slot, despawn_all};

#[derive(Serialize, Deserialize)]
pub struct Cast(Vec<Actor>);

#[derive(Serialize, Deserialize)]
struct Actor {
    slot: Slot,
    pose: Pose,
    health: i32,
    player: Option<Player>,
    enemy: Option<Enemy>,
    hound: Option<Hound>,
    wounds: Vec<(WelterId, welter::Wound)>,
}

impl Cast {
    pub fn of(world: &mut World) -> Self {
        let mut actors = world.query::<(EntityRef, &Slot, &Transform, &Health)>();
        let actors = actors.iter(world).map(|(actor, &slot, at, health)| {
            let children = actor.get::<Children>().into_iter().flatten();
            let wounds = children
                .filter_map(|&child| Some((*world.get::<WelterId>(child)?, world.get::<Wound>(child)?.0)));
            Actor {
                slot,
                pose: Pose::new(at.translation, at.rotation),
                health: health.0,
                player: actor.get().copied(),
                enemy: actor.get().cloned(),
                hound: actor.get().copied(),
                wounds: wounds.collect(),
            }
        });
        Self(actors.collect())
    }

    pub fn restore(&self, world: &mut World) {
        despawn_all::<WoundCarrier>(world);
        for Actor { slot, pose, health, player, enemy, hound, wounds } in &self.0 {
            let Some((entity, _)) = world.query::<(Entity, &Slot)>().iter(world).find(|it| it.1 == slot)
            else {
                continue;
            };
            let mut actor = world.entity_mut(entity);
            actor.insert((
                Transform::from_translation(pose.position).with_rotation(pose.rotation),
                Health(*health),
            ));
            player.iter().for_each(|&player| _ = actor.insert(player));
            enemy.iter().for_each(|enemy| _ = actor.insert(enemy.clone()));
            hound.iter().for_each(|&hound| _ = actor.insert(hound));
            wounds.iter().for_each(|&(id, wound)| _ = actor.with_child((id, Wound(wound), WoundCarrier)));
        }
    }
}
