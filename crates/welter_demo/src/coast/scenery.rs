//! The coast's meshes. Their colours are in their vertices.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::island::{Island, NODES, POND, POND_RADIUS};
use crate::looks::meshes::{lump, merged, patch, shaded, sheet};
use crate::noise::{noise, smoothstep};
use crate::scenes::draw;

/// Builds the island's mesh on the vertices of its collider.
pub fn ground(island: &Island, nodes: &[Vec3]) -> Mesh {
    sheet(UVec2::splat(NODES as u32), |node| {
        let at = |step: UVec2| {
            nodes[(node + step).min(UVec2::splat(NODES as u32 - 1)).dot(UVec2::new(1, NODES as u32)) as usize]
        };
        let (point, steep) = (at(UVec2::ZERO), Vec2::new(at(UVec2::X).y, at(UVec2::Y).y) - at(UVec2::ZERO).y);
        let rough = |size: f32| noise(point.xz() / size + 300.0, 1024, 3) - 0.5;
        let (from_river, level) = island.beside_river(point.xz());
        let by_river = smoothstep(1.7, 1.2, from_river) * smoothstep(0.45, 0.1, point.y - level);
        let by_pond = smoothstep(1.3, 1.1, point.xz().distance(POND.xz()) / POND_RADIUS)
            * smoothstep(0.45, 0.1, point.y - POND.y);

        let wet = smoothstep(0.42, 0.2, point.y + 0.2 * rough(4.0)) * smoothstep(-1.2, -0.1, point.y);
        let sand = Vec3::new(0.54, 0.42, 0.25) * (1.0 + 0.15 * rough(3.0)) * (1.0 - 0.33 * wet);
        let weed = smoothstep(0.06, 0.16, rough(7.0)) * smoothstep(-1.3, -2.6, point.y);
        let grass =
            Vec3::new(0.06, 0.13, 0.022).lerp(Vec3::new(0.17, 0.2, 0.04), smoothstep(-0.2, 0.25, rough(6.0)));
        let color = sand
            .lerp(Vec3::new(0.09, 0.12, 0.05), 0.85 * weed)
            .lerp(grass, smoothstep(0.95, 1.35, point.y + 1.1 * rough(3.5)))
            .lerp(
                Vec3::new(0.15, 0.125, 0.1) * (1.0 + 1.5 * rough(1.3)),
                smoothstep(0.95, 1.15, steep.length() + 1.4 * rough(2.0)) * smoothstep(3.0, 5.0, point.y),
            )
            .lerp(
                Vec3::new(0.3, 0.24, 0.15) * (1.0 + rough(1.2)),
                by_river.max(by_pond) * smoothstep(-0.7, 0.5, point.y),
            );
        (point, color)
    })
}

fn palm(foot: Vec3, seed: usize) -> Mesh {
    let (height, lean) = (4.5 + 3.0 * draw((seed, 1_u32)), Vec2::from_angle(TAU * draw((seed, 2_u32))) * 1.6);
    let spine = move |up: f32| foot + Vec3::new(lean.x * up * up, height * up - 0.2, lean.y * up * up);
    let trunk = patch(6, 12, |at| {
        let out = Vec2::from_angle(TAU * at.x) * (0.2 - 0.09 * at.y);
        (
            spine(at.y) + Vec3::new(out.x, 0.0, out.y),
            Vec3::new(0.27, 0.19, 0.11) * (1.0 + 0.2 * (at.y * 37.0).sin()),
        )
    });
    let frond = |n: usize| {
        let (out, rise) = (Vec2::from_angle(2.4 * n as f32 + seed as f32), 2.9 - 0.19 * n as f32);
        patch(2, 16, move |at| {
            let width =
                (at.x - 0.5) * 3.2 * at.y.sqrt() * (1.0 - at.y) * (0.75 + 0.45 * (at.y * 8.0 * TAU).cos());
            let plan = out * 3.0 * at.y + out.perp() * width;
            let color = Vec3::new(0.07, 0.2, 0.025).lerp(Vec3::new(0.2, 0.3, 0.04), draw((seed, n)));
            (spine(1.0) + Vec3::new(plan.x, (rise - 2.5 * at.y) * at.y - 0.5 * width.abs(), plan.y), color)
        })
    };
    merged((0..14).map(frond).chain([trunk]))
}

/// Boulders, palms and bushes.
pub fn vegetation(island: &Island) -> Mesh {
    let rocks =
        island.rocks().map(|(center, radius)| lump(center, radius, Vec3::new(0.2, 0.185, 0.165), 0.8));
    let plants = (0..420_usize).filter_map(|n| {
        let place = (Vec2::new(draw((n, 7_u32)), draw((n, 8_u32))) - 0.5) * 84.0;
        let foot = Vec3::new(place.x, island.height(place), place.y);
        let is_free = island.beside_river(place).0 > 1.8 && place.distance(POND.xz()) > POND_RADIUS + 1.0;
        let leaves = Vec3::new(0.035, 0.085, 0.015) * (1.0 + draw(n));
        (is_free && foot.y > 0.8).then(|| {
            if (n % 4 == 0 && foot.y < 7.0) || foot.y < 1.3 {
                palm(foot, n)
            } else {
                lump(foot, 0.5 + 0.9 * draw(n), leaves, 1.3)
            }
        })
    });
    merged(rocks.into_iter().chain(plants))
}

/// Builds the swimmer's body, lying along Z with its head at -Z, and one arm, hanging from its shoulder.
pub fn swimmer() -> [Mesh; 2] {
    let skin = Vec3::new(0.62, 0.33, 0.2);
    let limb = |radius: f32, from: Vec3, to: Vec3, color: Vec3| {
        let capsule = Mesh::from(Capsule3d::new(radius, from.distance(to)));
        shaded(
            capsule
                .rotated_by(Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()))
                .translated_by(from.midpoint(to)),
            color,
        )
    };
    let leg = |x: f32| limb(0.075, Vec3::new(x, -0.05, 0.25), Vec3::new(x, -0.15, 1.0), skin);
    let body = [
        limb(0.17, Vec3::Z * -0.4, Vec3::ZERO, skin),
        limb(0.165, Vec3::new(0.0, -0.02, 0.1), Vec3::new(0.0, -0.03, 0.2), Vec3::new(0.02, 0.05, 0.3)),
        limb(0.115, Vec3::new(0.0, 0.1, -0.72), Vec3::new(0.0, 0.1, -0.68), Vec3::new(0.9, 0.25, 0.02)),
        leg(-0.09),
        leg(0.09),
    ];
    [merged(body), limb(0.05, Vec3::ZERO, Vec3::NEG_Y * 0.6, skin)]
}
