//! Scenery that several scenes have.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::meshes::{block, merged, patch, shaded};
use crate::scenes::draw;

pub const BARK: Vec3 = Vec3::new(0.09, 0.055, 0.03);

/// Courses of stones that fill a box around the origin.
pub fn masonry(size: Vec3) -> Mesh {
    let long = if size.x > size.z { Vec3::X } else { Vec3::Z };
    let (length, courses) = (size.dot(long), (size.y / 0.3).round().max(1.0));
    let count = (length / 0.55).round().max(1.0);
    let stones = (0..courses as u32).flat_map(|course| {
        let joint = move |n: u32| {
            let shifted =
                n as f32 - 0.5 * (course % 2) as f32 + 0.3 * (draw((course, n)) - 0.5) * f32::from(n > 0);
            (shifted.clamp(0.0, count) / count - 0.5) * length
        };
        (0..=count as u32).filter(move |&n| joint(n + 1) - joint(n) > 0.04).map(move |n| {
            let chance = |what: u32| draw(([course, n, what], length));
            let across = (size - long * length).with_y(0.0) * (1.0 + 0.12 * chance(0));
            let middle = long * joint(n).midpoint(joint(n + 1))
                + Vec3::Y * size.y * ((course as f32 + 0.5) / courses - 0.5);
            let color = Vec3::new(0.3, 0.28, 0.25).lerp(Vec3::new(0.34, 0.27, 0.19), chance(1))
                * (0.6 + 0.6 * chance(2));
            block(
                across + long * (joint(n + 1) - joint(n) - 0.025) + Vec3::Y * (size.y / courses - 0.025),
                middle,
                color,
            )
        })
    });
    merged(stones.chain([block(size - 0.06, Vec3::ZERO, Vec3::splat(0.06))]))
}

pub fn stick(from: Vec3, to: Vec3, radius: f32, color: Vec3) -> Mesh {
    let upright = Cylinder::new(radius, from.distance(to)).mesh().resolution(8).build();
    shaded(
        upright
            .rotated_by(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()))
            .translated_by(from.midpoint(to)),
        color,
    )
}

pub fn torch() -> Mesh {
    merged([
        stick(Vec3::NEG_Y * 1.8, Vec3::ZERO, 0.03, BARK),
        stick(Vec3::NEG_Y * 0.12, Vec3::Y * 0.07, 0.055, 0.2 * BARK),
    ])
}

/// Builds a pine tree. `shade`, from 0 to 1, varies its green.
pub fn pine(foot: Vec3, tall: f32, shade: f32) -> Mesh {
    let color = Vec3::new(0.04, 0.09, 0.045) * (0.7 + shade);
    let tier = move |level: u32| {
        patch(14, 1, move |at| {
            let share = level as f32 / 6.0;
            let ragged = 1.0 + 0.2 * (at.x * 7.0 * TAU).cos();
            let out =
                Vec2::from_angle(level as f32 - TAU * at.x) * 0.24 * tall * (1.05 - share) * ragged * at.y;
            (
                foot + Vec3::new(out.x, tall * (0.38 + 0.72 * share - 0.28 * at.y * ragged), out.y),
                color * (0.6 + 0.8 * at.y),
            )
        })
    };
    merged((0..6).map(tier).chain([block(Vec3::new(0.3, 3.0, 0.3), foot, BARK)]))
}
