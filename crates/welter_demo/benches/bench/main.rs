//! Times Welter beside a peer that does the same work, by turns in one run. Each benchmark asserts that its work was done.

#![expect(clippy::disallowed_methods, reason = "the peers use the platform's sine on purpose")]

mod active_zone;
#[path = "../../../welter/tests/armies/mod.rs"]
mod armies;
mod buoyancy_jolt;
mod city;
#[path = "../../../welter/tests/counting/mod.rs"]
mod counting;
mod crowds;
mod fire;
mod fleet;
mod idle;
mod indoors;
#[path = "../../../welter/tests/last_stand/mod.rs"]
mod last_stand;
mod open_world;
mod perception;
mod pool_fold;
mod raycasts;
mod reference;
mod replication;
mod scalar_waves;
mod scale;
mod sleepers;
mod smoke;
mod snapshot;
mod streaming;
mod stress;
mod threads;
mod tick;
mod wave_height;
mod wide_land;

use std::process::ExitCode;

use clap::Parser;
use welter_demo::bench::{Options, Row, Samples, Suite, cpu_name};

/// A benchmark takes about this many samples, so that ten of them lie beyond the 99th percentile. The slowest take half.
const ROUNDS: usize = 1000;
const QUICK_ROUNDS: usize = 40;

/// Each benchmark is given the number of rounds to time.
const BENCHMARKS: &[(&str, fn(usize) -> Vec<Row>)] = &[
    ("wave_height", wave_height::run),
    ("buoyancy_jolt", buoyancy_jolt::run),
    ("line_of_sight", raycasts::line_of_sight),
    ("fog_fan", raycasts::fog_fan),
    ("team_grid", perception::team_grid),
    ("perception", perception::crowd),
    ("armies", perception::armies),
    ("fire", fire::run),
    ("smoke", smoke::run),
    ("indoors", indoors::run),
    ("fleet", fleet::run),
    ("pool_fold", pool_fold::run),
    ("tick", tick::run),
    ("idle", idle::run),
    ("scale", scale::run),
    ("threads", threads::run),
    ("active_zone", active_zone::run),
    ("open_world", open_world::run),
    ("replication", replication::run),
    ("streaming", streaming::run),
    ("sleepers", sleepers::run),
    ("snapshot", snapshot::run),
];

/// Runs Welter's benchmarks. It fails if one falls behind its recorded ratio.
#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench")]
struct Args {
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    let Args { options } = Args::parse();
    let rounds = if options.quick { QUICK_ROUNDS } else { ROUNDS };
    // Ratios vary by about a tenth between runs, and by a quarter or more between CPUs.
    let suite = Suite { name: "cpu", machine: cpu_name(), margin: 0.75, margin_elsewhere: 0.5 };
    suite.run(&options, BENCHMARKS, |benchmark| benchmark(rounds))
}
