//! 4,096 heights on a sea of eight waves.

use welter::glam::{DVec3, Vec2};
use welter::{SeaState, Surface, Water};

use crate::scalar_waves::ScalarWaves;
use crate::{Row, Samples};

pub fn run(rounds: usize) -> Vec<Row> {
    let sea = SeaState::MODERATE;
    let (peer, surface) =
        (ScalarWaves::new(&sea), Surface::new(&Water::ocean(sea), 0.0, DVec3::ZERO).unwrap());
    // A grid near the origin, walked in order, which is where the platform's sine is fastest.
    let points: Vec<_> = (0..4096).map(|n| Vec2::new((n % 64) as f32, (n / 64) as f32) - 31.5).collect();
    let (mut ours, mut theirs) = (vec![0.0; points.len()], vec![0.0; points.len()]);
    let (mut our_times, mut their_times) = (Samples::default(), Samples::default());
    for _ in 0..rounds {
        let points = std::hint::black_box(&points);
        our_times.time(|| surface.heights(points, &mut ours)).unwrap();
        their_times
            .time(|| theirs.iter_mut().zip(points).for_each(|(height, &point)| *height = peer.height(point)));
        assert!(ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < 1e-3), "the two disagree");
    }
    assert!(ours.iter().any(|height| height.abs() > 0.1), "the sea is flat");
    let peer = "the same maths, scalar, with the platform's sine";
    vec![
        Row::new("wave_height", ("A batch of 4,096 heights on 8 waves", &our_times), (peer, &their_times))
            .with_goal_ratio(12.0),
    ]
}
