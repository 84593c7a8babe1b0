//! Reads, judges and publishes each line of the budget.

use bevy::diagnostic::{
    Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore, RegisterDiagnostic,
};
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::quality::Quality;
use super::usage::{BudgetLine, BudgetUse};
use crate::game::WelterState;
use crate::metering::Stopwatch;
use crate::render::gpu::MemoryTracker;

/// The lines that a tier limits. All effects share them, and game state's pools follow them.
const TIER_LINES: [&str; 5] = ["cpu_milliseconds", "gpu_bytes", "particles", "fire_lights", "simulations"];
/// A line is exceeded after this many frames over its limit. The GPU's side of a change comes a frame or two late.
const FRAMES_OVER: u32 = 3;
/// A pool counts as exceeded for this many real seconds after it turned something away.
const REFUSAL_SECONDS: f64 = 1.0;
/// Two warnings about one line are at least this many real seconds apart.
const WARNING_SECONDS: f64 = 10.0;
/// What a higher tier began may take this many real seconds to finish after a drop of tier.
const WIND_DOWN_SECONDS: f64 = 10.0;

/// A line has gone over its limit, or its pool has begun to turn things away.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
pub struct OverBudget(pub BudgetLine);

/// A running median of times in nanoseconds. It is 0 until half of its window is filled, so a slow start is not judged.
struct Median([u32; 63], usize);

impl Default for Median {
    fn default() -> Self {
        Self([0; 63], 0)
    }
}

impl Median {
    fn add(&mut self, nanoseconds: u64) {
        self.0[self.1] = nanoseconds.try_into().unwrap_or(u32::MAX);
        self.1 = (self.1 + 1) % self.0.len();
    }

    fn milliseconds(&self) -> f32 {
        let mut times = self.0;
        *times.select_nth_unstable(self.0.len() / 2).1 as f32 * 1.0e-6
    }
}

/// What is remembered of one line between frames.
struct LineMonitor {
    path: DiagnosticPath,
    frames_over: u32,
    refused: u64,
    /// The real times of the last refusal and of the last warning.
    refused_at: f64,
    warned_at: f64,
}

impl LineMonitor {
    /// Takes in this frame's reading. While a line is excused, neither an excess nor a refusal counts.
    fn is_exceeded(&mut self, line: &BudgetLine, now: f64, is_excused: bool) -> bool {
        let is_over = !is_excused && line.used > line.limit;
        self.frames_over = if is_over { self.frames_over.saturating_add(1) } else { 0 };
        if std::mem::replace(&mut self.refused, line.refused) < line.refused && !is_excused {
            self.refused_at = now;
        }
        self.frames_over >= FRAMES_OVER || now <= self.refused_at + REFUSAL_SECONDS
    }

    fn warn(
        &mut self,
        &BudgetLine { name, used, limit, refused }: &BudgetLine,
        now: f64,
        tier: welter::Tier,
    ) {
        if now < self.warned_at + WARNING_SECONDS {
            return;
        }
        self.warned_at = now;
        if used > limit {
            warn!(
                "Welter is over budget: `{name}` is {used:.2}, and the {} tier allows {limit:.2}",
                tier.name()
            );
        } else {
            warn!("Welter is over budget: `{name}` is {limit}, and {refused} have not fitted");
        }
    }
}

/// One monitor for each of [`BudgetUse::lines`], in the same order.
#[derive(Resource)]
pub(super) struct LineMonitors(Vec<LineMonitor>);

const DRAWING: DiagnosticPath = DiagnosticPath::const_new("welter/drawing_milliseconds");
const TIER: DiagnosticPath = DiagnosticPath::const_new("welter/tier");

pub(super) fn plugin(app: &mut App) {
    let names = TIER_LINES.into_iter().chain(welter::Environment::default().pools().map(|pool| pool.setting));
    let monitors: Vec<_> = names
        .map(|name| LineMonitor {
            path: DiagnosticPath::new(format!("welter/{name}")),
            frames_over: 0,
            refused: 0,
            refused_at: f64::NEG_INFINITY,
            warned_at: f64::NEG_INFINITY,
        })
        .collect();
    for path in monitors.iter().map(|monitor| monitor.path.clone()).chain([DRAWING, TIER]) {
        app.register_diagnostic(Diagnostic::new(path));
    }
    app.world_mut().resource_mut::<BudgetUse>().exceeded.reserve(monitors.len());
    app.insert_resource(LineMonitors(monitors)).init_resource::<MemoryTracker>().add_message::<OverBudget>();
}

