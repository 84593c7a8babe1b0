//! The order of a tick: its parts, and each plugin's turn within a part.

use std::collections::BTreeSet;

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use crate::metering::AddMetered;

/// The parts of a tick, in the order that they run. All of them come just before the physics step.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("WelterSet", "SystemSet"))]
pub enum WelterSystems {
    /// Gives ids to new entities.
    Identify,
    /// Reads the physics engine's colliders.
    Describe,
    /// Makes game state match the components.
    Reconcile,
    /// Reads where bodies and sensors are.
    Report,
    /// Runs the tick.
    Step,
    /// Pushes bodies, and writes components and messages.
    Publish,
}

/// The schedule that ticks run in.
#[derive(Resource, Clone, Copy)]
pub(crate) struct TickSchedule(pub InternedScheduleLabel);

impl TickSchedule {
    pub fn of(app: &App) -> Self {
        *app.world().get_resource().expect("add `WelterPlugins` before this plugin")
    }

    /// Whether ticks follow `Time<Fixed>`, so that a frame falls between two of them.
    pub fn is_fixed(self) -> bool {
        [
            FixedFirst.intern(),
            FixedPreUpdate.intern(),
            FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ]
        .contains(&self.0)
    }
}

/// A plugin's turn within each of [`WelterSystems`]. Lower ranks go first, and equal ranks go by name, so the order does not
/// depend on which plugins an app has or on when they were added.
///
/// The kernel has rank 0, the game's systems 100 to 700, physics engines 800 and the zone 900.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TickOrder {
    pub rank: u16,
    pub name: &'static str,
}

/// The systems that one plugin has in one part of the tick.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Turn(WelterSystems, TickOrder);

/// The plugins that have a turn in each part so far.
#[derive(Resource, Default)]
struct Turns(bevy::platform::collections::HashMap<WelterSystems, BTreeSet<TickOrder>>);

/// How a plugin joins the tick.
pub(crate) trait AddToTick {
    /// Gives the set for a plugin's turn in a part of the tick, ordered against all other turns.
    fn turn(&mut self, order: TickOrder, part: WelterSystems) -> Turn;

    /// Adds systems to a plugin's turn. Their time counts against the budget.
    fn add_to_tick<M>(
        &mut self,
        order: TickOrder,
        part: WelterSystems,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;

    /// Runs a set only in the ticks in which `in_use` holds. That is asked once a tick, before the set's first system.
    fn run_only_if<M>(&mut self, set: impl SystemSet, in_use: impl SystemCondition<M>) -> &mut Self;
}

impl AddToTick for App {
    fn turn(&mut self, order: TickOrder, part: WelterSystems) -> Turn {
        let (schedule, turn) = (TickSchedule::of(self).0, Turn(part, order));
        let taken = self.world_mut().get_resource_or_init::<Turns>().into_inner().0.entry(part).or_default();
        if !taken.contains(&order) {
            // Ordering it against its two neighbours is enough, since those are ordered against the rest.
            let mut config = turn.in_set(part);
            if let Some(&earlier) = taken.range(..order).next_back() {
                config = config.after(Turn(part, earlier));
            }
            if let Some(&later) = taken.range(order..).next() {
                config = config.before(Turn(part, later));
            }
            taken.insert(order);
            self.configure_sets(schedule, config);
        }
        turn
    }

    fn add_to_tick<M>(
        &mut self,
        order: TickOrder,
        part: WelterSystems,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let (schedule, turn) = (TickSchedule::of(self).0, self.turn(order, part));
        self.add_metered(schedule, systems.in_set(turn))
    }

    fn run_only_if<M>(&mut self, set: impl SystemSet, in_use: impl SystemCondition<M>) -> &mut Self {
        self.configure_sets(TickSchedule::of(self).0, set.run_if(in_use))
    }
}
