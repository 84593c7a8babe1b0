//! A man in a helmet, with a spear.

use bevy::prelude::*;

use super::meshes::{block, merged, shaded};
use super::pieces::{BARK, stick};

const SKIN: Vec3 = Vec3::new(0.7, 0.45, 0.3);
const STEEL: Vec3 = Vec3::new(0.35, 0.37, 0.4);
const LEATHER: Vec3 = Vec3::new(0.05, 0.035, 0.025);

/// He is 1.8 m tall, stands on the origin and faces -Z.
pub fn mesh(tunic: Vec3) -> Mesh {
    let round = |radius_bottom, radius_top, [low, high]: [f32; 2], color| {
        let upright =
            ConicalFrustum { radius_top, radius_bottom, height: high - low }.mesh().resolution(14).build();
        shaded(upright.translated_by(Vec3::Y * low.midpoint(high)), color)
    };
    let ball =
        |radius, center, color| shaded(Sphere::new(radius).mesh().uv(14, 8).translated_by(center), color);
    let side = |x: f32| {
        [
            stick(Vec3::new(0.1 * x, 0.05, 0.0), Vec3::new(0.09 * x, 0.8, 0.0), 0.07, LEATHER),
            block(Vec3::new(0.12, 0.09, 0.27), Vec3::new(0.1 * x, 0.045, -0.05), LEATHER),
            ball(0.095, Vec3::new(0.22 * x, 1.4, 0.0), STEEL),
            stick(Vec3::new(0.24 * x, 1.38, 0.0), Vec3::new(0.3 * x, 0.98, -0.14), 0.055, 0.7 * tunic),
            ball(0.055, Vec3::new(0.3 * x, 0.95, -0.16), SKIN),
            block(Vec3::splat(0.025), Vec3::new(0.042 * x, 1.625, -0.1), LEATHER),
        ]
    };
    let trunk = [
        round(0.25, 0.17, [0.62, 1.0], tunic),
        round(0.18, 0.18, [1.0, 1.07], LEATHER),
        round(0.17, 0.21, [1.07, 1.42], tunic),
        round(0.21, 0.06, [1.42, 1.51], STEEL),
        ball(0.115, Vec3::Y * 1.61, SKIN),
        round(0.19, 0.12, [1.655, 1.69], STEEL),
        round(0.125, 0.04, [1.69, 1.8], STEEL),
        stick(Vec3::new(0.31, 0.05, -0.18), Vec3::new(0.31, 1.9, -0.18), 0.015, 2.0 * BARK),
        round(0.035, 0.002, [1.9, 2.12], STEEL).translated_by(Vec3::new(0.31, 0.0, -0.18)),
    ];
    merged(trunk.into_iter().chain(side(1.0)).chain(side(-1.0)))
}
