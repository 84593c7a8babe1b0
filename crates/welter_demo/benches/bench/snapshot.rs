//! What a rollback of the scene `stress` costs.

use bevy_welter::prelude::*;
use clap::Parser;
use welter_demo::{Args, Moment, offscreen};

use crate::{Row, Times};

/// One snapshot, one restore and one checksum; and Welter's own time in a rewind and the eight ticks after it.
pub fn run() -> [Row; 2] {
    let args = Args::parse_from(["demo", "stress", "--physics", "jolt", "--threads", "1"]);
    let mut app = welter_demo::headless(&args).unwrap();
    app.world_mut().resource_mut::<Budget>().limits[2].cpu_milliseconds = f32::INFINITY;
    offscreen::run_ticks(&mut app, 900, 60).unwrap();
    let mut restored = welter::Environment::default();
    let mut ring = vec![restored.clone(); 8];
    let [mut reused, mut fresh, mut first, mut replayed] = [(); 4].map(|()| Times::default());
    for round in 0..300 {
        let (moment, snapshot) = (Moment::of(app.world_mut()), app.world().resource::<WelterState>().clone());
        let mut eight_ticks = |app: &mut bevy::app::App| {
            let mut nanoseconds = 0.0;
            for tick in 0..8 {
                offscreen::run_ticks(app, 1, 60).unwrap();
                nanoseconds += 1.0e6 * f64::from(app.world().resource::<BudgetUse>().ticking_milliseconds);
                let live = &app.world().resource::<WelterState>().0;
                let [slot, oldest] = ring.get_disjoint_mut([tick, (tick + 1) % 8]).unwrap();
                restored.clone_from(live);
                if round % 2 == 0 {
                    reused.add(|| (slot.clone_from(live), restored.clone_from(oldest), live.checksum()));
                } else {
                    fresh.add(|| (*slot = live.clone(), restored = oldest.clone(), live.checksum()));
                }
            }
            (nanoseconds, welter_demo::checksum(app))
        };
        let (before, expected) = eight_ticks(&mut app);
        let mut rewind = Times::default();
        rewind.add(|| app.world_mut().rewind_state(&snapshot));
        moment.rewind(app.world_mut()).unwrap();
        let (after, found) = eight_ticks(&mut app);
        assert_eq!(found, expected);
        first.0.push(before);
        replayed.0.push(rewind.median() + after);
    }
    let row = |name, ours: Times, peer, theirs: Times, limit| Row {
        name,
        ours_ns: ours.median(),
        peer,
        peer_ns: theirs.median(),
        goal: (0.0, Some(limit)),
    };
    [
        row("snapshot", reused, "clones in new memory", fresh, 1.5e5),
        row("snapshot_replay", replayed, "their first run", first, 2.0e6),
    ]
}
