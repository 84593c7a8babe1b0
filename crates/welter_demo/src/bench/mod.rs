//! What `scripts/bench` and `scripts/bench --peers` share: their options, statistics, record and report.
//!
//! A benchmark times Welter and a peer by turns, and gives [`Row`]s. Times depend on the machine, so a run is judged by
//! each row's ratio to its peer, against the ratio in the committed record.

mod manual;
mod record;
mod report;
mod row;
mod samples;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use self::record::{Judged, Record};
pub use self::row::Row;
pub use self::samples::Samples;

const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/record.json");
const MANUAL_PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/performance.md");

/// The options that every suite of benchmarks takes.
#[derive(clap::Args)]
pub struct Options {
    /// The benchmarks to run [default: all]
    names: Vec<String>,
    /// Write the results here too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Make this run the record that later ones are judged by, and put its figures in the manual
    #[arg(long)]
    record: bool,
    /// Take few samples and judge no ratio, to check only that each benchmark does its work
    #[arg(long, conflicts_with = "record")]
    pub quick: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// A program of benchmarks, and the machine that it is running on.
pub struct Suite {
    /// Names the suite's rows in the record.
    pub name: &'static str,
    /// Names the hardware that the ratios depend on.
    pub machine: String,
    /// On the machine that recorded it, a row must keep this share of its recorded ratio.
    pub margin: f64,
    /// On any other machine, a row must keep this share.
    pub margin_elsewhere: f64,
}

impl Suite {
    /// Runs the benchmarks that the options name, prints their rows, and judges or records them.
    pub fn run<B>(
        &self,
        options: &Options,
        benchmarks: &[(&str, B)],
        measure: impl Fn(&B) -> Vec<Row>,
    ) -> ExitCode {
        let known: Vec<_> = benchmarks.iter().map(|&(name, _)| name).collect();
        if let Some(name) = options.names.iter().find(|name| !known.contains(&name.as_str())) {
            eprintln!("error: there is no benchmark `{name}`: expected one of {}", known.join(", "));
            return ExitCode::from(2);
        }
        let is_chosen =
            |name: &str| options.names.is_empty() || options.names.iter().any(|other| other == name);
        let chosen = benchmarks.iter().filter(|(name, _)| is_chosen(name));
        match self.report(options, chosen.flat_map(|(_, benchmark)| measure(benchmark))) {
            Ok(()) => ExitCode::SUCCESS,
            Err(cause) => {
                eprintln!("error: {cause}");
                ExitCode::FAILURE
            }
        }
    }

    /// Prints each row as soon as `rows` has measured it, and then the goals.
    fn report(&self, options: &Options, rows: impl Iterator<Item = Row>) -> Result<(), String> {
        let mut record =
            Record::parse(&read(RECORD)?).map_err(|error| format!("cannot read {RECORD}: {error}"))?;
        println!("On {}:\n{}", self.machine, report::heading());
        let judged = rows.map(|row| record.judge(self, row));
        let judged: Vec<_> = judged.inspect(|judged| println!("{}", report::line(judged))).collect();
        print!("{}", report::goals(&judged));
        if let Some(path) = &options.json {
            write(path, &pretty_json(&judged))?;
        }
        if options.record {
            record.update(self, judged.into_iter().map(|Judged { row, .. }| row), options.names.is_empty());
            write(RECORD, &pretty_json(&record))?;
            write(MANUAL_PAGE, &manual::with_figures(&read(MANUAL_PAGE)?, &record)?)?;
            println!("\nThis run is now in crates/welter_demo/benches/record.json and docs/performance.md.");
            Ok(())
        } else if options.quick {
            Ok(())
        } else {
            record::check(&judged)
        }
    }
}

/// Names this machine's CPU, with its thread count and the instruction set that Welter uses on it.
pub fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fields = || info.lines().filter_map(|line| line.split_once(':'));
    let field = |name| fields().find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim());
    // A virtual machine often gives only a brand as the name, so the numbers tell the generations apart.
    let cpu = match ["model name", "cpu family", "model"].map(field) {
        [Some(name), Some(family), Some(model)] => format!("{name} (family {family}, model {model})"),
        _ => format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{cpu}, {threads} threads, {}", welter::SimdLevel::best().name())
}

fn pretty_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("rows are plain data") + "\n"
}

fn read(path: &str) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))
}

fn write(path: impl AsRef<Path>, text: &str) -> Result<(), String> {
    std::fs::write(&path, text).map_err(|error| format!("cannot write {}: {error}", path.as_ref().display()))
}
