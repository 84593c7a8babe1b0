//! The resource that holds all game state.

use bevy::prelude::*;
use welter::{Environment, Tick};

/// All of Welter's game state. Clone it for a snapshot, and give that to
/// [`rewind_state`](crate::game::StateCommands::rewind_state).
///
/// Each tick makes it match the components, so change those. After
/// [`shift_origin`](Environment::shift_origin), move every root `Transform` by the opposite amount.
#[derive(Resource, Debug, Default, Deref, DerefMut)]
#[doc(alias("Snapshot", "Simulation", "FloatingOrigin"))]
pub struct WelterState(pub Environment);

impl Clone for WelterState {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(source);
    }
}

/// Tells a tick that is run again after a rewind from one that is run for the first time.
#[derive(Resource, Default)]
pub(crate) struct Replay {
    /// The first tick that has never been run.
    pub first_new_tick: Tick,
    /// Whether the last step ran a tick that had been run before.
    pub is_replaying: bool,
}

/// Queues a change of game state. If it is refused, the error is logged once for each `command` and field.
pub(crate) fn change_state(
    commands: &mut Commands,
    command: &'static str,
    change: impl FnOnce(&mut Environment) -> welter::Result<()> + Send + 'static,
) {
    #[derive(Resource, Default)]
    struct LoggedRefusals(Vec<(&'static str, &'static str)>);
    commands.queue(move |world: &mut World| {
        if let Some(Err(error)) = world.get_resource_mut::<WelterState>().map(|mut state| change(&mut state))
        {
            let logged = &mut world.get_resource_or_init::<LoggedRefusals>().into_inner().0;
            if !logged.contains(&(command, error.field())) {
                logged.push((command, error.field()));
                error!("Welter skips `{command}`: {error}");
            }
        }
    });
}
