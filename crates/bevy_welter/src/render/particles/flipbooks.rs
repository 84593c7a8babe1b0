//! Generates the particles' animations: one layer of coverage per frame.

use std::sync::LazyLock;

use bevy::prelude::*;

use super::burst::Flipbook;
use crate::render::gpu::TextureData;
use crate::render::kernel::noise::{fbm, texel_centers, worley};

const SIDE: u32 = 64;
pub(super) const FRAMES: u32 = 12;
/// A dot's opacity at its centre before clamping, and how fast it fades out at the end of its life. The sparks' shader
/// computes the same dot without the texture.
pub const DOT_OPACITY: f32 = 1.8;
pub const DOT_FADE: f32 = 2.5;
/// The flipbooks in the order of their layers.
const ALL: [Flipbook; 3] = [Flipbook::Drop, Flipbook::Spray, Flipbook::Puff];

pub(super) static TEXTURE: LazyLock<TextureData> = LazyLock::new(|| TextureData::new(SIDE, texels()));

fn texels() -> Vec<[f32; 1]> {
    let frames = ALL
        .into_iter()
        .flat_map(|book| (0..FRAMES).map(move |frame| (book, frame as f32 / (FRAMES - 1) as f32)));
    frames
        .flat_map(|(book, age)| texel_centers(SIDE).map(move |place| [coverage(book, age, place)]))
        .collect()
}

fn coverage(book: Flipbook, age: f32, place: Vec2) -> f32 {
    let away = 2.0 * place.distance(Vec2::splat(0.5));
    let body = (1.0 - away * away).max(0.0);
    let cover = match book {
        Flipbook::Drop => DOT_OPACITY * body * body * (DOT_FADE - DOT_FADE * age).min(1.0),
        Flipbook::Spray => {
            // Holes open in the sheet until only beads are left.
            let bent = place + 0.12 * Vec2::new(fbm(place, 4, 2, 11), fbm(place, 4, 2, 12));
            let beads = 1.0 - 0.35 * worley(bent, 9) - 0.9 * worley(bent, 23) + 0.7 * fbm(place, 4, 3, 13);
            let sheet = 0.55 * body * body * (1.0 - age).powi(3);
            (sheet + (2.0 * (beads + 0.3 * body - 0.55 - 0.42 * age)).max(0.0) * body)
                * (4.0 - 4.0 * age).min(1.0)
        }
        Flipbook::Puff => {
            let billows =
                fbm(place + Vec2::Y * 0.15 * age, 3, 4, 14) + fbm(place - Vec2::X * 0.1 * age, 5, 3, 15);
            body * body * (0.85 + 2.2 * billows) * (1.0 - age) * (0.4 + 6.0 * age).min(1.0)
        }
    };
    cover.clamp(0.0, 1.0)
}
