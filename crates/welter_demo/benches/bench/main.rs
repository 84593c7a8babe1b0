//! Times Welter beside a peer that does the same work, turn and turn about in one run.

#![expect(clippy::disallowed_methods, reason = "the peers use the platform's sine on purpose")]

mod active_zone;
mod buoyancy_jolt;
mod city;
mod fire;
mod pool_fold;
mod scalar_waves;
mod sight;
mod snapshot;
mod wave_height;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use serde::Serialize;

/// Runs Welter's benchmarks. It fails if one misses its goal.
#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench")]
struct Args {
    /// The benchmarks to run [default: all]
    names: Vec<String>,
    /// Write the results here too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Median times for one round of the work.
#[derive(Serialize)]
struct Row {
    name: &'static str,
    ours_ns: f64,
    peer: &'static str,
    peer_ns: f64,
    /// The least speed-up over the peer (0 for no goal), and the most time.
    #[serde(skip)]
    goal: (f64, Option<f64>),
}

#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn add<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        self.0.push(start.elapsed().as_nanos() as f64);
        result
    }

    fn median(mut self) -> f64 {
        self.0.sort_by(f64::total_cmp);
        self.0[self.0.len() / 2]
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    println!("SIMD level: {}", welter::SimdLevel::best().name());
    let groups: [(&str, fn() -> Vec<Row>); 11] = [
        ("wave_height", || vec![wave_height::run()]),
        ("buoyancy_jolt", || vec![buoyancy_jolt::run()]),
        ("line_of_sight", || sight::line_of_sight().into()),
        ("fog_fan", || vec![sight::fog_fan()]),
        ("team_grid", || vec![sight::team_grid()]),
        ("perception", || vec![sight::perception()]),
        ("fire", || fire::fire().into()),
        ("smoke", || fire::smoke().into()),
        ("pool_fold", || vec![pool_fold::run()]),
        ("active_zone", || active_zone::run().into()),
        ("snapshot", || snapshot::run().into()),
    ];
    if let Some(name) = args.names.iter().find(|name| groups.iter().all(|group| group.0 != *name)) {
        eprintln!(
            "error: there is no benchmark `{name}`: expected one of {}",
            groups.map(|group| group.0).join(", ")
        );
        return ExitCode::from(2);
    }
    let chosen =
        groups.iter().filter(|group| args.names.is_empty() || args.names.iter().any(|name| name == group.0));
    let rows: Vec<_> = chosen.flat_map(|group| group.1()).collect();
    let mut all_met = true;
    for Row { name, ours_ns, peer, peer_ns, goal: (speed_up, limit) } in &rows {
        let met = peer_ns / ours_ns >= *speed_up && limit.is_none_or(|limit| *ours_ns < limit);
        all_met &= met;
        let parts = [
            (*speed_up > 0.0).then(|| format!("{speed_up:.2}×")),
            limit.map(|limit| format!("under {} µs", limit / 1e3)),
        ];
        let (goal, verdict) = (
            parts.into_iter().flatten().collect::<Vec<_>>().join(" and "),
            if met { "met" } else { "MISSED" },
        );
        let goal = if goal.is_empty() { goal } else { format!("; goal {goal}: {verdict}") };
        let (ours, ratio, theirs) = (ours_ns / 1e3, peer_ns / ours_ns, peer_ns / 1e3);
        println!("{name:20} {ours:7.1} µs, {ratio:5.2}× as fast as {peer} ({theirs:.1} µs){goal}");
    }
    if let Some(path) = args.json
        && let Err(error) =
            std::fs::write(&path, serde_json::to_string_pretty(&rows).expect("rows are plain data") + "\n")
    {
        eprintln!("error: cannot write {}: {error}", path.display());
        return ExitCode::FAILURE;
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
