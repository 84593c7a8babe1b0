//! 4,096 heights on a sea of eight waves.

use welter::glam::{DVec3, Vec2};
use welter::{SeaState, Surface, Water};

use crate::scalar_waves::ScalarWaves;
use crate::{Row, Times};

pub fn run() -> Row {
    let sea = SeaState::MODERATE;
    let (peer, surface) =
        (ScalarWaves::new(&sea), Surface::new(&Water::ocean(sea), 0.0, DVec3::ZERO).unwrap());
    // A grid near the origin, walked in order, which is where the platform's sine is fastest.
    let points: Vec<_> = (0..4096).map(|n| Vec2::new((n % 64) as f32, (n / 64) as f32) - 31.5).collect();
    let (mut ours, mut theirs) = (vec![0.0; points.len()], vec![0.0; points.len()]);
    let (mut our_times, mut their_times) = (Times::default(), Times::default());
    for _ in 0..500 {
        let points = std::hint::black_box(&points);
        our_times.add(|| surface.heights(points, &mut ours)).unwrap();
        their_times
            .add(|| theirs.iter_mut().zip(points).for_each(|(height, &point)| *height = peer.height(point)));
        assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-3), "the two disagree");
    }
    Row {
        name: "wave_height",
        ours_ns: our_times.median(),
        peer: "scalar code with the platform's sine",
        peer_ns: their_times.median(),
        goal: (12.0, None),
    }
}
