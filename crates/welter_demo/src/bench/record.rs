//! The recorded rows, and the verdict on a new row beside its record.

use serde::{Deserialize, Serialize};

use super::{Row, Suite};

/// The rows that `--record` last wrote.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record(pub Vec<Entry>);

/// Each row names its own machine, so that a new row can be recorded without moving the others.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub suite: String,
    pub machine: String,
    #[serde(flatten)]
    pub row: Row,
}

/// A row, with what the record expects of it.
#[derive(Serialize)]
pub(super) struct Judged {
    #[serde(flatten)]
    pub row: Row,
    pub machine: String,
    pub recorded_ratio: Option<f64>,
    /// The recorded ratio, less the margin.
    pub least_ratio: Option<f64>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Holds,
    Behind,
    Unrecorded,
}

impl Record {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn index_of(&self, suite: &Suite, row: &Row) -> Option<usize> {
        self.0.iter().position(|entry| entry.suite == suite.name && entry.row.name == row.name)
    }

    pub fn judge(&self, suite: &Suite, row: Row) -> Judged {
        let entry = self.index_of(suite, &row).map(|index| &self.0[index]);
        let least_ratio = entry.map(|entry| {
            let margin = if entry.machine == suite.machine { suite.margin } else { suite.margin_elsewhere };
            margin * entry.row.judged_ratio()
        });
        // A ratio that is not finite comes from work that took no time, which is a fault too.
        let verdict = match least_ratio {
            None => Verdict::Unrecorded,
            Some(least) if (least..f64::INFINITY).contains(&row.judged_ratio()) => Verdict::Holds,
            Some(_) => Verdict::Behind,
        };
        let recorded_ratio = entry.map(|entry| entry.row.judged_ratio());
        Judged { row, machine: suite.machine.clone(), recorded_ratio, least_ratio, verdict }
    }

    /// Records rows in place of those with their names. After a run of the whole suite, its other rows are forgotten.
    pub fn update(&mut self, suite: &Suite, rows: impl IntoIterator<Item = Row>, is_whole_suite: bool) {
        if is_whole_suite {
            self.0.retain(|entry| entry.suite != suite.name);
        }
        for row in rows {
            let index = self.index_of(suite, &row);
            let entry = Entry { suite: suite.name.into(), machine: suite.machine.clone(), row };
            match index {
                Some(index) => self.0[index] = entry,
                None => self.0.push(entry),
            }
        }
        self.0.sort_by(|a, b| a.suite.cmp(&b.suite));
    }
}

/// Fails if a row has fallen behind its record or has none. Goals play no part in this.
pub(super) fn check(rows: &[Judged]) -> Result<(), String> {
    let faults = [
        (Verdict::Behind, "these rows fell behind their record"),
        (Verdict::Unrecorded, "these rows have no record, which --record makes"),
    ];
    let causes = faults.into_iter().filter_map(|(verdict, cause)| {
        let faulty = rows.iter().filter(|judged| judged.verdict == verdict);
        let names: Vec<_> = faulty.map(|judged| judged.row.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("{cause}: {}", names.join(", ")))
    });
    let causes: Vec<_> = causes.collect();
    if causes.is_empty() { Ok(()) } else { Err(causes.join("; ")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::Samples;

    fn suite(name: &'static str, machine: &str) -> Suite {
        Suite { name, machine: machine.into(), margin: 0.75, margin_elsewhere: 0.5 }
    }

    /// Records a row on the machine "here", and reads the record back from its JSON.
    fn recorded(row: Row) -> Record {
        let mut record = Record::default();
        record.update(&suite("cpu", "here"), [row], true);
        Record::parse(&serde_json::to_string(&record).unwrap()).unwrap()
    }

    fn run(record: &Record, machine: &str, row: Row) -> Result<(), String> {
        check(&[record.judge(&suite("cpu", machine), row)])
    }

    #[test]
    fn a_run_fails_just_past_the_margin_which_is_wider_on_another_machine() {
        let record = recorded(Row::example("cast", 100.0, 400.0));
        let behind = Err("these rows fell behind their record: cast".into());
        assert_eq!(run(&record, "here", Row::example("cast", 100.0, 301.0)), Ok(()));
        assert_eq!(run(&record, "here", Row::example("cast", 100.0, 299.0)), behind);
        assert_eq!(run(&record, "elsewhere", Row::example("cast", 1000.0, 2010.0)), Ok(()));
        assert_eq!(run(&record, "elsewhere", Row::example("cast", 1000.0, 1990.0)), behind);
        assert_eq!(run(&record, "here", Row::example("cast", 0.0, 400.0)), behind);
        assert_eq!(run(&record, "here", Row::example("cast", 0.0, 0.0)), behind);
    }

    #[test]
    fn a_row_with_no_record_fails_and_a_missed_goal_does_not() {
        let record = recorded(Row::example("cast", 100.0, 400.0));
        let error = run(&record, "here", Row::example("new", 1.0, 400.0)).unwrap_err();
        assert!(error.contains("no record") && error.ends_with("new"), "{error}");

        let missed = Row::example("cast", 100.0, 400.0).with_goal_ratio(8.0).with_goal_ns(10.0);
        assert!(!missed.meets_goal());
        assert_eq!(run(&record, "here", missed), Ok(()));
    }

    #[test]
    fn a_row_beside_a_budget_passes_on_a_slow_machine_and_fails_with_slow_code() {
        let tick = |ours, reference| {
            Row::example("tick", ours, 300.0).with_reference(&Samples::from_iter([reference]))
        };
        let record = recorded(tick(100.0, 50.0));
        assert_eq!(run(&record, "slow", tick(1000.0, 500.0)), Ok(()));
        assert!(run(&record, "fast", tick(100.0, 10.0)).is_err());
    }

    #[test]
    fn recording_replaces_only_what_was_run() {
        let rows = |names: &[&str], peer_ns| -> Vec<_> {
            names.iter().map(|name| Row::example(name, 1.0, peer_ns)).collect()
        };
        let listed = |record: &Record| {
            let entries =
                record.0.iter().map(|it| format!("{} {} {}", it.row.name, it.machine, it.row.ratio));
            entries.collect::<Vec<_>>().join(", ")
        };
        let mut record = Record::default();
        record.update(&suite("drawing", "gpu"), rows(&["water"], 1.0), true);
        record.update(&suite("cpu", "old"), rows(&["a", "b"], 2.0), true);
        record.update(&suite("cpu", "new"), rows(&["c", "a"], 3.0), false);
        assert_eq!(listed(&record), "a new 3, b old 2, c new 3, water gpu 1");
        record.update(&suite("cpu", "new"), rows(&["b"], 4.0), true);
        assert_eq!(listed(&record), "b new 4, water gpu 1");
    }
}
