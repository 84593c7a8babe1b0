//! Waves too short to move a body. They tilt the drawn normals and leave the height alone.

use std::f32::consts::TAU;

use bevy::prelude::*;
use welter::{SeaState, Wave};

/// Two seas of fine waves, the longer first, spread evenly in log wavelength and all round the compass.
pub(super) fn seas() -> [welter::Water; 2] {
    /// In metres.
    const LONGEST: f32 = 12.0;
    const SHORTEST: f32 = 0.08;
    /// The golden ratio's fraction: steps of it never line up, so no pattern repeats.
    const GOLDEN: f32 = 0.618_034;

    let count = SeaState::MAX_WAVES;
    let wave = |index: usize| {
        let n = index as f32;
        let wavelength = LONGEST * (SHORTEST / LONGEST).powf(n / (2 * count - 1) as f32);
        let amplitude = SeaState::MAX_STEEPNESS / count as f32 * wavelength / TAU;
        Wave::new(Vec2::from_angle(TAU * GOLDEN * n), wavelength, amplitude)
            .with_phase((n * n * GOLDEN).fract())
    };
    [0, count].map(|first| welter::Water::ocean(SeaState::from_waves((first..first + count).map(wave))))
}
