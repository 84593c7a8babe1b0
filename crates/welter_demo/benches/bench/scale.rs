//! Time and memory for each item, at ten and a hundred times as many.

use std::sync::atomic::Ordering::Relaxed;

use welter::glam::Vec3;
use welter::{Environment, Fire, FireShape, Flammable, Pose, Shape};

use crate::city::{boxes, rays, spot};
use crate::counting::LIVE_BYTES;
use crate::crowds::{Crowd, Fleet, report_actors};
use crate::{Row, Samples};

/// An item may cost this many times as much among many as among few.
const ALLOWED: f64 = 1.5;
/// The nanoseconds of a tick at 60 Hz.
const TICK: f64 = 1.0e9 / 60.0;
/// A world is timed this many times in a row, after one round that brings it back into the CPU's caches.
const ROUNDS_IN_A_ROW: usize = 20;

/// Times one round of a world's work, and gives how many items that was for.
type Round = Box<dyn FnMut(&mut Samples) -> usize>;

struct Kind {
    name: &'static str,
    /// Says what is timed, for one item.
    work: &'static str,
    /// The smallest world has this many items. They must be well over what a world of one has set room aside for, or it looks free.
    least: usize,
    build: fn(usize) -> Round,
}

const KINDS: [Kind; 5] = [
    Kind { name: "bodies", work: "Reporting and stepping a body of `crates`", least: 100, build: bodies },
    Kind { name: "solids", work: "One line of sight", least: 10_000, build: solids },
    Kind { name: "viewers", work: "Moving and stepping a viewer and its target", least: 100, build: viewers },
    Kind { name: "fires", work: "Stepping a fire that runs along a row of crates", least: 100, build: fires },
    Kind { name: "stains", work: "Landing and pooling a stain", least: 100, build: stains },
];

/// A world of one size, with what it has cost so far.
struct Measured {
    count: usize,
    round: Round,
    times: Samples,
    items_per_round: f64,
    bytes_per_item: f64,
}

impl Measured {
    /// `fixed_bytes` is what a world of one item takes. It is left out, since it would make a small world look dear.
    fn new(kind: &Kind, count: usize, fixed_bytes: usize) -> Self {
        let before = LIVE_BYTES.load(Relaxed);
        let mut round = (kind.build)(count);
        let items_per_round = (0..20).fold(0, |_, _| round(&mut Samples::default())) as f64;
        let bytes_per_item = (LIVE_BYTES.load(Relaxed) - before - fixed_bytes) as f64 / (count - 1) as f64;
        Self { count, round, times: Samples::default(), items_per_round, bytes_per_item }
    }

    fn take_turn(&mut self) {
        (self.round)(&mut Samples::default());
        (0..ROUNDS_IN_A_ROW).for_each(|_| _ = (self.round)(&mut self.times));
    }

    fn times_per_item(&self) -> Samples {
        self.times.map(|time| time / self.items_per_round)
    }

    fn describe(&self, kind: &Kind) -> String {
        format!("among {} {} of {:.0} bytes each", self.count, kind.name, self.bytes_per_item)
    }
}

pub fn run(rounds: usize) -> Vec<Row> {
    KINDS.iter().flat_map(|kind| compare_sizes(kind, rounds / 2)).collect()
}

fn compare_sizes(kind: &Kind, rounds: usize) -> [Row; 2] {
    let (before, _lone) = (LIVE_BYTES.load(Relaxed), (kind.build)(1));
    let fixed_bytes = LIVE_BYTES.load(Relaxed) - before;
    let mut worlds = [1, 10, 100].map(|factor| Measured::new(kind, factor * kind.least, fixed_bytes));
    for _ in 0..rounds.div_ceil(ROUNDS_IN_A_ROW) {
        worlds.iter_mut().for_each(Measured::take_turn);
    }
    let [few, more @ ..] = worlds;
    more.map(|many| {
        let (work, peer) =
            (format!("{}, {}", kind.work, many.describe(kind)), format!("the same {}", few.describe(kind)));
        assert!(
            many.bytes_per_item <= ALLOWED * few.bytes_per_item,
            "too much memory: {work}, beside {peer}"
        );
        // A cast goes down a tree, whose depth grows with the logarithm of the count.
        let depth = if kind.name == "solids" { (many.count as f64).log(few.count as f64) } else { 1.0 };
        let name = format!("{}_{}", kind.name, many.count);
        let row = Row::new(&name, (&work, &many.times_per_item()), (&peer, &few.times_per_item()))
            .with_goal_ratio(1.0 / (ALLOWED * depth));
        if kind.name == "bodies" { row.with_goal_ns(TICK / 1.0e4) } else { row }
    })
}

