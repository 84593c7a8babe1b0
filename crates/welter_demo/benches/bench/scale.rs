//! Time and memory for each item, at ten and a hundred times as many.

use std::sync::atomic::Ordering::Relaxed;

use welter::glam::Vec3;
use welter::{Environment, Fire, FireShape, Flammable, Pose, Shape};

use crate::city::{boxes, rays, spot};
use crate::counting::LIVE_BYTES;
use crate::crowds::{Crowd, Fleet};
use crate::sight::BARE;
use crate::{Row, Times};

/// How much more an item may cost among many.
const ALLOWED: f64 = 1.5;
/// The nanoseconds of a tick at 60 Hz.
const TICK: f64 = 1.0e9 / 60.0;

/// Times one round of a world's work, and gives how many items that was for.
type Round = Box<dyn FnMut(&mut Times) -> usize>;

pub fn run() -> Vec<Row> {
    let kinds: [(&str, usize, fn(usize) -> Round); 5] = [
        ("bodies", 100, bodies),
        ("solids", 10_000, solids),
        ("viewers", 100, viewers),
        ("fires", 20, fires),
        ("stains", 100, stains),
    ];
    let mut rows = Vec::new();
    for (kind, least, build) in kinds {
        // What a world takes whatever its size would make the small one look dear.
        let (before, _lone) = (LIVE_BYTES.load(Relaxed), build(1));
        let fixed = LIVE_BYTES.load(Relaxed) - before;
        let mut worlds = [least, 10 * least, 100 * least].map(|count| {
            let before = LIVE_BYTES.load(Relaxed);
            let mut round = build(count);
            let items = (0..20).map(|_| round(&mut Times::default())).last().unwrap() as f64;
            let bytes = (LIVE_BYTES.load(Relaxed) - before - fixed) as f64 / (count - 1) as f64;
            (count, round, Times::default(), items, bytes)
        });
        // Several rounds in a row, or the small world would be timed in the caches that the large one has emptied.
        for _ in 0..12 {
            worlds.iter_mut().for_each(|(_, round, times, ..)| (0..8).for_each(|_| _ = round(times)));
        }
        let [few, more @ ..] =
            worlds.map(|(count, _, times, items, bytes)| (count, times.median() / items, bytes));
        println!("Bytes for each of the {kind}: {:.0}, {:.0} and {:.0}", few.2, more[0].2, more[1].2);
        for (count, ours_ns, bytes) in more {
            assert!(bytes <= ALLOWED * few.2, "each of {count} {kind} takes too much memory");
            let depth = if kind == "solids" { (count as f64).log(least as f64) } else { 1.0 };
            rows.push(Row {
                name: format!("{kind}_{count}").leak(),
                ours_ns,
                peer: format!("each among {least}").leak(),
                peer_ns: few.1,
                goal: (1.0 / (ALLOWED * depth), (kind == "bodies").then_some(TICK / 1.0e4)),
            });
        }
    }
    rows
}

fn bodies(count: usize) -> Round {
    let mut fleet = Fleet::new(count);
    Box::new(move |times| {
        fleet.ride();
        times.add(|| (fleet.report(), fleet.env.step()));
        assert!(fleet.env.buoyancy().pushes().len() >= count * 99 / 100);
        count
    })
}

/// The time is for each line of sight.
fn solids(count: usize) -> Round {
    let reach = 3.3 * (count as f32).sqrt();
    let (env, rays) = (boxes(count, reach).0, rays(reach));
    Box::new(move |times| {
        let is_blocked = |&&(from, along): &&(Vec3, Vec3)| {
            env.solids().is_blocked(from, from + along * 20.0, &BARE).unwrap()
        };
        assert!(times.add(|| rays.iter().filter(is_blocked).count()) > 1000);
        rays.len()
    })
}

fn viewers(count: usize) -> Round {
    let mut crowd = Crowd::new(count);
    Box::new(move |times| {
        times.add(|| (crowd.walk(), crowd.env.step()));
        assert!(crowd.env.perception().sightings().len() > count / 3);
        count
    })
}

/// Each warms four crates, which are too wet to catch. Smoke has a fixed pool, so they make none.
fn fires(count: usize) -> Round {
    let (mut env, mut fire) = (Environment::default(), Fire::campfire());
    let cube = FireShape::new(&Shape::cuboid(1.0, 1.0, 1.0)).unwrap();
    fire.flame.smoke = 0.0;
    for n in 0..count {
        let (id, place) = (env.new_id(), Vec3::new((n % 50) as f32, 0.0, (n / 50) as f32) * 12.0);
        env.fires_mut().set_source(id, &fire, place).unwrap();
        for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let (id, wood) = (env.new_id(), Flammable::WOOD.with_wetness(0.9));
            env.fires_mut().set_flammable(id, &wood, &cube, Pose::at(place + way * 1.2)).unwrap();
        }
    }
    Box::new(move |times| {
        times.add(|| env.step());
        assert_eq!(env.fires().pairs_warmed(), 4 * count);
        count
    })
}

/// They land in one tick, ten to a square metre, on ground that was clean.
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
        times.add(|| env.step());
        assert!(env.blood().stains().len() == count && env.blood().dropped() == 0);
        count
    })
}
