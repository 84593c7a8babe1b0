//! One comparison of Welter with a peer.

use serde::{Deserialize, Serialize};

use super::Samples;

/// The times of one round of some work, for Welter and for a peer. `--json` writes these fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub(super) name: String,
    pub(super) work: String,
    /// Welter's median time. The 99th percentile and the worst follow it.
    pub(super) ours_ns: f64,
    pub(super) ours_p99_ns: f64,
    pub(super) ours_worst_ns: f64,
    pub(super) samples: usize,
    pub(super) peer: String,
    pub(super) peer_ns: f64,
    pub(super) peer_p99_ns: f64,
    pub(super) peer_worst_ns: f64,
    pub(super) peer_samples: usize,
    /// The peer's median over ours.
    pub(super) ratio: f64,
    /// A reference workload's median over ours, where the peer cannot show that Welter has slowed.
    pub(super) reference_ratio: Option<f64>,
    pub(super) goal_ratio: Option<f64>,
    pub(super) goal_ns: Option<f64>,
}

impl Row {
    /// Takes each side's description and times. That of our side says what work was timed.
    pub fn new(name: &str, (work, ours): (&str, &Samples), (peer, theirs): (&str, &Samples)) -> Self {
        Self {
            name: name.into(),
            work: work.into(),
            ours_ns: ours.median(),
            ours_p99_ns: ours.p99(),
            ours_worst_ns: ours.worst(),
            samples: ours.count(),
            peer: peer.into(),
            peer_ns: theirs.median(),
            peer_p99_ns: theirs.p99(),
            peer_worst_ns: theirs.worst(),
            peer_samples: theirs.count(),
            ratio: theirs.median() / ours.median(),
            reference_ratio: None,
            goal_ratio: None,
            goal_ns: None,
        }
    }

    /// Has the row judged against a fixed workload that was timed by turns with it. Use this where the peer is a
    /// budget, which is the same on every machine, or runs the very code that the row is there to watch.
    #[must_use]
    pub fn with_reference(self, reference: &Samples) -> Self {
        Self { reference_ratio: Some(reference.median() / self.ours_ns), ..self }
    }

    /// Sets the goal of being at least this many times as fast as the peer.
    #[must_use]
    pub fn with_goal_ratio(self, ratio: f64) -> Self {
        Self { goal_ratio: Some(ratio), ..self }
    }

    /// Sets the goal of a median under this many nanoseconds.
    #[must_use]
    pub fn with_goal_ns(self, nanoseconds: f64) -> Self {
        Self { goal_ns: Some(nanoseconds), ..self }
    }

    /// The ratio that is compared with the record.
    pub(super) fn judged_ratio(&self) -> f64 {
        self.reference_ratio.unwrap_or(self.ratio)
    }

    pub(super) fn meets_goal(&self) -> bool {
        self.goal_ratio.is_none_or(|goal| self.ratio >= goal)
            && self.goal_ns.is_none_or(|goal| self.ours_ns < goal)
    }
}

#[cfg(test)]
impl Row {
    /// A row with one sample on each side.
    pub(super) fn example(name: &str, ours_ns: f64, peer_ns: f64) -> Self {
        Self::new(
            name,
            ("Some work", &Samples::from_iter([ours_ns])),
            ("a peer", &Samples::from_iter([peer_ns])),
        )
    }
}
