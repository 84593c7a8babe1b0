//! Noise for the textures that are generated. All of it tiles over the unit square.

use bevy::prelude::*;
use welter::random;

fn at_node(node: IVec2, cells: i32, seed: u32) -> f32 {
    let node = node.rem_euclid(IVec2::splat(cells)).as_u64vec2();
    random(node.x << 48 | node.y << 32 | (cells as u64) << 16 | u64::from(seed))
}

/// Octaves of smoothly interpolated random values, around 0 and within about ±0.5.
pub(super) fn clouds(place: Vec2, cells: i32, octaves: u32, seed: u32) -> f32 {
    let octave = |octave: u32| {
        let cells = cells << octave;
        let point = place * cells as f32;
        let (cell, inside) = (point.floor().as_ivec2(), point - point.floor());
        let blend = inside * inside * (3.0 - 2.0 * inside);
        let row = |y| {
            at_node(cell + IVec2::new(0, y), cells, seed)
                .lerp(at_node(cell + IVec2::new(1, y), cells, seed), blend.x)
        };
        (row(0).lerp(row(1), blend.y) - 0.5) * 0.6_f32.powi(octave as i32 + 1)
    };
    (0..octaves).map(octave).sum()
}

/// The distance, in cells, to the nearest of one random point per cell (Worley, 1996).
pub(super) fn bubbles(place: Vec2, cells: i32) -> f32 {
    let point = place * cells as f32;
    let distance = |n: i32| {
        let cell = point.floor().as_ivec2() + IVec2::new(n % 3 - 1, n / 3 - 1);
        point.distance(cell.as_vec2() + Vec2::new(at_node(cell, cells, 1), at_node(cell, cells, 2)))
    };
    (0..9).map(distance).fold(f32::MAX, f32::min)
}

/// The middle of each texel of a square, row by row, in 0..1.
pub(super) fn places(side: u32) -> impl Iterator<Item = Vec2> {
    (0..side * side).map(move |n| (UVec2::new(n % side, n / side).as_vec2() + 0.5) / side as f32)
}

/// Noise that has been worked out once on a square, for a texture that reads it many times over.
pub(super) struct Tile(Vec<f32>);

impl Tile {
    const SIDE: u32 = 64;

    pub fn new(noise: impl Fn(Vec2) -> f32) -> Self {
        Self(places(Self::SIDE).map(noise).collect())
    }

    pub fn at(&self, place: Vec2) -> f32 {
        let point = place * Self::SIDE as f32;
        let (cell, blend) = (point.floor().as_ivec2(), point - point.floor());
        let node = |x: i32, y: i32| {
            let wrap = |along: i32| along as u32 % Self::SIDE;
            self.0[(wrap(cell.y + y) * Self::SIDE + wrap(cell.x + x)) as usize]
        };
        node(0, 0).lerp(node(1, 0), blend.x).lerp(node(0, 1).lerp(node(1, 1), blend.x), blend.y)
    }
}
