//! The open boat's mesh.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::meshes::{block, merged, patch};
use crate::boat::{DECK, PROPELLER, planking};

/// The corners of the opening in a glass-bottomed boat, as shares of the way around the hull and along it.
const WINDOW: Rect = Rect { min: Vec2::new(0.33, 0.16), max: Vec2::new(0.67, 0.66) };

fn lining(along: f32, around: f32) -> Vec3 {
    let point = planking(0.015 + 0.955 * along, around);
    Vec3::new(0.88 * point.x, point.y + 0.11 * (1.0 - around * around), point.z)
}

/// A sheet over a part of the hull, whose whole is 0..1 around it and along it.
fn part(area: Rect, point: impl Fn(f32, f32) -> (Vec3, Vec3)) -> Mesh {
    let cells = (area.size() * Vec2::new(28.0, 20.0)).ceil().as_uvec2();
    patch(cells.x, cells.y, |at| {
        let at = area.min + at * area.size();
        point(at.y, 2.0 * at.x - 1.0)
    })
}

pub fn mesh() -> Mesh {
    planked(&[Rect::new(0.0, 0.0, 1.0, 1.0)])
}

/// The boat with an opening in its bottom, and the pane for that.
pub fn glass_bottomed() -> [Mesh; 2] {
    let Rect { min, max } = WINDOW;
    let sides = [Rect::new(0.0, 0.0, min.x, 1.0), Rect::new(max.x, 0.0, 1.0, 1.0)];
    let ends = [Rect::new(min.x, 0.0, max.x, min.y), Rect::new(min.x, max.y, max.x, 1.0)];
    let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
    let frame = corners.windows(2).map(|side| {
        patch(10, 1, |at| {
            let place = side[0].lerp(side[1], at.x);
            let [outer, inner] = [planking, lining].map(|line| line(place.y, 2.0 * place.x - 1.0));
            (outer.lerp(inner, 1.15 * at.y), Vec3::new(0.6, 0.42, 0.12))
        })
    });
    let pane = part(WINDOW, |along, around| (planking(along, around), Vec3::ONE));
    [merged(frame.chain([planked(&[sides, ends].concat())])), pane]
}

/// The boat, with planks over these parts of its hull.
fn planked(areas: &[Rect]) -> Mesh {
    let (wood, white, red) = (Vec3::new(0.42, 0.23, 0.1), Vec3::splat(0.85), Vec3::new(0.55, 0.04, 0.03));
    let outer = |along: f32, around: f32| {
        let color = match around.abs() {
            ..0.7 => red,
            0.9.. => Vec3::new(0.02, 0.1, 0.3),
            _ => white,
        };
        (planking(along, -around), color)
    };
    let inner =
        |along: f32, around: f32| (lining(along, around), wood * (1.2 + 0.25 * (around * 7.0 * TAU).cos()));
    let planks = areas.iter().flat_map(|&area| [part(area, outer), part(area, inner)]);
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
    let foredeck = patch(1, 4, |at| {
        let [port, starboard] = [-1.0, 1.0].map(|side| planking(0.86 + 0.14 * at.y, side));
        (port.lerp(starboard, at.x) + Vec3::Y * 0.01, 1.4 * wood)
    });
    let shell = [foredeck, gunwale(-1.0), gunwale(1.0), transom(&planking, white), transom(&lining, wood)];
    merged(planks.chain(shell).chain([0.12, 0.42, 0.7].map(thwart)).chain(components))
}
