//! Timings, and the table that they are judged in.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use serde::Serialize;

/// Median times for one round of the work.
#[derive(Serialize)]
pub struct Row {
    pub name: &'static str,
    pub ours_ns: f64,
    pub peer: &'static str,
    pub peer_ns: f64,
    /// The least speed-up over the peer (0 for no goal), and the most time.
    #[serde(skip)]
    pub goal: (f64, Option<f64>),
}

#[derive(Default)]
pub struct Times(pub Vec<f64>);

impl Times {
    pub fn add<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        self.0.push(start.elapsed().as_nanos() as f64);
        result
    }

    pub fn median(mut self) -> f64 {
        self.0.sort_by(f64::total_cmp);
        self.0[self.0.len() / 2]
    }
}

/// Prints the rows, writes them to `json`, and fails if one misses its goal.
pub fn report(rows: &[Row], json: Option<PathBuf>) -> ExitCode {
    let mut all_met = true;
    for Row { name, ours_ns, peer, peer_ns, goal: (speed_up, limit) } in rows {
        let met = peer_ns / ours_ns >= *speed_up && limit.is_none_or(|limit| *ours_ns < limit);
        all_met &= met;
        let parts = [
            (*speed_up > 0.0).then(|| format!("{speed_up:.2}×")),
            limit.map(|limit| format!("under {:.1} µs", limit / 1e3)),
        ];
        let (goal, verdict) = (
            parts.into_iter().flatten().collect::<Vec<_>>().join(" and "),
            if met { "met" } else { "MISSED" },
        );
        let goal = if goal.is_empty() { goal } else { format!("; goal {goal}: {verdict}") };
        let [ours, theirs] = [ours_ns, peer_ns]
            .map(|&ns| if ns < 2.0e3 { format!("{ns:.0} ns") } else { format!("{:.1} µs", ns / 1e3) });
        println!("{name:20} {ours:>10}, {:5.2}× as fast as {peer} ({theirs}){goal}", peer_ns / ours_ns);
    }
    if let Some(path) = json
        && let Err(error) =
            std::fs::write(&path, serde_json::to_string_pretty(&rows).expect("rows are plain data") + "\n")
    {
        eprintln!("error: cannot write {}: {error}", path.display());
        return ExitCode::FAILURE;
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
