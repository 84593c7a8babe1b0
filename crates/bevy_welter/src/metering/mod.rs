//! Times each of Welter's systems, so that neither the game's own nor the executor's waiting count against the budget.

mod wrap;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleConfigs, ScheduleLabel};
use bevy::ecs::system::ScheduleSystem;
use bevy::platform::time::Instant;
use bevy::prelude::*;

thread_local! {
    /// In a debug build, the renderer's guard sets this flag on a thread that waits for the GPU.
    pub static HAS_WAITED: Cell<bool> = const { Cell::new(false) };
}

/// A sum that systems on any thread add to.
#[derive(Clone, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    #[cfg(feature = "render")]
    pub fn take(&self) -> u64 {
        self.0.swap(0, Ordering::Relaxed)
    }
}

/// What Welter's systems have spent since the sums were last taken.
#[derive(Resource, Clone, Default)]
pub struct Stopwatch {
    /// How many ticks were run.
    pub ticks: Counter,
    /// The time in the tick's schedule, in nanoseconds.
    pub ticking: Counter,
    /// The time in all other schedules, in nanoseconds.
    pub drawing: Counter,
}

/// Says which schedule's systems count as ticking, and counts those that Welter has put there.
#[derive(Resource)]
pub struct TickSystems {
    schedule: InternedScheduleLabel,
    pub count: usize,
}

impl TickSystems {
    pub fn new(schedule: InternedScheduleLabel) -> Self {
        Self { schedule, count: 0 }
    }
}

/// Adds systems to a schedule, wraps each so that its time is added to `nanoseconds`, and says how many there were.
fn add_timed(
    schedule: &mut Schedule,
    systems: ScheduleConfigs<ScheduleSystem>,
    nanoseconds: Counter,
) -> usize {
    let keys = |schedule: &Schedule| schedule.graph().systems.iter().map(|(key, ..)| key).collect::<Vec<_>>();
    let before = keys(schedule);
    let mut added = keys(schedule.add_systems(systems));
    added.retain(|key| !before.contains(key));
    for &key in &added {
        let slot = schedule.graph_mut().systems.get_mut(key).expect("it was just added");
        let (name, nanoseconds) = (slot.name(), nanoseconds.clone());
        wrap::wrap(slot, start, move |start: Instant| {
            nanoseconds.add(start.elapsed().as_nanos() as u64);
            debug_assert!(!HAS_WAITED.get(), "{name} waited for the GPU inside a frame");
        });
    }
    added.len()
}

fn start() -> Instant {
    HAS_WAITED.set(false);
    Instant::now()
}

/// The same as [`AddMetered::add_metered`], for an app that is running already.
pub fn add_metered_to<M>(
    world: &mut World,
    label: impl ScheduleLabel,
    systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
) {
    let is_tick = world.get_resource::<TickSystems>().is_some_and(|tick| tick.schedule == label.intern());
    let Stopwatch { ticking, drawing, .. } = world.get_resource_or_init::<Stopwatch>().clone();
    let schedule = world.get_resource_or_init::<Schedules>().into_inner().entry(label);
    let added = add_timed(schedule, systems.into_configs(), if is_tick { ticking } else { drawing });
    if is_tick {
        world.resource_mut::<TickSystems>().count += added;
    }
}

/// How Welter's plugins add their systems, in the main world or the render world.
pub trait AddMetered {
    fn host(&mut self) -> &mut SubApp;

    /// Adds systems as `add_systems` does, and has their time added to the [`Stopwatch`].
    fn add_metered<M>(
        &mut self,
        label: impl ScheduleLabel,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        add_metered_to(self.host().world_mut(), label, systems);
        self
    }
}

impl AddMetered for SubApp {
    fn host(&mut self) -> &mut SubApp {
        self
    }
}

impl AddMetered for App {
    fn host(&mut self) -> &mut SubApp {
        self.main_mut()
    }
}
