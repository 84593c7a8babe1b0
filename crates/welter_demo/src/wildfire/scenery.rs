//! The camp's meshes. Their colours are in their vertices.

#![expect(clippy::disallowed_methods, reason = "nothing here is game state")]

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::camp::{DOOR, HUT, MEADOW, meadow};
use crate::looks::meshes::{block, lump, merged, patch};
use crate::looks::pieces::{self, BARK, stick};
use crate::noise::{noise, smoothstep};
use crate::scenes::draw;

const STRAW: Vec3 = Vec3::new(0.42, 0.3, 0.1);

fn rough(place: Vec2, size: f32) -> f32 {
    noise(place / size + 300.0, 1024, 3) - 0.5
}

/// Hills rise beyond the meadow.
fn height(place: Vec2) -> f32 {
    smoothstep(24.0, 130.0, (place * Vec2::new(0.85, 1.2)).length()) * (5.0 + 20.0 * rough(place, 55.0))
}

pub fn grass_color(place: Vec2) -> Vec3 {
    STRAW.lerp(Vec3::new(0.2, 0.22, 0.06), smoothstep(-0.1, 0.3, rough(place, 3.5)))
}

pub fn ground() -> Mesh {
    let fuel = meadow();
    patch(260, 260, |at| {
        // The nodes crowd toward the middle.
        let place = (2.0 * at - 1.0).map(|share| 24.0 * share + 200.0 * share.powi(7));
        let near =
            [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|way| place + way * (0.15 + rough(place, 0.9)));
        let bare =
            near.iter().filter(|&&it| fuel.bare.iter().any(|bare| bare.contains(it))).count() as f32 / 4.0;
        let earth = Vec3::new(0.27, 0.2, 0.135) * (1.0 + 0.6 * rough(place, 1.1));
        let beyond = smoothstep(0.0, 9.0, (place.abs() - 0.5 * MEADOW).max_element());
        let grass = (0.55 * grass_color(place)).lerp(Vec3::new(0.1, 0.125, 0.04), beyond);
        (Vec3::new(place.x, height(place), place.y), grass.lerp(earth, bare))
    })
}

pub fn tuft() -> Mesh {
    let blade = |n: u32| {
        let [out, facing] = [0_u32, 1].map(|what| Vec2::from_angle(TAU * draw((n, what))));
        let (foot, tall) = (out * 0.26 * draw((n, 2_u32)).sqrt(), 0.25 + 0.3 * draw((n, 3_u32)));
        let blade = patch(1, 1, move |at| {
            let plan = foot
                + facing * (at.x - 0.5) * 0.035 * (1.0 - 0.9 * at.y)
                + (0.1 * out + Vec2::X * 0.07) * at.y;
            (Vec3::new(plan.x, tall * at.y, plan.y), Vec3::splat(0.55 + 0.7 * at.y))
        });
        // A tuft is lit as the ground is, so that a field of them does not glitter.
        blade.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[0.0, 1.0, 0.0]; 4])
    };
    merged((0..14).map(blade))
}

pub fn pines() -> Mesh {
    let pine = |n: u32| {
        let place = Vec2::from_angle(TAU * draw((n, 0_u32)))
            * (19.0 + 60.0 * draw((n, 1_u32)).powi(2))
            * Vec2::new(1.35, 1.0);
        let (foot, tall) = (Vec3::new(place.x, height(place), place.y), 5.0 + 5.0 * draw((n, 2_u32)));
        (place.y < 8.0 || place.length() > 45.0).then(|| pieces::pine(foot, tall, draw(n)))
    };
    merged((0..260).filter_map(pine))
}

