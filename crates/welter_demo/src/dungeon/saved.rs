//! What the dungeon's rules remember. A load spawns the stage afresh, and then sets these.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Gate, Mode, Stage, level};
use crate::actors::Cast;

#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    stage: usize,
    leaving: Option<(usize, u32)>,
    is_gate_shut: bool,
    actors: Cast,
}

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let (stage, leaving) = world.get_resource::<Stage>().map(|stage| (stage.number, stage.leaving))?;
        let is_gate_shut = world.query_filtered::<&Solid, With<Gate>>().iter(world).all(|gate| gate.enabled);
        Some(Self { stage, leaving, is_gate_shut, actors: Cast::of(world) })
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
        self.actors.restore(world);
    }
}
