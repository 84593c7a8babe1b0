//! A tick and a snapshot of a large world in which much goes on, on one thread.

use crate::reference::Reference;
use crate::wide_land::WideLand;
use crate::{Row, Samples};

/// In this many ticks the town's smoke and the fights' blood come to their full count.
const RUN_UP: usize = 900;

pub fn run(rounds: usize) -> Vec<Row> {
    let (mut sides, mut reference) =
        ([1, 10].map(|idle| (WideLand::new(idle), Samples::default())), Reference::new());
    sides.iter_mut().for_each(|(land, _)| (0..RUN_UP).for_each(|_| land.tick()));
    // The two take turns in runs of ticks, since a game does not share its caches with a second world.
    for _ in 0..rounds.div_ceil(50) {
        for (land, times) in &mut sides {
            (0..5).for_each(|_| land.tick());
            (0..50).for_each(|_| times.time(|| land.tick()));
            reference.sample();
        }
    }
    sides.iter().for_each(|(land, _)| land.assert_is_busy());
    let (usual, large, budget) = (&sides[0].1, &sides[1].1, Samples::from_iter([4.0e6]));
    let work = "A tick and a snapshot of 4 km of painted grass in the rain, with a burning town and 64 players who fight";
    vec![
        Row::new("open_world", (work, usual), ("its goal", &budget))
            .with_reference(&reference.times)
            .with_goal_ratio(1.0),
        Row::new(
            "open_world_10x",
            ("The same with ten times the idle solids, flammables and ponds", large),
            ("`open_world`", usual),
        )
        .with_goal_ratio(1.0 / 1.2),
    ]
}