#[derive(Default)]
pub(super) struct Times {
    tick: Median,
    drawing: Median,
}

pub(super) fn read_lines(
    mut used: ResMut<BudgetUse>,
    (state, quality): (Res<WelterState>, Res<Quality>),
    (stopwatch, memory): (Res<Stopwatch>, Res<MemoryTracker>),
    mut times: Local<Times>,
) {
    let ticking = stopwatch.ticking.take();
    used.ticking_milliseconds = 1.0e-6 * ticking as f32;
    if let Some(each) = ticking.checked_div(stopwatch.ticks.take()) {
        times.tick.add(each);
    }
    times.drawing.add(stopwatch.drawing.take());
    let BudgetUse { lines, gpu_memory, drawing_milliseconds, counts, .. } = &mut *used;
    *drawing_milliseconds = times.drawing.milliseconds();
    memory.copy_to(gpu_memory);

    let own = [
        (times.tick.milliseconds().into(), quality.cpu_milliseconds.into(), 0),
        (gpu_memory.total() as f64, quality.gpu_bytes as f64, 0),
        (counts.particles.into(), quality.particles.into(), counts.particles_lost),
        (counts.fire_lights as f64, quality.fire_lights.into(), 0),
        (counts.simulations as f64, quality.simulations.into(), 0),
    ];
    let pools =
        state.pools().map(|pool| (pool.setting, (pool.used as f64, pool.capacity as f64, pool.refused)));
    lines.clear();
    let all = TIER_LINES.into_iter().zip(own).chain(pools);
    lines.extend(all.map(|(name, (used, limit, refused))| BudgetLine { name, used, limit, refused }));
}

/// Takes over a loaded game's counts of refusals, so that old refusals are not reported as new.
pub(super) fn adopt_refusals(state: Res<WelterState>, mut monitors: ResMut<LineMonitors>) {
    for (monitor, pool) in monitors.0[TIER_LINES.len()..].iter_mut().zip(state.pools()) {
        monitor.refused = monitor.refused.max(pool.refused);
    }
}

pub(super) fn judge_lines(
    (mut used, mut monitors): (ResMut<BudgetUse>, ResMut<LineMonitors>),
    (quality, time): (Res<Quality>, Res<Time<Real>>),
    mut over: MessageWriter<OverBudget>,
    mut changed_at: Local<f64>,
) {
    let (BudgetUse { lines, exceeded, counts, .. }, now) = (&mut *used, time.elapsed_secs_f64());
    *changed_at = if quality.is_changed() { now } else { *changed_at };
    let is_excused = counts.is_winding_down && now < *changed_at + WIND_DOWN_SECONDS;
    for (index, (line, monitor)) in lines.iter().zip(&mut monitors.0).enumerate() {
        if !monitor.is_exceeded(line, now, is_excused && index < TIER_LINES.len()) {
            exceeded.retain(|&other| other != line.name);
        } else if !exceeded.contains(&line.name) {
            exceeded.push(line.name);
            over.write(OverBudget(*line));
            monitor.warn(line, now, quality.tier);
        }
    }
}

pub(super) fn publish_lines(
    (used, monitors, quality): (Res<BudgetUse>, Res<LineMonitors>, Res<Quality>),
    mut store: ResMut<DiagnosticsStore>,
) {
    let (time, others) =
        (Instant::now(), [(DRAWING, used.drawing_milliseconds.into()), (TIER, (quality.tier as u8).into())]);
    let lines = monitors.0.iter().zip(&used.lines).map(|(monitor, line)| (&monitor.path, line.used));
    for (path, value) in lines.chain(others.iter().map(|(path, value)| (path, *value))) {
        if let Some(diagnostic) = store.get_mut(path).filter(|diagnostic| diagnostic.is_enabled) {
            diagnostic.add_measurement(DiagnosticMeasurement { time, value });
        }
    }
}
