//! Times each of Welter's systems, so that neither the game's own nor the executor's waiting count against the budget.

mod wrap;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::ecs::schedule::ScheduleLabel;
use bevy::ecs::system::ScheduleSystem;
use bevy::platform::time::Instant;
use bevy::prelude::*;

use crate::game::TickSchedule;

thread_local! {
    /// In a debug build, the renderer's guard sets this on a thread that waits for the GPU.
    pub static HAS_WAITED: Cell<bool> = const { Cell::new(false) };
}

/// A sum that systems on any thread add to.
#[derive(Clone, Default)]
pub struct Tally(Arc<AtomicU64>);

impl Tally {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    pub fn take(&self) -> u64 {
        self.0.swap(0, Ordering::Relaxed)
    }
}

#[derive(Resource, Clone, Default)]
pub struct Stopwatch {
    pub ticks: Tally,
    /// In nanoseconds.
    pub ticking: Tally,
    pub drawing: Tally,
}

/// How many systems Welter has put in the tick's schedule.
#[derive(Resource, Default)]
pub struct TickSystems(pub Tally);

fn start() -> Instant {
    HAS_WAITED.set(false);
    Instant::now()
}

pub trait AddMetered {
    fn host(&mut self) -> &mut SubApp;

    /// As `add_systems`, on the [`Stopwatch`].
    fn add_metered<M>(
        &mut self,
        label: impl ScheduleLabel,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        let world = self.host().world_mut();
        let is_tick = world.get_resource::<TickSchedule>().is_some_and(|tick| tick.0 == label.intern());
        let Stopwatch { ticking, drawing, .. } = world.get_resource_or_init::<Stopwatch>().clone();
        let own = world.get_resource_or_init::<TickSystems>().0.clone();
        let schedule = world.get_resource_or_init::<Schedules>().into_inner().entry(label);
        let keys =
            |schedule: &Schedule| schedule.graph().systems.iter().map(|(key, ..)| key).collect::<Vec<_>>();
        let before = keys(schedule);
        for key in keys(schedule.add_systems(systems)).into_iter().filter(|key| !before.contains(key)) {
            let slot = schedule.graph_mut().systems.get_mut(key).expect("it was just added");
            let (name, tally) = (slot.name(), if is_tick { &ticking } else { &drawing }.clone());
            own.add(is_tick.into());
            wrap::wrap(slot, start, move |start: Instant| {
                tally.add(start.elapsed().as_nanos() as u64);
                debug_assert!(!HAS_WAITED.get(), "{name} waited for the GPU inside a frame");
            });
        }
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
