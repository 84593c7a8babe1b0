//! What the dungeon's rules remember. A load spawns the stage afresh, and then sets these.

use bevy::prelude::*;
use bevy_welter::game::WoundCarrier;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::{Enemy, Gate, Health, Hound, Mode, Player, Stage, level};
use crate::saves::Slot;

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    stage: usize,
    leaving: Option<(usize, u32)>,
    is_gate_shut: bool,
    actors: Vec<Actor>,
}

#[derive(Serialize, Deserialize)]
struct Actor {
    slot: Slot,
    pose: Pose,
    health: i32,
    role: (Option<Player>, Option<Enemy>, Option<Hound>),
    wounds: Vec<(WelterId, welter::Wound)>,
}

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let (stage, leaving) = world.get_resource::<Stage>().map(|stage| (stage.number, stage.leaving))?;
        let is_gate_shut = world.query_filtered::<&Solid, With<Gate>>().iter(world).all(|gate| gate.enabled);
        let mut actors = world.query::<(EntityRef, &Slot, &Transform, &Health)>();
        let actors = actors.iter(world).map(|(actor, &slot, at, health)| {
            let children = actor.get::<Children>().into_iter().flatten();
            let wounds = children
                .filter_map(|&child| Some((*world.get::<WelterId>(child)?, world.get::<Wound>(child)?.0)));
            Actor {
                slot,
                pose: Pose::new(at.translation, at.rotation),
                health: health.0,
                role: (actor.get().copied(), actor.get().cloned(), actor.get().copied()),
                wounds: wounds.collect(),
            }
        });
        Some(Self { stage, leaving, is_gate_shut, actors: actors.collect() })
    }

    pub fn restore(&self, world: &mut World) {
        let Some(mut stage) = world.get_resource_mut::<Stage>() else { return };
        stage.number = self.stage;
        world.run_system_cached(level::spawn_stage).expect("its parameters are always there");
        world.resource_mut::<Stage>().leaving = self.leaving;
        world.resource_mut::<NextState<Mode>>().set(if self.leaving.is_some() {
            Mode::Transition
        } else {
            Mode::Playing
        });
        world
            .query_filtered::<&mut Solid, With<Gate>>()
            .iter_mut(world)
            .for_each(|mut gate| gate.enabled = self.is_gate_shut);

        for Actor { slot, pose, health, role: (player, enemy, hound), wounds } in &self.actors {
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
