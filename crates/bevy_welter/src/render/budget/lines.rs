//! Reads, judges and publishes each line of the budget.

use bevy::diagnostic::{
    Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore, RegisterDiagnostic,
};
use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::{BudgetUse, Quality};
use crate::game::WelterState;
use crate::metering::Stopwatch;
use crate::render::gpu::Ledger;

const OWN_LINES: [&str; 5] = ["cpu_milliseconds", "gpu_bytes", "particles", "fire_lights", "simulations"];
/// A line is exceeded after this many frames over its limit. The GPU's side of a change comes a frame or two late.
const FRAMES_OVER: u32 = 3;
/// In real seconds: how long a pool counts as exceeded after it turned something away, the least time between two
/// warnings about one line, and the most that a drop of tier may take to wind down.
const REFUSAL_SECONDS: f64 = 1.0;
const WARNING_SECONDS: f64 = 10.0;
const WIND_DOWN_SECONDS: f64 = 10.0;

/// One line of the budget.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[non_exhaustive]
pub struct BudgetLine {
    /// Its field in [`Limits`](welter::Limits) or [`Settings`](welter::Settings).
    pub name: &'static str,
    /// How much is used, in the unit that its name gives, or as a count. CPU time is that of Welter's systems in a tick: the median of the last 63 frames that had one.
    pub used: f64,
    /// How much may be, in the same unit.
    pub limit: f64,
    /// For a pool, how many things it has turned away or replaced so far.
    pub refused: u64,
}

/// A line has gone over its limit, or its pool has begun to turn things away.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
pub struct OverBudget(pub BudgetLine);

/// The last few of some times, in nanoseconds. It gives 0 until half of them are known, so a slow start is not judged.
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

struct Watch {
    path: DiagnosticPath,
    frames_over: u32,
    refused: u64,
    /// Real times.
    refused_at: f64,
    warned_at: f64,
}

/// Beside each line.
#[derive(Resource)]
pub(super) struct Watches(Vec<Watch>);

const DRAWING: DiagnosticPath = DiagnosticPath::const_new("welter/drawing_milliseconds");
const TIER: DiagnosticPath = DiagnosticPath::const_new("welter/tier");

pub(super) fn plugin(app: &mut App) {
    let names = OWN_LINES.into_iter().chain(welter::Environment::default().pools().map(|pool| pool.setting));
    let watches: Vec<_> = names
        .map(|name| Watch {
            path: DiagnosticPath::new(format!("welter/{name}")),
            frames_over: 0,
            refused: 0,
            refused_at: f64::NEG_INFINITY,
            warned_at: f64::NEG_INFINITY,
        })
        .collect();
    for path in watches.iter().map(|watch| watch.path.clone()).chain([DRAWING, TIER]) {
        app.register_diagnostic(Diagnostic::new(path));
    }
    app.world_mut().resource_mut::<BudgetUse>().exceeded.reserve(watches.len());
    app.insert_resource(Watches(watches)).init_resource::<Ledger>().add_message::<OverBudget>();
}

#[derive(Default)]
pub(super) struct Times {
    tick: Median,
    drawing: Median,
}

pub(super) fn read_lines(
    mut used: ResMut<BudgetUse>,
    (state, quality): (Res<WelterState>, Res<Quality>),
    (stopwatch, ledger): (Res<Stopwatch>, Res<Ledger>),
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
    ledger.copy_to(gpu_memory);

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
    let all = OWN_LINES.into_iter().zip(own).chain(pools);
    lines.extend(all.map(|(name, (used, limit, refused))| BudgetLine { name, used, limit, refused }));
}

/// What a loaded game's pools once turned away is no news.
pub(super) fn adopt_refusals(state: Res<WelterState>, mut watches: ResMut<Watches>) {
    for (watch, pool) in watches.0[OWN_LINES.len()..].iter_mut().zip(state.pools()) {
        watch.refused = watch.refused.max(pool.refused);
    }
}

pub(super) fn judge_lines(
    (mut used, mut watches): (ResMut<BudgetUse>, ResMut<Watches>),
    (quality, time): (Res<Quality>, Res<Time<Real>>),
    mut over: MessageWriter<OverBudget>,
    mut changed_at: Local<f64>,
) {
    let (BudgetUse { lines, exceeded, counts, .. }, now) = (&mut *used, time.elapsed_secs_f64());
    *changed_at = if quality.is_changed() { now } else { *changed_at };
    let is_excused = counts.is_winding_down && now < *changed_at + WIND_DOWN_SECONDS;
    for (index, (line, watch)) in lines.iter().zip(&mut watches.0).enumerate() {
        let counts = !is_excused || index >= OWN_LINES.len();
        watch.frames_over =
            if counts && line.used > line.limit { watch.frames_over.saturating_add(1) } else { 0 };
        if std::mem::replace(&mut watch.refused, line.refused) < line.refused && counts {
            watch.refused_at = now;
        }
        let BudgetLine { name, used, limit, refused } = *line;
        if watch.frames_over < FRAMES_OVER && now > watch.refused_at + REFUSAL_SECONDS {
            exceeded.retain(|&other| other != name);
        } else if !exceeded.contains(&name) {
            exceeded.push(name);
            over.write(OverBudget(*line));
            if now >= watch.warned_at + WARNING_SECONDS {
                watch.warned_at = now;
                if used > limit {
                    warn!(
                        "Welter is over budget: `{name}` is {used:.2}, and the {} tier allows {limit:.2}",
                        quality.tier.name()
                    );
                } else {
                    warn!("Welter is over budget: `{name}` is {limit}, and {refused} have not fitted");
                }
            }
        }
    }
}

pub(super) fn publish_lines(
    (used, watches, quality): (Res<BudgetUse>, Res<Watches>, Res<Quality>),
    mut store: ResMut<DiagnosticsStore>,
) {
    let (time, others) =
        (Instant::now(), [(DRAWING, used.drawing_milliseconds.into()), (TIER, (quality.tier as u8).into())]);
    let lines = watches.0.iter().zip(&used.lines).map(|(watch, line)| (&watch.path, line.used));
    for (path, value) in lines.chain(others.iter().map(|(path, value)| (path, *value))) {
        if let Some(diagnostic) = store.get_mut(path).filter(|diagnostic| diagnostic.is_enabled) {
            diagnostic.add_measurement(DiagnosticMeasurement { time, value });
        }
    }
}
