//! Times Welter beside a peer that does the same work, turn and turn about in one run.

#![expect(clippy::disallowed_methods, reason = "the peers use the platform's sine on purpose")]

mod active_zone;
mod buoyancy_jolt;
mod city;
#[path = "../../../welter/tests/counting/mod.rs"]
mod counting;
mod crowds;
mod fire;
mod idle;
mod pool_fold;
mod rows;
mod scalar_waves;
mod scale;
mod sight;
mod snapshot;
mod threads;
mod tick;
mod wave_height;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use self::rows::{Row, Times};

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

fn main() -> ExitCode {
    let args = Args::parse();
    println!("SIMD level: {}", welter::SimdLevel::best().name());
    let groups: [(&str, fn() -> Vec<Row>); 15] = [
        ("wave_height", || vec![wave_height::run()]),
        ("buoyancy_jolt", || vec![buoyancy_jolt::run()]),
        ("line_of_sight", || vec![sight::line_of_sight()]),
        ("fog_fan", || vec![sight::fog_fan()]),
        ("team_grid", || vec![sight::team_grid()]),
        ("perception", || vec![sight::perception()]),
        ("fire", || fire::fire().into()),
        ("smoke", || fire::smoke().into()),
        ("pool_fold", || vec![pool_fold::run()]),
        ("tick", tick::run),
        ("idle", idle::run),
        ("scale", scale::run),
        ("threads", threads::run),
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
    rows::report(&rows, args.json)
}
