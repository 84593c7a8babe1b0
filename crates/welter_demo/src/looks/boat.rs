//! The open boat's mesh.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::meshes::{block, merged, patch};
use crate::boat::{DECK, PROPELLER, planking};

pub fn mesh() -> Mesh {
    let (wood, white, red) = (Vec3::new(0.42, 0.23, 0.1), Vec3::splat(0.85), Vec3::new(0.55, 0.04, 0.03));
    let lining = |along: f32, around: f32| {
        let point = planking(0.015 + 0.955 * along, around);
        Vec3::new(0.88 * point.x, point.y + 0.11 * (1.0 - around * around), point.z)
    };
    let outer = patch(28, 20, |at| {
        let around = 1.0 - 2.0 * at.x;
        let color = if around.abs() < 0.7 {
            red
        } else if around.abs() > 0.9 {
            Vec3::new(0.02, 0.1, 0.3)
        } else {
            white
        };
        (planking(at.y, around), color)
    });
    let inner =
        patch(28, 20, |at| (lining(at.y, 2.0 * at.x - 1.0), wood * (1.2 + 0.25 * (at.x * 14.0 * TAU).cos())));
    let gunwale =
        |side: f32| patch(1, 20, move |at| (planking(at.y, side).lerp(lining(at.y, side), at.x), wood));
    let transom = |line: &dyn Fn(f32, f32) -> Vec3, color: Vec3| {
        patch(14, 1, |at| {
            (line(0.0, 2.0 * at.x - 1.0).lerp(line(0.0, 2.0 * at.x - 1.0).with_y(DECK), at.y), color)
        })
    };
    let thwart = |along: f32| {
        block(Vec3::new(2.0 * lining(along, 0.86).x, 0.05, 0.34), lining(along, 0.0).with_y(0.33), 1.4 * wood)
    };
    let components = [
        block(Vec3::new(1.66, 0.03, 0.1), Vec3::new(0.0, DECK, 2.36), wood),
        block(Vec3::new(0.34, 0.36, 0.5), PROPELLER.with_y(0.72), Vec3::splat(0.03)),
        block(Vec3::new(0.08, 1.1, 0.18), PROPELLER.with_y(0.05), Vec3::splat(0.1)),
    ];
    let shell =
        [outer, inner, gunwale(-1.0), gunwale(1.0), transom(&planking, white), transom(&lining, wood)];
    merged(shell.into_iter().chain([0.12, 0.42, 0.7].map(thwart)).chain(components))
}
