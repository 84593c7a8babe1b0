//! A fixed workload that runs none of Welter's code, by which a row can tell a slow machine from slow code.

use std::hint::black_box;

use welter::SeaState;
use welter::glam::Vec2;

use crate::Samples;
use crate::scalar_waves::ScalarWaves;

pub struct Reference {
    waves: ScalarWaves,
    pub times: Samples,
}

impl Reference {
    pub fn new() -> Self {
        Self { waves: ScalarWaves::new(&SeaState::MODERATE), times: Samples::default() }
    }

    /// Times 256 scalar wave heights, which take about as long as a tick and use too little memory to disturb one.
    pub fn sample(&mut self) {
        let points = (0..256).map(|n| black_box(Vec2::new((n % 16) as f32, (n / 16) as f32)));
        self.times.time(|| points.map(|point| self.waves.height(point)).sum::<f32>());
    }
}
