//! The column of spray that a shot or an explosion throws up.

use bevy::prelude::*;

use super::ripples::Splat;
use crate::render::particles::{Burst, Flipbook};

pub const WHITE: LinearRgba = LinearRgba::rgb(0.9, 0.95, 0.97);

/// Gives the mist, the skirt, the jet and the drops of a column that is this many metres high.
pub fn bursts(place: Vec3, height: f32) -> [Burst; 4] {
    let (speed, width) = ((2.0 * 9.81 * height).sqrt(), 0.05 + 0.075 * height);
    let count = |least: f32, per_metre: f32| (least + per_metre * height.min(14.0)) as u32;
    // The jet's particles start at all speeds up to the greatest, so that they stand in a column from the water to its top.
    let jet = Burst {
        velocity: Vec3::Y * 0.62 * speed,
        spread: Vec3::new(0.055, 0.45, 0.055) * speed,
        seconds: 0.26 * speed,
        size: [0.35 * width, 1.9 * width],
        drag: 0.12,
        streak: 0.13,
        color: WHITE.with_alpha(0.6),
        flipbook: Flipbook::Spray,
        starts_in_the_open: true,
        ..Burst::new(place, count(12.0, 15.0))
            .with_ring(0.35 * width, 0.015 * speed)
            .with_floor(place.y - width)
    };
    let skirt = Burst {
        count: count(8.0, 6.0),
        velocity: Vec3::Y * 0.3 * speed,
        spread: Vec3::Y * 0.2 * speed,
        seconds: 0.14 * speed,
        ..jet.with_ring(0.8 * width, 0.2 * speed)
    };
    let drops = Burst {
        count: count(30.0, 50.0),
        spread: Vec3::new(0.16, 0.45, 0.16) * speed,
        size: [0.02 + 0.007 * height.min(10.0); 2],
        streak: 0.02,
        flipbook: Flipbook::Drop,
        ..jet
    };
    let mist = Burst {
        count: count(3.0, 2.5),
        velocity: Vec3::Y * height,
        spread: Vec3::new(0.1, 0.9, 0.1) * height,
        gravity: 0.12,
        drag: 2.2,
        seconds: 0.4 * speed,
        size: [2.0 * width, 6.0 * width],
        streak: 0.0,
        color: WHITE.with_alpha(0.15),
        flipbook: Flipbook::Puff,
        ..jet
    };
    [mist, skirt, jet, drops]
}

/// Gives the ripple and the foam that such a column leaves.
pub fn splat(place: Vec3, height: f32) -> Splat {
    Splat::new(place, 0.15 + 0.13 * height, (1.5 + height).min(7.0)).with_foam((0.4 * height).min(1.3))
}