fn bodies(count: usize) -> Round {
    let mut fleet = Fleet::new(count);
    Box::new(move |times| {
        fleet.ride();
        times.time(|| (fleet.report(), fleet.env.step()));
        fleet.assert_stepped();
        count
    })
}

fn solids(count: usize) -> Round {
    let reach = 3.3 * (count as f32).sqrt();
    let (env, rays): (_, Vec<_>) = (boxes(count, reach).0, rays(reach).take(4096).collect());
    let filter = env.perception().filter();
    Box::new(move |times| {
        let is_blocked = |&&(from, along): &&(Vec3, Vec3)| {
            env.solids().is_blocked(from, from + along * 20.0, &filter).unwrap()
        };
        assert!(times.time(|| rays.iter().filter(is_blocked).count()) > 1000);
        rays.len()
    })
}

fn viewers(count: usize) -> Round {
    let mut crowd = Crowd::new(count);
    Box::new(move |times| {
        let actors = crowd.actors();
        times.time(|| (report_actors(&mut crowd.env, &actors), crowd.env.step()));
        crowd.assert_stepped();
        count
    })
}

/// Each campfire has lit the first of six dry crates, and the fire is still spreading when the timing ends. Smoke has a
/// pool of fixed size, which would make each of many fires look cheap, so these make none.
fn fires(count: usize) -> Round {
    let (mut env, mut fire, mut wood) = (Environment::default(), Fire::campfire(), Flammable::WOOD);
    let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    (fire.flame.smoke, wood.flame.smoke) = (0.0, 0.0);
    for n in 0..count {
        let (id, camp) = (env.new_id(), Vec3::new((n % 50) as f32, 0.0, (n / 50) as f32) * 14.0);
        env.fires_mut().set_source(id, &fire, camp).unwrap();
        for step in 0..6 {
            let (id, place) = (env.new_id(), camp + Vec3::new(1.0 + 1.5 * step as f32, 0.5, 0.0));
            env.fires_mut().set_flammable(id, &wood, &cube, Pose::at(place)).unwrap();
        }
    }
    (0..180).for_each(|_| env.step());
    Box::new(move |times| {
        times.time(|| env.step());
        assert!(env.fires().plumes().count() >= 2 * count && env.fires().pairs_warmed() >= count);
        count
    })
}

/// The stains land in one tick, ten to a square metre, on ground that was clean.
fn stains(count: usize) -> Round {
    let mut settings = welter::Settings::default();
    (settings.max_droplets, settings.max_marks) = (count, count);
    let mut env = Environment::new(settings).unwrap();
    let mut blood = *env.blood().settings();
    blood.ground = Some(0.0);
    env.blood_mut().set_settings(&blood).unwrap();
    Box::new(move |times| {
        env.blood_mut().clean_at(Vec3::ZERO, f32::INFINITY).unwrap();
        let reach = 0.5 * (count as f32 / 10.0).sqrt();
        // Each round has other places, so that the CPU cannot learn the branches.
        let round = env.tick() as usize;
        let places = (0..count).map(|n| spot(n, round, reach));
        places.for_each(|place| env.blood_mut().pour(place, 0.03, 0.0).unwrap());
        times.time(|| env.step());
        assert!(env.blood().stains().len() == count && env.blood().dropped() == 0);
        count
    })
}
