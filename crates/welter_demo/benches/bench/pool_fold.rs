//! The fold of 10,000 stains over 10 m × 10 m.

use welter::{PoolRules, Stain};
use welter_demo::scenes::draw;

use crate::city::spot;
use crate::{Row, Times};

pub fn run() -> Row {
    let (rules, settings) = (PoolRules::default(), bloodstain::BloodSettings::default());
    let (mut our_pools, mut their_pools) = (Vec::with_capacity(256), Vec::with_capacity(256));
    let (mut ours, mut theirs) = (Times::default(), Times::default());
    // Each round has other stains, so that the CPU cannot learn the branches.
    for round in 0..100 {
        let stains: Vec<_> =
            (0..10_000).map(|n| Stain::new(spot(n, round, 5.0), 0.02 + 0.1 * draw(n), n as u32)).collect();
        let same =
            |it: &Stain| bloodstain::Stain { at: it.position.into(), radius: it.radius, seed: it.seed };
        let their_stains: Vec<_> = stains.iter().map(same).collect();
        our_pools.clear();
        their_pools.clear();
        ours.add(|| rules.absorb(&mut our_pools, &stains).and_then(|_| rules.spread(&mut our_pools)))
            .unwrap();
        theirs.add(|| {
            bloodstain::pool::absorb(&mut their_pools, &their_stains, 0, &settings);
            bloodstain::pool::spread_pools(&mut their_pools, &settings);
        });
        let found = our_pools.iter().map(|it| (it.center.to_array(), it.wetted, it.radius, it.age, it.seed));
        let expected = their_pools.iter().map(|it| (it.at, it.wetted, it.radius, it.age, it.seed));
        assert!(our_pools.len() == 256 && found.eq(expected), "the two disagree");
    }
    Row {
        name: "pool_fold",
        ours_ns: ours.median(),
        peer: "bloodstain 0.3",
        peer_ns: theirs.median(),
        goal: (8.0, None),
    }
}