pub fn roof() -> Mesh {
    let ridge = DOOR.with_y(HUT.y + 1.6) - Vec3::Z * 0.5 * HUT.z;
    let slope = |side: f32| {
        patch(40, 12, move |at| {
            let (x, step) = ((2.0 * at.x - 1.0) * (HUT.x + 0.35) * side, (at.y * 6.0).fract());
            let color = Vec3::new(0.16, 0.085, 0.055) * (0.7 + 0.5 * step + 0.4 * draw([at.x, at.y]));
            (ridge + Vec3::new(x, 0.1 + 0.12 * step - 1.88 * at.y, side * at.y * (0.5 * HUT.z + 0.4)), color)
        })
    };
    let gable = |side: f32| {
        patch(1, 1, move |at| {
            (ridge + Vec3::new(side * HUT.x, -1.6 * at.y, (at.x - 0.5) * at.y.max(0.01) * HUT.z), 1.6 * BARK)
        })
    };
    merged([slope(1.0), slope(-1.0), gable(1.0), gable(-1.0)])
}

pub fn hay() -> Mesh {
    patch(48, 14, |at| {
        let streak = draw((at.x * 48.0) as u32 % 48) + 0.5 * draw([at.x.fract(), at.y]);
        let out = Vec2::from_angle(-TAU * at.x) * (1.12 * at.y.powf(0.62) * (1.0 + 0.07 * streak));
        (Vec3::new(out.x, 0.9 - 1.9 * at.y, out.y), STRAW * (0.8 + 0.6 * streak))
    })
}

pub fn tent() -> Mesh {
    let canvas = Vec3::new(0.55, 0.48, 0.36);
    let side = |way: f32| {
        patch(10, 8, move |at| {
            let sag = 0.5 * at.x * (1.0 - at.x) + 0.55 * at.y * (1.0 - at.y);
            (
                Vec3::new(
                    1.3 * way * at.y,
                    1.7 * (1.0 - at.y) - sag * (1.0 - at.y),
                    2.8 * way * (0.5 - at.x),
                ),
                canvas,
            )
        })
    };
    let back = patch(1, 1, |at| {
        (Vec3::new(2.6 * (at.x - 0.5) * at.y.max(0.01), 1.7 * (1.0 - at.y), -1.4), 0.8 * canvas)
    });
    let pole = |z: f32| block(Vec3::new(0.05, 1.9, 0.05), Vec3::new(0.0, 0.95, z), BARK);
    merged([side(1.0), side(-1.0), back, pole(1.4), pole(-1.4)])
}

pub fn campfire() -> Mesh {
    let around = |n: u32, count: f32| Quat::from_rotation_y(TAU * n as f32 / count) * Vec3::X;
    let stones = (0..11).map(|n| lump(around(n, 11.0) * 0.56, 0.14 + 0.05 * draw(n), Vec3::splat(0.16), 0.8));
    let logs = (0..6)
        .map(|n| stick(around(n, 6.0) * 0.42, around(n + 2, 6.0) * 0.06 + Vec3::Y * 0.38, 0.05, 0.2 * BARK));
    merged(stones.chain(logs))
}

pub fn barrel() -> Mesh {
    patch(24, 24, |at| {
        let is_hoop = [4.0, 10.0, 14.0, 20.0].contains(&(24.0 * at.y).round());
        let radius = (0.3 + 0.015 * f32::from(is_hoop)) * f32::from(at.y > 0.0);
        let out = Vec2::from_angle(-TAU * at.x) * radius;
        let color = if is_hoop { Vec3::splat(0.08) } else { Vec3::new(0.55, 0.035, 0.02) };
        (Vec3::new(out.x, 0.45 - 0.9 * (at.y - 0.04).max(0.0), out.y), color)
    })
}

/// Its spout is at the origin.
pub fn can() -> Mesh {
    let green = Vec3::new(0.08, 0.2, 0.07);
    let body = block(Vec3::new(0.42, 0.32, 0.15), Vec3::new(0.33, 0.05, 0.0), green);
    merged([body, stick(Vec3::ZERO, Vec3::new(0.14, 0.02, 0.0), 0.025, green)])
}
