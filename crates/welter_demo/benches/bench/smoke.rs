//! A full pool of smoke among a city's boxes: its tick, and the lines of sight through it.

use welter::glam::Vec3;
use welter::{Environment, Smoke, Wind};

use crate::city::{boxes, spot};
use crate::{Row, Samples};

pub fn run(rounds: usize) -> Vec<Row> {
    // Forty chimneys keep the pool of 1,024 puffs full. Each time that it overflows, it makes room for an eighth.
    let (mut env, mut chimney) = (boxes(10_000, 150.0).0, Smoke::chimney());
    env.winds_mut().set_wind(&Wind::new(Vec3::X * 3.0)).unwrap();
    chimney.rise = 0.2;
    for n in 0..40 {
        let id = env.new_id();
        env.smokes_mut().set_source(id, &chimney, spot(n, 7, 30.0).with_y(0.5)).unwrap();
    }
    (0..600).for_each(|_| env.step());
    // It takes up to two seconds to overflow again.
    vec![tick(&mut env, rounds.max(120)), transmittance(&mut env, rounds / 2)]
}

/// The peer is the least that a smoke model on a grid would pay: one relaxation of 64 × 8 × 64 one-metre cells.
fn tick(env: &mut Environment, rounds: usize) -> Row {
    let (mut cells, mut next) = (vec![1.0_f32; 1 << 15], vec![1.0; 1 << 15]);
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    let refused = env.smokes().refused();
    for _ in 0..rounds {
        let before = env.smokes().puffs()[0].position;
        ours.time(|| env.step());
        let puffs = env.smokes().puffs();
        assert!(
            puffs.len() > 1024 * 5 / 6 && puffs[0].position != before,
            "the smoke is thin or still: {} puffs",
            puffs.len()
        );
        theirs.time(|| {
            let around =
                |n: usize| [1, 64, 4096].iter().map(|step| cells[n - step] + cells[n + step]).sum::<f32>();
            (4096..cells.len() - 4096).for_each(|n| next[n] = around(n) / 6.0);
            std::mem::swap(&mut cells, std::hint::black_box(&mut next));
        });
    }
    assert!(env.smokes().refused() > refused, "the pool did not overflow");
    let peer = "one diffusion sweep of 32,768 cells, with no wind or walls";
    Row::new("smoke", ("A tick of a full pool of 1,024 puffs among 10,000 boxes", &ours), (peer, &theirs))
}

fn transmittance(env: &mut Environment, rounds: usize) -> Row {
    let segments: Vec<_> =
        (0..100).map(|n| (spot(n, 8, 30.0).with_y(1.5), spot(n, 9, 1.0).normalize() * 20.0)).collect();
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    for _ in 0..rounds {
        env.step();
        let exact = |&(from, way): &(Vec3, Vec3)| env.transmittance(from, from + way).unwrap();
        let marched = |&(from, way): &(Vec3, Vec3)| {
            let densities = (0..40).map(|n| env.smoke(from + way * (n as f32 + 0.5) / 40.0).unwrap());
            (-0.5 * densities.sum::<f32>()).exp()
        };
        let found: f32 = ours.time(|| segments.iter().map(exact).sum());
        let expected: f32 = theirs.time(|| segments.iter().map(marched).sum());
        assert!(found < 95.0 && (found - expected).abs() < 2.0, "{found} against {expected}");
    }
    let peer = "summing the density each half metre";
    Row::new("smoke_transmittance", ("100 segments of 20 m through those puffs", &ours), (peer, &theirs))
        .with_goal_ratio(1.0)
}
