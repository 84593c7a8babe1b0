//! Replaces game state by a save or a snapshot, and ties the entities to it again.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use welter::{Environment, Save, Subsystem};

use super::ids::take_back_ids;
use super::state::{Replay, WelterState};

/// Runs after a load or a rewind. Its systems find each id's entity again, and write the computed components. They must not
/// change anything that a checksum covers.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AfterLoad;

/// Triggered just before [`AfterLoad`] runs.
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateReplaced {
    Load,
    Rewind,
}

impl StateReplaced {
    fn announce(self, world: &mut World) {
        world.trigger(self);
        world.flush();
        world.run_schedule(AfterLoad);
    }
}

/// Lists, for each settings resource, the part of a save that holds it and a function that sets it from game state.
#[derive(Resource, Default)]
pub(super) struct SavedSettings(Vec<(Subsystem, Box<dyn Fn(&mut World) + Send + Sync>)>);

impl SavedSettings {
    pub fn add<R: Resource>(
        &mut self,
        subsystem: Subsystem,
        read: impl Fn(&Environment) -> Option<R> + Send + Sync + 'static,
    ) {
        let adopt = move |world: &mut World| match read(world.resource::<WelterState>()) {
            Some(settings) => world.insert_resource(settings),
            None => _ = world.remove_resource::<R>(),
        };
        self.0.push((subsystem, Box::new(adopt)));
    }
}

pub(crate) fn load_save(world: &mut World, save: &Save) {
    world.resource_mut::<WelterState>().load(save);
    world.resource_mut::<Replay>().first_new_tick = save.tick();
    // Without this, the next tick would overwrite the loaded settings with those of the old resources.
    adopt_settings(world, save.systems());
    StateReplaced::Load.announce(world);
}

/// Sets the resources that hold the settings of some systems from game state.
pub(super) fn adopt_settings(world: &mut World, systems: &[Subsystem]) {
    world.resource_scope(|world, settings: Mut<SavedSettings>| {
        let held = settings.0.iter().filter(|(subsystem, _)| systems.contains(subsystem));
        held.for_each(|(_, adopt)| adopt(world));
    });
}

/// Call this once [`WelterState`] and the game's entities have been put back to an earlier tick.
pub(crate) fn finish_rewind(world: &mut World) {
    world.run_system_cached(take_back_ids).expect("game state is there");
    StateReplaced::Rewind.announce(world);
}
