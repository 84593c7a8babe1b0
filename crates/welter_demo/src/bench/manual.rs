//! Writes the record into the manual's page on performance, so that no one copies a figure by hand.

use super::Row;
use super::record::Record;
use super::report::{duration, goal};

const START: &str =
    "<!-- `scripts/bench --record` writes everything from here to the end of the record. -->\n";
const END: &str = "<!-- The record ends here. -->\n";
const HEADING: &str = "\
| Name | Work | Median, p99, worst | Peer | The peer's times | Ratio | Goal |
|---|---|---|---|---|---|---|
";

/// Gives the page with the record between its two markers, in one table for each machine.
pub(super) fn with_figures(page: &str, record: &Record) -> Result<String, String> {
    let parts = page.split_once(START).and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    let (before, after) =
        parts.ok_or("docs/performance.md has lost the comments that mark the record's place")?;
    let (mut tables, mut machines) = (String::new(), Vec::new());
    for machine in record.0.iter().map(|entry| &entry.machine) {
        if !machines.contains(&machine) {
            machines.push(machine);
            tables += &format!("\nOn {machine}:\n\n{HEADING}");
            tables.extend(record.0.iter().filter(|it| it.machine == *machine).map(|it| table_row(&it.row)));
        }
    }
    Ok(format!("{before}{START}{tables}\n{END}{after}"))
}

fn table_row(row: &Row) -> String {
    let times =
        |all: [f64; 3], samples| if samples > 1 { all.map(duration).join(", ") } else { duration(all[0]) };
    let ours = times([row.ours_ns, row.ours_p99_ns, row.ours_worst_ns], row.samples);
    let theirs = times([row.peer_ns, row.peer_p99_ns, row.peer_worst_ns], row.peer_samples);
    let goal = goal(row).map(|goal| if row.meets_goal() { goal } else { format!("{goal}: **missed**") });
    let Row { name, work, peer, ratio, .. } = row;
    format!(
        "| `{name}` | {work} | {ours} | {peer} | {theirs} | {ratio:.2}× | {} |\n",
        goal.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::record::Entry;
    use crate::bench::{MANUAL_PAGE, RECORD, Samples, read};

    #[test]
    fn the_record_replaces_only_what_is_between_the_markers() {
        let ours = (1..=200).map(|n| 1.0e3 * f64::from(n)).collect();
        let row = Row::new("cast", ("Casts", &ours), ("a budget", &Samples::from_iter([2.02e6])));
        let entry = Entry { suite: "cpu".into(), machine: "a CPU".into(), row: row.with_goal_ratio(30.0) };
        let record = Record(vec![entry]);
        let line = "| `cast` | Casts | 101 µs, 198 µs, 200 µs | a budget | 2.02 ms | 20.00× | 30.00×: **missed** |\n";
        assert_eq!(
            with_figures(&format!("Before\n{START}old\n{END}After\n"), &record),
            Ok(format!("Before\n{START}\nOn a CPU:\n\n{HEADING}{line}\n{END}After\n"))
        );
        assert!(with_figures(&format!("Before\n{START}old\n"), &record).is_err());
    }

    #[test]
    fn the_manual_shows_the_committed_record() {
        let (page, record) = (read(MANUAL_PAGE).unwrap(), Record::parse(&read(RECORD).unwrap()).unwrap());
        assert!(with_figures(&page, &record).unwrap() == page, "run scripts/bench --record");
    }
}
