//! Noise for generated textures. All of it tiles over the unit square.

use bevy::prelude::*;
use welter::random;

fn at_node(node: IVec2, cells: i32, seed: u32) -> f32 {
    let node = node.rem_euclid(IVec2::splat(cells)).as_u64vec2();
    random(node.x << 48 | node.y << 32 | (cells as u64) << 16 | u64::from(seed))
}

/// Fractal Brownian motion: octaves of value noise, around 0 and within about ±0.5.
pub fn fbm(place: Vec2, cells: i32, octaves: u32, seed: u32) -> f32 {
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

/// Gives the distance, in cells, to the nearest of one random point per cell (Worley, 1996).
pub fn worley(place: Vec2, cells: i32) -> f32 {
    let point = place * cells as f32;
    let distance = |n: i32| {
        let cell = point.floor().as_ivec2() + IVec2::new(n % 3 - 1, n / 3 - 1);
        point.distance(cell.as_vec2() + Vec2::new(at_node(cell, cells, 1), at_node(cell, cells, 2)))
    };
    (0..9).map(distance).fold(f32::MAX, f32::min)
}

/// Gives the middle of each texel of a square texture, row by row, in 0..1.
pub fn texel_centers(side: u32) -> impl Iterator<Item = Vec2> {
    (0..side * side).map(move |n| (UVec2::new(n % side, n / side).as_vec2() + 0.5) / side as f32)
}

/// Noise that is computed once on a grid and then interpolated, for a texture that samples it many times.
pub struct NoiseTile(Vec<f32>);

impl NoiseTile {
    const SIDE: u32 = 64;

    pub fn new(noise: impl Fn(Vec2) -> f32) -> Self {
        Self(texel_centers(Self::SIDE).map(noise).collect())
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
