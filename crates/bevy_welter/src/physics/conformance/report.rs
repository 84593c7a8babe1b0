//! How each case went.

use std::fmt;

/// How a case went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Welter and the engine agree.
    Passed,
    /// The engine cannot do the case, for this reason.
    Skipped(&'static str),
    /// The case failed, in this way.
    Failed(String),
}

/// One case of the suite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// The case's name, such as `rays/cone/mirrored/kinematic`.
    pub name: String,
    /// How it went.
    pub outcome: Outcome,
}

impl Case {
    /// Whether the name starts with the parts of a pattern. A part of the pattern may be `*`, which matches any, or several
    /// words with `|` between them. So `*/cone|hull/mirrored` matches `rays/hull/mirrored/static`.
    pub fn matches(&self, pattern: &str) -> bool {
        matches(&self.name, pattern)
    }
}

pub(super) fn matches(name: &str, pattern: &str) -> bool {
    let mut parts = name.split('/');
    pattern.split('/').all(|wanted| {
        parts.next().is_some_and(|part| wanted == "*" || wanted.split('|').any(|word| word == part))
    })
}

/// What [`run`](super::run) found. Printing it lists the cases that did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use = "a report fails no test until it is checked, as with `assert_conforms`"]
pub struct Report {
    /// Every case that was tried, in order.
    pub cases: Vec<Case>,
}

impl Report {
    /// The cases that failed.
    pub fn failed(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| matches!(case.outcome, Outcome::Failed(_)))
    }

    /// The cases that the engine cannot do.
    pub fn skipped(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|case| matches!(case.outcome, Outcome::Skipped(_)))
    }

    /// Checks that no case failed, and that exactly the cases that [match](Case::matches) one of `skipped` were skipped.
    ///
    /// # Panics
    ///
    /// It panics otherwise, and names every case that is wrong. It also panics if a pattern matches no case, or none was run.
    #[track_caller]
    pub fn assert_conforms(&self, skipped: &[&str]) {
        let wrong = self.cases.iter().filter_map(|case| {
            match (&case.outcome, skipped.iter().any(|pattern| case.matches(pattern))) {
                (Outcome::Passed, false) | (Outcome::Skipped(_), true) => None,
                (Outcome::Passed, true) => Some(format!("{case}, but is listed as skipped")),
                _ => Some(case.to_string()),
            }
        });
        let unused = skipped.iter().filter(|pattern| !self.cases.iter().any(|case| case.matches(pattern)));
        let problems: Vec<_> =
            wrong.chain(unused.map(|pattern| format!("{pattern} matches no case"))).collect();
        assert!(!self.cases.is_empty(), "no case was run");
        assert!(problems.is_empty(), "the backend does not conform:\n{}", problems.join("\n"));
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.outcome {
            Outcome::Passed => write!(f, "{} passed", self.name),
            Outcome::Skipped(reason) => write!(f, "{} was skipped: {reason}", self.name),
            Outcome::Failed(problem) => write!(f, "{} failed: {problem}", self.name),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.skipped().chain(self.failed()).try_for_each(|case| writeln!(f, "{case}"))?;
        let (skipped, failed) = (self.skipped().count(), self.failed().count());
        write!(f, "{} passed, {skipped} skipped, {failed} failed", self.cases.len() - skipped - failed)
    }
}
