//! Waves too short to move a body. They tilt the drawn normals and leave the height alone.

use std::f32::consts::TAU;

use bevy::prelude::*;
use welter::{SeaState, Tier, Wave};

/// Two seas of fine waves, the longer first, spread evenly in log wavelength and all round the compass.
pub(super) fn seas(tier: Tier) -> [welter::Water; 2] {
    /// In metres.
    const LONGEST: f32 = 12.0;
    const SHORTEST: f32 = 0.08;
    /// The golden ratio's fraction: steps of it never line up, so no pattern repeats.
    const GOLDEN: f32 = 0.618_034;

    let count = match tier {
        Tier::Performance => 6,
        Tier::Balanced => 11,
        Tier::High => SeaState::MAX_WAVES,
    };
    // Fewer waves are each steeper, so that the water is as rough on every tier.
    let steepness = SeaState::MAX_STEEPNESS / ((count * SeaState::MAX_WAVES) as f32).sqrt();
    let wave = |index: usize| {
        let n = index as f32;
        let wavelength = LONGEST * (SHORTEST / LONGEST).powf(n / (2 * count - 1) as f32);
        let amplitude = steepness * wavelength / TAU;
        Wave::new(Vec2::from_angle(TAU * GOLDEN * n), wavelength, amplitude)
            .with_phase((n * n * GOLDEN).fract())
    };
    [0, count].map(|first| welter::Water::ocean(SeaState::from_waves((first..first + count).map(wave))))
}
