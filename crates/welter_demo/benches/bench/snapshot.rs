//! What a rollback of the scene `stress` costs, on Jolt.

use bevy_welter::prelude::*;
use welter::Environment;
use welter_demo::Moment;

use crate::reference::Reference;
use crate::stress::{RUN_UP, Stress};
use crate::{Row, Samples};

/// A rollback goes back this many ticks.
const DEPTH: usize = 8;

pub fn run(rounds: usize) -> Vec<Row> {
    let mut stress = Stress::new(&["--physics", "jolt"]);
    stress.skip(RUN_UP);
    vec![snapshot(&mut stress, rounds), replay(&mut stress, rounds / 2)]
}

/// After each tick the state goes into a ring of snapshots, the oldest is restored, and the state's checksum is taken.
fn snapshot(stress: &mut Stress, rounds: usize) -> Row {
    let (mut ring, mut restored): (_, Environment) =
        (vec![stress.state().clone(); DEPTH], stress.state().clone());
    let (mut reused, mut fresh, mut reference) = (Samples::default(), Samples::default(), Reference::new());
    for tick in 0..2 * rounds {
        stress.tick();
        let live = stress.state();
        let [slot, oldest] = ring.get_disjoint_mut([tick % DEPTH, (tick + 1) % DEPTH]).unwrap();
        // A game restores over its live state, which this copy stands in for.
        restored.clone_from(live);
        let (.., checksum) = if (tick / (2 * DEPTH)).is_multiple_of(2) {
            reused.time(|| (slot.clone_from(live), restored.clone_from(oldest), live.checksum()))
        } else {
            fresh.time(|| (*slot = live.clone(), restored = oldest.clone(), live.checksum()))
        };
        assert!(slot.checksum() == checksum && restored.tick() < live.tick(), "the state was not copied");
        reference.sample();
    }
    let work = "One snapshot of `stress`, one restore of an older one, and one checksum";
    Row::new("snapshot", (work, &reused), ("clones in new memory", &fresh))
        .with_reference(&reference.times)
        .with_goal_ns(1.5e5)
}

fn replay(stress: &mut Stress, rounds: usize) -> Row {
    let play = |stress: &mut Stress| {
        let nanoseconds: f64 = (0..DEPTH).map(|_| stress.tick().welter).sum();
        (nanoseconds, welter_demo::checksum(&stress.app))
    };
    let (mut first, mut replayed, mut reference) = (Samples::default(), Samples::default(), Reference::new());
    for _ in 0..rounds {
        let (moment, snapshot) = (Moment::of(stress.app.world_mut()), stress.state().clone());
        let (before, expected) = play(stress);
        // Welter's rewind is timed alone. The moment then also takes Jolt back.
        let mut rewind = Samples::default();
        rewind.time(|| stress.app.world_mut().rewind_state(&snapshot));
        moment.rewind(stress.app.world_mut()).unwrap();
        let (after, found) = play(stress);
        assert_eq!(found, expected);
        first.push(before);
        replayed.push(rewind.median() + after);
        reference.sample();
    }
    let work = "A rewind of `stress` and Welter's share of the eight ticks after it";
    Row::new("snapshot_replay", (work, &replayed), ("their first run", &first))
        .with_reference(&reference.times)
        .with_goal_ns(2.0e6)
}
