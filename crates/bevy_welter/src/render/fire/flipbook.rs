//! Generates the flames' animation: the temperature of one flame, in frames that loop.

use std::sync::LazyLock;

use bevy::prelude::*;

use crate::render::gpu::TextureData;
use crate::render::kernel::noise::{NoiseTile, fbm, texel_centers};

const SIDE: u32 = 512;
pub(super) const FRAMES: UVec2 = UVec2::new(8, 4);

pub(super) static TEXTURE: LazyLock<TextureData> = LazyLock::new(|| TextureData::new(SIDE, texels()));

fn texels() -> Vec<[f32; 1]> {
    let tiles = [(3, 2, 21), (4, 3, 22)]
        .map(|(cells, octaves, seed)| NoiseTile::new(|at| fbm(at, cells, octaves, seed)));
    let texel = |place: Vec2| {
        let cell = place * FRAMES.as_vec2();
        let time = (cell.y.floor() * FRAMES.x as f32 + cell.x.floor()) / FRAMES.element_product() as f32;
        [temperature(&tiles, 2.0 * cell.x.fract() - 1.0, 1.0 - cell.y.fract(), time)]
    };
    texel_centers(SIDE).map(texel).collect()
}

/// `across` runs from -1 to 1, and `up` and `time` from 0 to 1. Each noise scrolls by whole tiles in a loop.
fn temperature([sway, tears]: &[NoiseTile; 2], across: f32, up: f32, time: f32) -> f32 {
    // Gas speeds up as it rises, which draws its eddies out.
    let climbed = (up + 0.1).powf(0.7);
    let bent = across + (0.25 + 1.7 * up) * sway.at(Vec2::new(0.16 * across, 0.75 * climbed - time));
    let curled = bent + 0.55 * up * tears.at(Vec2::new(0.3 * across + 0.5, 1.3 * climbed - 2.0 * time));
    let torn = tears.at(Vec2::new(0.42 * curled + time, 0.62 * climbed - time))
        + 0.6 * tears.at(Vec2::new(0.55 * curled - time + 0.3, 0.9 * climbed - 2.0 * time + 0.4));

    let width = 0.9 * (up / 0.2).min(1.0).sqrt() * (1.0 - 0.72 * up);
    let body = 1.0 - (curled / (width + 1.0e-3)).powi(2);
    let fuel = 0.9 * body - 0.95 * up + torn * (0.5 + 2.1 * up);
    // A flame has a sharp edge, and bright folds inside.
    let sheets = 1.0 - 1.5 * tears.at(Vec2::new(0.7 * curled + 0.2, 0.8 * climbed - 2.0 * time)).abs();
    let flame = 0.28 * (fuel / 0.08).clamp(0.0, 1.0) + 0.92 * fuel.max(0.0) * sheets;
    let margin = ((1.0 - across.abs()) / 0.12).min((1.0 - up) / 0.12).min(up / 0.14).clamp(0.0, 1.0);
    (flame * margin).min(1.0)
}
