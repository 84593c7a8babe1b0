//! The fold of stains into pools, beside bloodstain's, with equal output.

use welter::glam::Vec3;
use welter::{Environment, Pool, PoolRules, Stain};
use welter_demo::scenes::draw;

use crate::city::spot;
use crate::{Row, Samples};

const PEER: &str = "bloodstain 0.3";

pub fn run(rounds: usize) -> Vec<Row> {
    vec![in_world(rounds), in_list(rounds)]
}

/// Each round has other stains, so that the CPU cannot learn the branches.
fn scattered(count: usize, round: usize, reach: f32) -> impl Iterator<Item = Stain> {
    (0..count).map(move |n| Stain::new(spot(n, round, reach), 0.02 + 0.1 * draw(n), n as u32))
}

/// Times the fold that a game runs, in a whole step: each stain also finds the ground and enters the checksum.
fn in_world(rounds: usize) -> Row {
    // The world folds each 2 m cell apart, so its pools equal the peer's only while the stains stay in one.
    const CELL_CENTER: Vec3 = Vec3::new(0.26, 0.0, 0.26);
    let (mut env, mut ours, mut peer) = (Environment::default(), Samples::default(), Peer::default());
    for round in 0..rounds {
        env.blood_mut().clean_at(Vec3::ZERO, f32::INFINITY).unwrap();
        for stain in scattered(2000, round, 0.99) {
            env.blood_mut().pour(CELL_CENTER + stain.position, stain.radius, 0.0).unwrap();
        }
        ours.time(|| env.step());
        let blood = env.blood();
        assert!(blood.stains().len() == 2000 && blood.marks().len() > 180, "{} pools", blood.marks().len());
        peer.fold_and_compare(blood.stains(), blood.marks().iter().map(|mark| &mark.pool));
    }
    let work = "A tick in which 2,000 stains land and pool on 2 m × 2 m of ground";
    Row::new("pool_fold", (work, &ours), (PEER, &peer.times)).with_goal_ratio(8.0)
}

/// Times `PoolRules::absorb`, which a game runs only if it keeps a list of pools itself.
fn in_list(rounds: usize) -> Row {
    let (rules, mut pools) = (PoolRules::default(), Vec::with_capacity(256));
    let (mut ours, mut peer) = (Samples::default(), Peer::default());
    for round in 0..rounds {
        let stains: Vec<_> = scattered(10_000, round, 5.0).collect();
        pools.clear();
        ours.time(|| rules.absorb(&mut pools, &stains).and_then(|_| rules.spread(&mut pools))).unwrap();
        assert_eq!(pools.len(), 256);
        peer.fold_and_compare(&stains, pools.iter());
    }
    let work = "`PoolRules::absorb` on a plain list: 10,000 stains over 10 m × 10 m";
    Row::new("pool_fold_list", (work, &ours), (PEER, &peer.times)).with_goal_ratio(8.0)
}

#[derive(Default)]
struct Peer {
    pools: Vec<bloodstain::pool::Pool>,
    times: Samples,
}

impl Peer {
    /// Times the peer's fold and one spread step, and checks that they give our pools to the bit.
    fn fold_and_compare<'a>(&mut self, stains: &[Stain], ours: impl Iterator<Item = &'a Pool>) {
        let convert =
            |it: &Stain| bloodstain::Stain { at: it.position.into(), radius: it.radius, seed: it.seed };
        let (stains, settings): (Vec<_>, _) =
            (stains.iter().map(convert).collect(), bloodstain::BloodSettings::default());
        self.pools.clear();
        self.times.time(|| {
            bloodstain::pool::absorb(&mut self.pools, &stains, 0, &settings);
            bloodstain::pool::spread_pools(&mut self.pools, &settings);
        });
        let found = ours.map(|it| (it.center.to_array(), it.wetted, it.radius, it.age, it.seed));
        let expected = self.pools.iter().map(|it| (it.at, it.wetted, it.radius, it.age, it.seed));
        assert!(found.eq(expected), "the two disagree");
    }
}
