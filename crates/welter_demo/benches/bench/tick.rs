//! All game state of `stress`, as the budget's CPU line counts it: every one of Welter's systems in a tick.

use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::{Args, offscreen};

use crate::{Row, Times};

pub fn run() -> Vec<Row> {
    let limits = Tier::Performance.limits();
    let row = |(name, engine)| {
        let waves = limits.waves.to_string();
        let args =
            Args::parse_from(["demo", "stress", "--physics", engine, "--threads", "1", "--waves", &waves]);
        let (mut app, mut times) = (welter_demo::headless(&args).unwrap(), Times::default());
        offscreen::run_ticks(&mut app, 900, 60).unwrap();
        for _ in 0..2000 {
            offscreen::run_ticks(&mut app, 1, 60).unwrap();
            times.0.push(1.0e6 * f64::from(app.world().resource::<BudgetUse>().ticking_milliseconds));
        }
        let peer_ns = 1.0e6 * f64::from(limits.cpu_milliseconds);
        Row {
            name,
            ours_ns: times.median(),
            peer: "the performance tier's budget",
            peer_ns,
            goal: (3.0, None),
        }
    };
    [("tick", "avian"), ("tick_jolt", "jolt")].map(row).into()
}
