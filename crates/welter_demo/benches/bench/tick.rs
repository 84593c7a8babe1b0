//! All of Welter's work in a tick of `stress`, on each physics engine.

use welter::Tier;

use crate::reference::Reference;
use crate::stress::{RUN_UP, Stress};
use crate::{Row, Samples};

pub fn run(rounds: usize) -> Vec<Row> {
    let limits = Tier::Performance.limits();
    let budget = Samples::from_iter([1.0e6 * f64::from(limits.cpu_milliseconds)]);
    let row = |(name, engine): (&str, &str)| {
        let mut stress =
            Stress::new(&["--physics", &engine.to_lowercase(), "--waves", &limits.waves.to_string()]);
        stress.skip(RUN_UP);
        let (mut ours, mut reference) = (Samples::default(), Reference::new());
        for _ in 0..2 * rounds {
            ours.push(stress.tick().welter);
            reference.sample();
        }
        let work = format!(
            "Welter's systems and pushes in a tick of `stress` on {engine}, with {} waves",
            limits.waves
        );
        Row::new(name, (&work, &ours), ("the performance tier's budget", &budget))
            .with_reference(&reference.times)
            .with_goal_ratio(3.0)
    };
    [("tick", "Avian"), ("tick_jolt", "Jolt")].map(row).into()
}
