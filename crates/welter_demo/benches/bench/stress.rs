//! The scene `stress` with no renderer, stepped and timed one tick at a time.

use std::time::Instant;

use bevy::prelude::*;
use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::{Args, offscreen};

/// In this many ticks the bodies settle and the smoke reaches its full count.
pub const RUN_UP: u64 = 900;

pub struct Stress {
    pub app: App,
}

/// The nanoseconds of one tick.
pub struct TickTime {
    /// All of Welter's systems, with the pushes that they give to the bodies.
    pub welter: f64,
    /// The whole fixed schedule, with the physics engine's step.
    pub whole: f64,
}

#[derive(Resource)]
struct Stopwatch {
    tick_started: Instant,
    whole_ns: f64,
    jolt_pushes_ns: f64,
}

impl Stress {
    /// Builds the scene on one thread. `options` are the demo's.
    pub fn new(options: &[&str]) -> Self {
        let args = Args::parse_from(["demo", "stress", "--threads", "1"].iter().chain(options));
        let mut app = welter_demo::headless(&args).unwrap();
        // A slow machine would otherwise log that it is over budget.
        app.world_mut().resource_mut::<Budget>().limits_mut(Tier::High).cpu_milliseconds = f32::INFINITY;
        let start = |mut watch: ResMut<Stopwatch>| watch.tick_started = Instant::now();
        let stop =
            |mut watch: ResMut<Stopwatch>| watch.whole_ns = watch.tick_started.elapsed().as_nanos() as f64;
        app.insert_resource(Stopwatch { tick_started: Instant::now(), whole_ns: 0.0, jolt_pushes_ns: 0.0 })
            .add_systems(FixedFirst, start)
            .add_systems(FixedLast, stop);
        if app.world().contains_resource::<JoltWorld>() {
            let timed = time_jolt_pushes.after(WelterSystems::Publish).before(JoltSystems::Step);
            app.add_systems(FixedPostUpdate, timed);
        }
        Self { app }
    }

    pub fn state(&self) -> &welter::Environment {
        self.app.world().resource::<WelterState>()
    }

    pub fn skip(&mut self, ticks: u64) {
        offscreen::run_ticks(&mut self.app, ticks, 60).unwrap();
    }

    /// Runs one tick, and checks that it floated the bodies, burnt the fires and moved the smoke.
    pub fn tick(&mut self) -> TickTime {
        self.skip(1);
        let state = self.state();
        let (pushes, fires) = (state.buoyancy().pushes().len(), state.fires().plumes().count());
        let puffs = state.smokes().puffs().len();
        assert!(
            pushes >= 80 && fires == 20 && puffs > 200,
            "{pushes} pushes, {fires} fires and {puffs} puffs"
        );

        let metered = 1.0e6 * f64::from(self.app.world().resource::<BudgetUse>().ticking_milliseconds);
        assert!(metered > 0.0, "the tick's systems were not timed");
        let &Stopwatch { whole_ns, jolt_pushes_ns, .. } = self.app.world().resource();
        TickTime { welter: metered + jolt_pushes_ns, whole: whole_ns - jolt_pushes_ns }
    }
}

/// Jolt's bodies are pushed inside the system that steps its world, which the budget does not time. So the pushes are
/// applied once more here, on a stopwatch. A push sets velocities outright, so a second one changes nothing.
fn time_jolt_pushes(state: Res<WelterState>, mut world: ResMut<JoltWorld>, mut watch: ResMut<Stopwatch>) {
    let start = Instant::now();
    world.push_bodies(&state).unwrap();
    watch.jolt_pushes_ns = start.elapsed().as_nanos() as f64;
}
