//! Puts rows into words for the terminal.

use super::Row;
use super::record::{Judged, Verdict};

fn columns(name: &str, times: [&str; 6], ratio: &str, verdict: &str) -> String {
    let times = times.map(|time| format!("{time:>10}")).concat();
    format!("{name:22}{times}{ratio:>8}  {verdict}")
}

pub(super) fn heading() -> String {
    columns("", ["median", "p99", "worst", "peer", "p99", "worst"], "ratio", "beside the record")
}

pub(super) fn line(Judged { row, recorded_ratio, least_ratio, verdict, .. }: &Judged) -> String {
    let word = match verdict {
        Verdict::Holds => "holds",
        Verdict::Behind => "BEHIND",
        Verdict::Unrecorded => "NO RECORD",
    };
    let figures = recorded_ratio.zip(*least_ratio).map(|(recorded, least)| {
        let basis = if row.reference_ratio.is_some() { " the reference" } else { "" };
        format!(": {:.2}×{basis}, recorded {recorded:.2}×, least {least:.2}×", row.judged_ratio())
    });
    let times =
        [row.ours_ns, row.ours_p99_ns, row.ours_worst_ns, row.peer_ns, row.peer_p99_ns, row.peer_worst_ns]
            .map(duration);
    let verdict = format!("{word}{}. The peer is {}.", figures.unwrap_or_default(), row.peer);
    columns(&row.name, times.each_ref().map(String::as_str), &format!("{:.2}×", row.ratio), &verdict)
}

/// Lists the rows that have goals, and whether they meet them. It is empty if none has one.
pub(super) fn goals(rows: &[Judged]) -> String {
    let lines = rows.iter().filter_map(|Judged { row, .. }| {
        let outcome = if row.meets_goal() { "met" } else { "missed" };
        Some(format!("{:22}{outcome:8}{}\n", row.name, goal(row)?))
    });
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { format!("\nGoals, which do not fail the run:\n{lines}") }
}

pub(super) fn goal(row: &Row) -> Option<String> {
    let ratio = row.goal_ratio.map(|ratio| format!("{ratio:.2}×"));
    let time = row.goal_ns.map(|time| format!("under {}", duration(time)));
    ratio.into_iter().chain(time).reduce(|ratio, time| format!("{ratio} and {time}"))
}

/// Writes a time to three digits, in a unit that suits it.
pub(super) fn duration(nanoseconds: f64) -> String {
    let units = [(1.0e9, "s"), (1.0e6, "ms"), (1.0e3, "µs")];
    let (scale, unit) = units.into_iter().find(|&(scale, _)| nanoseconds >= scale).unwrap_or((1.0, "ns"));
    let value = nanoseconds / scale;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}
