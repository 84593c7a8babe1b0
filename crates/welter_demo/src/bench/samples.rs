//! Repeated timings of one piece of work, and their statistics.

use std::time::Instant;

/// The times that some work took. Those in a [`Row`](super::Row) are in nanoseconds.
#[derive(Clone, Debug, Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    /// Does the work, adds the nanoseconds that it took, and gives its result.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = std::hint::black_box(work());
        self.push(start.elapsed().as_nanos() as f64);
        result
    }

    /// Adds a time that was measured elsewhere.
    pub fn push(&mut self, time: f64) {
        self.0.push(time);
    }

    /// Gives the samples with a function applied to each.
    #[must_use]
    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        self.0.iter().copied().map(change).collect()
    }

    /// How many samples there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The middle sample, or the greater of the two in the middle. It panics if there is none.
    pub fn median(&self) -> f64 {
        self.ranked(self.count() / 2)
    }

    /// The least sample that 99% of them do not exceed. Among fewer than 100 that is the worst.
    pub fn p99(&self) -> f64 {
        self.ranked(self.count() - 1 - self.count() / 100)
    }

    /// The greatest sample.
    pub fn worst(&self) -> f64 {
        self.ranked(self.count() - 1)
    }

    /// Writes the median, and the 99th percentile and the worst beside it, for samples that are in milliseconds.
    pub fn describe_milliseconds(&self) -> String {
        format!("{:.3} ms (p99 {:.3}, worst {:.3})", self.median(), self.p99(), self.worst())
    }

    fn ranked(&self, rank: usize) -> f64 {
        *self.0.clone().select_nth_unstable_by(rank, f64::total_cmp).1
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(times: I) -> Self {
        Self(times.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_statistics_are_the_ranks_that_they_name() {
        // The numbers from 1 to `count` come in a shuffled order, since 7 shares no factor with these counts.
        let statistics = |count: u32| {
            let samples: Samples = (0..count).map(|n| f64::from(7 * n % count + 1)).collect();
            [samples.median(), samples.p99(), samples.worst()]
        };
        assert_eq!(statistics(1000), [501.0, 990.0, 1000.0]);
        assert_eq!(statistics(101), [51.0, 100.0, 101.0]);
        assert_eq!(statistics(99), [50.0, 99.0, 99.0]);
        assert_eq!(statistics(1), [1.0; 3]);
    }
}
