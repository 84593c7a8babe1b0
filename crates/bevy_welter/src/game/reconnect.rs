//! Ties entities to game state that has been put in place of the old.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use welter::{Environment, Save, Subsystem, Tick};

use super::commands::Sealed;
use super::{BloodSettings, Couplings, SightSettings, WelterState, Wind};

/// Finds each id's entity again, and writes the computed components. It never changes what a checksum covers.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AfterLoad;

/// Tells a replay from a tick that is run for the first time.
#[derive(Resource, Default)]
pub(super) struct Frontier {
    /// The first tick that has not been run.
    pub next: Tick,
    /// Whether the last step had been.
    pub is_replaying: bool,
}

/// Replaces game state. Each entity takes up the state that has its [`WelterId`](super::WelterId), and has its computed
/// components at once. So give these after the commands that spawn the entities: state that has no entity by the next
/// tick is dropped.
pub trait StateCommands: Sealed {
    /// Takes the tick and the systems that a save holds. [`Wind`], [`Couplings`], [`BloodSettings`] and [`SightSettings`] are
    /// set from it.
    fn load_state(&mut self, save: Save);

    /// Goes back to a snapshot, which is a clone of [`WelterState`]. The ticks up to the present then count as replays.
    /// The resources that you set, such as [`Wind`], are yours to put back, as components are.
    fn rewind_state(&mut self, snapshot: &Environment);
}

impl StateCommands for World {
    fn load_state(&mut self, save: Save) {
        self.resource_mut::<WelterState>().load(&save);
        self.resource_mut::<Frontier>().next = save.tick();
        adopt_settings(self, save.systems());
    }

    fn rewind_state(&mut self, snapshot: &Environment) {
        self.resource_mut::<WelterState>().0.clone_from(snapshot);
        super::take_back_ids(self);
        self.run_schedule(AfterLoad);
    }
}

impl StateCommands for Commands<'_, '_> {
    fn load_state(&mut self, save: Save) {
        self.queue(|world: &mut World| world.load_state(save));
    }

    fn rewind_state(&mut self, snapshot: &Environment) {
        let snapshot = snapshot.clone();
        self.queue(move |world: &mut World| world.rewind_state(&snapshot));
    }
}

fn adopt_settings(world: &mut World, held: &[Subsystem]) {
    let state = world.resource::<WelterState>();
    let (couplings, wind, blood) = (*state.couplings(), *state.winds().wind(), *state.blood().settings());
    let sight =
        SightSettings { padding: state.perception().padding(), alliances: *state.perception().alliances() };
    world.insert_resource(Couplings(couplings));
    if held.contains(&Subsystem::Wind) {
        world.insert_resource(Wind(wind));
    }
    if held.contains(&Subsystem::Blood) {
        world.insert_resource(BloodSettings(blood));
    }
    if held.contains(&Subsystem::Sight) {
        world.insert_resource(sight);
    }
    world.run_schedule(AfterLoad);
}
