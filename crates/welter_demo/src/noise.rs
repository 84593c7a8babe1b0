//! Smooth noise in arithmetic that is the same on every CPU, so that a level can be built from it.

use bevy::prelude::*;

use crate::scenes::draw;

/// Smooth noise in about 0..1: octaves of interpolated lattice values. It repeats every `period` units.
pub fn noise(point: Vec2, period: i32, octaves: u32) -> f32 {
    let octave = |octave: u32| {
        let point = point * (1 << octave) as f32;
        let (cell, inside) = (point.floor().as_ivec2(), point - point.floor());
        let value = |x: i32, y: i32| {
            let wrapped = (cell + IVec2::new(x, y)).rem_euclid(IVec2::splat(period << octave)).as_u64vec2();
            draw(wrapped.x << 36 | wrapped.y << 8 | u64::from(octave))
        };
        let blend = inside * inside * (3.0 - 2.0 * inside);
        value(0, 0).lerp(value(1, 0), blend.x).lerp(value(0, 1).lerp(value(1, 1), blend.x), blend.y) - 0.5
    };
    0.5 + (0..octaves).rev().fold(0.0, |finer, n| 0.55 * (octave(n) + finer))
}

/// Eases from 0 at `from` to 1 at `to`. Either edge may be the greater.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
