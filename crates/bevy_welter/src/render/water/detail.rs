//! The generated textures: the slopes of fine chop, and the patterns of foam, gusts and caustics.
//!
//! Chop is too short to move a body, so it tilts the normals and leaves the height alone. The texture
//! holds one band of random waves as complex slopes. Turning their phase makes each wave travel, and the
//! band is laid down at several sizes and angles that share no short period.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use bevy::prelude::*;
use welter::{Tier, random};

use crate::render::gpu::TextureData;
use crate::render::kernel::noise::{fbm, texel_centers, worley};

const SIDE: u32 = 256;
/// Every pattern repeats in this many metres and seconds, so an offset can be reduced to it.
pub(super) const PERIOD: f64 = 1024.0;
/// A texel of 1 is this many root mean square slopes above one of 0.
pub(super) const SLOPE_RANGE: f32 = 5.0;
/// The band's wavelength at each size, in metres.
pub(super) const WAVELENGTHS: [f32; 8] = [33.0, 13.5, 5.6, 2.3, 0.95, 0.39, 0.16, 0.066];
/// The band's waves per tile.
const BAND: [f32; 2] = [12.0, 28.0];

/// How many of the sizes are drawn. The rest are only roughness.
pub(super) fn sizes_drawn(tier: Tier) -> u32 {
    [6, 7, 8][tier as usize]
}

/// One size of chop at a time: the complex number that takes a place to the texture, in tiles per
/// `PERIOD`, and the cosine and sine of the phase.
pub(super) fn chop(size: usize, seconds: f64) -> (Vec2, Vec2) {
    /// The golden angle, in radians. Steps of it never line up.
    const TURN: f32 = 2.399_963;
    let (wavelength, per_tile) = (WAVELENGTHS[size], (BAND[0] * BAND[1]).sqrt());
    let tiles =
        (Vec2::from_angle(TURN * size as f32 + 0.4) * PERIOD as f32 / (wavelength * per_tile)).round();
    // Deep-water dispersion, slowed for the finest sizes, which would flicker.
    let hertz = (9.81 / (TAU * wavelength)).sqrt().min(1.6 + 0.1 * size as f32);
    let phase = Vec2::from_angle(TAU * (f64::from(hertz) * seconds).fract() as f32);
    (tiles, phase)
}

/// The detail texture has two layers. The first holds the real X and Z slopes and then the imaginary ones. The second holds
/// foam, gusts and two caustics.
pub(super) static TEXTURE: LazyLock<TextureData> = LazyLock::new(|| TextureData::new(SIDE, texels()));

fn texels() -> Vec<[f32; 4]> {
    let slopes = wave_slopes(SIDE, BAND, 0).into_iter();
    let slopes = slopes.map(|[x, z]| [x.x, z.x, x.y, z.y].map(|slope| 0.5 + slope / SLOPE_RANGE));
    let foam = ranked(texel_centers(SIDE).map(|place| {
        let bent = place + 0.07 * Vec2::new(fbm(place, 8, 3, 3), fbm(place, 8, 3, 4));
        worley(bent, 7) + 0.75 * worley(bent, 17) + 0.45 * worley(bent, 43) + 1.1 * fbm(place, 5, 5, 5)
    }));
    let (gusts, light) = (ranked(texel_centers(SIDE).map(|place| fbm(place, 6, 4, 6))), [1, 2].map(caustics));
    slopes.chain((0..foam.len()).map(|n| [foam[n], gusts[n], light[0][n], light[1][n]])).collect()
}

/// Each value's rank in 0..1, so that a threshold of `t` leaves the share `1 - t`.
fn ranked(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut order: Vec<_> = values.zip(0_usize..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranks = vec![0.0; order.len()];
    order.iter().enumerate().for_each(|(rank, &(_, index))| ranks[index] = rank as f32 / order.len() as f32);
    ranks
}

/// Complex X and Z slopes of random waves, whose real parts have a mean square length of 1. It is an inverse
/// Fourier transform, one axis at a time.
fn wave_slopes(side: u32, [fewest, most]: [f32; 2], seed: u32) -> Vec<[Vec2; 2]> {
    let (side, reach) = (side as i32, most as i32);
    let turns: Vec<_> = (0..side).map(|step| Vec2::from_angle(TAU * step as f32 / side as f32)).collect();
    let turn = |steps: i32| turns[steps.rem_euclid(side) as usize];
    let mut slopes = vec![[Vec2::ZERO; 2]; (side * side) as usize];
    let mut power = 0.0;
    for along_z in -reach..=reach {
        let mut row = vec![[Vec2::ZERO; 2]; side as usize];
        for along_x in -reach..=reach {
            let wave = IVec2::new(along_x, along_z).as_vec2();
            if (fewest..=most).contains(&wave.length()) {
                let draw = |what: u32| random([along_x as u32, along_z as u32, seed, what]);
                let amplitude = Vec2::from_angle(TAU * draw(0)) * draw(1).sqrt() / wave.length_squared();
                power += 0.5 * amplitude.length_squared() * wave.length_squared();
                for (x, [slope_x, slope_z]) in (0..).zip(&mut row) {
                    let here = amplitude.rotate(turn(along_x * x));
                    (*slope_x, *slope_z) = (*slope_x + here * wave.x, *slope_z + here * wave.y);
                }
            }
        }
        for (z, line) in (0..).zip(slopes.chunks_mut(side as usize)) {
            let turn = turn(along_z * z);
            for (sum, part) in line.iter_mut().zip(&row) {
                *sum = [sum[0] + turn.rotate(part[0]), sum[1] + turn.rotate(part[1])];
            }
        }
    }
    slopes.into_iter().map(|slope| slope.map(|part| part / f32::sqrt(power))).collect()
}

/// Where rays land that random waves have bent. The mean is a fifth.
fn caustics(seed: u32) -> Vec<f32> {
    /// How far a ray is bent by the mean slope, as a share of the tile.
    const BEND: f32 = 0.026;
    let mut light = vec![0.0; (SIDE * SIDE) as usize];
    for (place, [x, z]) in texel_centers(2 * SIDE).zip(wave_slopes(2 * SIDE, [4.0, 10.0], seed)) {
        let point = (place + BEND * Vec2::new(x.x, z.x)) * SIDE as f32;
        for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| point.floor() + step) {
            let texel = corner.as_ivec2().rem_euclid(IVec2::splat(SIDE as i32)).as_uvec2();
            light[(texel.y * SIDE + texel.x) as usize] +=
                0.05 * (1.0 - (corner - point).abs()).element_product();
        }
    }
    light
}
